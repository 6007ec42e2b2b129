"""Runs the old and the new code, and gives the verdict."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from savemend_verifier import across, old_files
from savemend_verifier.confinement.sandbox import require_support
from savemend_verifier.errors import CannotVerify
from savemend_verifier.processes import exiting_on_termination
from savemend_verifier.request import Request
from savemend_verifier.results import Check, Problem, Runtime, Status, Verdict, Verification
from savemend_verifier.running import Outcome, Runner

COMPARISONS = ("same-outputs", "old-files-load")
Rewritten = Mapping[Path, bytes]


def verify(
    request: Request, rewrite: Rewritten | Callable[[Runtime | None], Rewritten], progress: Callable[[str], None]
) -> Verification:
    """Verify the tree as it stands or, given rewritten files, before and after them. The tree is not changed.

    A function for `rewrite` is called once the old code has run, with the runtime that it ran on.
    """
    _validate(request, {} if callable(rewrite) else rewrite)
    with exiting_on_termination(), tempfile.TemporaryDirectory(prefix="savemend-", ignore_cleanup_errors=True) as temp:
        runner = Runner(request, Path(temp).resolve(), progress)
        may_compare = bool(rewrite or request.baseline)
        before = runner.run("before" if may_compare else "current", leaves_baseline=may_compare)
        rewritten = rewrite(before.run.runtime) if callable(rewrite) else rewrite
        if not rewritten and request.baseline is None:
            return Verification(before.run.status, (replace(before.run, label="current"),))

        _validate(request, rewritten)
        progress(f"old code: {before.run.status}")
        after = runner.run("after", rewritten, baseline=before)
        if request.baseline:
            return _across_environments(runner, before, after, progress)
        if after.changed_outputs:
            progress("the outputs changed: running the old code again to see whether it repeats itself")
            after = _judge_changed_outputs(after, control=runner.run("control", baseline=before))
        run = old_files.judge(after.run, before, after, is_across=False)
        return Verification(verdict(before.run.status, run.status), (before.run, run), _all_comparisons(before, after))


def verdict(before: Status, after: Status) -> Verdict:
    if after == "passed":
        return "fixed" if before == "failed" else "already-passing"
    if after == "failed":
        return "regressed" if before == "passed" else "still-failing"
    return after


def _across_environments(
    runner: Runner, before: Outcome, after: Outcome, progress: Callable[[str], None]
) -> Verification:
    def repeat_old_code() -> Outcome:
        progress("the models differ: running the old code again to see whether it repeats itself")
        return runner.run("control", baseline=before)

    run, comparisons = across.judge(before, after, repeat_old_code)
    run = old_files.judge(run, before, after, is_across=True)
    runs = (before.run, run)
    return Verification(verdict(before.run.status, run.status), runs, comparisons, across.equivalence(comparisons))


def _validate(request: Request, rewritten: Rewritten) -> None:
    if os.name != "posix":
        raise CannotVerify("verification needs Linux or macOS; on Windows, run it in WSL")
    if not request.cwd.is_dir():
        raise CannotVerify(f"{request.cwd} is not a folder")
    if request.timeout is not None and request.timeout <= 0:
        raise CannotVerify(f"the timeout must be more than 0 seconds, not {request.timeout:g}")
    for path in (request.cwd, *rewritten):
        if not path.is_relative_to(request.root):
            raise CannotVerify(f"{path} is outside the project {request.root}")
    require_support(request)


def _judge_changed_outputs(after: Outcome, control: Outcome) -> Outcome:
    """Blame the rewrite only where the old code, given its own weights again, does give its own outputs."""
    comparisons = dict(after.comparisons)
    problems = []
    for key in after.changed_outputs:
        changed, repeated = comparisons[key], control.comparisons.get(key)
        if repeated and repeated.outcome == "passed":
            save = after.saves_by_key[key.save]
            message = f"after the rewrite, {changed.reason}"
            problems.append(Problem("outputs-changed", message, save.path, save.line, save.cell))
        else:
            reason = "the old code does not repeat its own outputs from run to run, even with the same weights"
            comparisons[key] = replace(changed, outcome="not-made", reason=reason)
    run = replace(after.run, status="failed", problems=(*after.run.problems, *problems)) if problems else after.run
    return replace(after, run=run, comparisons=comparisons)


def _all_comparisons(before: Outcome, after: Outcome) -> tuple[Check, ...]:
    if not before.run.saves:
        reason = "the old code reached no save"
    elif not after.run.saves:
        reason = "the new code reached no save"
    else:
        reason = "no save of the new code could be paired with one of the old code"
    made = tuple(after.comparisons.values())
    return made + tuple(Check(name, "not-made", reason) for name in COMPARISONS if all(c.name != name for c in made))
