"""The jobs: check, diff, fix, migrate and verify."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from savemend.engine.findings import Skipped
from savemend.engine.fixing import Plan
from savemend.engine.survey import Piped, survey
from savemend.sources.changes import ChangeSet
from savemend.sources.writing import NotWritten, write
from savemend_workflows import pins
from savemend_workflows.job import Job
from savemend_workflows.outcome import Command, Migration, Outcome

if TYPE_CHECKING:
    from savemend_verifier.request import Request


def check(job: Job) -> Outcome:
    return _planned("check", job, None)[0]


def diff(job: Job, request: "Request | None" = None) -> Outcome:
    return _proposed(*_planned("diff", job, request))


def fix(job: Job, request: "Request | None" = None) -> Outcome:
    outcome, plan = _planned("fix", job, request)
    if outcome.verification and not outcome.verification.passed:
        outcome.withheld = plan.applied
        return outcome
    return _written(job, outcome, plan, as_one=request is not None)


def migrate(job: Job, request: "Request | None" = None, *, writes: bool = True, pin_obstacle: str = "") -> Outcome:
    from savemend_workflows import trained_files

    job = replace(job, options=replace(job.options, keras=3, unsafe=job.options.unsafe is not False))
    outcome, plan = _planned("fix" if writes else "diff", job, request, Migration())
    pins.move(job, outcome, plan, pin_obstacle)
    outcome = _written(job, outcome, plan, as_one=True) if writes else _proposed(outcome, plan)
    if not isinstance(job.subject, Piped):
        trained_files.bring_along(outcome, writes=writes and outcome.changes == plan.changes)
    return outcome


def verify(job: Job, request: "Request") -> Outcome:
    from savemend_verifier.verify import verify as run
    from savemend_workflows.repair import blame, verified

    outcome = Outcome("verify", job.cwd, verification=run(request, {}, job.status))
    assert outcome.verification
    [current] = outcome.verification.runs
    if any(problem.path for problem in current.problems):
        # The run has shown what is saved and on which Keras, so no rule need wait for the code to show it.
        keras = verified.generation_of(current)
        options = replace(job.options, ran_on=keras, select=("tracking", "reload", *["keras3"] * (keras == 3)))
        found = survey([request.root], options, job.cwd, fix=False, progress=job.progress)
        outcome.targets, plan = found.targets, found.plan
        outcome.causes = blame.causes(outcome.verification, plan)
        outcome.findings = list(dict.fromkeys(outcome.causes.values()))
    return outcome


def _proposed(outcome: Outcome, plan: Plan) -> Outcome:
    outcome.fixed, outcome.changes, outcome.left = plan.applied, plan.changes, plan.remaining
    return outcome


def _written(job: Job, outcome: Outcome, plan: Plan, *, as_one: bool) -> Outcome:
    """A change that was verified, or that raises the pins, holds only as a whole."""
    if isinstance(job.subject, Piped):
        outcome.fixed, outcome.changes, outcome.findings = plan.applied, plan.changes, plan.remaining
        outcome.piped = plan.changes[0].new.data if plan.changes else job.subject.data
        return outcome
    unwritten: set[Path] = set()
    for group in [plan.changes] if as_one else _independent_groups(plan):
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


def _planned(
    command: Command, job: Job, request: "Request | None", migration: Migration | None = None
) -> tuple[Outcome, Plan]:
    outcome = Outcome(command, job.cwd, migration=migration)
    if request:
        from savemend_workflows.repair import verified  # only here, so that `check` doesn't pay for it

        found = verified.repair(job, request, outcome)
    else:
        found = job.survey(fix=command != "check")
    plan = found.plan
    outcome.files, outcome.targets, outcome.findings = found.files, found.targets, plan.findings
    outcome.skipped, outcome.planned = plan.skipped, plan.applied
    return outcome, plan


def _independent_groups(plan: Plan) -> list[ChangeSet]:
    """The changes, with the files that one fix spans kept together."""
    groups = {change.path: frozenset({change.path}) for change in plan.changes}
    for applied in plan.applied:
        joined = frozenset().union(*(groups.get(path, ()) for path in applied.fix.paths))
        groups.update(dict.fromkeys(joined, joined))
    changes = {change.path: change for change in plan.changes}
    return [tuple(changes[path] for path in sorted(group)) for group in dict.fromkeys(groups.values())]
