"""Python's own `if`, `while`, `for` and `len` on tensors, which work in a graph only once AutoGraph converts them."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import ops
from savemend.errors import NoFix
from savemend.facts import objects
from savemend.inference import classes
from savemend.inference.values import Closure
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import Def, inside, last_name, module_of, parent, place, span, where

_UNSUPPORTED = ast.Yield | ast.YieldFrom | ast.NamedExpr | ast.Match | ast.Global | ast.Nonlocal | ast.ImportFrom
_MAX_DEPTH = 4


def on_tensors(forward: Def) -> list[ast.expr]:
    """The tensors that steer `call`, or a helper of it in the same file."""
    return [
        node
        for function in _with_helpers(forward)
        if not any(objects.word_called(call) in ("executing_eagerly", "numpy") for call in inside(function, ast.Call))
        for node in _conditions(function)
        if _is_tensor(node, _MAX_DEPTH)
    ]


def ranks(forward: Def) -> list[ast.Call]:
    """Each `len(tf.shape(x))`."""
    calls = (call for function in _with_helpers(forward) for call in inside(function, ast.Call) if len(call.args) == 1)
    lengths = (call for call in calls if inference.callee(call) == "builtins.len")
    return [call for call in lengths if _op(call.args[0]) == "shape" and getattr(call.args[0], "args", None)]


def require_convertible(forward: Def) -> None:
    """`to_graph` raises on these at import, where Keras 2 only warned and ran the code as it was."""
    magic = module_of(forward).source.cell_magic(span(forward)[0])
    if magic not in ("", "capture"):
        raise NoFix("autograph-lacks-source", f"AutoGraph needs the source, which a `%%{magic}` cell doesn't keep")
    for node in ast.walk(forward):
        name = last_name(node) or ""
        is_mangled = name.startswith("__") and not name.endswith("__")
        has_else = isinstance(node, ast.For | ast.While) and node.orelse
        if is_mangled or has_else or isinstance(node, _UNSUPPORTED):
            raise NoFix("autograph-refuses-syntax", f"AutoGraph can't convert what is at {where(node)}")


def _with_helpers(forward: Def) -> list[Def]:
    found = [forward]
    for function in found:
        for call in inside(function, ast.Call):
            is_local = isinstance(call.func, ast.Name) and any(isinstance(b, Def) for b in bindings_of(call.func))
            is_method = classes.is_self_attribute(call.func) and _is_method(call.func, forward)
            for value in inference.values_of(call.func) if is_local or is_method else ():
                helper = value.node if isinstance(value, Closure) else None
                if isinstance(helper, Def) and module_of(helper) is module_of(forward) and helper not in found:
                    decorators = (inference.imported_name(getattr(d, "func", d)) for d in helper.decorator_list)
                    found += [] if "tensorflow.function" in decorators else [helper]
    return found


def _is_method(name: ast.expr, forward: Def) -> bool:
    cls = classes.class_defining(forward)
    return cls is not None and classes.find_method(cls, getattr(name, "attr", "")) is not None


def _conditions(function: Def) -> Iterator[ast.expr]:
    kinds: list[type[ast.If | ast.IfExp | ast.While | ast.Assert]] = [ast.If, ast.IfExp, ast.While, ast.Assert]
    tests = [node.test for kind in kinds for node in inside(function, kind)]
    loops = [loop.iter for loop in inside(function, ast.For)]
    counts = [
        loop.args[-1]
        for loop in loops
        if isinstance(loop, ast.Call) and inference.callee(loop) == "builtins.range" and loop.args
    ]
    yield from sorted([*tests, *(loop for loop in loops if _op(loop) == "range"), *counts], key=place)


def _op(node: ast.expr) -> str:
    package, _, name = inference.callee(node).rpartition(".")
    return name if package.startswith(("tensorflow", "keras.backend")) else ""


def _is_tensor(node: ast.AST | None, depth: int) -> bool:
    match node:
        case ast.Call():
            return _op(node) in ops.GIVE_CONDITIONS
        case ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return False
        case ast.Compare() | ast.BoolOp() | ast.BinOp() | ast.UnaryOp():
            return any(_is_tensor(part, depth) for part in ast.iter_child_nodes(node))
        case ast.Subscript():
            return _is_tensor(node.value, depth)
        case ast.Name() if depth and (bindings := bindings_of(node)):
            statements = map(parent, bindings)
            return all(isinstance(s, ast.Assign) and _is_tensor(s.value, depth - 1) for s in statements)
    return False
