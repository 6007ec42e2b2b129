"""Compares the new code with what the old code left at the same save, in the same environment."""

from __future__ import annotations

import functools
import os
import pickle
from collections import defaultdict
from typing import Any, NamedTuple

from ..checks import outputs, pickling, restoring, state
from ..checks.jobs import MakeJob, Trial
from ..checks.sample import Sample
from ..core import frames, origins, session
from ..core.report import Fate, Report
from ..core.save_call import SaveCall


class Baseline(NamedTuple):
    weights: list[Any]  # in the order of first use
    serials: list[int]  # which give the order of creation
    trials: list[Trial]
    obstacle: str | None
    format: str
    file: str | None  # saved with these weights, unless the save failed
    restored: set[str] | None  # the fingerprints of the weights that the old code got back from it; None if it raised


def leave(report: Report, save: SaveCall, sample: Sample, file: str | None) -> None:
    forwards = _comparable_forwards(sample)
    variables = sample.variables_of(forwards)
    baseline = Baseline(
        weights=[state.value_of(variable) for variable in variables],
        serials=[origins.serial_of(variable) for variable in variables],
        trials=[Trial(f.address, pickling.dumps(f.call), sample.expected[f.address]) for f in forwards],
        obstacle=sample.why_not_comparable(forwards),
        format=save.format,
        file=file,
        restored=_restored(save, sample, file, report) if file else set(),
    )
    with open(os.path.join(session.FOLDER, f"baseline-{report.save}.pickle"), "wb") as output:
        pickle.dump(baseline, output, protocol=5)  # which writes arrays without copying them


def compare(report: Report, save: SaveCall, sample: Sample, make_job: MakeJob) -> None:
    old = _find(report)
    if old is None:
        return
    same_outputs = _compare_outputs(old, sample, report)
    if old.file is None:
        report.compared("old-files-load", "not-made", "the old code could not make this save")
        return
    is_graph = "saved-model" in (old.format, save.format)
    fault = None if is_graph else _restore_old_weights(old, save, sample, same_outputs)
    sample.reset()
    if fault and (save.is_weights_only or fault[0] != "refused"):
        report.old_file_failed(fault[0], f"a file that the old code saved {fault[1]}")
    elif save.is_weights_only:
        report.compared("old-files-load", "passed", None if same_outputs else "its outputs were not compared")
    else:
        job = make_job("old-files-load", sample, old.file, old.trials if same_outputs else [])
        job.is_saved_model, job.restores_in_place = old.format == "saved-model", not (is_graph or fault)
        job.submit()


def _find(report: Report) -> Baseline | None:
    file = os.path.join(session.settings().baseline or "", f"baseline-{report.save}.pickle")
    if not os.path.exists(file):
        return None
    with open(file, "rb") as source:
        baseline: Baseline = pickle.load(source)
    return baseline


def _compare_outputs(old: Baseline, sample: Sample, report: Report) -> bool:
    """Leaves the old weights in the model, if they fit."""
    outcome, reason = _same_outputs(old, sample, report)
    report.compared("same-outputs", outcome, reason)
    return outcome == "passed"


def _restore_old_weights(old: Baseline, save: SaveCall, sample: Sample, same_outputs: bool) -> tuple[Fate, str] | None:
    """What goes wrong when the live model takes its weights from the old code's file. They are the old ones by now."""
    given = state.Snapshot()
    try:
        lost = restoring.restore_scrambled(save, old.file or "", sample.variables)
    except Exception as error:
        return "refused", f"no longer loads: {frames.describe(error)}"
    if lost:
        subject = sample.routes.culprits(lost, save.is_keras_format)[0].subject
        if old.restored is None:
            return "misplaced", f"used to be refused, and now loads without an error but with no weights for {subject}"
        held = old.restored.intersection(map(state.fingerprint, old.weights))
        if not held <= set(restoring.fingerprints(sample.variables)):
            return "misplaced", f"loads without an error, but no longer restores {subject}"
        given.restore(lost)  # so that the outputs show whether the others are in their places
    try:
        found = _difference(old, sample) if same_outputs else None
    except Exception as error:
        found = f"the model then raises {frames.describe(error)}"
    if found:
        return "misplaced", f"loads without an error, but gives other outputs: {found}"
    return ("incomplete", f"loads without an error, but has no weights for {subject}") if lost else None


def _restored(save: SaveCall, sample: Sample, file: str, report: Report) -> set[str] | None:
    """Also reports the state that inference does not read, such as a counter, whose loss fails no check."""
    if save.format == "saved-model":
        return set()
    every = (*sample.variables, *sample.own_variables())
    variables = list({id(variable): variable for variable in every}.values())
    saved = restoring.fingerprints(variables)
    try:
        lost = set(map(id, restoring.restore_scrambled(save, file, variables)))
    except Exception:
        return None
    finally:
        sample.snapshot.restore(variables)
    if lost:
        report.has_fault("unread-state-not-saved")
    return {value for variable, value in zip(variables, saved) if id(variable) not in lost}


def _comparable_forwards(sample: Sample) -> list[Any]:
    """A signature exists only once a save has got far enough, so it serves only if there is nothing else."""
    return [forward for forward in sample.forwards if forward.address.kind != "signature"] or sample.forwards


def _same_outputs(old: Baseline, sample: Sample, report: Report) -> tuple[str, str | None]:
    if old.obstacle:
        return "not-made", f"in the old code, {old.obstacle}"
    addresses = {trial.address for trial in old.trials}
    forwards = [forward for forward in sample.forwards if forward.address in addresses]
    if not any(trial.expected.is_comparable and trial.address in sample.expected for trial in old.trials):
        return "not-made", "the old and the new code have no forward pass in common"
    variables = sample.variables_of(forwards)
    by_creation = [weight for _, weight in sorted(zip(old.serials, old.weights), key=lambda pair: pair[0])]
    found = None
    # A rewrite may change the order in which weights are used or the order in which they are made.
    for weights, ordered in ((old.weights, variables), (by_creation, sorted(variables, key=origins.serial_of))):
        if not _assign_alike(weights, ordered):
            return "not-made", "the new code's weights differ from the old code's in number, shape or type"
        try:
            found = _difference(old, sample)
        except Exception as error:
            found = f"the old inputs raise {frames.describe(error)}"
        if found is None:
            return "passed", None
    return "failed", f"the model saved to {report.name} gives other outputs for the same weights: {found}"


def _assign_alike(weights: list[Any], variables: list[Any]) -> bool:
    """Pair weights and variables in order, among those of one shape and type."""
    waiting = defaultdict(list)
    for weight in weights:
        waiting[weight.shape, weight.dtype].append(weight)
    for variable in variables:
        value = state.value_of(variable)
        if not waiting[value.shape, value.dtype]:
            return False
        state.assign(variable, waiting[value.shape, value.dtype].pop(0))
    return not any(waiting.values())


def _difference(old: Baseline, sample: Sample) -> str | None:
    snapshot = state.Snapshot()
    forwards = {forward.address: forward for forward in sample.forwards}
    for trial in old.trials:
        if trial.address in forwards:
            compute = functools.partial(
                forwards[trial.address].run, snapshot, pickle.loads(trial.call), trial.expected.is_seeded
            )
            found = outputs.lasting_difference(trial.expected, compute, sample.tolerance)
            if found:
                return found
    return None
