"""The process in which a script runs: `python -m savemend.engine.bowler_runner SCRIPT TOP COPY REPORT PATH...`."""

import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any

from bowler.tool import BowlerTool


def main(script: str, top: str, copy: str, report: str, *paths: str) -> None:
    tools: list[Any] = []
    unparsed: set[str] = set()
    run, refactor_string = BowlerTool.run, BowlerTool.refactor_string

    def in_copy(item: str) -> str | None:
        path = Path(item).resolve()
        if path.is_relative_to(top) and not path.is_relative_to(copy):
            path = Path(copy, path.relative_to(top))
        return os.path.relpath(path) if path.is_relative_to(copy) and path.exists() else None

    def run_on_copy(tool: Any, items: list[str]) -> Any:
        # Whether the script ends in `diff`, `idiff` or `write`, the review is savemend's.
        tool.write, tool.silent, tool.interactive = True, True, False
        tool.in_process = True  # its own workers would outlive a run that is ended
        tools.append(tool)
        return run(tool, list(filter(None, map(in_copy, items))))

    def refactor_and_note(tool: Any, data: str, name: str) -> Any:
        tree = refactor_string(tool, data, name)
        unparsed.update([os.path.abspath(name)] if tree is None else [])
        return tree

    BowlerTool.run, BowlerTool.refactor_string = run_on_copy, refactor_and_note
    sys.argv, sys.path[:1] = [script, *paths], [os.path.dirname(script)]
    try:
        namespace = runpy.run_path(script, run_name="__main__")
        # `bowler run` calls a script's `main`.
        if not tools and callable(namespace.get("main")):
            namespace["main"]()
    except SystemExit as stop:
        if stop.code and not unparsed:
            raise
    for error in (error for tool in tools for error in tool.exceptions):
        sys.exit(f"{type(error).__name__}: {error}")
    if not tools:
        sys.exit("it ran no query")
    Path(report).write_text(json.dumps(sorted(unparsed)))


if __name__ == "__main__":
    main(*sys.argv[1:])
