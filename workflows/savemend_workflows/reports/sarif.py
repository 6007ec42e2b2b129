"""`--format sarif`: SARIF 2.1.0, with all that GitHub's code scanning requires."""

import json
import os
import re
from pathlib import Path
from urllib.parse import quote

from savemend.errors import Unreadable
from savemend.rules import all_rules
from savemend.sources.notebook import Notebook
from savemend.sources.source import read_bytes
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.alerts import SKIPPED, VERIFICATION, Alert, alerts
from savemend_workflows.reports.line_hashes import line_hashes
from savemend_workflows.reports.terminal import inert_lines

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MAX_DESCRIPTION = 1024
_NOT_RULES = {
    SKIPPED: "A file was skipped.\n\nsavemend could not read, check or write it, so it doesn't count as clean.",
    VERIFICATION: "Verification did not pass.\n\nThe command failed or saved nothing, or a check of a save failed.",
}
_Object = dict[str, object]


def render(outcome: Outcome) -> str:
    # Imported here so that the other formats don't pay for it.
    from importlib.metadata import version

    found = alerts(outcome)
    rules = list(dict.fromkeys([*all_rules(), *(alert.rule for alert in found)]))
    # Code scanning refuses a whole log for one result that has no location.
    unplaced = [{"level": "error", "message": _message(alert.message)} for alert in found if not alert.path]
    hashes = {path: _hashes_of(outcome.cwd / path) for path in {alert.path for alert in found} if path}
    run = {
        "tool": {"driver": {"name": "savemend", "version": version("savemend"), "rules": list(map(_rule, rules))}},
        "invocations": [{"executionSuccessful": not unplaced, "toolExecutionNotifications": unplaced}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(alert, alert.path, rules.index(alert.rule), hashes[alert.path]) for alert in found if alert.path
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> _Object:
    rule = all_rules().get(name)
    explanation = rule.explanation if rule else _NOT_RULES.get(name, f"A change that {name} proposes.")
    paragraphs = [" ".join(paragraph.split())[:_MAX_DESCRIPTION] for paragraph in explanation.split("\n\n")[:2]]
    return {
        "id": name,
        "shortDescription": {"text": paragraphs[0]},
        "fullDescription": {"text": paragraphs[-1]},
        "help": {"text": explanation, "markdown": explanation},
        "properties": {"tags": [rule.group] if rule else []},
    }


def _hashes_of(path: Path) -> list[str]:
    try:
        return line_hashes(read_bytes(path, Notebook.max_size))
    except Unreadable:
        return []


def _result(alert: Alert, path: str, rule_index: int, hashes: list[str]) -> _Object:
    column = alert.start.column if alert.start else 1
    # The only fingerprint that code scanning reads.
    of_line = hashes[alert.line - 1] if alert.line <= len(hashes) else alert.fingerprint
    region = {
        "startLine": alert.line,
        "startColumn": column,
        "endLine": alert.end.line if alert.end else alert.line,
        "endColumn": alert.end.column if alert.end else column,
    }
    return {
        "ruleId": alert.rule,
        "ruleIndex": rule_index,
        "level": "error",
        "message": _message(alert.message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(path))}, "region": region}}],
        "partialFingerprints": {"savemend/v1": alert.fingerprint, "primaryLocationLineHash": of_line},
    }


def _message(text: str) -> _Object:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    text = inert_lines(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
