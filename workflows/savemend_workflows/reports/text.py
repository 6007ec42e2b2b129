"""The default format. Results go to standard output, and what is said about them to standard error."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from savemend.sources.changes import patch, relative
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import migration, text_diff, text_findings
from savemend_workflows.reports.terminal import Terminal, counted

_NAMED_PLACES = 3


class Text(NamedTuple):
    results: str | bytes
    remarks: str


def render(outcome: Outcome, terminal: Terminal) -> Text:
    shown = outcome.left if outcome.command == "diff" else [] if outcome.withheld else outcome.findings
    sections = [text_findings.describe(finding, outcome.cwd, terminal) for finding in shown]
    if outcome.command == "verify":
        sections = []
    if outcome.verification:
        from savemend_workflows.reports import text_verification

        sections.append(text_verification.describe(outcome.verification, outcome, terminal))
    if outcome.command == "diff" and terminal.width:
        return Text(_review(outcome, terminal), "\n".join([*sections, summary(outcome, terminal, lists_fixes=False)]))
    if outcome.command == "diff":
        return Text(patch(outcome.changes, outcome.cwd), "\n".join([*sections, summary(outcome, terminal)]))
    return Text("".join(f"{section}\n" for section in sections), summary(outcome, terminal))


def summary(outcome: Outcome, terminal: Terminal, *, lists_fixes: bool = True) -> str:
    lines = () if outcome.command == "verify" else _summary(outcome, terminal, lists_fixes)
    return "".join(f"{line}\n" for line in lines)


def _review(outcome: Outcome, terminal: Terminal) -> str:
    repinned = {pin.path for pin in outcome.migration.pins} if outcome.migration else set()
    pins = text_diff.describe(tuple(each for each in outcome.changes if each.path in repinned), outcome.cwd, terminal)
    return pins + "".join(
        text_findings.describe_proposal(applied.finding, outcome.cwd, terminal, outcome.exercised.get(applied))
        + f"\n{text_diff.describe(applied.changes(), outcome.cwd, terminal)}"
        for applied in outcome.fixed
    )


def _summary(outcome: Outcome, terminal: Terminal, lists_fixes: bool) -> Iterator[str]:
    for path, reason, cell in outcome.skipped:
        label = "skipped a cell of" if cell else "skipped"
        yield terminal.paragraph(label, f"{relative(path, outcome.cwd)}: {reason}", "unsure")
    if outcome.command != "check":
        yield from _fixes(outcome, terminal, lists_fixes)
    yield terminal.paragraph(_tally(outcome), f"{_remedies(outcome)}{_targets(outcome)}", "strong")


def _fixes(outcome: Outcome, terminal: Terminal, lists_fixes: bool) -> Iterator[str]:
    # Imported here so that `check` doesn't pay for it.
    from savemend_workflows.reports import text_ledger
    from savemend_workflows.reports.ledger import LONG

    fixes = outcome.fixed or outcome.withheld
    listed = fixes if lists_fixes and len(fixes) <= LONG else []
    ending = ":" if listed else "."
    if outcome.fixed:
        fixed_files = {change.path for change in outcome.changes} & {p for each in fixes for p in each.fix.paths}
        verb = "Would fix" if outcome.command == "diff" else "Fixed"
        amount = f"{counted(len(outcome.fixed), 'finding')} in {counted(len(fixed_files), 'file')}"
        caveat = "" if outcome.verification and outcome.verification.passed else " (not verified)"
        yield terminal.paint(f"{verb} {amount}{caveat}{ending}", "good")
    if outcome.withheld:
        amount = counted(len(outcome.withheld), "fix", "fixes")
        yield terminal.paint(f"Wrote nothing, because verification did not pass. {amount} withheld{ending}", "bad")
    yield from (text_findings.describe_fix(applied, outcome, terminal) for applied in listed)
    if outcome.ending == "out-of-runs" and not outcome.migration:
        yield terminal.paint(migration.way_on(outcome), "unsure")
    if text_ledger.is_due(outcome):
        yield from text_ledger.describe(outcome, terminal)


def _tally(outcome: Outcome) -> str:
    count = len(outcome.left if outcome.command == "diff" else outcome.findings)
    amount = counted(count, "finding") if count else "No findings"
    cells = sum(bool(each.cell) for each in outcome.skipped)
    files = len(outcome.skipped) - cells
    skipped = f", {files} skipped" * bool(files) + f", {counted(cells, 'cell')} skipped" * bool(cells)
    return f"{amount}{' left' if outcome.fixed else ''} in {counted(outcome.files, 'file')}{skipped}."


def _remedies(outcome: Outcome) -> str:
    findings = outcome.left if outcome.command == "diff" else outcome.findings
    tried = {(applied.finding.rule, applied.finding.span) for applied in outcome.planned}
    safeties = [finding.fix.safety for finding in findings if finding.fix and (finding.rule, finding.span) not in tried]
    safe = safeties.count("safe") if outcome.command == "check" else 0
    unsafe = safeties.count("unsafe")
    parts = [f"`savemend fix` fixes {safe}. " if safe else "", f"`--unsafe` fixes {unsafe} more. " if unsafe else ""]
    return "".join(parts)


def _targets(outcome: Outcome) -> str:
    def describe(keras: int | None, origin: str) -> str:
        return f"Keras {keras}, from {origin}" if keras else "unknown, so fixes suit Keras 2 and 3"

    targets = set(outcome.targets.values())
    if len(targets) <= 1:
        return "".join(f"Target: {describe(*target)}." for target in targets)
    places = defaultdict(list)
    for path, target in outcome.targets.items():
        places[target].append(relative(path, outcome.cwd))
    return "Targets:" + "".join(f"\n{_some_of(names)}: {describe(*target)}" for target, names in places.items())


def _some_of(names: list[str]) -> str:
    more = len(names) - _NAMED_PLACES
    return ", ".join(names[:_NAMED_PLACES]) + f" and {more} more" * (more > 0)
