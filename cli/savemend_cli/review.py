"""`fix --interactive`: asks about one whole fix at a time."""

import sys
from pathlib import Path

import click

from savemend.engine.findings import Finding
from savemend.rules import all_rules
from savemend.sources.changes import ChangeSet
from savemend_cli.console import Console, terminal
from savemend_workflows.reports import rule_help, text_diff, text_findings

_ANSWERS = ("yes", "no", "all", "explain", "quit")
_QUESTION = "Apply this fix? [y]es, [n]o, [a]ll of this rule, [e]xplain, [q]uit: "


class Review:
    def __init__(self, console: Console, cwd: Path) -> None:
        self._console, self._cwd = console, cwd
        self._trusted_rules: set[str] = set()
        self._has_quit = False

    def __call__(self, finding: Finding, changes: ChangeSet) -> bool:
        if finding.rule in self._trusted_rules or self._has_quit:
            return finding.rule in self._trusted_rules
        screen = terminal(sys.stderr)
        heading = text_findings.describe_proposal(finding, self._cwd, screen)
        self._console.say(f"\n{heading}\n{text_diff.describe(changes, self._cwd, screen)}")
        while (answer := self._ask()) == "explain":
            known = finding.rule in all_rules()
            self._console.say(f"\n{rule_help.render(finding.rule, screen)}\n" if known else "It is your own script.\n")
        self._trusted_rules |= {finding.rule} if answer == "all" else set()
        self._has_quit = answer == "quit"
        return answer in ("yes", "all")

    def _ask(self) -> str:
        while True:
            self._console.say(click.style(_QUESTION, bold=True))
            line = sys.stdin.readline()
            if not line:
                self._console.say("\n")
                return "quit"
            if (typed := line.strip().lower()) and (found := [word for word in _ANSWERS if word.startswith(typed)]):
                return found[0]
