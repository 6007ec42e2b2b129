"""What a verification found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from savemend_verifier.probe.core.save_call import IN_MEMORY

Status = Literal["passed", "failed", "inconclusive", "not-exercised"]
Verdict = Status | Literal["fixed", "already-passing", "regressed", "still-failing"]
Equivalence = Literal["same", "same-in-part", "different", "not-shown"]
PROOFS = ("variables", "restore", "reload")


@dataclass(frozen=True)
class Runtime:
    tensorflow: str
    keras: str | None
    device: str
    cuda_build: bool
    packages: Mapping[str, str] = field(default_factory=dict, compare=False)  # the versions that are installed


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str
    path: Path | None = None  # absolute, in the user's own tree
    line: int | None = None
    cell: int | None = None  # in a notebook: counted from 1 among all cells, and `line` is within it
    cause: str | None = None  # the name of the known cause of an error, which the message then explains


@dataclass(frozen=True)
class Check:
    name: str
    outcome: Literal["passed", "failed", "not-made"]
    reason: str | None = None
    target: str | None = None  # in a comparison, the save that it is about


@dataclass(frozen=True)
class Save:
    call: str  # such as "Model.save"
    format: str
    target: str  # as the program named it
    checks: tuple[Check, ...]
    path: Path | None = None
    line: int | None = None
    repeats: int = 0  # later saves of the same variables by the same line, which succeeded and were not checked again
    cell: int | None = None

    @property
    def is_real(self) -> bool:
        """False for a model that was only trained or run, and was checked where it was."""
        return self.call != IN_MEMORY

    @property
    def gap(self) -> Check | None:
        """A check that was not made, and without which nothing shows that the file holds the model."""
        return next((check for check in self.checks if check.name in PROOFS and check.outcome == "not-made"), None)


@dataclass(frozen=True)
class Conversion:
    old: Path
    new: Path
    weights: int  # how many were placed
    notes: tuple[str, ...] = ()
    reference: str | None = None  # whose outputs the new file gives
    largest_error: float | None = None
    why_not: str | None = None  # why there was no reference


@dataclass(frozen=True)
class Run:
    label: str  # "before", "after" or "current"
    status: Status
    runtime: Runtime | None  # None if the command never imported TensorFlow
    exit_code: int | None
    saves: tuple[Save, ...]
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    log: Path
    executed: Mapping[Path, frozenset[int]] = field(default_factory=dict)  # lines run, for each rewritten file
    executed_in_cells: Mapping[Path, frozenset[tuple[int, int]]] = field(default_factory=dict)  # (cell, line)
    denied_writes: tuple[Path, ...] = ()  # the real paths
    conversions: Mapping[Conversion, Path] = field(default_factory=dict)  # each with its file in scratch
    sights: tuple[Mapping[str, Any], ...] = ()  # as the probe's `sights` sent them, with the user's own paths


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    runs: tuple[Run, ...]
    comparisons: tuple[Check, ...] = ()  # old code against new code
    equivalence: Equivalence | None = None  # of the old models and the new; None without a baseline command

    @property
    def passed(self) -> bool:
        return self.verdict in ("passed", "fixed", "already-passing")
