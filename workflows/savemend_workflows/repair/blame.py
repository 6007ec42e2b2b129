"""Joins what the verifier saw to what the rules found."""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from savemend.engine.findings import Finding
from savemend.engine.fixing import Applied, Plan
from savemend.errors import Unreadable
from savemend.rules import AtLoad
from savemend.sources.reading import read
from savemend.sources.source import Source
from savemend.syntax.module import parse
from savemend_verifier.results import Problem, Run, Verification
from savemend_workflows.repair import suspects

_SEEN_FAR_FROM_THE_FAULT = ("weight-not-restored", "untracked-resource")


def causes(verification: Verification, plan: Plan) -> dict[tuple[str, Problem], Finding]:
    """For each problem of each run, the finding that accounts for it."""
    found = {}
    for run in verification.runs:
        findings = plan.remaining if run.label == "after" else plan.findings
        for problem, line in _blamed_lines(run, plan):
            if cause := _cause(problem, line, findings):
                found[run.label, problem] = cause
    return found


def _cause(problem: Problem, line: int, findings: Sequence[Finding]) -> Finding | None:
    rules = suspects.rules_for(problem)
    if rules is None:
        # An error that has no sign of a load is not that of a fault which shows only there.
        is_of_load = problem.kind != "command-failed"
        return _finding_at(problem.path, line, [f for f in findings if is_of_load or f.at_load is AtLoad.NOTHING])
    plausible = sorted((f for f in findings if f.rule in rules), key=lambda finding: rules.index(finding.rule))
    at_line = _finding_at(problem.path, line, plausible)
    if at_line or not (problem.cause or problem.kind in _SEEN_FAR_FROM_THE_FAULT):
        return at_line
    # An error is raised at the save or the load, and its fault is elsewhere: in the code that it names, if any.
    words = set(re.findall(r"\w+", problem.message))
    named = [f for f in plausible if words.intersection(re.findall(r"`(\w+)", f.message)[:1])]
    nearby = [f for f in plausible if f.path == problem.path]
    return next(iter(named or nearby), None)


def exercised(verification: Verification, plan: Plan) -> dict[Applied, bool]:
    """Whether the run on the new code reached each fix."""
    sources = {change.path: change.new for change in plan.changes}
    executed = {path: _lines_run(source, verification.runs[-1]) for path, source in sources.items()}
    reached = {path: _statements_run(source, executed[path]) for path, source in sources.items()}
    blamed_before = list(_blamed_lines(verification.runs[0], plan))

    def was_reached(applied: Applied) -> bool:
        path, start, end = applied.witness
        if path not in sources:
            # Only rewritten files are traced. Code elsewhere ran if the old run's problem was there.
            was_blamed = any(_finding_at(problem.path, line, [applied.finding]) for problem, line in blamed_before)
            return was_blamed and any(executed.get(other) for other in applied.fix.paths)
        return not reached[path].isdisjoint(range(sources[path].line_at(start), sources[path].line_at(end) + 1))

    return {applied: was_reached(applied) for applied in plan.applied}


def _blamed_lines(run: Run, plan: Plan) -> Iterator[tuple[Problem, int]]:
    """Each problem with its line as the rules count it: in a notebook, through all the cells."""
    changed = {change.path: change.new if run.label == "after" else change.old for change in plan.changes}
    for problem in run.problems:
        if problem.path and problem.line and problem.cell:
            with contextlib.suppress(Unreadable, KeyError):  # KeyError: a cell that isn't Python
                source = changed.get(problem.path) or read(problem.path)
                yield problem, lines_by_cell(source)[problem.cell, problem.line]
        elif problem.line:
            yield problem, problem.line


def lines_by_cell(notebook: Source) -> dict[tuple[int | None, int], int]:
    lines: dict[tuple[int | None, int], int] = {}
    for number, start in enumerate(notebook.line_starts, start=1):
        position = notebook.position(start)
        lines.setdefault((position.cell, position.line), number)
    return lines


def _lines_run(source: Source, run: Run) -> Set[int]:
    if in_cells := run.executed_in_cells.get(source.path):
        return {number for place, number in lines_by_cell(source).items() if place in in_cells}
    return run.executed.get(source.path, frozenset())


def _finding_at(blamed: Path | None, line: int, findings: Sequence[Finding]) -> Finding | None:
    """Of several findings that involve the line, the one whose statement is shortest."""
    involved = ((lines, finding) for finding in findings for lines in finding.involved)
    near = [
        (last - first, finding) for (path, first, last), finding in involved if path == blamed and first <= line <= last
    ]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def _statements_run(source: Source, executed: Set[int]) -> set[int]:
    """All the lines of each simple statement that ran. A `def` line runs on import, and so proves nothing."""
    lines: set[int] = set()
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            extent = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            lines.update(() if executed.isdisjoint(extent) else extent)
    return lines
