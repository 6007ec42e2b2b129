"""The parts of a project that savemend can't read or parse."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index, file_summary, summary
from savemend.sources import syntax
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


def among(index: Index, suspects: Iterable[Path]) -> Iterator[Gap]:
    """Every gap that shows without parsing a module, and then those of these modules."""
    yield from _evident(index)
    yield from filter(None, (_unparsed(index, path) for path in sorted(set(suspects).difference(index.notebooks))))


@summary
def _evident(index: Index) -> list[Gap]:
    found = [_gap(index, path, str(error), error.text) for path, error in index.unreadable.items()]
    found += [_gap(index, folder, cause, None) for folder, cause in index.project.unlisted.items()]
    for path in index.notebooks:
        found += [_gap(index, path, fault, text, number) for number, text, fault in index.source(path).invalid_cells]
    return found


@file_summary
def _unparsed(index: Index, path: Path) -> Gap | None:
    text = index.text(path)
    error = None if index.is_parsed(path) else syntax.error_in(text)
    return _gap(index, path, syntax.describe(error, text), text) if error else None


def _gap(index: Index, path: Path, cause: str, text: str | None, cell: int = 0) -> Gap:
    place = relative(path, index.project.root) + f":cell {cell}" * bool(cell)
    return Gap(path, place, cause, text and _NOT_CODE.sub("", text))
