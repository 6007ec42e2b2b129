"""What a check reports. These are plain values, so they can cross between processes."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from savemend.editing.fixes import Fix, Span
from savemend.rules import AtLoad
from savemend.sources.source import Position


class Lines(NamedTuple):
    path: Path
    first: int
    last: int


@dataclass(frozen=True)
class Finding:
    rule: str
    span: Span
    start: Position
    end: Position
    excerpt: tuple[str, ...]  # the lines from `start` to `end`
    message: str
    fix: Fix | None
    advice: str  # with no fix: why, and what to do by hand
    involved: tuple[Lines, ...]  # where a run would see the fault
    refusal: str = ""  # the name of the `NoFix` that the rule raised
    at_load: AtLoad = AtLoad.NOTHING

    @property
    def path(self) -> Path:
        return self.span.path

    @property
    def help(self) -> str:
        return self.fix.summary if self.fix else f"No automatic fix: {self.advice}"


class Skipped(NamedTuple):
    path: Path
    reason: str
    cell: int = 0  # if only this cell of a notebook was skipped
