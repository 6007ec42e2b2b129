"""Where the project itself defines a method, or assigns an attribute, of some name."""

import ast
from collections.abc import Iterator
from pathlib import Path

from savemend import inference
from savemend.project.index import Index, per_run, per_source
from savemend.syntax.tree import is_stored, literal, module_of, parent


def is_defined_anywhere(at: ast.AST, name: str) -> bool:
    return bool(_defining(module_of(at).index, name))


def assignments(like: ast.Attribute) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The owner and the value of each assignment to an attribute of this name."""
    index, name = module_of(like).index, like.attr
    for module in index.modules(_defining(index, name)):
        for target in filter(is_stored, module.attributes(name)):
            if isinstance(statement := parent(target), ast.Assign):
                yield target.value, statement.value
        for call in inference.calls_of(module, "builtins.setattr"):
            if len(call.args) == 3 and literal(call.args[1]) == name:
                yield call.args[0], call.args[2]


@per_run
def _defining(index: Index, name: str) -> list[Path]:
    return [path for path in index.mentioning(name) if name in _defined_in(index, path)]


@per_source
def _defined_in(index: Index, path: Path) -> set[object]:
    names: set[object] = set()
    for module in index.modules([path]):
        names.update(function.name for function in module.all(ast.FunctionDef))
        names.update(target.attr for target in module.all(ast.Attribute) if is_stored(target))
        setting = (call.args[1] for call in inference.calls_of(module, "builtins.setattr") if len(call.args) == 3)
        names.update(name.value for name in setting if isinstance(name, ast.Constant))
    return names
