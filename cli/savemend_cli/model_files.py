"""The commands for trained files."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from savemend.errors import UsageError
from savemend.sources.projects import root_of
from savemend_cli.console import Console
from savemend_workflows.reports.terminal import inert, inert_lines

if TYPE_CHECKING:
    from savemend_verifier.probe.trained.files import File

_format = click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")


@click.command()
@click.argument("file")
@_format
def inspect(file: str, output_format: str) -> None:
    """Say what a model file is, and how to load or convert it. Needs no TensorFlow."""
    from savemend_workflows import inspection  # here, so that `check` doesn't pay for h5py
    from savemend_workflows.reports import model_files

    found = inspection.inspect(_identified(file, output_format))
    _report(asdict(found), model_files.of_inspection(found), output_format)


@click.command()
@click.argument("old")
@click.argument("new", type=click.Path(path_type=Path))
@click.option("--model", metavar="MODULE:FACTORY", help="The migrated code's function that builds the model.")
@click.option("--python", metavar="EXE", help="The Python that has Keras 3.")
@click.option("--part", metavar="NAME", help="The name under which a checkpoint holds the model, if several fit.")
@click.option("--added", multiple=True, metavar="NAME", help="A weight that the file lacks. May be repeated.")
@click.option("--overwrite", is_flag=True, help="Replace NEW if it exists.")
@click.option("--unconfined", is_flag=True, help="Run without the kernel's protection of your files.")
@_format
def convert(old: str, output_format: str, **given: Any) -> None:
    """Carry a trained file over to Keras 3. NEW ends in .keras or .weights.h5, and OLD is never changed."""
    from savemend_verifier import converting
    from savemend_verifier.probe.trained.files import Refusal
    from savemend_workflows.reports import model_files

    file, cwd = _identified(old, output_format), Path.cwd().resolve()
    try:
        done = converting.convert(file, converting.Wish(**given), root_of(cwd), cwd, Console().status)
    except Refusal as refusal:
        _refuse(old, str(refusal), output_format)
    _report(model_files.fields(done), [f"Wrote {done.new}: {model_files.proof(done)}", *done.notes], output_format)


def _identified(path: str, output_format: str) -> "File":
    from savemend_verifier.probe.trained import files

    if not files.exists(path):
        raise UsageError(f"{path}: no such file or folder")
    try:
        return files.identify(path)
    except files.Refusal as refusal:
        _refuse(path, str(refusal), output_format)


def _report(fields: dict[str, Any], lines: Iterable[str], output_format: str) -> None:
    as_json = json.dumps({"version": 1, "refusal": None, **fields}, indent=2)
    click.echo(as_json if output_format == "json" else "\n".join(map(inert, lines)))


def _refuse(path: str, reason: str, output_format: str) -> NoReturn:
    if output_format == "json":
        _report({"refusal": reason}, (), output_format)
    click.echo(inert_lines(f"{path}: {reason}"), err=True)
    raise click.exceptions.Exit(1)
