"""The CI bot's commands."""

import click


@click.group()
def bot() -> None:
    """Fix pull requests from CI."""
