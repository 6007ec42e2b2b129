"""The parts of a project that savemend can't read or parse, and so can only search as text."""

import re
from pathlib import Path
from typing import NamedTuple

from savemend.errors import Unreadable
from savemend.project.index import Index, per_run
from savemend.sources.changes import relative

# Comments, and lines of mere words such as a note in a scratch cell.
_NOT_CODE = re.compile(
    r"(?m)^[ \t]*(?:#.*|(?!.*\b(?:import|class|def|del|print)\b)(?:[\w'-]+[:,]? +){2,}[\w'-]+[.?!]?[ \t]*)$"
)


class Gap(NamedTuple):
    path: Path
    place: str
    cause: str
    text: str | None  # None if it could say anything

    def has(self, pattern: str) -> bool:
        return self.text is None or re.search(pattern, self.text) is not None


@per_run
def in_project(index: Index) -> list[Gap]:
    faults = {path: summary.fault for path, summary in index.summaries.items() if summary.fault}
    found = [_gap(index, path, fault, _text_of(index, path)) for path, fault in faults.items()]
    found += [_gap(index, folder, cause, None) for folder, cause in index.project.unlisted.items()]
    for path in index.notebooks:
        found += [_gap(index, path, fault, text, number) for number, text, fault in index.source(path).invalid_cells]
    return found


def _text_of(index: Index, path: Path) -> str | None:
    try:
        return index.source(path).text
    except Unreadable as error:
        return error.text


def _gap(index: Index, path: Path, cause: str, text: str | None, cell: int = 0) -> Gap:
    place = relative(path, index.project.root) + f":cell {cell}" * bool(cell)
    return Gap(path, place, cause, text and _NOT_CODE.sub("", text))
