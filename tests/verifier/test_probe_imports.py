"""The probe's files import one way."""

import ast
import graphlib
from pathlib import Path

from savemend_verifier import probe

PROBE = Path(probe.__file__).parent


def imported_by(file):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            home = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            candidates = (home.with_suffix(".py"), *(home / f"{alias.name}.py" for alias in node.names))
            yield from filter(Path.exists, candidates)


def test_there_is_no_circle():
    graph = {file: set(imported_by(file)) for file in PROBE.rglob("*.py")}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index(PROBE / "save_call.py") < order.index(PROBE / "checks/inspection.py")
