"""What the magics and shell lines of notebooks do to the program around them."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

from savemend.project.index import Index, per_run
from savemend.sources.source import Command
from savemend.syntax.module import Module

_RUN = re.compile(r"""\s*%?run(?:\s+-\w+)*\s+(?:"([^"]+)"|'([^']+)'|(\S+))""")


@per_run
def in_project(index: Index) -> list[tuple[Path, Command]]:
    notebooks = (index.source(path) for path in index.notebooks)
    return [(source.path, command) for source in notebooks for command in source.commands]


def statement_for(module: Module, command: Command) -> ast.stmt | None:
    """What stands for a magic or a `!` line in the parsed notebook."""
    row = command.row or 0
    found: list[ast.stmt] = [*module.between(ast.Expr, row, row), *module.between(ast.Assign, row, row)]
    return found[0] if found else None


def name_run(command: Command) -> str:
    """The file that a `%run` names. Empty for any other command."""
    run = _RUN.match(command.text) if command.row else None
    return run[run.lastindex or 0] if run else ""


def files_run(module: Module) -> Iterator[tuple[Command, Path]]:
    """The files whose global names `%run` brings in, the last first."""
    for command in reversed(module.source.commands):
        if name := name_run(command):
            options = (module.path.parent / f"{name}{suffix}" for suffix in (".py", ""))
            yield from ((command, Path(os.path.realpath(path))) for path in options if module.index.exists(path))
