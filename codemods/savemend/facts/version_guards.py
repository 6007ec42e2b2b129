"""Code that its author has kept from running on Keras 3, or whose failure there is provided for."""

import ast
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from operator import is_not
from pathlib import Path

from savemend import inference
from savemend.facts import version_tests
from savemend.inference.values import ProjectModule
from savemend.project import imports
from savemend.project.index import Index, per_run
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, bound_name
from savemend.syntax.tree import (
    ancestors,
    block_of,
    inside,
    last_name,
    module_of,
    parent,
    per_project,
    place,
    statement_of,
)

_LOOKUP_ERRORS = frozenset({"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "ValueError"})
# A longer block with a catch-all is there for other errors.
_SHORT_ATTEMPT = 2


def is_provided_for(node: ast.AST, is_stale: Callable[[ast.alias], bool] = lambda _: False, fails: bool = True) -> bool:
    """`fails` says whether `node` raises on Keras 3, and `is_stale` whether an import in a fallback is no better."""
    child = node
    for above in ancestors(node):
        if isinstance(above, ast.ExceptHandler) and _is_fallback(above, node):
            return True
        if isinstance(above, ast.Try) and fails and child in above.body:
            for handler in above.handlers:
                gives_up = inside(handler, ast.Raise) or any(map(is_stale, inside(handler, ast.alias)))
                if _is_fallback(handler, node) and not gives_up:
                    return True
        if isinstance(above, ast.With) and fails and child in above.body and _expects_failure(above):
            return True
        if isinstance(above, ast.If | ast.IfExp) and child is not above.test:
            is_first = child is above.body or (isinstance(above.body, list) and child in above.body)
            if _only_informs_type_checkers(above.test, is_first):
                return True
            if version_tests.is_one(above.test) and version_tests.outcome(above.test) != is_first:
                return True
        if isinstance(above, ast.BoolOp) and any(
            map(version_tests.is_one, takewhile(partial(is_not, child), above.values))
        ):
            return True
        if isinstance(child, ast.stmt) and _follows_early_return(child):
            return True
        child = above
    return _is_imported_only_on_keras_2(module_of(node).tree)


def has_other_source(name: ast.expr) -> bool:
    """Whether `name` comes from a module of the project that picks its own imports by the version."""
    owners = inference.values_of(name.value) if isinstance(name, ast.Attribute) else ()
    locations = [value.location for value in owners if isinstance(value, ProjectModule)]
    for statement in map(parent, bindings_of(name)) if isinstance(name, ast.Name) else ():
        if isinstance(statement, ast.ImportFrom):
            locations += filter(None, [imports.locate(module_of(name), statement.module or "", statement.level)])
    index = module_of(name).index
    modules = index.modules(filter(None, (imports.file_of(index, location) for location in locations)))
    aliases = (alias for module in modules for alias in module.all(ast.alias))
    branches = (parent(statement_of(alias)) for alias in aliases if bound_name(alias) in ("*", last_name(name)))
    return any(isinstance(branch, ast.If) and version_tests.is_one(branch.test) for branch in branches)


def _expects_failure(block: ast.With) -> bool:
    """As `contextlib.suppress(ImportError)` and `pytest.raises(AttributeError)` do."""
    calls = (item.context_expr for item in block.items if isinstance(item.context_expr, ast.Call))
    expecting = (call for call in calls if last_name(call.func) in ("suppress", "raises", "assertRaises"))
    return _is_short(block.body) and any(last_name(kind) in _LOOKUP_ERRORS for call in expecting for kind in call.args)


def _only_informs_type_checkers(test: ast.expr, is_first: bool) -> bool:
    return is_first and inference.imported_name(test) == "typing.TYPE_CHECKING"


@per_project
def _is_imported_only_on_keras_2(tree: ast.Module) -> bool:
    """As a library's own back end for Keras 2 is, where it has another for Keras 3."""
    module = module_of(tree)
    index, name = module.index, imports.module_name(module).rpartition(".")[2]
    others = index.modules(_importers_if_optional(index, name))
    aliases = (alias for other in others for alias in other.all(ast.alias) if _leads_to(alias, module, name))
    answers = map(_is_in_branch_for_keras_2, aliases)
    return next(answers, False) and all(answers)


@per_run
def _importers_if_optional(index: Index, name: str) -> list[Path]:
    """The files that may import a module of this name, if any does so on a condition."""
    found = [
        (path, each) for path in index.mentioning(name) for each in index.summary(path).imports if name in each.words
    ]
    return [] if all(each.is_certain for _, each in found) else list(dict.fromkeys(path for path, _ in found))


def _leads_to(alias: ast.alias, module: Module, name: str) -> bool:
    statement = parent(alias)
    origin, level = getattr(statement, "module", None) or "", getattr(statement, "level", 0)
    paths = (path for path in (origin, f"{origin}.{alias.name}".lstrip(".")) if path.endswith(name))
    locations = (imports.locate(module_of(alias), path, level) for path in paths)
    return any(location and imports.file_of(module.index, location) == module.path for location in locations)


def _is_in_branch_for_keras_2(alias: ast.alias) -> bool:
    statement = statement_of(alias)
    branch = parent(statement)
    if not (isinstance(branch, ast.If) and version_tests.is_one(branch.test)):
        return False
    return version_tests.outcome(branch.test) is (statement not in branch.body)


def _is_fallback(handler: ast.ExceptHandler, node: ast.AST) -> bool:
    attempt = parent(handler)
    body = attempt.body if isinstance(attempt, ast.Try) else []
    caught = {last_name(kind) for kind in getattr(handler.type, "elts", [handler.type]) if kind}
    is_import = isinstance(node, ast.alias)
    if caught and not caught & {"Exception", "BaseException"}:
        return bool(caught & (_LOOKUP_ERRORS - {"TypeError", "ValueError"} if is_import else _LOOKUP_ERRORS)) and (
            is_import or "AttributeError" in caught or _is_short(body)
        )
    # A handler that only reports the error is no other way to do the job.
    has_other_way = any(inside(handler, kind) for kind in (ast.Assign, ast.Return, ast.alias))
    return is_import or (_is_short(body) and has_other_way)


def _is_short(body: list[ast.stmt]) -> bool:
    return len(body) <= _SHORT_ATTEMPT or any(isinstance(statement, ast.Import | ast.ImportFrom) for statement in body)


def _follows_early_return(statement: ast.stmt) -> bool:
    earlier = (s for s in block_of(statement) if isinstance(s, ast.If) and place(s) < place(statement))
    exits = (s for s in earlier if isinstance(s.body[-1], ast.Return))
    return any(version_tests.is_one(s.test) and version_tests.outcome(s.test) is not False for s in exits)
