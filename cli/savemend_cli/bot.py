"""The CI bot's commands. The bot is imported only when one runs, so that the others start fast."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from savemend.engine.settings import Options
from savemend_cli import options
from savemend_cli.console import Console
from savemend_workflows.job import Job

if TYPE_CHECKING:
    from savemend_workflows.bot.pull_request import Mode
    from savemend_workflows.bot.runner import Runner

_artifact = click.option(
    "--artifact", required=True, type=click.Path(path_type=Path), metavar="FOLDER", help="Where the artifact lies."
)


@click.group()
def bot() -> None:
    """Fix pull requests from GitHub Actions."""


@bot.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]...")
@_artifact
@click.option("--changed-since", metavar="REF", help="Only the findings in what this branch changed since REF.")
@click.option("--verify", "command", metavar="COMMAND", help="Run this shell command on the old and the new code.")
@click.option("--migrate", is_flag=True, help="Move the code to Keras 3, as `savemend migrate` does.")
@options.baseline
@options.max_runs
@options.verification
def prepare(paths: tuple[Path, ...], artifact: Path, changed_since: str | None, migrate: bool, **how: Any) -> None:
    """Fix and verify, and write the artifact. Changes no source file. Give this job no token that can write."""
    from savemend_workflows.bot.prepare import prepare as run

    cwd = Path.cwd().resolve()
    job = Job(
        paths or [Path()], Options(changed_since=changed_since), cwd, status=Console().status, max_runs=how["max_runs"]
    )
    run(job, options.rewrite_request(cwd, how), artifact, _runner(), migrates=migrate)


@bot.command()
@_artifact
@click.option(
    "--mode",
    type=click.Choice(["commit", "suggest"]),
    default="suggest",
    show_default=True,
    help="How to answer a pull request.",
)
def publish(artifact: Path, mode: "Mode") -> None:
    """Check the artifact, and publish its fixes with GITHUB_TOKEN. Runs none of the repository's code."""
    from savemend_workflows.bot.publish import publish as run

    click.get_current_context().exit(0 if run(artifact, mode, _runner()) else 1)


def _runner() -> "Runner":
    from savemend_workflows.bot.runner import Runner

    return Runner(os.environ, partial(click.echo, nl=False))
