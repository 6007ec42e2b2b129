"""The library's way in: check, or plan the fixes for, everything under some paths."""

from collections.abc import Sequence
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from savemend.engine import bowler_edits as bowler
from savemend.engine import processes, settings
from savemend.engine.findings import Skipped
from savemend.engine.fixing import Plan, Reviewer
from savemend.engine.project_survey import ProjectSurvey, Targets
from savemend.engine.scanning import Progress
from savemend.engine.settings import Options
from savemend.errors import Unreadable
from savemend.sources import projects, reading
from savemend.sources.projects import Project
from savemend.sources.source import Source

_FEW_FILES = 20  # checked in less time than it takes to share them out


@dataclass
class Survey:
    plan: Plan = field(default_factory=Plan)
    files: int = 0
    targets: Targets = field(default_factory=dict)


class Piped(NamedTuple):
    """Code from standard input, and the file that it stands for."""

    path: Path
    data: bytes

    def source(self) -> Source | Unreadable:
        try:
            return reading.from_bytes(*self)
        except Unreadable as error:
            return error


def survey(
    subject: Sequence[Path] | Piped,
    options: Options,
    cwd: Path,
    *,
    fix: bool,
    progress: Progress = lambda done, total: None,
    review: Reviewer | None = None,
) -> Survey:
    """Nothing is written: with `fix`, the result holds the change set."""
    result = Survey()
    total = result.plan
    piped = {subject.path: subject.source()} if isinstance(subject, Piped) else {}
    given = [subject.path] if isinstance(subject, Piped) else projects.resolve(subject)
    grouped = projects.group_by_project(given, lambda path, reason: total.skipped.append(Skipped(path, reason)))
    # A mistake in any project's configuration should stop the run before the work starts.
    configured = {project: settings.load(project.root, options, cwd) for project in grouped}
    if options.bowler:
        bowler.require_runnable(options.bowler)
    every = (ProjectSurvey(each, configured[each], files, given, cwd, options, fix) for each, files in grouped.items())
    jobs = [job for job in every if job.files]
    done = {} if review or piped or options.bowler else _side_by_side(jobs, options.jobs or processes.cores(), progress)
    for job in jobs:
        changed = {change.path for change in total.changes}
        # Projects can share a file through a link, and only the first may change it.
        is_done = job.project in done and changed.isdisjoint(job.files)
        targets, part = done[job.project] if is_done else job.run(changed, piped, progress, review)
        result.files += len(job.files)
        result.targets |= targets
        total.findings += part.findings
        total.remaining += part.remaining
        total.applied += part.applied
        total.skipped += part.skipped
        total.changes += part.changes
    for findings in total.findings, total.remaining:
        findings.sort(key=lambda finding: (finding.span, finding.rule))
    total.applied.sort(key=lambda applied: (applied.finding.span, applied.finding.rule))
    total.skipped = sorted(set(total.skipped))
    total.changes = tuple(sorted(total.changes, key=lambda change: change.path))
    return result


def _side_by_side(jobs: list[ProjectSurvey], count: int, progress: Progress) -> dict[Project, tuple[Targets, Plan]]:
    """Each project gets one process, which spares others parsing the same files, unless that leaves cores idle.

    After a crash, those that are missing from the result are left to be checked file by file.
    """
    sizes = {job.project: len(job.project.files) for job in jobs}
    share = max(_FEW_FILES, sum(sizes.values()) // max(count, 2))
    alone = sorted((job for job in jobs if sizes[job.project] <= share), key=lambda job: -sizes[job.project])
    done: dict[Project, tuple[Targets, Plan]] = {}
    with suppress(BrokenProcessPool), processes.pool(max(1, min(count, len(alone)))) as pool:
        running = {pool.submit(job.run_alone): job for job in alone}
        for future in as_completed(running):
            done[running[future].project] = future.result()
            progress(sum(map(sizes.__getitem__, done)), sum(sizes.values()))
    return done
