"""In a new process: builds the model anew, restores a file of weights into it, and compares the outputs.

A difference is the file's fault only if the new model is shaped like the saved one. Otherwise, or if none can be
built, the restore into the live model has to serve, and it does only for a model with no state outside its variables.
"""

from __future__ import annotations

import contextlib
import pickle
import traceback
from typing import Any

import tensorflow as tf

from ..core import frames, save_call
from ..core.examples import Call
from . import blueprints, configs, load_records, outside, trials
from .blame import Routes
from .forwards import evaluate
from .jobs import Job, NewModel
from .pickling import NotCarried
from .trials import Failure

WHEN = "in a newly built model"


class _Unproven(Exception):
    pass


def run(job: Job, new: NewModel, preface: str | None = None) -> None:
    """`preface` starts the remark on a pass."""
    try:
        remark = _check(job, new)
    except Failure as failure:
        job.report.failed(job.check, failure.kind, f"{job.report.name} {failure}", failure.place)
    except _Unproven as doubt:
        job.not_made(str(doubt))
    else:
        job.report.passed(job.check, "; ".join(filter(None, (preface, remark))) or None)


def _check(job: Job, new: NewModel) -> str | None:
    """Returns what a pass rests on, if that is less than the file alone."""
    try:
        model = _build(job, new)
    except NotCarried as obstacle:
        return _rest_on_live_model(job, new, str(obstacle))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return _rest_on_live_model(job, new, f"making it again raised {frames.describe(error)}")
    is_alike = new.blueprint.is_whole and blueprints.outline(Routes(model)) == new.blueprint.outline
    try:
        _restore_and_compare(job, new, model)
    except NotCarried as obstacle:
        return _rest_on_live_model(job, new, str(obstacle))
    except Failure as failure:
        if not is_alike:
            return _rest_on_live_model(job, new, "the program changed the model after it was made")
        if failure.kind == "state-not-saved" and _project_rebuilds_state(job, new):
            return f"the project's own loader makes {new.outside[0].what} again"
        raise
    return _reservation(job, new, model)


def _reservation(job: Job, new: NewModel, model: Any) -> str | None:
    present = _outside_state(model)
    absent = next((held.what for held in new.outside if held.fingerprint not in present), None)
    is_lacking = absent and not _project_rebuilds_state(job, new)
    if job.blind_spot:
        if is_lacking:
            raise _Unproven(f"a new model lacks {absent}, and {job.blind_spot}")
        return f"only in part: {job.blind_spot}"
    if is_lacking and all(trial.address.path for trial in job.trials):
        doubt = f"a new model lacks {absent}, and no call of the whole shows whether that matters"
        if not job.trials:
            raise _Unproven(doubt)
        return f"only in part: {doubt}"
    given = next((h.what for h in new.outside if h.identity in new.blueprint.given and h.fingerprint in present), None)
    return given and f"the file doesn't hold {given}, so the new model was given the same one"


def _build(job: Job, new: NewModel) -> Any:
    assert job.definitions
    job.definitions.install()
    model = new.blueprint.build()
    calls = [(trials.find(model, trial.address), pickle.loads(trial.call)) for trial in job.trials]
    for function, call in calls:
        try:
            evaluate(function, call)
        except Exception:
            # A lookup layer that was never adapted refuses to run, until a checkpoint gives it its words.
            if not any(held.what.startswith(outside.ADAPTED) for held in new.outside):
                raise
    if blueprints.outline(Routes(model)) != new.blueprint.outline:  # some layers are built only in training
        for function, call in calls:
            with contextlib.suppress(Exception):
                evaluate(function, Call(call.args, {**call.kwargs, "training": True}))
    routes = Routes(model)
    for variable in routes.values():
        if isinstance(variable, tf.Variable) and routes.is_recurrent_state(variable):  # which those calls moved
            variable.assign(tf.zeros_like(variable))
    new.blueprint.freeze(model)
    return model


def _restore_and_compare(job: Job, new: NewModel, model: Any) -> None:
    try:
        save_call.restore(model, job.path)
    except Exception as error:
        traceback.print_exc()
        failure = Failure("reload-failed", f"does not load {WHEN}: {frames.describe(error)}", frames.error_place(error))
        raise _lost_state(new, model, "does not load") or failure from error
    for trial in job.trials:
        try:
            found = trials.difference(trials.find(model, trial.address), trial, job.tolerance)
        except Exception as error:
            traceback.print_exc()
            message = f"can't run {trial.address} {WHEN}: {frames.describe(error)}"
            failure = Failure("reload-failed", message, frames.error_place(error))
            raise _lost_state(new, model, "does not run") or failure from error
        if found:
            trials.require_weights(job, trials.fingerprints(Routes(model).values()), WHEN)
            raise _lost_state(new, model, "gives other outputs") or _lost_setting(job, model, found)
    trials.require_weights(job, trials.fingerprints(Routes(model).values()), WHEN)


def _outside_state(model: Any) -> set[str]:
    return {fingerprint for fingerprint, _ in outside.fingerprints(Routes(model))}


def _lost_state(new: NewModel, model: Any, symptom: str) -> Failure | None:
    present = _outside_state(model)
    lost = next((held for held in new.outside if held.fingerprint not in present), None)
    if lost is None:
        return None
    message = f"{symptom} {WHEN}: {lost.what} is no weight, so it does not come back from the file"
    return Failure("state-not-saved", message, lost.place)


def _lost_setting(job: Job, model: Any, difference: str) -> Failure:
    change = next(configs.changes(job.layers, model), None)
    if change:
        return Failure("state-not-saved", f"gives other outputs {WHEN}: {change.message}", change.place)
    return Failure("outputs-differ", f"gives other outputs {WHEN}: {difference}")


def _project_rebuilds_state(job: Job, new: NewModel) -> bool:
    """Whether the run loaded this file into another model, which had the same arrays and vocabularies."""
    saved = {held.holder for held in new.outside}
    others = {value for value, holder in load_records.state_at_weight_loads(job.load_record) if holder not in saved}
    return bool(new.outside) and all(held.fingerprint in others for held in new.outside)


def _rest_on_live_model(job: Job, new: NewModel, why: str) -> str:
    doubt = new.only_under_optimizer
    if new.outside and not _project_rebuilds_state(job, new):
        doubt = f"the outputs may depend on {new.outside[0].what}, which is no weight"
    if doubt:
        raise _Unproven(f"no new model could be built ({why}), and {doubt}")
    return f"in the live model, which needs no array or table from outside the file ({why})"
