"""Applies fixes in memory, round after round, until none is left that can be applied."""

import ast
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from savemend.analysis.index import Index
from savemend.editing import layout
from savemend.editing.fixes import Batch, Fix, Shift, Span, replacements
from savemend.errors import Unreadable
from savemend.findings import Finding, Skipped
from savemend.scanning import Scan
from savemend.sources.changes import Change, ChangeSet
from savemend.sources.source import Source

MAX_ROUNDS = 20
Scanner = Callable[[Index, Sequence[Path]], Scan]


@dataclass(frozen=True)
class Applied:
    finding: Finding  # placed in the old code
    fix: Fix
    witness: Span  # placed in the new code


@dataclass
class Plan:
    """What fixing would do. `findings` are those of the old code, and `remaining` those of the new."""

    findings: list[Finding] = field(default_factory=list)
    remaining: list[Finding] = field(default_factory=list)
    applied: list[Applied] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    changes: ChangeSet = ()


def plan(original: Index, first: Scan, scanner: Scanner, unsafe: bool) -> Plan:
    restless: list[Finding] = []
    while True:
        try:
            return _plan(original, first, scanner, unsafe, restless)
        except _Unsettled as error:
            restless += error.findings


class _Unsettled(Exception):
    """Fixing these never ends, so they are left alone from the start."""

    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings


def _plan(original: Index, first: Scan, scanner: Scanner, unsafe: bool, restless: list[Finding]) -> Plan:
    result = Plan(first.findings, first.findings, [], first.skipped)
    index, history = original, list[dict[Path, Shift]]()
    current: dict[Path, Source] = {}
    refused: dict[Fix, str] = {}
    while True:
        wanted = [f for f in result.remaining if f.fix and (unsafe or f.fix.safety == "safe")]
        for finding in wanted if restless else ():
            if finding.fix and any(_overlap(_in_old_code(finding, history, original), other) for other in restless):
                refused[finding.fix] = "the rewrite would not cure it, which is a bug in savemend. Fix it by hand."
        chosen, sources, shifts = _round(index, wanted, refused)
        if not chosen:
            break
        if len(history) == MAX_ROUNDS:
            raise _Unsettled([_in_old_code(finding, history, original) for finding, _ in chosen])
        result.applied += [Applied(_in_old_code(f, history, original), fix, fix.witness) for f, fix in chosen]
        result.applied = [replace(each, witness=_shifted(each.witness, shifts)) for each in result.applied]
        history.append(shifts)
        current |= sources
        index = index.updated(sources)
        stale = {finding.path for finding in result.remaining} | sources.keys()
        result.remaining, skipped = scanner(index, sorted(stale))
        result.skipped = result.skipped + skipped
    result.findings = [_without_refused(finding, refused) for finding in result.findings]
    result.remaining = [_without_refused(finding, refused) for finding in result.remaining]
    changes = (Change(original.source(path), new) for path, new in sorted(current.items()))
    result.changes = tuple(change for change in changes if change.old.data != change.new.data)
    return result


def _overlap(one: Finding, other: Finding) -> bool:
    is_alike = (one.rule, one.path) == (other.rule, other.path)
    return is_alike and one.span.start <= other.span.end and other.span.start <= one.span.end


def _without_refused(finding: Finding, refused: dict[Fix, str]) -> Finding:
    reason = refused.get(finding.fix) if finding.fix else None
    return replace(finding, fix=None, advice=reason) if reason else finding


def _round(
    index: Index, wanted: list[Finding], refused: dict[Fix, str]
) -> tuple[list[tuple[Finding, Fix]], dict[Path, Source], dict[Path, Shift]]:
    """Apply every fix that doesn't overlap an earlier one. Those that break a file are added to `refused`."""
    batch = Batch()
    chosen = [(f, f.fix) for f in wanted if f.fix and f.fix not in refused and batch.add(f.fix)]
    try:
        return chosen, *_apply(index, batch)
    except _Broken as broken:
        suspects = [fix for _, fix in chosen if broken.path in fix.paths]
        culprits = {fix: reason for fix in suspects if (reason := _fails_alone(index, fix))}
        if culprits:
            refused.update(culprits)
            return _round(index, wanted, refused)
        # They only break the file together, so let all but the first wait.
        return _round(index, [finding for finding in wanted if finding.fix not in suspects[1:]], refused)


class _Broken(Exception):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.path = path


def _fails_alone(index: Index, fix: Fix) -> str | None:
    batch = Batch()
    batch.add(fix)
    try:
        _apply(index, batch)
    except _Broken as broken:
        return f"{broken}. Make the change by hand: {fix.summary}"
    return None


def _apply(index: Index, batch: Batch) -> tuple[dict[Path, Source], dict[Path, Shift]]:
    sources, shifts = {}, {}
    for path, edits in batch.edits.items():
        old = index.source(path)
        try:
            spliced = layout.tidied(index.module(path), replacements(old.text, edits))
            sources[path], shifts[path] = old.spliced(spliced), Shift(spliced)
        except (Unreadable, ValueError) as error:
            raise _Broken(path, f"{path.name} can't be rewritten: {error}") from None
        if not _compiles(sources[path]) and (_compiles(old) or not _compiles(sources[path], ast.PyCF_ONLY_AST)):
            raise _Broken(path, f"the rewritten {path.name} would not compile, which is a bug in savemend")
    return sources, shifts


def _compiles(source: Source, flags: int = 0) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source.text, source.path.name, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True


def _shifted(span: Span, shifts: dict[Path, Shift]) -> Span:
    return shifts[span.path].forward(span) if span.path in shifts else span


def _in_old_code(finding: Finding, history: list[dict[Path, Shift]], original: Index) -> Finding:
    span = finding.span
    for shifts in reversed(history):
        span = shifts[span.path].backward(span) if span.path in shifts else span
    source = original.source(span.path)
    return replace(finding, span=span, start=source.position(span.start), end=source.position(span.end))
