"""The bot's commits, and how it knows them again."""

import re
from collections import Counter
from dataclasses import dataclass

from savemend.rules import all_rules
from savemend_workflows.bot.git import Git
from savemend_workflows.reports.account import Account
from savemend_workflows.reports.terminal import counted

_NAME = "github-actions[bot]"
_EMAIL = "41898282+github-actions[bot]@users.noreply.github.com"
_TRAILER = "Savemend-Branch"
IDENTITY = {
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), _NAME),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), _EMAIL),
}
SUBJECT = "Fix model saving with savemend"


@dataclass(frozen=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    fixed_branch: str | None  # None unless it is the bot's. Whoever amends or rebases it makes it theirs.


def read(git: Git, revision: str) -> Commit:
    commit = git.line("rev-parse", "--verify", f"{revision}^{{commit}}")
    header, _, body = git.line("cat-file", "commit", commit).partition("\n\n")

    def values(key: str) -> list[str]:
        return re.findall(rf"^{key} (.*)", header, re.MULTILINE)

    is_ours = all(person.startswith(f"{_NAME} <{_EMAIL}>") for person in values("author") + values("committer"))
    trailer = re.search(rf"^{_TRAILER}: (.+)\Z", body, re.MULTILINE) if is_ours else None
    return Commit(commit, values("tree")[0], tuple(values("parent")), trailer[1] if trailer else None)


def message(report: Account, branch: str) -> str:
    """It holds no text from the artifact, which could mention people or close issues."""
    rules = all_rules()
    counts = Counter(fix.rule for fix in report.fixes if fix.rule in rules)
    listed = "\n".join(f"- {name} ({count}): {rules[name].summary}" for name, count in sorted(counts.items()))
    if report.verification:
        exercised, total = sum(bool(fix.exercised) for fix in report.fixes), counted(len(report.fixes), "fix", "fixes")
        proof = f"Verdict: {report.verification.verdict}. The run exercised {exercised} of {total}."
    else:
        proof = "Not verified: no save was run."
    return "\n\n".join(filter(None, [SUBJECT, listed, proof, f"{_TRAILER}: {branch}\n"]))
