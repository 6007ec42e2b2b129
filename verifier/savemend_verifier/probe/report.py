"""Sends the results for one save to the verifier."""

from __future__ import annotations

from typing import NamedTuple

from . import frames, session
from .frames import Place


class Report(NamedTuple):
    save: str  # an id that is unique in the run
    name: str  # such as "'model.keras'"
    place: Place | None

    def passed(self, check: str, detail: str | None = None) -> None:
        session.emit("check", save=self.save, name=check, outcome="passed", reason=detail)

    def not_made(self, check: str, reason: str) -> None:
        session.emit("check", save=self.save, name=check, outcome="not-made", reason=reason)

    def failed(self, check: str, kind: str, message: str, place: Place | None = None) -> None:
        session.emit("check", save=self.save, name=check, outcome="failed", reason=message)
        self.problem(kind, message, place)

    def problem(self, kind: str, message: str, place: Place | None = None) -> None:
        session.emit("problem", kind=kind, message=message, **frames.fields(place or self.place))

    def compared(self, name: str, outcome: str, reason: str | None = None) -> None:
        session.emit("comparison", save=self.save, name=name, outcome=outcome, reason=reason)
