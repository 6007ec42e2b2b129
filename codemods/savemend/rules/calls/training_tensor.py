"""A layer's `call` turns `training` into a tensor, which Keras 3's own layers can't test.

Before:

    def call(self, inputs, training=False):
        if training is None:
            training = tf.constant(False)
        training = tf.logical_and(training, self.trainable)
        return super().call(inputs, training)

After:

    def call(self, inputs, training=False):
        if training is None:
            training = False
        training = training and self.trainable
        return super().call(inputs, training)

There is a finding only where the flag is then passed on to the base's `call`. The fix is safe.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, dotted, inside, is_lookup, literal

GROUP = "keras3"
_MESSAGE = "This makes `training` a tensor, and Keras 3's layers raise on that in a graph."
_AND = ("tensorflow.logical_and", "tensorflow.math.logical_and")


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        forward = classes.own_method(cls, "call")
        if not (forward and "training" in (each.arg for each in signatures.named(forward))):
            continue
        stores = [each.value for each in inside(forward, ast.Assign) if list(map(dotted, each.targets)) == ["training"]]
        plain = {value: text for value in stores if (text := _in_python(value))}
        if plain and classes.is_layer(cls) and _is_passed_to_base(forward):
            yield Fault(next(iter(plain)), _MESSAGE, "Keep it a Python bool.", partial(_fix, plain))


def _in_python(value: ast.expr) -> str | None:
    name, given = inference.callee(value), getattr(value, "args", [])
    if name == "tensorflow.constant" and len(given) == 1 and isinstance(literal(given[0]), bool):
        return str(literal(given[0]))
    if name in _AND and len(given) == 2 and all(map(is_lookup, given)):
        return " and ".join(map(fragments.fragment, given))
    return None


def _is_passed_to_base(forward: Def) -> bool:
    return any("training" in map(dotted, signatures.arguments(call)) for call in classes.super_calls(forward))


def _fix(plain: dict[ast.expr, str], editor: Editor) -> str:
    for value, text in plain.items():
        editor.replace(value, text)
    return "Keeps it a Python bool."
