"""Code that its author has kept from running on Keras 3, or whose failure there is provided for."""

import ast
import re
from collections.abc import Callable

from savemend import inference
from savemend.catalog import frameworks
from savemend.project import imports
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import (
    ancestors,
    block_of,
    code,
    inside,
    last_name,
    module_of,
    parent,
    per_project,
    place,
    statement_of,
)

_ASKS_VERSION = re.compile(
    r"__version__|\bVERSION\b|Version\(|hasattr\(|find_spec\(|multi_backend"
    r"|(?i:(?:tf|keras|tensorflow)\w*version|keras_?v?[23]|legacy_keras|(?<![a-z])tf_?v?[12])"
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
            if _asks_version(above.test) and _outcome(above.test) != is_first:
                return True
        if isinstance(above, ast.BoolOp) and child is not above.values[0] and _ASKS_VERSION.search(code(above)):
            return True
        if isinstance(child, ast.stmt) and _follows_early_return(child):
            return True
        child = above
    return _is_imported_only_on_keras_2(module_of(node).tree)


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
    importing = rf"(?:from|import) .*\b{re.escape(name)}\b"
    if not index.mentioning(name, rf"(?m)^ +{importing}"):
        return False
    others = index.modules(index.mentioning(name, importing))
    aliases = (alias for other in others for alias in other.all(ast.alias) if _leads_to(alias, module, name))
    answers = map(_is_in_branch_for_keras_2, aliases)
    return next(answers, False) and all(answers)


def _leads_to(alias: ast.alias, module: Module, name: str) -> bool:
    statement = parent(alias)
    origin, level = getattr(statement, "module", None) or "", getattr(statement, "level", 0)
    paths = (path for path in (origin, f"{origin}.{alias.name}".lstrip(".")) if path.endswith(name))
    locations = (imports.locate(module_of(alias), path, level) for path in paths)
    return any(location and imports.file_of(module.index, location) == module.path for location in locations)


def _is_in_branch_for_keras_2(alias: ast.alias) -> bool:
    statement = statement_of(alias)
    branch = parent(statement)
    if not (isinstance(branch, ast.If) and _asks_version(branch.test)):
        return False
    return _outcome(branch.test) is (statement not in branch.body)


def _asks_version(test: ast.expr) -> bool:
    return any(_ASKS_VERSION.search(code(each)) for each in (test, _behind_flag(test)))


def _behind_flag(test: ast.expr) -> ast.expr:
    """The test whose result a flag holds, as after `OLD = keras.__version__ < "3"`."""
    if isinstance(test, ast.UnaryOp):
        return _behind_flag(test.operand)
    bindings = bindings_of(test) if isinstance(test, ast.Name) else []
    statement = parent(bindings[0]) if len(bindings) == 1 else None
    if not (isinstance(statement, ast.Assign) and isinstance(parent(statement), ast.Module)):
        return test
    packages = map(inference.imported_name, inside(statement.value, ast.Name))
    return statement.value if any(map(frameworks.is_framework, packages)) else test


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
    return any(_ASKS_VERSION.search(code(s.test)) and _outcome(s.test) is not False for s in exits)


def _outcome(test: ast.expr) -> bool | None:
    """What a test of TensorFlow's or Keras's version gives on the newest release."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            outcome = _outcome(operand)
            return None if outcome is None else not outcome
        case ast.Name() if not isinstance(behind := _behind_flag(test), ast.Name):
            return _outcome(behind)
        case ast.Call(ast.Name("hasattr"), [owner, ast.Constant("ops")]) if inference.imported_name(owner) == "keras":
            return True
        case ast.Call(ast.Attribute(version, "startswith"), [ast.Constant(str(start))]):
            return start[:1] == "3" if inference.imported_name(version) == "keras.__version__" else None
        case ast.Compare(left=left, ops=[operator], comparators=[right]) if "version" in code(left).lower():
            is_fixed = inside(right, ast.Constant) and "__version__" not in code(right)
            is_whole = not inside(left, ast.Subscript) and "sys." not in code(left)
            if is_fixed and is_whole and isinstance(operator, ast.Gt | ast.GtE | ast.Lt | ast.LtE):
                return isinstance(operator, ast.Gt | ast.GtE)
    return None
