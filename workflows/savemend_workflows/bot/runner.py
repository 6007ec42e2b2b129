"""What GitHub Actions tells a job, and how the job answers."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from savemend.errors import UsageError
from savemend_workflows.reports.github import Level, annotation

MAX_SUMMARY_BYTES = 900_000  # of the 1 MiB that a step may have
_BRANCH_EVENTS = ("schedule", "workflow_dispatch")


@dataclass(frozen=True)
class Event:
    """The commit that was to be fixed. GitHub vouches for this, which it doesn't for the artifact."""

    head: str
    branch: str
    head_repository: str
    is_pull_request: bool
    run_id: str  # of the run that holds the artifact
    number: int | None = None  # GitHub doesn't give a `workflow_run` the pull request of a fork


@dataclass(frozen=True)
class Runner:
    environment: Mapping[str, str]
    echo: Callable[[str], None]

    def variable(self, name: str) -> str:
        if value := self.environment.get(name, "").strip():
            return value
        raise UsageError(f"{name} is not set. The bot runs in GitHub Actions.")

    @property
    def repository(self) -> str:
        return self.variable("GITHUB_REPOSITORY")

    @property
    def repository_url(self) -> str:
        return f"{self.variable('GITHUB_SERVER_URL').rstrip('/')}/{self.repository}"

    def event(self) -> Event:
        name = self.variable("GITHUB_EVENT_NAME")
        if name in _BRANCH_EVENTS:
            ref = self.variable("GITHUB_REF")
            if not ref.startswith("refs/heads/"):
                raise UsageError(f"the bot runs on a branch, and {ref} is none")
            head, branch = self.variable("GITHUB_SHA"), ref.removeprefix("refs/heads/")
            return Event(head, branch, self.repository, False, self.variable("GITHUB_RUN_ID"))
        if name not in ("pull_request", "workflow_run"):
            raise _unsupported(name)
        file = Path(self.variable("GITHUB_EVENT_PATH"))
        try:
            return self._parsed(json.loads(file.read_bytes())[name], name)
        except OSError as error:
            raise UsageError(f"{file}: {error.strerror}") from None
        except (ValueError, LookupError, TypeError):
            raise UsageError(f"{file}: not a {name} event, or its branch's repository is gone") from None

    def say(self, level: Level, message: str) -> None:
        """As one annotation, in which no one's text can be a workflow command."""
        self.echo(annotation(level, message, title="savemend"))

    def summarize(self, markdown: str) -> None:
        if file := self.environment.get("GITHUB_STEP_SUMMARY"):
            try:
                with open(file, "a", encoding="utf-8") as summary:
                    summary.write(f"{markdown}\n")
            except OSError as error:
                raise UsageError(f"{file}: {error.strerror}") from None

    def _parsed(self, payload: Any, name: str) -> Event:
        if name == "pull_request":
            head, run_id = payload["head"], self.variable("GITHUB_RUN_ID")
            return Event(head["sha"], head["ref"], head["repo"]["full_name"], True, run_id, payload["number"])
        cause, origin = payload["event"], payload["head_repository"]["full_name"]
        if cause not in ("pull_request", *_BRANCH_EVENTS):
            raise _unsupported(cause)
        return Event(payload["head_sha"], payload["head_branch"], origin, cause == "pull_request", str(payload["id"]))


def _unsupported(name: str) -> UsageError:
    return UsageError(f"the bot answers pull_request, schedule and workflow_dispatch events, not {name}")
