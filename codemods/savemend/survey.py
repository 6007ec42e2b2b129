"""The library's way in: check, or plan the fixes for, everything under some paths."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from savemend import fixing, selection, settings
from savemend.analysis.index import Index
from savemend.analysis.target import Target
from savemend.bowler_scripts import edits as bowler
from savemend.errors import Unreadable
from savemend.findings import Finding, Skipped
from savemend.fixing import Choices, Plan, Reviewer
from savemend.rules import all_rules
from savemend.scanning import Progress, Scan, scan
from savemend.settings import Options
from savemend.sources import projects, reading
from savemend.sources.changes import relative
from savemend.sources.history import Branch
from savemend.sources.projects import Project
from savemend.sources.source import Source

_MANY_FILES = 50


@dataclass
class Survey:
    plan: Plan = field(default_factory=Plan)
    files: int = 0
    targets: dict[Path, Target] = field(default_factory=dict)  # by project root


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
    for project, files in grouped.items():
        job = _ProjectSurvey(project, configured[project], files, given, cwd, options, progress, review)
        if not job.files:
            continue
        part = job.run({change.path for change in total.changes}, piped, fix)
        result.files += len(job.files)
        result.targets[project.root] = job.target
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


@dataclass
class _ProjectSurvey:
    project: Project
    settings: settings.Settings
    files: list[Path]
    given: list[Path]
    cwd: Path
    options: Options
    progress: Progress
    review: Reviewer | None

    def __post_init__(self) -> None:
        self.files = [file for file in self.files if not self.settings.excludes(file)]
        # A link may lead out of the given paths.
        within = tuple(os.path.join(path, "") for path in self.given)
        self._writable = {file for file in self.files if os.path.join(file, "").startswith(within)}

    def run(self, changed_elsewhere: set[Path], piped: Mapping[Path, Source | Unreadable], fix: bool) -> Plan:
        index = Index(self.project, self.settings.layer_bases).updated(piped)
        if len(self.files) > _MANY_FILES and any(all_rules()[name].group != "tracking" for name in self.settings.rules):
            index.expect_many_searches()
        self.target, self._rules = selection.for_project(index, self.settings)
        self._writable -= changed_elsewhere
        found, skipped = self._scan(index, self.files)
        branch = Branch(self.options.changed_since, self.project.root) if self.options.changed_since else None
        hidden = {finding for finding in found if branch and not _is_new(finding, branch, index)}
        shown = [finding for finding in found if finding not in hidden]
        if not fix:
            return Plan(shown, shown, [], skipped)
        script, writable = self.options.bowler, sorted(self._writable)
        opening, unparsed = bowler.run(script, index, writable, self.given, self.cwd) if script else Scan([], [])
        choices = Choices(self.settings.unsafe, list(hidden), opening, self.review)
        return fixing.plan(index, Scan(shown, skipped + unparsed), self._scan, choices)

    def _scan(self, index: Index, files: Sequence[Path]) -> Scan:
        found = scan(index, sorted(set(files).intersection(self.files)), self._rules, self.options.jobs, self.progress)
        return Scan(list(map(self._confined, found.findings)), found.skipped)

    def _confined(self, finding: Finding) -> Finding:
        outside = sorted(finding.fix.paths - self._writable) if finding.fix else []
        if not outside:
            return finding
        names = ", ".join(relative(path, self.cwd) for path in outside)
        advice = f"it would change {names}, outside the paths given for this project. Name that too, or fix it by hand."
        return replace(finding, fix=None, advice=advice)


def _is_new(finding: Finding, branch: Branch, index: Index) -> bool:
    """Whether the branch changed the code at fault, or code without which there would be no fault."""
    return any(
        not branch.changed_lines(index.source(path)).isdisjoint(range(first, last + 1))
        for path, first, last in finding.involved
    )
