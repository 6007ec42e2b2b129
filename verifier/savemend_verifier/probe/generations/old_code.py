"""Gives each checked save its part in a comparison of the old code with the new."""

from __future__ import annotations

from ..checks.jobs import MakeJob
from ..checks.sample import Sample
from ..core import session
from ..core.report import Report
from ..core.save_call import SaveCall
from . import baseline, crossing, rewrites


def leave_or_compare(report: Report, save: SaveCall, sample: Sample, file: str | None, make_job: MakeJob) -> None:
    settings = session.settings()
    if settings.leaves_baseline:
        (baseline if settings.is_across else rewrites).leave(report, save, sample, file)
    elif settings.baseline:
        (crossing if settings.is_across else rewrites).compare(report, save, sample, make_job)
