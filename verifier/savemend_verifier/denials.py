"""Puts into a run's result what its confinement did to it, so that this is not blamed on the project."""

import os
import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from savemend_verifier.confinement.sandbox import Sandbox
from savemend_verifier.confinement.watcher import nearest_folder
from savemend_verifier.probe.mirror.overlay import Overlay
from savemend_verifier.probe.mirror.paths import ABSOLUTE_PATH
from savemend_verifier.results import Problem, Run

NAMED = 5
NOT_FOUND = re.compile(r"no such file|not.?found|does(n't| not) exist|(can't|cannot|could not|unable to) open", re.I)
SYSTEM_CACHES = "/var/cache"  # as root, fontconfig tries to write here, and does as well without

Clean = Callable[[str], str]


def judge(run: Run, sandbox: Sandbox, overlay: Overlay, clean: Clean) -> Run:
    denied = sorted(sandbox.denied, key=lambda path: path.is_relative_to(SYSTEM_CACHES))
    run = replace(run, denied_writes=tuple(denied))
    may_be_why = bool(run.problems) and all(map(_may_come_of_confinement, run.problems))
    more = f" and {len(denied) - NAMED} more" if len(denied) > NAMED else ""
    what = f"the command was not allowed to write to {', '.join(clean(str(path)) for path in denied[:NAMED])}{more}"
    options = _options((sandbox.denied[path] for path in denied), clean)

    if may_be_why and denied and not denied[0].is_relative_to(SYSTEM_CACHES):
        return _inconclusive(run, f"{what}, which may be why it failed", options)
    if denied:
        run = replace(run, notes=(*run.notes, f"{what}; to allow it: {options}"))
    if may_be_why and (missed := _missed_file(run, overlay)):
        what = f"the write to {clean(missed)} went to the scratch space, where native code did not look for it"
        return _inconclusive(run, what, _options([nearest_folder(missed)], clean))
    if may_be_why and sandbox.unwatched_because:
        note = (
            f"denied writes can't be named here, as {sandbox.unwatched_because}; "
            "if the command failed on one, allow it with --allow-write PATH"
        )
        return replace(run, notes=(*run.notes, note))
    return run


def _inconclusive(run: Run, what: str, options: str) -> Run:
    problem = Problem("write-denied", f"{what}; to let the command change the real files: {options}")
    return replace(run, status="inconclusive", problems=(*run.problems, problem))


def _may_come_of_confinement(problem: Problem) -> bool:
    """A check that failed has its own cause."""
    return problem.kind == "command-failed" or "Permission denied" in problem.message


def _missed_file(run: Run, overlay: Overlay) -> str | None:
    """A file that the command says is missing, and that it did write."""
    messages = (problem.message for problem in run.problems if NOT_FOUND.search(problem.message))
    paths = (path.rstrip(".") for message in messages for path in ABSOLUTE_PATH.findall(message))
    missing = (path for path in paths if not os.path.exists(path))
    return next((path for path in missing if os.path.isfile(overlay.locate(path).place)), None)


def _options(paths: Iterable[Path], clean: Clean) -> str:
    unique = dict.fromkeys(paths)
    outermost = [path for path in unique if not any(parent in unique for parent in path.parents)]
    return " ".join(f"--allow-write {shlex.quote(clean(str(path)))}" for path in outermost[:NAMED])
