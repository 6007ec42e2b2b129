"""Runs the old and the new code, and gives the verdict."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from savemend_verifier import across, old_files
from savemend_verifier.confinement.sandbox import require_support
from savemend_verifier.errors import CannotVerify
from savemend_verifier.processes import exiting_on_termination
from savemend_verifier.request import Request
from savemend_verifier.results import Check, Problem, Run, Status, Verdict, Verification
from savemend_verifier.running import Outcome, Runner

COMPARISONS = ("same-outputs", "old-files-load")
Rewritten = Mapping[Path, bytes]


def verify(request: Request, rewritten: Rewritten, progress: Callable[[str], None]) -> Verification:
    """Verify the tree as it stands or, given rewritten files, before and after them. The tree is not changed."""
    _validate(request, rewritten)
    with verifying(request, progress, sends_sights=False) as verifier:
        verifier.run_old_code(may_compare=bool(rewritten or request.baseline))
        return verifier.run_new_code(rewritten)


@contextmanager
def verifying(request: Request, progress: Callable[[str], None], sends_sights: bool = True) -> Iterator["Verifier"]:
    _validate(request, {})
    with exiting_on_termination(), tempfile.TemporaryDirectory(prefix="savemend-", ignore_cleanup_errors=True) as temp:
        yield Verifier(request, Runner(request, Path(temp).resolve(), progress, sends_sights), progress)


class Verifier:
    """Holds any number of rewrites against one run of the old code, or against none."""

    def __init__(self, request: Request, runner: Runner, progress: Callable[[str], None]) -> None:
        self._request, self._runner, self._progress = request, runner, progress
        self._before: Outcome | None = None
        self._control: Outcome | None = None

    def run_old_code(self, may_compare: bool = True) -> Run:
        self._before = self._runner.run("before" if may_compare else "current", leaves_baseline=may_compare)
        return self._before.run

    @property
    def knows_unchanged_code(self) -> bool:
        """Whether the old code's run says all about code that is not rewritten."""
        return self._before is not None and self._request.baseline is None

    def run_new_code(self, rewritten: Rewritten) -> Verification:
        _validate(self._request, rewritten)
        before = self._before
        if before is None:
            run = self._runner.run("after", rewritten).run
            return Verification(run.status, (run,), equivalence="not-shown")
        if not rewritten and self.knows_unchanged_code:
            return Verification(before.run.status, (replace(before.run, label="current"),))
        after = self._runner.run("after", rewritten, baseline=before)
        if self._request.baseline:
            after = replace(after, run=_blaming_the_code(after.run, before.run))
            run, comparisons = across.judge(before, after, lambda: self._repeat(before, "the models differ"))
            run = old_files.judge(run, before, after, is_across=True)
            equivalence = across.equivalence(comparisons)
            return Verification(verdict(before.run.status, run.status), (before.run, run), comparisons, equivalence)
        if after.changed_outputs:
            after = _judge_changed_outputs(after, control=self._repeat(before, "the outputs changed"))
        run = old_files.judge(after.run, before, after, is_across=False)
        return Verification(verdict(before.run.status, run.status), (before.run, run), _all_comparisons(before, after))

    def _repeat(self, before: Outcome, why: str) -> Outcome:
        if self._control is None:
            self._progress(f"{why}: running the old code again to see whether it repeats itself")
            self._control = self._runner.run("control", baseline=before)
        return self._control


def verdict(before: Status, after: Status) -> Verdict:
    if after == "passed":
        return "fixed" if before == "failed" else "already-passing"
    if after == "failed":
        return "regressed" if before == "passed" else "still-failing"
    return after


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


def _blaming_the_code(run: Run, old: Run) -> Run:
    """The old code got through with its training cut short too. An assertion may still be about how well it learnt."""
    is_crash = [each.kind == "command-failed" and "Assert" not in each.message for each in run.problems]
    if not (run.status == "inconclusive" and old.exit_code == 0 and is_crash and all(is_crash)):
        return run
    return replace(run, status="failed", notes=tuple(note for note in run.notes if "--full-training" not in note))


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
