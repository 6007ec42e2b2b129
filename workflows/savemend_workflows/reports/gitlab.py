"""`--format gitlab`: a Code Quality report."""

import json

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.alerts import VERIFICATION, alerts
from savemend_workflows.reports.terminal import inert


def render(outcome: Outcome) -> str:
    entries = [
        {
            "check_name": alert.rule,
            "description": inert(alert.message.replace("\n", " ")),
            "fingerprint": alert.fingerprint,
            "severity": "critical" if alert.rule == VERIFICATION else "major",
            # Every entry needs a path, even a failure that blames no file.
            "location": {"path": alert.path or ".", "lines": {"begin": alert.line}},
        }
        for alert in alerts(outcome)
    ]
    return json.dumps(entries, indent=2) + "\n"
