"""All that is wrong with an outcome, as the flat list that CI services take."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from savemend.engine.findings import Finding
from savemend.sources.changes import relative
from savemend.sources.source import Position
from savemend_verifier.results import Verification
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.account import place

SKIPPED = "skipped-file"
VERIFICATION = "verification"


@dataclass(frozen=True)
class Alert:
    rule: str
    message: str
    identity: str  # what stays the same when the code moves
    path: str | None = None
    start: Position | None = None  # None for a whole file. A service can't point into a notebook's cell.
    end: Position | None = None
    occurrence: int = 1  # among those of one identity

    @property
    def line(self) -> int:
        return self.start.line if self.start else 1

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([self.rule, self.path, self.identity]).encode()).hexdigest()
        return f"{digest[:32]}:{self.occurrence}"


def alerts(outcome: Outcome) -> list[Alert]:
    """Findings come last, since a service may show only the first few alerts."""
    found = list(_failures(outcome.verification, outcome)) if outcome.verification else []
    for path, reason, cell in outcome.skipped:
        what = "a cell of this notebook" if cell else "this file"
        found.append(Alert(SKIPPED, f"savemend skipped {what}: {reason}", "", relative(path, outcome.cwd)))
    found += [_finding(finding, outcome) for finding in outcome.findings]
    seen: Counter[str] = Counter()
    for number, alert in enumerate(found):
        seen[alert.fingerprint] += 1
        found[number] = replace(alert, occurrence=seen[alert.fingerprint])
    return found


def _finding(finding: Finding, outcome: Outcome) -> Alert:
    remedy = f"{finding.fix.safety.capitalize()} fix: {finding.help}" if finding.fix else finding.help
    message, path = f"{finding.message}\n{remedy}", relative(finding.path, outcome.cwd)
    identity = "".join(finding.excerpt[0].split())
    if finding.start.cell:
        return Alert(finding.rule, f"Cell {finding.start.cell}, line {finding.start.line}: {message}", identity, path)
    return Alert(finding.rule, message, identity, path, finding.start, finding.end)


def _failures(verification: Verification, outcome: Outcome) -> Iterator[Alert]:
    if verification.passed:
        return
    run, verdict = verification.runs[-1], f"The verdict is {verification.verdict}"
    if not run.problems:
        cause = ": the command saved nothing" if run.status == "not-exercised" else ""
        yield Alert(VERIFICATION, f"{verdict}{cause}.", verification.verdict)
    for problem in run.problems:
        path = relative(problem.path, outcome.cwd) if problem.path else None
        # The new code failed, so it is not on disk, and its line numbers are not the file's.
        is_rewritten = run.label == "after"
        where = f" at {place(path, problem.cell, problem.line)}" if path else ""
        message = f"{verdict}. {problem.kind}{where}{' in the new code' * is_rewritten}: {problem.message}"
        start = Position(problem.line, 1) if path and problem.line and not (is_rewritten or problem.cell) else None
        yield Alert(VERIFICATION, message, problem.kind, path, start)
