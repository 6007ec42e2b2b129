"""A layer gives `add_loss` something that is no tensor.

Keras 2 took a Python number, and a function to be called at each step. Keras 3 raises on both.

Before:

    penalty = tf.reduce_mean(gates) if self.sparse else 0.0
    self.add_loss(penalty)

After:

    penalty = tf.reduce_mean(gates) if self.sparse else 0.0
    self.add_loss(tf.convert_to_tensor(penalty))

The fix is safe, and runs on both generations. There is none for a function, which has to move into `call`.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import backends, spelling
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.inference.values import Closure, Frame, Kind, Result, Value, Written
from savemend.rules import Fault, declined
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import call_of, literal, parent

GROUP = "keras3"
_BY_HAND = "Compute the loss in `call` and add it there, or give the weight a `regularizer`."
_MAX_DEPTH = 4


def check(module: Module) -> Iterator[Fault]:
    for method in filter(classes.is_self_attribute, module.attributes("add_loss")):
        call, cls = call_of(method), classes.class_around(method)
        if not (call and call.args and cls and classes.is_layer(cls)) or classes.find_method(cls, "add_loss"):
            continue
        loss = call.args[0]
        if any(isinstance(value, Closure) for value in inference.values_of(loss)):
            no_fix = declined("loss-is-a-function", "Keras 2 called it at each step")
            yield Fault(loss, "Keras 3 takes no function for a loss, and raises.", _BY_HAND, no_fix)
        elif _may_be_number(loss, None, _MAX_DEPTH):
            message = "This can be a Python number, which Keras 3 doesn't take for a loss."
            yield Fault(loss, message, _BY_HAND, partial(_convert, loss))


def _may_be_number(node: ast.expr, frame: Frame | None, depth: int) -> bool:
    def is_number(value: Value) -> bool:
        if isinstance(value, Written) and isinstance(value.node, ast.BinOp) and depth:
            return all(_may_be_number(side, value.frame, depth - 1) for side in (value.node.left, value.node.right))
        if isinstance(value, Result):
            return value.callee == "builtins.float"
        return value is Kind.INTEGER or (isinstance(value, Written) and type(literal(value.node)) in (int, float))

    bindings = bindings_of(node) if isinstance(node, ast.Name) else []
    # A sum that starts at zero is a tensor once its loop has run.
    is_sum = any(isinstance(parent(binding), ast.AugAssign) for binding in bindings)
    return not is_sum and any(map(is_number, inference.values_of(node, frame)))


def _convert(loss: ast.expr, editor: Editor) -> str:
    # Keras 2 made a whole number a float too.
    kinds = {type(literal(value.node)) for value in inference.values_of(loss) if isinstance(value, Written)}
    is_whole = int in kinds and not backends.may_be_any(loss)
    hint = f", dtype_hint={spelling.spell(editor, 'tensorflow.float32', loss)}" if is_whole else ""
    convert = backends.spell(editor, "tensorflow.convert_to_tensor", "keras.ops.convert_to_tensor", loss)
    editor.surround(loss, f"{convert}(", f"{hint})")
    return "Makes it a tensor."
