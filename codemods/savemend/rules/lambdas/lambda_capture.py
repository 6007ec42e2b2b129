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

Two kinds of model run as they are: one in graph mode, and one whose function is handed the tensor only for its shape.
They are reported by default only if the project saves whole models.

The fix is safe, except in three cases. A tensor from another branch can change the order of the model's layers, which
matters if the model ran, or if the project relies on older weight files. Keras replaces an argument called `mask` by
None, so a function that can do without one now computes something else. And a package's public function may get other
parameters. There is no fix when the layer is handed on, as to `Sequential`, when it handles a mask, or when the tensor
is out of reach where the layer is applied.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.facts.saving import old_files
from savemend.rules import AtLoad, Fault
from savemend.rules.lambdas import _captures, _lambda_files, _lambda_functions, _lambda_inputs
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.rules.lambdas._lambda_functions import NewFunction
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "tracking"
AT_LOAD = AtLoad.FILE_RAISES
_BY_HAND = "Apply the layer to a list that has the tensor in it, and take it from there in the function."


def check(module: Module) -> Iterator[Fault]:
    for call in inference.calls_of(module, _captures.LAMBDA):
        if (layer := _captures.read(call)) and layer.captures and _is_met(layer):
            first = layer.captures[0]
            message = (
                f"This `Lambda` gets the Keras tensor `{ast.unparse(first.tensor)}` {first.way.value}, and not as an "
                "input, so the model fails to run or to save on Keras 2 and Keras 3."
            )
            involved = [*(capture.tensor for capture in layer.captures), *_captures.calls_of(layer)]
            yield Fault(call, message, _BY_HAND, partial(_fix, layer), involved)


def _is_met(layer: LambdaLayer) -> bool:
    index = module_of(layer.call).index
    return index.is_asked("lambda-capture") or not _captures.runs_as_it_is(layer) or _lambda_files.saves_models(index)


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    sites = _captures.applications(layer)
    function = _lambda_functions.rewrite(editor, layer, sites)
    tail = _lambda_inputs.pass_as_inputs(editor, layer, sites, flat=function.flat)
    _lambda_inputs.rewrite_layer(editor, layer, function.code, tail)
    tensors = ", ".join(f"`{ast.unparse(capture.tensor)}`" for capture in layer.captures)
    summary = f"Passes {tensors} as {'inputs' if len(layer.captures) > 1 else 'an input'} of the layer."
    harms = list(_harms(layer, sites, function))
    if harms:
        editor.safety = "unsafe"
    return " ".join([summary, *harms])


def _harms(layer: LambdaLayer, sites: list[ast.Call], function: NewFunction) -> Iterator[str]:
    if not _lambda_files.keeps_layer_order(layer, sites):
        ran = "the model runs as it is" if _captures.runs_as_it_is(layer) else None
        if evidence := ran or old_files.relied_on(module_of(layer.call).index):
            yield f"That can reorder the model's layers, by which older files place weights, and {evidence}."
    if _captures.runs_without_its_mask(layer):
        yield "Keras was passing None for `mask`, so the outputs may change."
    if function.changes_signature:
        yield "Its function, which is public, gets other parameters."
