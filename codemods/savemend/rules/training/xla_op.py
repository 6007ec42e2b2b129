"""A layer uses an op that XLA can't compile, and Keras 3 turns XLA on wherever it sees a GPU.

Such a model passes on a CPU, and raises in `fit` or `predict` on a GPU.

Before:

    def call(self, images):
        return tf.image.resize(images, (64, 64), method="bicubic")

    model.compile("adam", "mse")

After:

    model.compile("adam", "mse", jit_compile=False)

There is a finding for each `compile` in a file that defines such a layer or imports its name. The fix restores Keras
2's default. It is unsafe, since a model that XLA could compile gets slower.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import argument_lists
from savemend.editing.editor import Editor
from savemend.inference import classes, kinds
from savemend.inference.values import Closure
from savemend.project import vintage
from savemend.project.index import Index, per_run
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, literal

GROUP = "keras3"
_PYTHON_OPS = [f"tensorflow.{name}" for name in ("numpy_function", "print", "py_function")]
_RESIZE = "tensorflow.image.resize"


def check(module: Module) -> Iterator[Fault]:
    calls = [call for call in map(call_of, module.attributes("compile")) if call and not inference.callee(call)]
    if not (calls and vintage.is_being_ported(module.index, "xla-op")):
        return
    used = sorted(each for each in _layers(module.index) if each[0] in module.index.summary(module.path).words)
    for call in calls if used else ():
        is_stated = {"jit_compile", "run_eagerly", None} & {keyword.arg for keyword in call.keywords}
        if not is_stated and _is_kerass_compile(call):
            message = "On a GPU, Keras 3 compiles this model with XLA, which can't compile the `{1}` in `{0}`.".format(
                *used[0]
            )
            yield Fault(call, message, "Pass `jit_compile=False`.", partial(_fix, call))


def _is_kerass_compile(call: ast.Call) -> bool:
    """A `compile` of the project's may not take the keyword, and gets it where it calls its base."""
    if any(isinstance(each, Closure) for each in inference.values_of(call.func)):
        return False
    receiver, cls = getattr(call.func, "value", call), classes.class_around(call)
    if inference.callee(receiver) == "builtins.super":
        return cls is not None and classes.is_layer(cls)
    return any(map(kinds.is_layer, inference.values_of(receiver)))


@per_run
def _layers(index: Index) -> set[tuple[str, str]]:
    """The name of each such class, and its op."""
    found = set()
    for call in inference.calls_in_project(index, *_PYTHON_OPS, _RESIZE):
        name, method, cls = inference.callee(call), classes.method_around(call), classes.class_around(call)
        is_compiled = name == _RESIZE and literal(signatures.argument(call, 2, "method")) not in ("area", "bicubic")
        if not is_compiled and method and cls and method.name in ("call", "train_step") and classes.is_layer(cls):
            found.add((cls.name, name.replace("tensorflow", "tf")))
    return found


def _fix(call: ast.Call, editor: Editor) -> str:
    editor.replace(call, argument_lists.changed_call(call, {}, ["jit_compile=False"]))
    editor.safety = "unsafe"
    return "Turns XLA off, as it was on Keras 2."
