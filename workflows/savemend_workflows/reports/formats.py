"""The values of `--format`, other than the default text."""

from collections.abc import Callable

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import json_report

FORMATS: dict[str, Callable[[Outcome], str]] = {"json": json_report.render}
