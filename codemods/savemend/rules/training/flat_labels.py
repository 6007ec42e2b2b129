"""A `Loss` or a `Metric` class gets labels of shape `(n,)` beside outputs of shape `(n, 1)`.

Keras 2 gave the labels a last axis. Keras 3 doesn't, so the two silently broadcast to `(n, n)`.

Before:

    def call(self, y_true, y_pred):
        return tf.abs(y_true - y_pred)

After:

    def call(self, y_true, y_pred):
        if len(y_true.shape) == 1 < len(y_pred.shape):
            y_true = y_true[:, None]
        return tf.abs(y_true - y_pred)

This rule needs a run in which such a model trains otherwise. The fix is unsafe, since it changes what Keras 3 computes.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import fragments, members
from savemend.editing.editor import Editor
from savemend.evidence import lookup
from savemend.inference import classes
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, dotted, inside

GROUP = "keras3"
_METHODS = {"keras.losses.Loss": "call", "keras.metrics.Metric": "update_state"}
_MESSAGE = "Keras 3 doesn't give these labels a last axis, so they silently broadcast against the outputs."


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef) if lookup.has_failure(module.index, r"labels have the shape \(n,\)") else ():
        names = {_METHODS.get(base.name) for base in classes.external_bases(cls)}
        for method in (each for each in classes.methods(cls) if each.name in names):
            parameters = [each.arg for each in signatures.positional(method)[1:3]]
            if len(parameters) == 2 and not _minds_the_rank(method, parameters[0]):
                yield Fault(method, _MESSAGE, "Give the labels the outputs' shape.", partial(_fix, method, parameters))


def _minds_the_rank(method: Def, labels: str) -> bool:
    return any(f"{labels}.shape" in map(dotted, ast.walk(test)) for test in inside(method, ast.Compare))


def _fix(method: Def, parameters: list[str], editor: Editor) -> str:
    labels, outputs = parameters
    test = f"if len({labels}.shape) == 1 < len({outputs}.shape):"
    editor.witness = members.add_at_start(
        editor, method, fragments.block(test, [f"{labels} = {labels}[:, None]"], method)
    )
    editor.safety = "unsafe"
    return "Adds that axis, as Keras 2 did."
