"""A `build` needs its input's shape to be a `TensorShape` or a tuple.

When Keras 3 or TensorFlow 2.15 loads a `.keras` file, it calls `build` with the shape as it came from JSON, which is a
list. Adding a tuple to that fails, and so do `as_list()` and `rank`.

Before:

    def build(self, input_shape):
        wide_shape = input_shape[:-1] + (self.units,)

After:

    def build(self, input_shape):
        wide_shape = tuple(input_shape[:-1]) + (self.units,)

The fix is safe. There is none where the result goes on to be used as a `TensorShape`.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving import fate, files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes
from savemend.rules import AtLoad, Fault
from savemend.rules.builds import _build_methods
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, call_of, inside, parent, where

GROUP = "reload"
AT_LOAD = AtLoad.RAISES
_MESSAGE = "When a `.keras` file is loaded this shape is a list, so `build` raises and the model fails to load."
_BY_HAND = "Start `build` with `input_shape = tf.TensorShape(input_shape)`."
_TENSOR_SHAPE_ONLY = ("concatenate", "dims", "is_fully_defined", "merge_with", "num_elements", "with_rank")


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        build = classes.own_method(cls, "build")
        shapes = list(_build_methods.shape_only_uses(build)) if build and classes.is_layer(cls) else []
        if build and shapes and files.may_use(module.index, FileKind.KERAS) and fate.is_deserialised(cls):
            yield Fault(shapes[0], _MESSAGE, _BY_HAND, partial(_fix, build, shapes), shapes)


def _fix(build: Def, shapes: list[ast.expr], editor: Editor) -> str:
    if other := next((use for use in inside(build, ast.Attribute) if use.attr in _TENSOR_SHAPE_ONLY), None):
        raise NoFix("needs-real-tensor-shape", f"{where(other)} needs a real `TensorShape`")
    for shape in shapes:
        above = parent(shape)
        if isinstance(above, ast.Attribute):
            function = "list" if above.attr == "as_list" else "len"
            editor.replace(call_of(above) or above, f"{function}({fragments.fragment(shape)})")
        else:
            editor.surround(shape, "tuple(", ")")
    return "Spells it in a way that suits a list, a tuple and a `TensorShape`."
