"""Tries the file that the old code saved on the new code."""

from __future__ import annotations

import dataclasses

from ..checks import pickling, restoring, state
from ..checks.jobs import MakeJob, Trial
from ..checks.sample import Sample
from ..core import frames
from ..core.report import Fate, Report
from ..core.save_call import SaveCall
from .baseline import Baseline
from .comparison import Comparison

CHECK = "old-files-load"


def check(old: Baseline, save: SaveCall, sample: Sample, comparison: Comparison, report: Report, job: MakeJob) -> None:
    if old.file is None:
        report.compared(CHECK, "not-made", "the old code could not make this save")
        return
    name = f"the old code's {old.target!r} ({old.format})"
    fault = None if old.format == "saved-model" else _fault_in_weights(old, save, sample, comparison)
    is_weights_only = old.scope in ("weights", "checkpoint") or (old.format != "saved-model" and save.scope != "model")
    if fault and (is_weights_only or fault[0] == "misplaced"):
        report.old_file_failed(fault[0], f"{name} {fault[1]}")
        return
    if is_weights_only:
        report.compared(CHECK, "passed")
        return
    replays = comparison.replays if comparison.pairing is not None else []
    trials = [Trial(r.forward.address, pickling.dumps(r.calls[0]), r.old.expected) for r in replays]
    reload = dataclasses.replace(job(CHECK, sample, old.file, trials), old_name=name)
    if save.scope != "model":
        reload.definitions, reload.layers = None, []
    reload.is_saved_model = old.format == "saved-model"
    reload.restores_in_place = not reload.is_saved_model and fault is None
    reload.submit()


def _fault_in_weights(old: Baseline, save: SaveCall, sample: Sample, comparison: Comparison) -> tuple[Fate, str] | None:
    inventory = comparison.inventory
    try:
        lost = restoring.restore_scrambled(save, old.file or "", sample.variables)
    except Exception as error:
        return "refused", f"no longer loads: {frames.describe(error)}"
    read = set(map(id, sample.variables)) - set(map(id, lost))
    for before, weight in comparison.pairing or ():
        variable = inventory.variables[weight.number]
        expected = old.values[before.number].astype(variable.dtype.as_numpy_dtype)
        if id(variable) in read and state.fingerprint(expected) != state.fingerprint(state.value_of(variable)):
            return "misplaced", f"loads without an error, but gives {weight.owner} the wrong weights"
    if lost:
        return "incomplete", f"loads without an error, but has no weights for {sample.routes.owner_of(lost[0]).subject}"
    return None
