"""A fix as a plain value, and how several fixes combine."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from savemend.sources.source import Replacement

Safety = Literal["safe", "unsafe"]
# Where a fix can cause or reveal another fault, and so what must be checked again.
Reach = Literal["nowhere", "file", "project"]
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")
_OPENS_BLOCK_OR_IS_BLANK = re.compile(r"(:[ \t]*(#.*)?|\n[ \t]*)\n\Z")


class Span(NamedTuple):
    path: Path
    start: int
    end: int


class Edit(NamedTuple):
    path: Path
    start: int
    end: int
    rank: int  # orders insertions at one place
    text: str


@dataclass(frozen=True)
class Fix:
    """Edits that apply together or not at all. Two fixes may share an edit, such as an import."""

    edits: frozenset[Edit]
    safety: Safety
    summary: str
    witness: Span  # code that runs if the fix matters
    claims: frozenset[tuple[str, str]] = frozenset()  # what only one claimant may change in a round, and who
    reach: Reach = "file"
    is_verbatim: bool = False  # someone else's edits, whose layout is not ours to tidy

    @property
    def paths(self) -> set[Path]:
        return {edit.path for edit in self.edits}


class Batch:
    """Fixes that don't get in each other's way."""

    def __init__(self) -> None:
        self.edits: dict[Path, list[Edit]] = defaultdict(list)
        self.is_verbatim = False
        self._known: set[Edit] = set()
        self._claims: dict[str, str] = {}

    def add(self, fix: Fix) -> bool:
        new = fix.edits - self._known
        if any(map(self._collides, new)) or any(self._claims.get(what, who) != who for what, who in fix.claims):
            return False
        self._known |= new
        self.is_verbatim |= fix.is_verbatim
        self._claims.update(fix.claims)
        for edit in new:
            insort(self.edits[edit.path], edit)
        return True

    def _collides(self, edit: Edit) -> bool:
        edits = self.edits.get(edit.path, [])
        position = bisect_left(edits, edit)
        neighbours = edits[max(position - 1, 0) : position + 1]
        return any(other.start < edit.end and edit.start < other.end for other in neighbours)


def replacements(text: str, edits: Iterable[Edit]) -> list[Replacement]:
    """One file's edits, ready to splice, without the gap that removed lines would leave."""
    merged: list[Replacement] = []
    for edit in sorted(edits):
        removes_more = merged and _is_removal(text, edit) and _is_removal(text, merged[-1])
        if removes_more and not text[merged[-1].end : edit.start].strip():
            merged[-1] = merged[-1]._replace(end=edit.end)
            continue
        if merged and edit.start < merged[-1].end:
            raise ValueError("overlapping edits")
        follows_gap = merged and merged[-1].start == edit.end and merged[-1].text.endswith("\n\n\n")
        merged.append(Replacement(edit.start, edit.end, edit.text.lstrip("\n") if follows_gap else edit.text))
    for position, (start, end, _) in enumerate(merged):
        if _is_removal(text, merged[position]) and _OPENS_BLOCK_OR_IS_BLANK.search(text, max(0, start - 200), start):
            blank = _BLANK_LINES.match(text, end)
            limit = merged[position + 1].start if position + 1 < len(merged) else len(text)
            stays_inside = blank and text[blank.end() : blank.end() + 1] in (" ", "\t")
            if blank and stays_inside:
                merged[position] = Replacement(start, min(blank.end(), limit), "")
            elif not position or merged[position - 1].end < text.rfind("\n", 0, start - 1):
                merged[position] = Replacement(_before_blank_line(text, start), end, "")
    return merged


def _before_blank_line(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset - 1) + 1
    return offset if text[start:offset].strip() else start


def _is_removal(text: str, edit: Edit | Replacement) -> bool:
    return not edit.text and text[edit.end - 1 : edit.end] == "\n" and text[edit.start - 1 : edit.start] == "\n"


class Shift:
    """Where offsets go when a text is spliced."""

    def __init__(self, spliced: Sequence[Replacement]) -> None:
        self._old: list[tuple[int, int]] = []
        self._new: list[tuple[int, int]] = []
        growth = 0
        for start, end, text in spliced:
            self._old.append((start, end))
            self._new.append((start + growth, start + growth + len(text)))
            growth += len(text) - (end - start)

    def forward(self, span: Span) -> Span:
        """The same code in the new text, with whatever was inserted at its ends."""
        return _moved(span, self._old, self._new)

    def backward(self, span: Span) -> Span:
        return _moved(span, self._new, self._old)


def _moved(span: Span, old: list[tuple[int, int]], new: list[tuple[int, int]]) -> Span:
    def outside(offset: int, passed: int) -> int:
        return offset + new[passed - 1][1] - old[passed - 1][1] if passed else offset

    first = bisect_left(old, span.start, key=lambda bounds: bounds[1])
    last = bisect_left(old, span.end + 1, key=lambda bounds: bounds[0]) - 1
    start = new[first][0] if first < len(old) and old[first][0] <= span.start else outside(span.start, first)
    end = new[last][1] if last >= 0 and old[last][1] >= span.end else outside(span.end, last + 1)
    return Span(span.path, start, end)
