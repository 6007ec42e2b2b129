"""Whether a round got further than the one before, and how to say what it did."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from savemend.engine.fixing import Applied
from savemend.sources.changes import Change, relative
from savemend_verifier.results import Problem, Verification
from savemend_workflows.reports.account import place
from savemend_workflows.reports.terminal import counted

if TYPE_CHECKING:
    from savemend_workflows.repair.loop import Round

_LONGEST = 140
_VARYING = re.compile(r"0x[0-9a-f]+|[-\d.]+(?:e[-+]?\d+)?")


class _Problem(NamedTuple):
    """What stays the same of a problem from round to round."""

    place: tuple[Path | None, int | None, int | None]  # in the original code
    kind: str
    message: str


def is_better(new: Round, old: Round) -> bool:
    """A problem is gone, and the program gets as far as it did."""
    now, before = new.verification.runs[-1], old.verification.runs[-1]
    stops_sooner = now.exit_code and (len(now.saves) < len(before.saves) or before.exit_code == 0)
    return new.verification.passed or (not stops_sooner and bool(_problems(old) - _problems(new)))


def has_moved_on(new: Round, old: Round) -> bool:
    """A line that had a problem has none, or a command that failed now runs to its end."""
    now, before = new.verification.runs[-1], old.verification.runs[-1]
    return (now.exit_code == 0 and bool(before.exit_code)) or bool(
        {each.place for each in _problems(old)} - {each.place for each in _problems(new)}
    )


def described(fixes: Sequence[Applied], *, is_first: bool) -> str:
    rules = Counter(applied.finding.rule for applied in fixes).most_common()
    names = ", ".join(rule if count == 1 else f"{rule} ({count})" for rule, count in rules)
    amount = counted(len(fixes), *(("fix", "fixes") if is_first else ("more fix", "more fixes")))
    return f"{amount}: {names}" if fixes else "no fix to make" if is_first else "the fixes, made another way"


def result_of(verification: Verification, root: Path) -> str:
    run = verification.runs[-1]
    if verification.passed or not run.problems:
        return run.status
    first = run.problems[0]
    where = f" at {place(relative(first.path, root), first.cell, first.line)}" if first.path else ""
    return f"{run.status}{where}: {first.message[:_LONGEST]}{'...' * (len(first.message) > _LONGEST)}"


def _problems(round: Round) -> Counter[_Problem]:
    changes = {change.path: change for change in round.survey.plan.changes}

    def known(problem: Problem) -> _Problem:
        line = problem.line
        if line and problem.path in changes and not problem.cell:
            line = _old_line(changes[problem.path], line)
        return _Problem((problem.path, problem.cell, line), problem.kind, _VARYING.sub("", problem.message))

    return Counter(map(known, round.verification.runs[-1].problems))


def _old_line(change: Change, line: int) -> int:
    """For a line that was rewritten or added, the nearest."""
    matcher = SequenceMatcher(None, change.old.text.split("\n"), change.new.text.split("\n"))
    start, end, new_start = next((a, b, c) for _, a, b, c, new_end in matcher.get_opcodes() if line <= new_end)
    return min(start + line - new_start, max(end, start + 1))
