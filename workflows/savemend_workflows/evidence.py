"""Joins what the verifier saw to what the rules found."""

import ast
from collections.abc import Sequence

from savemend.analysis.module import parse
from savemend.findings import Finding
from savemend.fixing import Applied, Plan
from savemend.sources.source import Source
from savemend_verifier.results import Problem, Verification


def causes(verification: Verification, plan: Plan) -> dict[tuple[str, Problem], Finding]:
    """For each problem of each run, the finding on the line that it blames."""
    found = {}
    for run in verification.runs:
        findings = plan.remaining if run.label == "after" else plan.findings
        for problem in run.problems:
            if cause := _finding_at(problem, findings):
                found[run.label, problem] = cause
    return found


def exercised(verification: Verification, plan: Plan) -> dict[Applied, bool]:
    """Whether the run on the new code reached each fix."""
    executed = verification.runs[-1].executed
    sources = {change.path: change.new for change in plan.changes}
    reached = {path: _statements_run(source, executed.get(path, frozenset())) for path, source in sources.items()}

    def was_reached(applied: Applied) -> bool:
        path, start, end = applied.witness
        if path not in sources:
            return any(executed.get(other) for other in applied.fix.paths) and _blamed_before(applied, verification)
        return not reached[path].isdisjoint(range(sources[path].line_at(start), sources[path].line_at(end) + 1))

    return {applied: was_reached(applied) for applied in plan.applied}


def _blamed_before(applied: Applied, verification: Verification) -> bool:
    """Only rewritten files are traced. Code elsewhere ran if the old run's problem was there."""
    return any(_finding_at(problem, [applied.finding]) for problem in verification.runs[0].problems)


def _finding_at(problem: Problem, findings: Sequence[Finding]) -> Finding | None:
    for finding in findings:
        if any(path == problem.path and first <= (problem.line or 0) <= last for path, first, last in finding.involved):
            return finding
    return None


def _statements_run(source: Source, executed: frozenset[int]) -> set[int]:
    """All the lines of each simple statement that ran. A `def` line runs on import, and so proves nothing."""
    lines: set[int] = set()
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            extent = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            lines.update(() if executed.isdisjoint(extent) else extent)
    return lines
