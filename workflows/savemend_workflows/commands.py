"""The four jobs: check, diff, fix and verify."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from savemend.engine.findings import Skipped
from savemend.engine.fixing import Plan, Reviewer
from savemend.engine.scanning import Progress
from savemend.engine.settings import Options
from savemend.engine.survey import Piped, survey
from savemend.project.pins import Generation
from savemend.sources.changes import ChangeSet
from savemend.sources.writing import NotWritten, write
from savemend_workflows.outcome import Command, Outcome

if TYPE_CHECKING:
    from savemend_verifier.request import Request
    from savemend_verifier.results import Runtime


@dataclass(frozen=True)
class Job:
    subject: Sequence[Path] | Piped
    options: Options
    cwd: Path
    progress: Progress = lambda done, total: None
    status: Callable[[str], None] = lambda message: None
    review: Reviewer | None = None


def check(job: Job) -> Outcome:
    return _surveyed("check", job)[0]


def diff(job: Job, request: "Request | None" = None) -> Outcome:
    outcome, plan = _verified("diff", job, request) if request else _surveyed("diff", job)
    outcome.fixed, outcome.changes, outcome.left = plan.applied, plan.changes, plan.remaining
    return outcome


def fix(job: Job, request: "Request | None" = None) -> Outcome:
    outcome, plan = _verified("fix", job, request) if request else _surveyed("fix", job)
    if outcome.verification and not outcome.verification.passed:
        outcome.withheld = plan.applied
        return outcome
    if isinstance(job.subject, Piped):
        outcome.fixed, outcome.changes, outcome.findings = plan.applied, plan.changes, plan.remaining
        outcome.piped = plan.changes[0].new.data if plan.changes else job.subject.data
        return outcome
    unwritten: set[Path] = set()
    # What was verified is the whole change, so a part of it must not be written.
    for group in [plan.changes] if request else _independent_groups(plan):
        try:
            write(group)
        except NotWritten as error:
            unwritten |= {change.path for change in group}
            others = ", so the files that change with it were not written either" if len(group) > 1 else ""
            outcome.skipped.append(Skipped(error.path, f"not written: {error}{others}"))
    outcome.changes = tuple(change for change in plan.changes if change.path not in unwritten)
    outcome.fixed = [applied for applied in plan.applied if unwritten.isdisjoint(applied.fix.paths)]
    unfixed = unwritten | {a.finding.path for a in plan.applied if not unwritten.isdisjoint(a.fix.paths)}
    findings = [f for f in plan.remaining if f.path not in unfixed] + [f for f in plan.findings if f.path in unfixed]
    outcome.findings = sorted(findings, key=lambda finding: finding.span)
    return outcome


def verify(job: Job, request: "Request") -> Outcome:
    from savemend_verifier.verify import verify as run
    from savemend_workflows import evidence

    outcome = Outcome("verify", job.cwd, verification=run(request, {}, job.status))
    assert outcome.verification
    [current] = outcome.verification.runs
    if any(problem.path for problem in current.problems):
        # The run has shown what is saved and on which Keras, so no rule need wait for the code to show it.
        keras = _generation(current.runtime)
        options = replace(job.options, ran_on=keras, select=("tracking", "reload", *["keras3"] * (keras == 3)))
        found = survey([request.root], options, job.cwd, fix=False, progress=job.progress)
        outcome.targets, plan = found.targets, found.plan
        outcome.causes = evidence.causes(outcome.verification, plan)
        outcome.findings = list(dict.fromkeys(outcome.causes.values()))
    return outcome


def _surveyed(command: Command, job: Job) -> tuple[Outcome, Plan]:
    found = survey(job.subject, job.options, job.cwd, fix=command != "check", progress=job.progress, review=job.review)
    plan = found.plan
    outcome = Outcome(command, job.cwd, found.files, found.targets, plan.findings, skipped=plan.skipped)
    outcome.planned = plan.applied
    return outcome, plan


def _verified(command: Command, job: Job, request: "Request") -> tuple[Outcome, Plan]:
    """The fixes are planned between the two runs, for the Keras that the first one saw."""
    # Imported here so that `check` doesn't pay for it.
    from savemend_verifier.verify import verify as run
    from savemend_workflows import evidence

    outcome, plan = _surveyed("check", replace(job, review=None, options=replace(job.options, bowler=None)))

    def rewrite(runtime: "Runtime | None") -> dict[Path, bytes]:
        nonlocal outcome, plan
        # A baseline command runs on the Keras that the code is leaving.
        keras = None if request.baseline else _generation(runtime)
        outcome, plan = _surveyed(command, replace(job, options=replace(job.options, ran_on=keras)))
        return {change.path: change.new.data for change in plan.changes}

    root = Path(os.path.commonpath([request.root, *outcome.targets]))
    verification = run(replace(request, root=root), rewrite, job.status)
    outcome.verification = verification
    outcome.causes = evidence.causes(verification, plan)
    outcome.exercised = evidence.exercised(verification, plan)
    return outcome, plan


def _generation(runtime: "Runtime | None") -> Generation | None:
    if runtime is None or runtime.keras is None:
        return None
    return 2 if runtime.keras.startswith("2.") else 3


def _independent_groups(plan: Plan) -> list[ChangeSet]:
    """The changes, with the files that one fix spans kept together."""
    groups = {change.path: frozenset({change.path}) for change in plan.changes}
    for applied in plan.applied:
        joined = frozenset().union(*(groups.get(path, ()) for path in applied.fix.paths))
        groups.update(dict.fromkeys(joined, joined))
    changes = {change.path: change for change in plan.changes}
    return [tuple(changes[path] for path in sorted(group)) for group in dict.fromkeys(groups.values())]
