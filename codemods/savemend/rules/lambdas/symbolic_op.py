"""A TensorFlow op is given a symbolic tensor of a functional model.

Keras 2 wrapped such an op in a layer by itself. Keras 3 raises "A KerasTensor cannot be used as input to a TensorFlow
function". The tensor is followed from its `Input` through the project's own functions. Ops inside a layer's `call` get
real tensors, and are no finding, but its `compute_mask` gets symbolic ones.

Before:

    x = tf.reshape(x, (-1, side, side, 8))

After:

    @keras.utils.register_keras_serializable(package="zoo.blocks")
    class ReshapeOp(keras.layers.Layer):
        def call(self, inputs, dims):
            return tf.reshape(inputs, dims)

    x = ReshapeOp()(x, dims=(-1, side, side, 8))

The op stays TensorFlow's own, so the result is the same, and the code still runs on Keras 2, which has no `keras.ops`.
An activation becomes Keras's function of the same name.

The fix is safe for a single op. It is unsafe where one layer takes the place of several: Keras orders layers by their
depth, so those on parallel branches may change places in old files. There is none where the op takes a variable or a
function, or where the program uses the name that Keras 2 gave the op's layer.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog.functions import SAME_ACTIVATIONS
from savemend.editing import backends, fragments, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts import symbols, version_guards
from savemend.inference import kinds
from savemend.inference.values import External
from savemend.project import vintage
from savemend.project.index import Index, per_run
from savemend.rules import Fault
from savemend.rules.lambdas import _op_layers
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of, parent

GROUP = "keras3"
_BY_HAND = "Move the op into the `call` of a small, registered layer."


def check(module: Module) -> Iterator[Fault]:
    for op in symbols.outermost_ops(module):
        # A test of TensorFlow's version usually chooses between two ops, and both are at fault.
        is_reached = vintage.is_for_keras_2(module.index) or not version_guards.is_provided_for(op)
        if is_reached and not version_guards.has_other_source(op.func):
            message = f"`{ast.unparse(op.func)}` is given a symbolic tensor, so Keras 3 can't build the model."
            yield Fault(op, message, _BY_HAND, partial(_fix, op))
    for call in symbols.functions_passed_in(module):
        message = (
            f"`{ast.unparse(call.func)}` can be a TensorFlow op, and is given a symbolic tensor, so Keras 3 raises."
        )
        yield Fault(call, message, _BY_HAND, partial(_fix_function, call))
    for call in symbols.direct_calls(module):
        message = "This runs the ops in `call` on a symbolic tensor, so Keras 3 raises."
        yield Fault(call, message, "Apply the layer itself.", partial(_fix_direct_call, call))


def _fix_function(call: ast.Call, editor: Editor) -> str:
    values = kinds.known(inference.values_of(call.func))
    if len(call.args) != 1 or call.keywords or not all(isinstance(value, External) for value in values):
        raise NoFix("passed-function-is-not-plain", "it is not always a plain function of one tensor")
    editor.surround(call.func, f"{backends.spell_keras(editor, 'keras.layers.Activation', call)}(", ")")
    if values != inference.values_of(call.func):
        editor.safety = "unsafe"
        return "Applies it through an `Activation` layer. If a caller passes a layer, its weights move in saved files."
    return "Applies it through an `Activation` layer."


def _fix_direct_call(call: ast.Call, editor: Editor) -> str:
    assert isinstance(call.func, ast.Attribute)
    editor.replace(call.func, fragments.operand(call.func.value))
    editor.safety = "unsafe"
    return "Applies the layer itself. A summary or a plot then shows it as one layer."


def _fix(op: ast.Call, editor: Editor) -> str:
    name = symbols.op_name(op).rpartition(".")[2]
    is_unary = len(op.args) == 1 and not op.keywords and not isinstance(op.args[0], ast.Starred)
    if name == "ndim" and is_unary:
        editor.replace(op, f"len({fragments.operand(op.args[0])}.shape)")
        return "Reads the rank from the shape."
    if name == "dtype" and is_unary:
        dtype = f"{fragments.operand(op.args[0])}.dtype"
        if not backends.may_be_any(op):
            dtype = f"{spelling.spell(editor, 'tensorflow.as_dtype', op)}({dtype}).name"
        editor.replace(op, dtype)
        return "Reads the type from the tensor."
    if isinstance(parent(op), ast.Expr):
        raise NoFix("op-result-is-unused", "its result is not used, so it would be no part of the model")
    if _names_op_layer(module_of(op).index, name):
        raise NoFix("op-layer-is-named", "the project uses the name that Keras 2 gave this op's layer")
    if name in SAME_ACTIVATIONS and is_unary and not symbols.is_symbolic_op(op.args[0]):
        editor.replace(op.func, backends.spell_keras(editor, f"keras.activations.{name}", op))
        return "Uses Keras's activation of the same name."
    done = f"Moves it into a registered layer, `{_op_layers.replace_op(editor, op)}`."
    if _op_layers.may_reorder_layers(op):
        editor.safety = "unsafe"
        return f"{done} Layers on parallel branches may change places, so load old `.h5` weights by name."
    return done


@per_run
def _names_op_layer(index: Index, op: str) -> bool:
    return bool(index.quoting(re.compile(rf"tf[._](?:op_layer_|(?:math|nn|linalg)\.)?{op}(?:_\d+)?").fullmatch))
