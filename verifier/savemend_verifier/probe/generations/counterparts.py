"""Finds the old code's save that a save of the new code stands for.

A migration changes a save's call, its path and its line, and may split it in two. The model itself plays no part in
the choice, or a wrong model could be held against another one that it happens to equal.
"""

from __future__ import annotations

import difflib
import functools
import json
import os
import time
from typing import Any, NamedTuple

from ..core import session
from ..core.report import Report
from ..core.save_call import IN_MEMORY, SaveCall

SITES = "sites.jsonl"


class Site(NamedTuple):
    save: str
    file: str  # in its own run's copy of the project
    name: str  # the same in both copies
    cell: int | None
    line: int
    stem: str
    subject: str
    test: str | None
    moment: float
    is_in_memory: bool


class Likeness(NamedTuple):
    same_stem: bool
    same_line: bool
    same_class: bool  # all there is to go by when the two commands run different scripts


_claims: dict[str, tuple[str, Any]] = {}  # for an old save, the new one that took it, and that one's model


def announce(report: Report, save: SaveCall) -> None:
    session.append_line(SITES, _site(report, save))


def find(report: Report, save: SaveCall, model: Any) -> str | None:
    """`model` is any value that is equal for two saves of one model."""
    new = _site(report, save)
    sites = (old for old in _old_sites() if old.is_in_memory == new.is_in_memory)
    candidates = [(_likeness(old, new), old) for old in sites if not (old.test and new.test) or old.test == new.test]
    for likeness in sorted({likeness for likeness, _ in candidates if any(likeness)}, reverse=True):
        alike = [old.save for other, old in candidates if other == likeness]
        found = next((old for old in alike if _claim(old, report.save, model, likeness.same_stem)), None)
        if found is None and (likeness.same_stem or likeness.same_line):
            # One save may have become two, such as a .keras file and an export.
            found = next((old for old in reversed(alike) if old in _claims and _claims[old][1] == model), None)
        if found:
            session.emit("counterpart", save=report.save, old=found, is_sure=likeness.same_stem)
            return found
    return None


def _site(report: Report, save: SaveCall) -> Site:
    path, line, cell = report.place or ("", 0, None)
    return Site(
        save=report.save,
        file=path,
        name=path.replace(session.settings().mirror, ""),
        cell=cell,
        line=line,
        stem=os.path.basename(save.target_name.rstrip("/")).partition(".")[0],
        subject=type(save.subject).__name__,
        test=os.environ.get("PYTEST_CURRENT_TEST"),
        moment=time.time(),
        is_in_memory=save.call == IN_MEMORY,
    )


def _old_sites() -> list[Site]:
    try:
        with open(os.path.join(session.settings().baseline or "", SITES), encoding="utf-8") as file:
            return sorted((Site(*json.loads(line)) for line in file), key=lambda site: site.moment)
    except FileNotFoundError:
        return []


def _likeness(old: Site, new: Site) -> Likeness:
    return Likeness(old.stem == new.stem, old.name == new.name and _is_same_line(old, new), old.subject == new.subject)


def _is_same_line(old: Site, new: Site) -> bool:
    if new.cell or not new.file:
        return old.cell == new.cell
    return any(
        old_start < old.line <= old_end
        and new_start < new.line <= new_end
        and (kind != "equal" or old.line - old_start == new.line - new_start)
        for kind, old_start, old_end, new_start, new_end in _blocks(old.file, new.file)
    )


@functools.lru_cache(maxsize=None)
def _blocks(old_file: str, new_file: str) -> list[Any]:
    try:
        with open(old_file, "rb") as old, open(new_file, "rb") as new:
            return difflib.SequenceMatcher(None, old.readlines(), new.readlines()).get_opcodes()
    except OSError:  # a script that the command made and removed
        return []


def _claim(old: str, new: str, model: Any, is_sure: bool) -> bool:
    """A save of the same name takes an old one back from a save that had only its order to go by."""
    is_first = _mark(f"claimed-{old}")
    if not (_mark(f"claimed-by-name-{old}") if is_sure else is_first):
        return False
    if old in _claims and _claims[old][1] != model:
        session.emit("not-counterpart", save=_claims[old][0])
    _claims[old] = new, model
    return True


def _mark(name: str) -> bool:
    """Whether this is the first to do so. By a file, since the command may save from several processes."""
    try:
        with open(os.path.join(session.FOLDER, name), "x"):
            return True
    except FileExistsError:
        return False
