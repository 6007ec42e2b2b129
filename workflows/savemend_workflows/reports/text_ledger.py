"""The summary of a migration, or of any large change: a line for each rule, not for each fix."""

from collections import Counter
from collections.abc import Iterator, Sequence

from savemend.rules import all_rules
from savemend.sources.changes import relative
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import migration
from savemend_workflows.reports.account import Entry, account_of, place
from savemend_workflows.reports.ledger import EQUIVALENCES, LONG, about_training, by_rule, ledger_of
from savemend_workflows.reports.terminal import Terminal, counted, inert

_NAMED_PLACES = 3


def is_due(outcome: Outcome) -> bool:
    fixes = outcome.fixed or outcome.withheld
    has_baseline = outcome.verification is not None and outcome.verification.equivalence is not None
    return has_baseline or outcome.migration is not None or len(fixes) > LONG or _migrates(outcome)


def describe(outcome: Outcome, terminal: Terminal) -> Iterator[str]:
    ledger, verification = ledger_of(account_of(outcome)), outcome.verification
    equivalence = verification and verification.equivalence
    if ledger.verified:
        yield terminal.paragraph("Verified:", f"{_fixes(ledger.verified)} ran, and the command passed.", "good")
        yield from _rules(ledger.verified, terminal)
    elif ledger.not_verified:
        yield terminal.paragraph("Verified:", "no fix.", "unsure")
    if ledger.not_verified:
        yield terminal.paragraph("Not verified:", f"{_fixes(ledger.not_verified)}: {ledger.why_not}.", "unsure")
        yield from _rules(ledger.not_verified, terminal)
    if learnt := [entry for entry in (*ledger.verified, *ledger.not_verified) if entry.from_evidence]:
        yield terminal.paragraph("Found by the runs:", f"{len(learnt)} of these, at {_places(learnt)}.", "strong")
    if pins := list(migration.pins(outcome)):
        yield terminal.paint("Requirements:", "strong")
        yield from (terminal.paragraph(f"{where}:", change, "strong", "  ") for where, change in pins)
        yield "  The other requirements, Python's too, were not checked against these."
    if trained := list(migration.trained_files(outcome)):
        yield terminal.paint("Trained files:", "strong")
        yield from (f"  {inert(line)}" for line in trained)
    if doubt := migration.baseline(outcome):
        yield terminal.paragraph("Baseline:", doubt, "unsure")
    if equivalence:
        is_same = equivalence == "same"
        words = f"{EQUIVALENCES[equivalence]} {about_training(verification.comparisons if verification else ())}"
        yield terminal.paragraph("Old against new:", words, "good" if is_same else "unsure")
    elif outcome.migration:
        yield terminal.paragraph("Old against new:", 'not compared. `--verify "COMMAND"` does that.', "unsure")
    elif _migrates(outcome):
        words = 'not compared across generations. `--verify "NEW COMMAND" --baseline "OLD COMMAND"` does that.'
        yield terminal.paragraph("Old against new:", words, "unsure")
    if ledger.left:
        yield terminal.paragraph("Left by hand:", f"{counted(len(ledger.left), 'finding')}.", "unsure")
        yield from _rules(ledger.left, terminal)
    if outcome.migration and verification and not verification.passed and verification.runs[-1].problems:
        first = verification.runs[-1].problems[0]
        where = f"{place(relative(first.path, outcome.cwd), first.cell, first.line)}: " if first.path else ""
        yield terminal.paragraph("Next failure:", where + first.message, "bad")
        yield terminal.paragraph("Way out:", migration.way_on(outcome), "strong", "  ")


def _migrates(outcome: Outcome) -> bool:
    rules = (all_rules().get(applied.finding.rule) for applied in outcome.fixed or outcome.withheld)
    return any(rule and rule.group == "keras3" for rule in rules)


def _fixes(entries: Sequence[Entry]) -> str:
    return counted(len(entries), "fix", "fixes")


def _rules(entries: Sequence[Entry], terminal: Terminal) -> Iterator[str]:
    for rule, alike in by_rule(entries).items():
        unsafe = sum(entry.fix == "unsafe" for entry in alike)
        yield terminal.paragraph(
            f"{rule} ({len(alike)}{f', {unsafe} unsafe' if unsafe else ''}):", _places(alike), "strong", "  "
        )


def _places(entries: Sequence[Entry]) -> str:
    if len(entries) <= _NAMED_PLACES:
        return ", ".join(entry.place for entry in entries)
    files = Counter(entry.place.rpartition(":")[0].partition(":cell ")[0] for entry in entries).most_common()
    named = ", ".join(f"{count} in {file}" for file, count in files[:_NAMED_PLACES])
    rest = files[_NAMED_PLACES:]
    return named + (f", and {sum(count for _, count in rest)} in {counted(len(rest), 'other file')}" if rest else "")
