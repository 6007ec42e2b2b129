"""Applies fixes in memory, round after round, until none is left that can be applied."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from savemend.editing.fixes import Fix, Shift, Span
from savemend.engine import applying
from savemend.engine.findings import Finding, Skipped
from savemend.engine.masking import Masks
from savemend.engine.scanning import Scan
from savemend.facts.saving.files import possible_loaders
from savemend.project.class_graph import class_graph
from savemend.project.index import Index
from savemend.sources.changes import Change, ChangeSet
from savemend.sources.source import Source

MAX_ROUNDS = 20
Scanner = Callable[[Index, Sequence[Path]], Scan]
Reviewer = Callable[[Finding, ChangeSet], bool]  # given a finding and what its fix alone would change


@dataclass(frozen=True)
class Applied:
    finding: Finding  # placed in the old code
    fix: Fix
    witness: Span  # placed in the new code
    changes: Callable[[], ChangeSet] = field(compare=False)  # what this fix alone does to the code that it met


@dataclass
class Plan:
    """What fixing would do. `findings` are those of the old code, and `remaining` those of the new."""

    findings: list[Finding] = field(default_factory=list)
    remaining: list[Finding] = field(default_factory=list)
    applied: list[Applied] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    changes: ChangeSet = ()


@dataclass(frozen=True)
class Choices:
    unsafe: bool = False
    hidden: Sequence[Finding] = ()  # neither reported nor fixed
    opening: Sequence[Finding] = ()  # applied first and alone, since the rules' fixes may copy code that these change
    review: Reviewer | None = None


def plan(original: Index, first: Scan, scanner: Scanner, choices: Choices, masks: Masks) -> Plan:
    verdicts = _Verdicts(_Places(choices.hidden))

    def marked(index: Index, found: Scan) -> Scan:
        return Scan([masks.marked(index, finding) for finding in found.findings], found.skipped)

    def scan_and_mark(index: Index, paths: Sequence[Path]) -> Scan:
        return marked(index, scanner(index, paths))

    while True:
        attempt = _Attempt(original, marked(original, first), scan_and_mark, choices, verdicts)
        restless = attempt.run()
        uncovered = attempt.uncovered()
        attempt.index.shed()
        if not (restless or uncovered):
            return attempt.result()
        verdicts.restless.add(restless)
        masks.leave(uncovered)


class _Places:
    """Findings of the old code, known again in later rounds by their rule and their place."""

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._spans: dict[tuple[str, Path], list[Span]] = defaultdict(list)
        self.add(findings)

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self._spans[finding.rule, finding.path].append(finding.span)

    def __contains__(self, finding: Finding) -> bool:
        _, start, end = finding.span
        return any(s.start <= end and start <= s.end for s in self._spans.get((finding.rule, finding.path), ()))


@dataclass
class _Verdicts:
    hidden: _Places
    accepted: _Places = field(default_factory=_Places)
    declined: _Places = field(default_factory=_Places)
    restless: _Places = field(default_factory=_Places)  # fixing these never ends


class _Attempt:
    def __init__(self, original: Index, first: Scan, scanner: Scanner, choices: Choices, verdicts: _Verdicts) -> None:
        self._original = self.index = original
        self._scanner, self._choices, self._verdicts = scanner, choices, verdicts
        self._plan = Plan(first.findings, first.findings, [], first.skipped)
        self._history: list[dict[Path, Shift]] = []
        self._sources: dict[Path, Source] = {}
        self._refused: dict[Fix, str] = {}
        self._unchecked: set[Path] = set()  # unchanged files to check once more, when no fix is left

    def run(self) -> list[Finding]:
        """Returns the findings that were still being fixed when the rounds ran out."""
        self._round(self._choices.opening)
        for finding in (f for f in self._choices.opening if f.fix and f.fix in self._refused):
            self._plan.skipped = [*self._plan.skipped, Skipped(finding.path, self._shown(finding).advice)]
        for _ in range(MAX_ROUNDS + 1):
            fixed = self._round(self._offered())
            if not fixed and self._unchecked:
                # A change elsewhere may have cured a finding that had no fix, or given it one.
                self._check_again(self._unchecked)
                self._unchecked = set()
                fixed = self._round(self._offered())
            if not fixed:
                break
        return fixed

    def uncovered(self) -> list[Finding]:
        """The silent faults that are left against expectation, if a load error that hid them is gone."""
        if self._choices.unsafe or not any(applied.finding.at_load.is_loud for applied in self._plan.applied):
            return []
        foreseen = _Places(f for f in self._plan.findings if not (f.fix and f.fix.safety == "safe"))
        left = (self._in_old_code(finding) for finding in self._plan.remaining if finding.at_load.is_silent)
        return [finding for finding in left if finding not in foreseen]

    def _offered(self) -> list[Finding]:
        return [f for f in self._plan.remaining if f.fix and (self._choices.unsafe or f.fix.safety == "safe")]

    def result(self) -> Plan:
        changes = (Change(self._original.source(path), new) for path, new in sorted(self._sources.items()))
        return replace(
            self._plan,
            findings=list(map(self._shown, self._plan.findings)),
            remaining=list(map(self._shown, self._plan.remaining)),
            changes=tuple(change for change in changes if change.old.data != change.new.data),
        )

    def _round(self, offered: Sequence[Finding]) -> list[Finding]:
        plan, index = self._plan, self.index
        chosen, sources, shifts = applying.apply_together(index, list(filter(self._is_wanted, offered)), self._refused)
        if not chosen:
            return []
        new = [Applied(self._in_old_code(f), fix, fix.witness, applying.Preview(index, fix)) for f, fix in chosen]
        plan.applied = [replace(each, witness=_shifted(each.witness, shifts)) for each in (*plan.applied, *new)]
        self._history.append(shifts)
        self._sources |= sources
        self.index = index.updated(sources)
        if index is not self._original:
            index.shed()
        settled = {finding for finding, fix in chosen if fix.reach == "nowhere"}
        changed = {path for _, fix in chosen if fix.reach != "nowhere" for path in fix.paths}
        stale = changed | _heir_files(self._original, changed)
        stale |= {f.path for f in plan.remaining if f not in settled and (f.fix or f.path in sources)}
        stale |= index.evidence.paths & sources.keys()  # a run may have seen the code as it is only now
        if any(fix.reach == "project" for _, fix in chosen):
            stale.update(index.project.files)
        plan.remaining = [finding for finding in plan.remaining if finding not in settled]
        # A class that a script has just registered may be out of reach of another script's load.
        self._unchecked = ({finding.path for finding in plan.remaining} | possible_loaders(self.index)) - stale
        self._check_again(stale)
        return [applied.finding for applied in new]

    def _check_again(self, paths: set[Path]) -> None:
        plan = self._plan
        found, skipped = self._scanner(self.index, sorted(paths))
        shown = [finding for finding in found if self._in_old_code(finding) not in self._verdicts.hidden]
        kept = [finding for finding in plan.remaining if finding.path not in paths]
        plan.remaining = sorted([*kept, *shown], key=lambda finding: (finding.span, finding.rule))
        plan.skipped = plan.skipped + skipped

    def _is_wanted(self, finding: Finding) -> bool:
        assert finding.fix
        old, verdicts, review = self._in_old_code(finding), self._verdicts, self._choices.review
        if old in verdicts.restless:
            self._refused[finding.fix] = "the rewrite would not cure it, which is a bug in savemend. Fix it by hand."
        if review is None or finding.fix in self._refused:
            return True
        if old not in verdicts.declined and old not in verdicts.accepted:
            changes = applying.Preview(self.index, finding.fix)()
            # A fix that can't be applied is nothing to ask about.
            (verdicts.accepted if not changes or review(old, changes) else verdicts.declined).add([old])
        return old not in verdicts.declined

    def _shown(self, finding: Finding) -> Finding:
        reason = self._refused.get(finding.fix) if finding.fix else None
        return replace(finding, fix=None, advice=reason) if reason else finding

    def _in_old_code(self, finding: Finding) -> Finding:
        span = finding.span
        for shifts in reversed(self._history):
            span = shifts[span.path].backward(span) if span.path in shifts else span
        source = self._original.source(span.path)
        return replace(finding, span=span, start=source.position(span.start), end=source.position(span.end))


def _heir_files(index: Index, changed: Iterable[Path]) -> set[Path]:
    """A change to a class can give its subclasses a finding, as when they inherit a new config."""
    names = (cls.name for path in changed for cls in index.summary(path).classes)
    return {path for name in names for path in class_graph(index).heir_files(name)}


def _shifted(span: Span, shifts: dict[Path, Shift]) -> Span:
    return shifts[span.path].forward(span) if span.path in shifts else span
