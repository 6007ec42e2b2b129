"""Checks one project, or plans its fixes."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from savemend.engine import bowler_edits as bowler
from savemend.engine import fixing, processes, programs, selection, settings
from savemend.engine.findings import Finding
from savemend.engine.fixing import Choices, Plan, Reviewer
from savemend.engine.masking import Masks
from savemend.engine.scanning import Progress, Scan, scan, summarise
from savemend.engine.settings import Options
from savemend.errors import Unreadable
from savemend.project.index import Index, Program
from savemend.project.target import Target
from savemend.rules import all_rules
from savemend.sources.changes import relative
from savemend.sources.history import Branch
from savemend.sources.projects import Project
from savemend.sources.source import Source

Targets = dict[Path, Target]  # by the project's root, and by each file whose target is another


@dataclass
class ProjectSurvey:
    project: Project
    settings: settings.Settings
    files: list[Path]
    given: list[Path]
    cwd: Path
    options: Options
    fix: bool

    def __post_init__(self) -> None:
        self.files = [file for file in self.files if not self.settings.excludes(file)]
        self._workers = self.options.jobs or processes.cores()
        # A link may lead out of the given paths.
        within = tuple(os.path.join(path, "") for path in self.given)
        self._writable = {file for file in self.files if os.path.join(file, "").startswith(within)}

    def run(
        self,
        changed_elsewhere: set[Path],
        piped: Mapping[Path, Source | Unreadable],
        progress: Progress,
        review: Reviewer | None,
    ) -> tuple[Targets, Plan]:
        self._progress, self._review = progress, review
        with processes.collector_paused():
            index = Index(self.project, self.settings.layer_bases).updated(piped)
            index.evidence = self.options.evidence
            plan = self._plan(index, changed_elsewhere)
            index.shed()
        return self._targets(), plan

    def run_alone(self) -> tuple[Targets, Plan]:
        """In a process that is given over to this project, and so needs no others."""
        self._workers = 0
        return self.run(set(), {}, lambda done, total: None, None)

    def _plan(self, index: Index, changed_elsewhere: set[Path]) -> Plan:
        summarise(index, self._workers, self._progress)
        self._choose_rules(index)
        self._writable -= changed_elsewhere
        found, skipped = self._scan(index, self.files)
        branch = Branch(self.options.changed_since, self.project.root) if self.options.changed_since else None
        hidden = {finding for finding in found if branch and not _is_new(finding, branch, index)}
        shown = [finding for finding in found if finding not in hidden]
        mended = {f for f in shown if f.fix and (self.settings.unsafe or f.fix.safety == "safe")}
        masks = Masks(index, [*found, *self._unselected_silent_faults(index, shown)], mended.__contains__)
        if not self.fix:
            shown = [masks.marked(index, finding) for finding in shown]
            return Plan(shown, shown, [], skipped)
        script, writable = self.options.bowler, sorted(self._writable)
        opening, unparsed = bowler.run(script, index, writable, self.given, self.cwd) if script else Scan([], [])
        choices = Choices(self.settings.unsafe, list(hidden), opening, self._review)
        return fixing.plan(index, Scan(shown, skipped + unparsed), self._scan, choices, masks)

    def _unselected_silent_faults(self, index: Index, shown: list[Finding]) -> list[Finding]:
        """Those of other rules and other files, which matter only if there is a load error to fix."""
        if not any(finding.fix and finding.at_load.is_loud for finding in shown):
            return []
        silent = [rule for rule in all_rules().values() if rule.at_load.is_silent]

        def unselected(path: Path) -> list[str]:
            ran = self._rules(path) if path in self._chosen else []
            is_porting = index.around(path).keras == 3
            return [rule.name for rule in silent if rule.name not in ran and (is_porting or rule.group != "keras3")]

        paths = list(filter(unselected, index.project.files))
        return scan(index, paths, unselected, self._workers, self._progress).findings

    def _choose_rules(self, index: Index) -> None:
        self._chosen = dict.fromkeys(self.files, selection.for_project(index, self.settings))
        if index.notebooks:
            self._choose_for_each_program(index)

    def _choose_for_each_program(self, index: Index) -> None:
        @cache
        def choose(program: Program) -> tuple[Target, list[str]]:
            index.forget()
            return selection.for_project(index.view(program), self.settings)

        found = programs.of_files(index, self.files)
        self._chosen |= {path: choose(program) for path, program in found.items()}
        index.set_programs({path: each._replace(keras=choose(each)[0].keras) for path, each in found.items()})

    def _rules(self, path: Path) -> list[str]:
        return self._chosen[path][1]

    def _targets(self) -> Targets:
        by_file = {path: target for path, (target, _) in self._chosen.items()}
        [(usual, _)] = Counter(by_file.values()).most_common(1)
        return {self.project.root: usual} | {path: target for path, target in by_file.items() if target != usual}

    def _scan(self, index: Index, files: Sequence[Path]) -> Scan:
        paths = sorted(set(files).intersection(self.files))
        found = scan(index, paths, self._rules, self._workers, self._progress)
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
