"""`--format github`: the workflow commands that GitHub Actions shows as annotations."""

from typing import Literal

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.alerts import SKIPPED, Alert, alerts
from savemend_workflows.reports.terminal import inert_lines

Level = Literal["error", "warning", "notice"]


def render(outcome: Outcome) -> str:
    return "".join(map(_annotate, alerts(outcome)))


def annotation(level: Level, message: str, **properties: str | int) -> str:
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_data(message)}\n"


def _annotate(alert: Alert) -> str:
    place: dict[str, str | int] = {"file": alert.path, "line": alert.line} if alert.path else {}
    if alert.start and alert.end:
        place["endLine"] = alert.end.line
        if alert.start.line == alert.end.line:
            place |= {"col": alert.start.column, "endColumn": alert.end.column}
    # A step shows ten of each level, so as warnings, skipped files and findings can't crowd each other out.
    level: Level = "warning" if alert.rule == SKIPPED else "error"
    return annotation(level, alert.message, **place, title=f"savemend ({alert.rule})")


def _data(text: str) -> str:
    return inert_lines(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
