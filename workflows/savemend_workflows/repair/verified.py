"""Watches the old code run, and repairs the new code from what each run shows."""

import os
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

from savemend.engine.findings import Finding
from savemend.engine.fixing import Reviewer
from savemend.engine.survey import Survey
from savemend.evidence.values import Evidence
from savemend.project.pins import Generation
from savemend.sources.changes import ChangeSet
from savemend_verifier.errors import CannotVerify, NoKeras2
from savemend_verifier.request import Request
from savemend_verifier.results import Run, Verification
from savemend_verifier.verify import Verifier, verifying
from savemend_workflows.job import Job
from savemend_workflows.outcome import Migration, Outcome
from savemend_workflows.repair import blame, loop
from savemend_workflows.repair.translation import evidence_of


def repair(job: Job, request: Request, outcome: Outcome) -> Survey:
    """The plan that was reached. What the runs showed goes into `outcome`."""
    # A mistake in the paths or the settings should not wait for a run.
    first = replace(job, review=None, options=replace(job.options, bowler=None)).survey(fix=False)
    request = replace(request, root=Path(os.path.commonpath([request.root, *first.targets])))
    if outcome.migration:
        own = request.baseline
        request = replace(request, baseline=own or request.subject, baseline_on_tf_keras=not own, checks_unsaved=True)
    with verifying(request, job.status) as verifier:
        old = _run_old_code(verifier, job, outcome.migration)
        # A baseline runs on the Keras that the code is leaving.
        is_same_keras = request.baseline is None
        options = replace(job.options, ran_on=generation_of(old) if old and is_same_keras else None)
        job = replace(job, options=options, review=job.review and _asking_once(job.review))

        def plan_with(evidence: Evidence) -> Survey:
            return replace(job, options=replace(options, evidence=evidence)).survey(fix=True)

        # A fix for a failure waits for a run of the new code that fails so, against which it can be judged.
        seen = replace(evidence_of(old, request.root), failures=()) if old else Evidence()
        result = loop.Loop(verifier, plan_with, request.root, job.status, job.max_runs).run(seen)
        if outcome.migration:
            _stage(result.reached.verification.runs[-1], outcome.migration)
    survey, verification, evidence = result.reached
    outcome.runs, outcome.ending = result.runs, result.ending
    outcome.verification = _as_migration(verification, survey) if outcome.migration else verification
    causes = blame.causes(verification, survey.plan).items()
    # The rules have looked at the code as Keras 3 will, and not as a migration's baseline did.
    outcome.causes = {key: cause for key, cause in causes if not (outcome.migration and key[0] == "before")}
    outcome.exercised = blame.exercised(verification, survey.plan)
    if survey.plan.applied and evidence != Evidence():
        unaided = replace(job, review=None).survey(fix=True)
        outcome.from_evidence = {applied.finding for applied in loop.added(survey, unaided)}
    return survey


def _stage(run: Run, migration: Migration) -> None:
    """The scratch folder is gone before anything is written."""
    for number, (conversion, made) in enumerate(run.conversions.items()):
        migration.staging = migration.staging or tempfile.TemporaryDirectory(prefix="savemend-")
        migration.staged[conversion] = made.rename(Path(migration.staging.name, str(number)))


def generation_of(run: Run) -> Generation | None:
    if run.runtime is None or run.runtime.keras is None:
        return None
    return 2 if run.runtime.keras.startswith("2.") else 3


def _run_old_code(verifier: Verifier, job: Job, migration: Migration | None) -> Run | None:
    try:
        return verifier.run_old_code()
    except NoKeras2 as error:
        assert migration
        release = "~={}.{}.0".format(*error.tensorflow.split(".")) if error.tensorflow else ""
        install = shlex.join([error.python, "-m", "pip", "install", f"tf-keras{release}"])
        migration.without_baseline = f"Its environment has no Keras 2. To compare the models: {install}"
        job.status(f"the old code can't run. {migration.without_baseline}")
        return None


def _as_migration(verification: Verification, survey: Survey) -> Verification:
    """Old code that fails is no proof of a cure here, but a baseline that is missing."""
    run = verification.runs[-1]
    if generation_of(run) == 2 and all(target.keras == 3 for target in survey.targets.values()):
        raise CannotVerify(
            "the new code ran on Keras 2, which shows nothing about a migration. Give --verify a command that runs on "
            "Keras 3, and --baseline the one that runs on Keras 2"
        )
    return replace(verification, verdict=run.status)


def _asking_once(review: Reviewer) -> Reviewer:
    """Each round plans from the original text again."""
    answers: dict[object, bool] = {}

    def ask(finding: Finding, changes: ChangeSet) -> bool:
        key = (finding.rule, finding.span, finding.help)
        if key not in answers:
            answers[key] = review(finding, changes)
        return answers[key]

    return ask
