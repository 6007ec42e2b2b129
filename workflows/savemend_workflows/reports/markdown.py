"""`--format markdown`: the description of a migration pull request."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import text_diff
from savemend_workflows.reports.account import Account, Entry, Evidence, Remark, account_of
from savemend_workflows.reports.ledger import EQUIVALENCES, LONG, by_rule, ledger_of
from savemend_workflows.reports.markdown_text import code, fenced, folded, prose, shown
from savemend_workflows.reports.terminal import counted

_RUN_TITLES = {"before": "Old code", "after": "New code"}
_WAYS_ON = {
    "inconclusive": " A save could not be checked, or the run ran out of time (try a longer `--timeout`), "
    "or it failed after its training was cut short (try `--full-training`) "
    "or a write was denied (see `--allow-write`).",
    "not-exercised": " The command saved nothing.",
}


def render(outcome: Outcome) -> str:
    account = account_of(outcome)
    blocks = [describe(account, is_applied=outcome.command == "fix")]
    if outcome.command == "diff" and outcome.changes:
        blocks.append(folded("The diff", "\n\n".join(_diffs(outcome))))
    return "\n\n".join(blocks) + "\n"


def describe(account: Account, *, is_applied: bool, max_bytes: int | None = None) -> str:
    """With `max_bytes`, lists are cut short until the text fits, and say so."""
    text = _Description(account, is_applied, None).text()
    for longest in 1000, 300, 100, 30, 10, 3, 1, 0:
        if max_bytes is not None and len(text.encode()) > max_bytes:
            text = _Description(account, is_applied, longest).text()
    return text


def _diffs(outcome: Outcome) -> Iterator[str]:
    for title, hunks in (part for change in outcome.changes for part in text_diff.parts(change, outcome.cwd)):
        yield code(title)
        yield fenced("".join(f"{shown(line)}\n" for line in hunks), "diff")


@dataclass(frozen=True)
class _Description:
    account: Account
    is_applied: bool
    longest: int | None  # how many items a list may have

    def text(self) -> str:
        account = self.account
        title = "Fixes withheld" if account.is_withheld else "What changed" if self.is_applied else "What would change"
        sections = {
            title: list(self._fixes()),
            "Baseline and requirements": [self._list(list(map(_remark, account.migration)))],
            "Verification": list(self._verification(account.verification)) if account.verification else [],
            "Not verified": [self._list(list(self._unverified()))],
            "Left to do": [self._entries(account.left, is_fixed=False)],
            "Skipped files": [self._list(list(map(_remark, account.skipped)))],
        }
        filled = {title: "\n\n".join(filter(None, blocks)) for title, blocks in sections.items()}
        return "\n\n".join([self._headline(), *(f"### {title}\n\n{body}" for title, body in filled.items() if body)])

    def _headline(self) -> str:
        account, sentences = self.account, []
        if account.fixes and account.is_withheld:
            sentences.append(f"**{counted(len(account.fixes), 'fix', 'fixes')} withheld: verification did not pass.**")
        elif account.fixes:
            unsafe = sum(entry.fix == "unsafe" for entry in account.fixes)
            amount = counted(len(account.fixes), "fix", "fixes") + (f" ({unsafe} unsafe)" if unsafe else "")
            sentences.append(f"**{amount}, {_proof(account)}.**")
        elif account.verification:
            sentences.append(f"**Verification {'did not pass' if account.has_failed else 'passed'}.**")
        if account.verification and account.verification.equivalence:
            sentences.append(EQUIVALENCES[account.verification.equivalence])
        if account.left:
            sentences.append(f"{counted(len(account.left), 'finding')} left to do.")
        if account.skipped:
            kinds = Counter("cell" if ".ipynb:cell " in (each.place or "") else "file" for each in account.skipped)
            sentences.append(f"{' and '.join(counted(count, kind) for kind, count in kinds.items())} skipped.")
        return " ".join(sentences) or "No findings."

    def _fixes(self) -> Iterator[str]:
        entries = self._entries(self.account.fixes, is_fixed=True)
        if len(self.account.fixes) <= LONG:
            yield entries
            return
        verified = by_rule(ledger_of(self.account).verified)
        rows = ["| Rule | Fixes | Unsafe | Verified | Not verified |", "|---|--:|--:|--:|--:|"]
        for rule, alike in list(by_rule(self.account.fixes).items())[: self.longest]:
            unsafe, proven = sum(entry.fix == "unsafe" for entry in alike), len(verified.get(rule, ()))
            rows.append(
                f"| {code(rule.replace('|', ' '))} | {len(alike)} | {unsafe} | {proven} | {len(alike) - proven} |"
            )
        yield "\n".join(rows)
        yield folded("Each fix", entries)

    def _entries(self, entries: Iterable[Entry], is_fixed: bool) -> str:
        alike = defaultdict(list)
        for entry in entries:
            alike[entry.rule, entry.message, entry.fix, entry.help].append(entry)
        items = []
        for (rule, message, safety, remedy), group in alike.items():
            command = "savemend fix --unsafe" if safety == "unsafe" else "savemend fix"
            means = ", found by a run" * group[0].from_evidence if is_fixed else f", by `{command}`"
            label = f"**{safety.capitalize()} fix{means}:** " if safety else ""
            items.append(
                f"{code(rule)} at {self._places(group)}\n  - **Why:** {prose(message)}\n  - {label}{prose(remedy)}"
            )
        return self._list(items)

    def _verification(self, evidence: Evidence) -> Iterator[str]:
        yield f"The verdict is **{evidence.verdict}**.{_WAYS_ON.get(evidence.verdict, '')}"
        for run in evidence.runs[-2:]:
            runtime = f"on {prose(run.runtime)}" if run.runtime else "without importing TensorFlow"
            yield f"{_RUN_TITLES.get(run.label, 'The run')}: **{run.status}**, {runtime}."
            yield self._list([_remark(remark) for remark in (*run.problems, *run.saves)])
        if evidence.comparisons:
            yield "Old against new:"
            yield self._list(list(map(_remark, evidence.comparisons)))

    def _unverified(self) -> Iterator[str]:
        fixes, evidence = self.account.fixes, self.account.verification
        if fixes and not evidence:
            yield "Every fix: no save was run. `--verify COMMAND` runs one on the old code and on the new."
        if evidence and evidence.passed:
            missed = ledger_of(self.account).not_verified
            if len(missed) > LONG:
                files = Counter(entry.place.rpartition(":")[0] for entry in missed).most_common()
                named = self._shortened([f"{count} in {code(file)}" for file, count in files])
                yield f"The run did not exercise {len(missed)} fixes: {', '.join(named)}."
            elif missed:
                yield f"The run did not exercise the {'fixes' if missed[1:] else 'fix'} at {self._places(missed)}."
            yield from map(_remark, evidence.gaps)
            if evidence.equivalence and not any("same-training" in each.message for each in evidence.comparisons):
                yield "Training: the models were compared in inference only."
            yield "Any other runtime, and any save that the command doesn't make."

    def _places(self, entries: Sequence[Entry]) -> str:
        return ", ".join(self._shortened([code(entry.place) for entry in entries]))

    def _list(self, items: Sequence[str]) -> str:
        return "\n".join(f"- {item}" for item in self._shortened(items))

    def _shortened(self, items: Sequence[str]) -> list[str]:
        kept = list(items[: self.longest])
        return [*kept, f"and {len(items) - len(kept)} more"] if len(kept) < len(items) else kept


def _proof(account: Account) -> str:
    exercised = sum(bool(entry.exercised) for entry in account.fixes) if account.verification else 0
    if account.has_failed:
        return "and verification did not pass"
    if exercised == len(account.fixes):
        return "verified"
    return f"{exercised} verified and {len(account.fixes) - exercised} not verified" if exercised else "not verified"


def _remark(remark: Remark) -> str:
    return f"{code(remark.place)}: {prose(remark.message)}" if remark.place else prose(remark.message)
