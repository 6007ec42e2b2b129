"""Puts the writes that were denied into a run's result."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from savemend_verifier.confinement.sandbox import Sandbox
from savemend_verifier.results import Problem, Run

NAMED = 5


def judge(run: Run, sandbox: Sandbox, clean: Callable[[str], str]) -> Run:
    denied = tuple(sandbox.denied)
    is_suspect = bool(run.problems) and all(map(_may_come_of_a_denial, run.problems))
    if sandbox.unwatched_because and is_suspect:
        note = (
            f"denied writes can't be named here, as {sandbox.unwatched_because}; "
            "if the command failed on one, allow it with --allow-write PATH"
        )
        return replace(run, notes=(*run.notes, note))
    if not denied:
        return run
    more = f" and {len(denied) - NAMED} more" if len(denied) > NAMED else ""
    what = f"the command was not allowed to write to {', '.join(clean(str(path)) for path in denied[:NAMED])}{more}"
    way = " ".join(
        f"--allow-write {shlex.quote(clean(str(path)))}" for path in _outermost(sandbox.denied.values())[:NAMED]
    )
    if not is_suspect:
        return replace(run, denied_writes=denied, notes=(*run.notes, f"{what}; to allow it: {way}"))
    problem = Problem("write-denied", f"{what}, which may be why it failed; to let it change the real files: {way}")
    return replace(run, status="inconclusive", denied_writes=denied, problems=(*run.problems, problem))


def _may_come_of_a_denial(problem: Problem) -> bool:
    """A check that failed has its own cause."""
    return problem.kind == "command-failed" or "Permission denied" in problem.message


def _outermost(paths: Iterable[Path]) -> list[Path]:
    unique = dict.fromkeys(paths)
    return [path for path in unique if not any(parent in unique for parent in path.parents)]
