"""Holds one save of the new code against the old code's, and reports the results."""

from __future__ import annotations

import sys
import traceback

from ..checks.jobs import MakeJob
from ..checks.sample import Sample
from ..core import frames, kinds, origins
from ..core.report import Report
from ..core.save_call import IN_MEMORY, SaveCall
from . import adapted, baseline, counterparts, old_files
from .comparison import Comparison

CHECKS = ("same-weights", "same-outputs", old_files.CHECK)


def compare(report: Report, save: SaveCall, sample: Sample, job: MakeJob) -> None:
    # Once some layers have been frozen or thawed, it is another model.
    trained = len(save.subject.trainable_weights) if kinds.is_layer(save.subject) and save.subject.built else None
    model = frozenset(map(origins.serial_of, sample.variables or [save.subject])), trained
    counterpart = counterparts.find(report, save, model)
    if counterpart is None:
        return
    waiting = list(CHECKS[:2] if save.call == IN_MEMORY else CHECKS)
    try:
        old = baseline.load(counterpart)
        comparison = Comparison(old, sample)
        with adapted.carried(old.adapted, sample):
            for result in comparison.make():
                report.compared(waiting.pop(0), *result)
        if waiting:
            old_files.check(old, save, sample, comparison, report, job)
    except Exception as error:
        traceback.print_exc(file=sys.__stderr__)
        for name in waiting:
            report.compared(name, "not-made", f"the comparison itself raised {frames.describe(error)}")
