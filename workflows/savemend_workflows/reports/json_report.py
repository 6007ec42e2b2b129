"""`--format json`. Fields may be added; none may go or change its meaning. See docs/json.md."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from savemend.engine.findings import Finding
from savemend.engine.fixing import Applied
from savemend.sources.changes import patch, relative
from savemend_verifier.results import Check, Problem, Run, Save, Verification
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import migration
from savemend_workflows.reports.account import Entry, account_of
from savemend_workflows.reports.ledger import by_rule, ledger_of

VERSION = 1
_Object = dict[str, object]


def render(outcome: Outcome) -> str:
    return json.dumps(_Report(outcome).whole(), indent=2) + "\n"


class _Report:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    def whole(self) -> _Object:
        outcome = self._outcome
        report: _Object = {
            "version": VERSION,
            "findings": list(map(self._finding, outcome.findings)),
            "fixed": list(map(self._applied, outcome.fixed)),
            "skipped": [
                {"path": self._path(path), "reason": reason} | ({"cell": cell} if cell else {})
                for path, reason, cell in outcome.skipped
            ],
            "verification": outcome.verification and self._verification(outcome.verification),
        }
        if outcome.command in ("diff", "fix"):
            report["summary"] = self._summary()
        if outcome.ending:
            report["repair"] = {"runs": outcome.runs, "ending": outcome.ending}
        if outcome.migration:
            pins = [pin._asdict() | {"path": self._path(pin.path)} for pin in outcome.migration.pins]
            converted = [
                asdict(each) | {"old": self._path(each.old), "new": self._path(each.new)}
                for each in outcome.migration.converted
            ]
            trained = {"converted": converted, "to_convert": outcome.migration.to_convert}
            report["migration"] = {"baseline": migration.baseline(outcome), "pins": pins, **trained}
        if outcome.command == "diff":
            report["patch"] = patch(outcome.changes, outcome.cwd).decode("utf-8", "surrogateescape")
        return report

    def _summary(self) -> _Object:
        def listed(entries: Iterable[Entry]) -> list[_Object]:
            groups = by_rule(entries).items()
            return [{"rule": rule, "count": len(alike), "places": [e.place for e in alike]} for rule, alike in groups]

        ledger = ledger_of(account_of(self._outcome))
        return {
            "verified": listed(ledger.verified),
            "not_verified": listed(ledger.not_verified),
            "left_by_hand": listed(ledger.left),
        }

    def _path(self, path: Path | None) -> str | None:
        return None if path is None else relative(path, self._outcome.cwd)

    def _finding(self, finding: Finding) -> _Object:
        return {
            "rule": finding.rule,
            "path": self._path(finding.path),
            "cell": finding.start.cell,
            "line": finding.start.line,
            "column": finding.start.column,
            "end_line": finding.end.line,
            "end_column": finding.end.column,
            "message": finding.message,
            "fix": finding.fix and finding.fix.safety,
            "help": finding.help,
        }

    def _applied(self, applied: Applied) -> _Object:
        return self._finding(applied.finding) | {
            "exercised": self._outcome.exercised.get(applied),
            "from_evidence": applied.finding in self._outcome.from_evidence,
        }

    def _verification(self, verification: Verification) -> _Object:
        return {
            "verdict": verification.verdict,
            "runs": list(map(self._run, verification.runs)),
            "comparisons": [self._check(check) | {"target": check.target} for check in verification.comparisons],
            "equivalence": verification.equivalence,
        }

    def _run(self, run: Run) -> _Object:
        runtime = run.runtime and {
            "tensorflow": run.runtime.tensorflow,
            "keras": run.runtime.keras,
            "device": run.runtime.device,
            "cuda_build": run.runtime.cuda_build,
        }
        return {
            "label": run.label,
            "status": run.status,
            "runtime": runtime,
            "exit_code": run.exit_code,
            "saves": list(map(self._save, run.saves)),
            "problems": [self._problem(run, problem) for problem in run.problems],
            "notes": run.notes,
            "denied_writes": list(map(str, run.denied_writes)),
            "log": str(run.log),
        }

    def _save(self, save: Save) -> _Object:
        place = {"path": self._path(save.path), "cell": save.cell, "line": save.line}
        checks = list(map(self._check, save.checks))
        return {"call": save.call, "format": save.format, "target": save.target, **place, "checks": checks}

    def _problem(self, run: Run, problem: Problem) -> _Object:
        cause = self._outcome.causes.get((run.label, problem))
        place = {"path": self._path(problem.path), "cell": problem.cell, "line": problem.line}
        rule = cause and cause.rule
        return {"kind": problem.kind, "message": problem.message, **place, "cause": problem.cause, "rule": rule}

    @staticmethod
    def _check(check: Check) -> _Object:
        return {"name": check.name, "outcome": check.outcome, "reason": check.reason}
