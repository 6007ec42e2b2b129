"""What a command did, as one value from which every report is made."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from savemend.engine.findings import Finding, Skipped
from savemend.engine.fixing import Applied
from savemend.project.target import Target
from savemend.sources.changes import ChangeSet
from savemend.sources.repinning import Repin

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from savemend_verifier.results import Conversion, Problem, Verification

Command = Literal["check", "diff", "fix", "verify"]
Ending = Literal["passed", "no-fix", "out-of-runs"]


@dataclass
class Migration:
    pins: list[Repin] = field(default_factory=list)
    without_baseline: str = ""  # why the old code was not run, and how to have it run
    staged: dict[Conversion, Path] = field(default_factory=dict)  # what the run converted, and where it waits
    staging: TemporaryDirectory[str] | None = None  # which goes when this does
    converted: list[Conversion] = field(default_factory=list)  # written
    to_convert: list[str] = field(default_factory=list)  # a command for each other trained file


@dataclass
class Outcome:
    command: Command
    cwd: Path
    files: int = 0
    targets: dict[Path, Target] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)  # in the files as they now are
    fixed: list[Applied] = field(default_factory=list)  # written by `fix`, proposed by `diff`
    withheld: list[Applied] = field(default_factory=list)  # not written, because verification did not pass
    planned: list[Applied] = field(default_factory=list)  # whether or not they were written
    left: list[Finding] = field(default_factory=list)  # what `diff` has no fix for
    skipped: list[Skipped] = field(default_factory=list)
    changes: ChangeSet = ()
    piped: bytes | None = None  # what `fix` makes of standard input
    verification: Verification | None = None
    exercised: dict[Applied, bool] = field(default_factory=dict)
    causes: dict[tuple[str, Problem], Finding] = field(default_factory=dict)  # by a run's label and its problem
    runs: int = 0  # of the new code
    ending: Ending | None = None  # of the repair loop
    from_evidence: set[Finding] = field(default_factory=set)  # fixed, and not to be found by reading the code
    migration: Migration | None = None  # `migrate` is a `fix` or a `diff` that has this

    @property
    def exit_code(self) -> int:
        unproven = self.verification is not None and not self.verification.passed
        if self.command == "verify":
            return int(unproven)
        if self.migration:
            is_pinned = any(pin.obstacle for pin in self.migration.pins)
            left = self.left if self.command == "diff" else self.findings
            return int(unproven or is_pinned or bool(self.skipped) or bool(left))
        return int(unproven or bool(self.skipped) or bool(self.changes if self.command == "diff" else self.findings))
