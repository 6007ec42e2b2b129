"""A `Lambda` layer uses a Keras tensor that is not one of its inputs.

A Keras tensor is a place in a model, and has no value. Only a layer's inputs are swapped for real tensors when the
model runs. One that reaches the function through `arguments=`, a closure or a default argument stays what it is, so
building, running or saving the model fails, on Keras 2 and Keras 3.

Before:

    weighted = keras.layers.Lambda(lambda v: v * weights * scale)(values)

After:

    weighted = keras.layers.Lambda(lambda inputs: inputs[0] * inputs[1] * scale)([values, weights])

Constants, and dimensions taken from a shape, stay as they are. A named function that others may call keeps its
signature: the layer gets a small adapter, which is registered so that Keras 3 can reload it.

The fix is safe. There is none when the layer is handed on, as to `Sequential`, when it handles a mask, or when the
tensor is out of reach where the layer is applied.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import captures, inference, outline
from savemend.analysis.captures import LambdaLayer
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.editing import lambda_functions, lambda_inputs
from savemend.editing.editor import Editor
from savemend.rules import Fault

_BY_HAND = "Apply the layer to a list that has the tensor in it, and take it from there in the function."


def may_apply(index: Index, path: Path) -> bool:
    return outline.calls(index, path, "Lambda")


def check(module: Module) -> Iterator[Fault]:
    for call in inference.calls_of(module, captures.LAMBDA):
        if (layer := captures.read(call)) and layer.captures:
            first = layer.captures[0]
            message = (
                f"This `Lambda` gets the Keras tensor `{ast.unparse(first.tensor)}` {first.way.value}, and not as an "
                "input, so the model fails to run or to save on Keras 2 and Keras 3."
            )
            involved = [*(capture.tensor for capture in layer.captures), *captures.calls_of(layer)]
            yield Fault(call, message, _BY_HAND, partial(_fix, layer), involved)


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    sites = captures.applications(layer)
    function = lambda_functions.rewrite(editor, layer, sites)
    tail = lambda_inputs.pass_as_inputs(editor, layer, sites, flat=function.flat)
    lambda_inputs.rewrite_layer(editor, layer, function.code, tail)
    tensors = ", ".join(f"`{ast.unparse(capture.tensor)}`" for capture in layer.captures)
    return f"Passes {tensors} as {'inputs' if len(layer.captures) > 1 else 'an input'} of the layer."
