"""The values of `--format`, other than the default text."""

from collections.abc import Callable

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import github, gitlab, json_report, markdown, sarif

FORMATS: dict[str, Callable[[Outcome], str]] = {
    "json": json_report.render,
    "markdown": markdown.render,
    "github": github.render,
    "sarif": sarif.render,
    "gitlab": gitlab.render,
}
