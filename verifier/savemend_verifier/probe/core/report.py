"""Sends the results for one save to the verifier."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any, Literal, NamedTuple

from . import frames, session
from .frames import Place

# What becomes of a file of the old code. It raises; or it loads and lacks weights, gives other outputs, or
# puts the weights that it holds in the wrong places or nowhere.
Fate = Literal["refused", "incomplete", "different", "misplaced"]


class Report(NamedTuple):
    save: str  # an id that is unique in the run, and the same in the runs of the old and the new code
    name: str  # such as "'model.keras'"
    place: Place | None

    def announce(self, call: str, format: str, target: str) -> None:
        session.emit("save", save=self.save, call=call, format=format, target=target, **frames.fields(self.place))

    def passed(self, check: str, detail: str | None = None) -> None:
        session.emit("check", save=self.save, name=check, outcome="passed", reason=detail)

    def not_made(self, check: str, reason: str) -> None:
        session.emit("check", save=self.save, name=check, outcome="not-made", reason=reason)

    def failed(self, check: str, kind: str, message: str, place: Place | None = None) -> None:
        session.emit("check", save=self.save, name=check, outcome="failed", reason=message)
        self.has_fault(kind)
        self.problem(kind, message, place)

    def has_fault(self, kind: str) -> None:
        session.emit("fault", save=self.save, kind=kind)

    def problem(self, kind: str, message: str, place: Place | None = None) -> None:
        session.emit("problem", kind=kind, message=message, **frames.fields(place or self.place))

    def note(self, message: str, place: Place | None) -> None:
        session.emit("note", message=message, **frames.fields(place))

    def compared(self, name: str, outcome: str, reason: str | None = None, place: Place | None = None) -> None:
        session.emit("comparison", save=self.save, name=name, outcome=outcome, reason=reason, **frames.fields(place))

    def old_file_failed(self, fate: Fate, reason: str) -> None:
        session.emit("old-file", save=self.save, fate=fate)
        self.compared("old-files-load", "failed", reason)


def new_report(subject: Any, target: str, place: Place | None) -> Report:
    """Saves are numbered for each file and class. A line number would not do, since a rewrite moves lines."""
    file = place.path.replace(session.settings().mirror, "") if place else ""
    stem = hashlib.sha256(os.fsencode(f"{file}:{type(subject).__name__}")).hexdigest()[:16]
    number = 0
    while True:
        with contextlib.suppress(FileExistsError), open(os.path.join(session.FOLDER, f"save-{stem}-{number}"), "x"):
            return Report(f"{stem}-{number}", repr(target), place)
        number += 1
