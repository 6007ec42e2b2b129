"""What a command did, as one value from which every report is made."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from savemend.engine.findings import Finding, Skipped
from savemend.engine.fixing import Applied
from savemend.project.target import Target
from savemend.sources.changes import ChangeSet

if TYPE_CHECKING:
    from savemend_verifier.results import Problem, Verification

Command = Literal["check", "diff", "fix", "verify"]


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

    @property
    def exit_code(self) -> int:
        unproven = self.verification is not None and not self.verification.passed
        if self.command == "verify":
            return int(unproven)
        return int(unproven or bool(self.skipped) or bool(self.changes if self.command == "diff" else self.findings))
