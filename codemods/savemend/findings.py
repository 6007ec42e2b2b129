"""What a check reports. These are plain values, so they can cross between processes."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from savemend.editing.fixes import Fix, Span
from savemend.sources.source import Position


class AtLoad(Enum):
    """What a fault does to a load. An error hides the silent faults of the same model."""

    NOTHING = auto()
    RAISES = auto()  # and with the fix, older files load too
    FILE_RAISES = auto()  # only files written after the fix load
    WRONG = auto()  # with the fix, older files load right or are refused
    FILE_WRONG = auto()  # older files load wrong even with the fix

    @property
    def is_loud(self) -> bool:
        return self in (AtLoad.RAISES, AtLoad.FILE_RAISES)

    @property
    def is_silent(self) -> bool:
        return self in (AtLoad.WRONG, AtLoad.FILE_WRONG)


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
