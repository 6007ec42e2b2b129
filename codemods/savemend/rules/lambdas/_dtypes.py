"""The dtype of a Keras tensor, where the code that makes it says."""

import ast

from savemend import inference
from savemend.catalog import frameworks, ops
from savemend.catalog.keras_api import words
from savemend.inference import kinds
from savemend.inference.values import Closure, Frame, Result, Value, Written
from savemend.syntax import signatures

_RESHAPING_LAYERS = words("Flatten Permute RepeatVector Reshape")
_MAX_STEPS = 8


def of_tensor(node: ast.expr, frame: Frame | None = None, steps: int = _MAX_STEPS) -> str | None:
    found = {_of_value(value, steps - 1) for value in inference.values_of(node, frame)} if steps else set()
    return found.pop() if len(found) == 1 else None


def _of_value(value: Value, steps: int) -> str | None:
    if isinstance(value, Written) and isinstance(value.node, ast.Compare):
        return "bool"
    if not (isinstance(value, Result) and value.call):
        return None
    call, op = value.call, value.callee.rpartition(".")[2]
    if not value.callee:
        return _from_layer(call, value.frame, steps)
    if not frameworks.is_framework(value.callee):
        return None
    stated = signatures.argument(call, 1 if op == "cast" else None, "dtype")
    if (
        stated := stated
        or signatures.argument(call, None, "output_type")
        or signatures.argument(call, None, "out_type")
    ):
        return kinds.dtype_name(stated)
    if op in ops.KEEP_DTYPE and call.args:
        return of_tensor(call.args[0], value.frame, steps)
    is_tensorflow = not value.callee.startswith("keras.ops.")  # whose indices are int32
    return "bool" if op in ops.GIVE_BOOLEANS else ops.GIVE_INTEGERS.get(op) if is_tensorflow else None


def _from_layer(application: ast.Call, frame: Frame | None, steps: int) -> str | None:
    match list(inference.values_of(application.func, frame)):
        case [Result(callee="keras.layers.Lambda", call=ast.Call() as layer)]:
            function = signatures.argument(layer, 0, "function")
            match list(inference.values_of(function)) if function else []:
                case [Closure(node=definition)] if len(results := inference.return_expressions(definition)) == 1:
                    return of_tensor(results[0], None, steps)
        case [Result(callee=name)] if name.removeprefix("keras.layers.") in _RESHAPING_LAYERS and application.args:
            return of_tensor(application.args[0], frame, steps)
    return None
