"""Tries the file that the old code saved on the new code."""

from __future__ import annotations

import dataclasses
from typing import Callable

from .. import frames
from ..checks import pickling, restoring, state
from ..checks.jobs import Job, Trial
from ..checks.sample import Sample
from ..report import Report
from ..saves import SaveCall
from .baseline import Baseline
from .comparison import Comparison

CHECK = "old-files-load"
MakeJob = Callable[[str, Sample, str, "list[Trial]"], Job]


def check(old: Baseline, save: SaveCall, sample: Sample, comparison: Comparison, report: Report, job: MakeJob) -> None:
    if old.file is None:
        report.compared(CHECK, "not-made", "the old code could not make this save")
        return
    name = f"the old code's {old.target!r} ({old.format})"
    fault = None if old.format == "saved-model" else _fault_in_weights(old, save, sample, comparison)
    if old.scope in ("weights", "checkpoint") or (old.format != "saved-model" and save.scope != "model"):
        report.compared(CHECK, "failed" if fault else "passed", fault and f"{name} {fault}")
        return
    replays = comparison.replays if comparison.pairing is not None else []
    trials = [Trial(r.forward.address, pickling.dumps(r.calls[0]), r.old.expected) for r in replays]
    reload = dataclasses.replace(job(CHECK, sample, old.file, trials), old_name=name)
    reload.is_saved_model = old.format == "saved-model"
    reload.restores_in_place = not reload.is_saved_model and fault is None
    reload.submit()


def _fault_in_weights(old: Baseline, save: SaveCall, sample: Sample, comparison: Comparison) -> str | None:
    inventory = comparison.inventory
    try:
        lost = restoring.restore_scrambled(save, old.file or "", sample.variables)
    except Exception as error:
        return f"no longer loads: {frames.describe(error)}"
    if lost:
        return f"loads without an error, but has no weights for {sample.routes.owner_of(lost[0]).subject}"
    read = set(map(id, sample.variables))
    for before, weight in comparison.pairing or ():
        variable = inventory.variables[weight.number]
        expected = old.values[before.number].astype(variable.dtype.as_numpy_dtype)
        if id(variable) in read and state.fingerprint(expected) != state.fingerprint(state.value_of(variable)):
            return f"loads without an error, but gives {weight.owner} the wrong weights"
    return None
