"""Code that its author has kept from running on Keras 3, or whose failure there is provided for."""

import ast
import re
from collections.abc import Callable

from savemend.analysis.tree import ancestors, block_of, code, inside, last_name, parent, place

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
        if isinstance(above, ast.If | ast.IfExp) and child is not above.test and _ASKS_VERSION.search(code(above.test)):
            is_first = child is above.body or (isinstance(above.body, list) and child in above.body)
            if _outcome(above.test) != is_first:
                return True
        if isinstance(above, ast.BoolOp) and child is not above.values[0] and _ASKS_VERSION.search(code(above)):
            return True
        if isinstance(child, ast.stmt) and _follows_early_return(child):
            return True
        child = above
    return False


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
    """What a comparison of TensorFlow's version with a fixed one gives on the newest release."""
    match test:
        case ast.Compare(left=left, ops=[operator], comparators=[right]) if "version" in code(left).lower():
            is_fixed = inside(right, ast.Constant) and "__version__" not in code(right)
            is_whole = not inside(left, ast.Subscript) and "sys." not in code(left)
            if is_fixed and is_whole and isinstance(operator, ast.Gt | ast.GtE | ast.Lt | ast.LtE):
                return isinstance(operator, ast.Gt | ast.GtE)
    return None
