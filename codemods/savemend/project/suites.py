"""Tells a project's tests from the code that it runs for real."""

import ast
from pathlib import Path

from savemend.project.index import Index, per_source
from savemend.syntax.tree import Def, module_of

_FOLDERS = frozenset({"test", "tests", "testing", "unittests"})
_SUPPORT = frozenset({"base", "case", "common", "helpers", "util", "utils"})  # as in `test_utils.py`


def is_test_code(node: ast.AST) -> bool:
    module = module_of(node)
    return is_test_file(module.index, module.path)


@per_source
def is_test_file(index: Index, path: Path) -> bool:
    root = index.project.root
    folders = path.relative_to(root).parts[:-1] if path.is_relative_to(root) else ()
    if path.name == "conftest.py" or any(name in _FOLDERS or name.endswith("_tests") for name in folders):
        return True
    # In this field a `test_model.py` is as often the script that evaluates a trained model.
    words = path.stem.split("_")
    if len(words) > 1 and words[-2] in ("test", "testing") and words[-1] in _SUPPORT:
        return index.exists(path.parent / "__init__.py")
    is_named = not {words[0], words[-1]}.isdisjoint(("test", "tests"))
    return is_named and any(any(map(_is_left_to_runner, module.tree.body)) for module in index.modules([path]))


def _is_left_to_runner(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ClassDef):
        names = [method.name for method in statement.body if isinstance(method, Def)]
        return any(name.startswith("test") and name not in ("test", "test_step") for name in names)
    is_test = isinstance(statement, Def) and statement.name.startswith("test")
    return is_test and not module_of(statement).names(getattr(statement, "name", ""))
