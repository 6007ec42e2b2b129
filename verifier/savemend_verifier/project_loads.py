"""How the project's source loads models, for saves that the run itself never loaded."""

import ast
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from savemend_verifier.probe.notebooks import code_cells

POSITIONS = {"compile": 2, "safe_mode": 3}
MAGIC = re.compile(r"(?m)^([ \t]*)[%!].*")


@dataclass(frozen=True)
class ProjectLoads:
    uses_load_model: bool
    options: dict[str, bool]  # what every `load_model` call turns off


def find_project_loads(sources: Iterable[Path]) -> ProjectLoads:
    calls = [call for source in sources for call in _calls(source)]
    loads = [call for call in calls if _is_keras_load(call)]
    options = {name: False for name in POSITIONS if loads and all(_turns_off(call, name) for call in loads)}
    if any(_name(call) == "enable_unsafe_deserialization" for call in calls):
        options["safe_mode"] = False
    return ProjectLoads(bool(loads), options)


def _calls(source: Path) -> list[ast.Call]:
    nodes = [node for code in _code_that_may_load(source) for node in _nodes(code)]
    # A bare call of the file's own `load_model` helper says nothing about Keras's.
    helpers = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return [
        node
        for node in nodes
        if isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id in helpers)
    ]


def _code_that_may_load(source: Path) -> list[str | bytes]:
    try:
        content = source.read_bytes()
        if b"load_model" not in content and b"enable_unsafe_deserialization" not in content:
            return []
        if source.suffix == ".ipynb":
            return [MAGIC.sub(r"\1pass", cell) for cell in code_cells(content).values()]
    except (OSError, ValueError, LookupError, TypeError):
        return []
    return [content]


def _nodes(code: str | bytes) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _name(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _is_keras_load(call: ast.Call) -> bool:
    if _name(call) != "load_model":
        return False
    return not isinstance(call.func, ast.Attribute) or ast.unparse(call.func.value).endswith(("models", "saving"))


def _turns_off(call: ast.Call, option: str) -> bool:
    values = [keyword.value for keyword in call.keywords if keyword.arg == option]
    values += call.args[POSITIONS[option] : POSITIONS[option] + 1]
    return any(isinstance(value, ast.Constant) and value.value is False for value in values)
