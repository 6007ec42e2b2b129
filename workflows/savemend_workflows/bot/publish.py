"""The job with the write token. It runs none of the repository's code or settings, and distrusts the artifact."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from savemend.errors import UsageError
from savemend_workflows.bot import artifact, fix_branch, pull_request
from savemend_workflows.bot.api import Api
from savemend_workflows.bot.errors import Refused
from savemend_workflows.bot.publication import Publication
from savemend_workflows.bot.pull_request import Mode
from savemend_workflows.bot.remote import Remote, basic_credentials
from savemend_workflows.bot.runner import Runner


def publish(folder: Path, mode: Mode, runner: Runner) -> bool:
    """False if it refused."""
    token, echo = runner.variable("GITHUB_TOKEN"), runner.echo
    if not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):  # an HTTP library would quote it in its complaint
        raise UsageError("GITHUB_TOKEN holds characters that no token has")

    def redacted(text: str) -> str:
        return text.replace(basic_credentials(token), "***").replace(token, "***")

    runner = replace(runner, echo=lambda text: echo(redacted(text)))
    try:
        _publish(folder, mode, runner, token)
    except Refused as refusal:
        runner.say("error", f"Refused to publish: {refusal}")
        return False
    except UsageError as error:
        raise UsageError(redacted(str(error))) from None
    return True


def _publish(folder: Path, mode: Mode, runner: Runner, token: str) -> None:
    event, api = runner.event(), Api(runner.variable("GITHUB_API_URL"), runner.repository, token)
    prepared = artifact.read(folder)
    if prepared.manifest.head != event.head:
        raise Refused(f"{artifact.MANIFEST} is not for this run's head commit, {event.head}")
    with tempfile.TemporaryDirectory(prefix="savemend-") as clone:
        remote = Remote(f"{runner.repository_url}.git", token, Path(clone), runner.environment)
        publication = Publication(prepared, event, runner, api, remote)
        if event.is_pull_request:
            pull_request.publish(publication, mode)
        else:
            fix_branch.publish(publication)
