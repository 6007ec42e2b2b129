"""A value has a type that Keras 2 converted, and Keras 3 refuses.

A model no longer takes a Python list or an array of strings, a layer no float as a size and no array among its tensors,
and an optimizer no tensor as its rate.

Before:

    model.predict(["a first sentence"])
    keras.layers.Dense(width / 2)

After:

    model.predict(tf.constant(["a first sentence"]))
    keras.layers.Dense(int(width / 2))

This rule needs a run that fails on the value. Its fixes do what Keras 2 did, and are safe.
"""

import ast
from collections.abc import Iterator
from functools import partial
from typing import TypeGuard

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.editing import spelling
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.inference import callers, containers, kinds
from savemend.inference.values import Written
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, scope_of
from savemend.syntax.tree import Def, inside, last_name, literal

GROUP = "keras3"
_REFUSES_DATA = (
    r"Unrecognized data type|Invalid dtype: (str|object|bytes)|Only input tensors may be passed"
    r"|Inputs to a layer should"
    r"|'(list|int|float|str)' object has no attribute '(shape|dtype)'|Expected .* to be a tensor|expects \d+ input"
)
_REFUSES_SIZE = r"Cannot convert '\(.*\d\.\d.*\)' to a shape|(?:units|filters|_dim)`?.*\d\.\d"
_TAKE_DATA = words("evaluate fit predict predict_on_batch test_on_batch train_on_batch")
_SIZES = ("units", "filters", "input_dim")
_NUMBERS = frozenset({"bool", "float", "int"})


def check(module: Module) -> Iterator[Fault]:
    for hit in lookup.failures_in(module, _REFUSES_DATA):
        for data in _refused_data(hit):
            if maker := _maker_for(data):
                message = "Keras 3 takes tensors and arrays of numbers, and doesn't convert this."
                yield Fault(data, message, "Make it a tensor.", partial(_wrap, data, maker))
    for hit in lookup.failures_in(module, "cannot mix tensors and non-tensors"):
        given = (each for call in hit.calls for each in call.args[:1] if isinstance(each, ast.List | ast.Tuple))
        for item in (item for inputs in given for item in inputs.elts if hit.depth == 0):
            if any(seen.kind == "array" for seen in lookup.held_by(item)):
                message = "Keras 3 refuses an array among a layer's tensors."
                yield Fault(item, message, "Make it a tensor.", partial(_wrap, item, "tensorflow.convert_to_tensor"))
    for call in module.all(ast.Call) if lookup.has_failure(module.index, "`learning_rate` should be float") else ():
        rate = signatures.argument(call, 0, "learning_rate")
        if rate and inference.callee(call).startswith("keras.optimizers.") and _is_wrapped_number(rate):
            message = "Keras 3 needs a Python float as the rate."
            yield Fault(rate, message, "Make it a float.", partial(_wrap, rate, "float"))
    for call in module.all(ast.Call) if lookup.has_failure(module.index, _REFUSES_SIZE) else ():
        name = inference.callee(call).removeprefix("keras.layers.")
        if name in ("Dense", "Embedding") or name.startswith(("Conv", "SeparableConv")):
            for size in filter(None, (signatures.argument(call, 0, keyword) for keyword in _SIZES)):
                if _is_float(size):
                    message = "Keras 3 needs an integer here, and this is a float."
                    yield Fault(size, message, "Make it an integer.", partial(_wrap, size, "int"))


def _refused_data(hit: lookup.Hit) -> list[ast.expr]:
    """A helper's other callers may pass what must not be converted, so its parameter is mended where it is passed."""
    if hit.depth == 0:
        return [data for call in hit.calls for data in _data_of(call) if not _is_shared_parameter(data)]
    inner = lookup.inner_hit(hit) if hit.depth == 1 else None
    refused = (data for call in inner.calls for data in _data_of(call)) if inner else ()
    shared = [each for data in refused if _is_shared_parameter(data) for each in bindings_of(data)]
    return [
        given
        for parameter in shared
        if isinstance(parameter, ast.arg) and isinstance(function := scope_of(parameter), Def)
        for site in callers.nearby_calls(function).sites
        if site.call in hit.calls and (given := signatures.passed_for(parameter, function, site.call, site.bound))
    ]


def _is_shared_parameter(data: ast.expr) -> TypeGuard[ast.Name]:
    owners = (
        [scope_of(each) for each in bindings_of(data) if isinstance(each, ast.arg)]
        if isinstance(data, ast.Name)
        else []
    )
    return any(isinstance(owner, Def) and len(callers.references(owner).nodes) > 1 for owner in owners)


def _is_wrapped_number(rate: ast.expr) -> bool:
    """A variable stays, since code may assign to it."""
    makers = {getattr(value, "callee", None) for value in inference.values_of(rate)}
    is_seen = any(seen.kind in ("array", "int", "tensor") for seen in lookup.held_by(rate))
    return is_seen or makers in ({"tensorflow.constant"}, {"numpy.float32"})


def _data_of(call: ast.Call) -> list[ast.expr]:
    if last_name(call.func) in _TAKE_DATA:
        given = [signatures.argument(call, 0, "x")]
        given += [] if "predict" in str(last_name(call.func)) else [signatures.argument(call, 1, "y")]
        held_out = signatures.argument(call, None, "validation_data")
        return [*filter(None, given), *(held_out.elts if isinstance(held_out, ast.Tuple) else ())]
    return call.args[:1] if any(map(kinds.is_layer, inference.values_of(call.func))) else []


def _maker_for(data: ast.expr) -> str | None:
    leaves = set(_leaves(data))
    is_list = isinstance(data, ast.List | ast.ListComp) or any(each.kind == "list" for each in lookup.held_by(data))
    if leaves and leaves <= {"str", "bytes"} and inference.callee(data) != "tensorflow.constant":
        return "tensorflow.constant"
    return "numpy.array" if is_list and leaves and leaves <= _NUMBERS else None


def _leaves(node: ast.expr) -> Iterator[str]:
    """The kind of each thing in it that is no list."""
    if isinstance(node, ast.List):
        yield from (leaf for item in node.elts for leaf in _leaves(item))
    elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        yield from _leaves(node.value)
    elif isinstance(node, ast.Call) and inference.callee(node) in ("numpy.array", "numpy.asarray") and node.args:
        yield from (leaf if leaf == "str" else "array" for leaf in _leaves(node.args[0]))
    elif literal(node) is not ...:
        yield type(literal(node)).__name__
    elif pending := list(lookup.held_by(node)):
        for seen in pending:
            pending += seen.items if seen.kind == "list" else ()
            is_text = seen.kind == "array" and seen.dtype.startswith(("str", "bytes", "object"))
            yield from () if seen.kind == "list" else ["str" if is_text else seen.kind]
    else:
        yield "str" if isinstance(node, ast.JoinedStr) else "unknown"


def _is_float(size: ast.expr) -> bool:
    if inference.callee(size) == "builtins.int" or kinds.is_integer(size):
        return False
    written = [
        size,
        *(v.node for v in inference.values_of(size) if isinstance(v, Written) and not containers.is_container(v)),
    ]
    is_divided = any(isinstance(each, ast.BinOp) and isinstance(each.op, ast.Div) for each in written)
    is_scaled = any(type(each.value) is float for node in written for each in inside(node, ast.Constant))
    return is_divided or is_scaled or any(each.kind == "float" for each in lookup.held_by(size))


def _wrap(node: ast.expr, maker: str, editor: Editor) -> str:
    function = spelling.spell(editor, maker, node) if "." in maker else maker
    editor.surround(node, f"{function}(", ")")
    return f"Passes it through `{function}`."
