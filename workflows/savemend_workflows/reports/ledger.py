"""Sorts an outcome into what was verified, what was not, and what is left by hand."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from savemend_verifier.results import Check, Equivalence
from savemend_workflows.reports.account import Account, Entry

LONG = 20  # more fixes than this are summed up by rule
EQUIVALENCES: dict[Equivalence, str] = {
    "same": "Each model has the old one's weights, and gives its outputs in inference.",
    "same-in-part": "The models agree as far as they were compared, but some comparisons were not made in full.",
    "different": "The new code does not make the same model as the old.",
    "not-shown": "No outputs were compared, so nothing shows that the models are the same.",
}


@dataclass(frozen=True)
class Ledger:
    verified: tuple[Entry, ...]  # fixes whose code ran, in a run that passed
    not_verified: tuple[Entry, ...]
    why_not: str
    left: tuple[Entry, ...]


def ledger_of(account: Account) -> Ledger:
    if account.verification is None:
        return Ledger((), account.fixes, "no code was run", account.left)
    if account.has_failed:
        return Ledger((), account.fixes, "verification did not pass", account.left)
    verified = tuple(entry for entry in account.fixes if entry.exercised)
    others = tuple(entry for entry in account.fixes if not entry.exercised)
    return Ledger(verified, others, "the run did not reach that code", account.left)


def about_training(checks: Iterable[Check]) -> str:
    found = [check for check in checks if check.name == "same-training"]
    if any(check.outcome == "failed" for check in found):
        return "It trains otherwise."
    passed, reasons = (
        sum(check.outcome == "passed" for check in found),
        [c.reason for c in found if c.outcome == "not-made"],
    )
    if not passed:
        return f"Training was not compared: {reasons[0] if reasons else 'the new code finished none'}."
    return (
        f"A training step agrees in {passed} of {len(found)} trainings." if reasons else "A training step agrees too."
    )


def by_rule(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The most frequent rule first."""
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.rule].append(entry)
    return dict(sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])))
