"""The values of `--format`, other than the default text. A format's file is imported only when it is asked for."""

import importlib

from savemend_workflows.outcome import Outcome

FORMATS = {"json": "json_report", "markdown": "markdown", "github": "github", "sarif": "sarif", "gitlab": "gitlab"}


def render(outcome: Outcome, name: str) -> str:
    return str(importlib.import_module(f"{__package__}.{FORMATS[name]}").render(outcome))
