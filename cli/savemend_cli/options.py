"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from savemend.sources.projects import root_of
from savemend_verifier.request import ModelFactory, Request, ShellCommand, Subject
from savemend_workflows.job import DEFAULT_RUNS
from savemend_workflows.reports.formats import FORMATS

Decorator = Callable[[Any], Any]
_VERIFICATION_OPTIONS = ("device", "timeout", "full_training", "stop_after_save", "allow_write", "unconfined")


def _all_of(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _comma_separated(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("it names nothing")
    return names


def _names(flag: str, metavar: str, description: str) -> Decorator:
    return click.option(flag, multiple=True, metavar=metavar, callback=_comma_separated, help=description)


output_format = click.option(
    "--format", "output_format", type=click.Choice(["text", *FORMATS]), default="text", help="The report's format."
)

selection = _all_of(
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]..."),
    click.option(
        "--stdin-filename",
        type=click.Path(path_type=Path, dir_okay=False, readable=False),
        help="The file that standard input stands for, when PATH is -.",
    ),
    _names("--select", "RULES", "Comma-separated rules or groups to run, in place of the default groups."),
    _names("--ignore", "RULES", "Comma-separated rules or groups to leave out."),
    _names("--exclude", "PATTERNS", "Comma-separated paths to leave out, written as in .gitignore."),
    click.option("--unsafe/--no-unsafe", default=None, help="Also apply the fixes that change behaviour."),
    click.option("--keras", type=click.Choice([2, 3]), help="The Keras generation that the code is meant for."),
    click.option("--changed-since", metavar="REF", help="Only the findings in what this branch changed since REF."),
    click.option("--jobs", type=click.IntRange(min=1), help="How many processes to use.  [default: every core]"),
    output_format,
)

verification = _all_of(
    click.option(
        "--device",
        type=click.Choice(["auto", "gpu", "cpu"]),
        default="auto",
        help="Where to verify. auto takes a GPU if TensorFlow sees one.",
    ),
    click.option(
        "--timeout", type=click.FloatRange(min=0, min_open=True), metavar="SECONDS", help="A limit for each run."
    ),
    click.option("--full-training", is_flag=True, help="Don't cut fit() short."),
    click.option("--stop-after-save", is_flag=True, help="End the program at its first save."),
    click.option(
        "--allow-write",
        multiple=True,
        type=click.Path(path_type=Path, exists=True, readable=False, resolve_path=True),
        metavar="PATH",
        help="Let the command change this real file or folder. May be repeated.",
    ),
    click.option("--unconfined", is_flag=True, help="Run without the kernel's protection of your files."),
)

baseline = click.option(
    "--baseline",
    metavar="COMMAND",
    help="Run the old code with this shell command instead, in its own environment, and compare the models.",
)

max_runs = click.option(
    "--max-runs",
    type=click.IntRange(min=1),
    default=DEFAULT_RUNS,
    show_default=True,
    metavar="N",
    help="How often to run the new code, repairing it in between.",
)

rewriting = _all_of(
    click.option(
        "--bowler", type=click.Path(path_type=Path), metavar="SCRIPT", help="Also apply this Bowler script's edits."
    ),
    click.option(
        "--verify",
        "command",
        metavar="COMMAND",
        help="Run this shell command on the old and the new code, and check each save that it makes.",
    ),
    baseline,
    max_runs,
    verification,
)
interactive = click.option("--interactive", "-i", is_flag=True, help="Ask about each fix.")
factories = _all_of(
    click.option(
        "--model",
        "models",
        multiple=True,
        metavar="MODULE:FACTORY",
        help="Build a model with this function, in place of a command. May be repeated.",
    ),
    click.option("--python", metavar="EXE", help="The Python that runs --model."),
)


def factory(given: dict[str, Any]) -> ModelFactory | None:
    if given["python"] and not given["models"]:
        raise click.UsageError("--python goes with --model. A command names its own Python.")
    return ModelFactory(given["models"], given["python"]) if given["models"] else None


def request(subject: Subject, cwd: Path, given: dict[str, Any]) -> Request:
    return Request(subject, root_of(cwd), cwd, **{name: given[name] for name in _VERIFICATION_OPTIONS})


def rewrite_request(cwd: Path, given: dict[str, Any], models: ModelFactory | None = None) -> Request | None:
    command, old = given["command"], given["baseline"]
    for flag, text in ("--verify", command), ("--baseline", old):
        if text is not None and not text.strip():
            raise click.UsageError(f"{flag} needs a command.")
    if models and (command or old):
        raise click.UsageError("--model takes the place of --verify and --baseline.")
    if subject := models or (command and ShellCommand(command)):
        return replace(request(subject, cwd, given), baseline=old and ShellCommand(old))
    for name in ("baseline", "max_runs", *_VERIFICATION_OPTIONS):
        if click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with --verify.")
    return None
