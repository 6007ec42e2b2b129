"""A layer keeps state in a `tf.Variable`, which Keras 3 doesn't track.

Keras 2 tracks a `tf.Variable` or `K.variable` that is assigned to a layer. Keras 3 does not: the variable is never
trained, and `.keras` and `.weights.h5` files lose it without a word. In the `build` of a nested layer it raises
"could not be lifted".

Before:

    def build(self, input_shape):
        self.matrix = tf.Variable(tf.random.normal((input_shape[-1], 3)))

After:

    def build(self, input_shape):
        self.matrix = self.add_weight(
            name="matrix",
            shape=(input_shape[-1], 3),
            dtype="float32",
            initializer=tf.keras.initializers.RandomNormal(stddev=1.0),
        )

The weight keeps the variable's shape, dtype, initial distribution, trainability and constraint. A value that no Keras
initializer makes is computed under `tf.init_scope()`, and so is a random one if the project seeds only TensorFlow. Uses
that a Keras 3 variable doesn't support, such as `read_value()` and `tf.stack`, are rewritten to work on both.

The fix is safe. On Keras 3, weight files written before it lack the weight. There is no fix for a variable that is
made outside `__init__` and `build`, has an open shape, replaces another weight, or goes where a real `tf.Variable`
may be needed. Nor is there one under mixed precision, which casts weights, unless the target is Keras 3.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import classes, inference, initial_values, kinds, outline, phases, variable_state, variable_uses
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.analysis.precision import mixed_precision_at
from savemend.analysis.tree import module_of
from savemend.analysis.uses import Role
from savemend.editing import members, weight_names, weight_uses
from savemend.editing.editor import Editor
from savemend.editing.weights import WeightWriter
from savemend.errors import NoFix
from savemend.findings import AtLoad
from savemend.rules import Fault

AT_LOAD = AtLoad.WRONG
_BY_HAND = "Make it with `self.add_weight(...)` in `__init__` or `build`."
_UNTRACKED = (
    "Keras 3 doesn't track this `{}`: it is never trained, and `.keras` and `.weights.h5` files lose it silently."
)
_SCRATCH = (
    "This `{}` is made anew on each call, so no Keras trains or saves it, and tracing the layer for `fit` or for a "
    "SavedModel fails."
)


def may_apply(index: Index, path: Path) -> bool:
    return outline.may_define_trackable(index, path) and outline.calls(index, path, "Variable", "variable")


def check(module: Module) -> Iterator[Fault]:
    for call in inference.calls_of(module, *kinds.VARIABLES):
        cls = classes.class_around(call)
        if not (cls and (classes.is_layer(cls) or classes.is_mixed_into_layer(cls))):
            continue
        maker = ast.unparse(call.func)
        if variable_state.is_layer_state(call):
            yield Fault(call, _UNTRACKED.format(maker), _BY_HAND, partial(_fix, call, cls))
        elif phases.is_in_call(call):
            by_hand = f"Use a tensor for a scratch value. If it is a weight: {_BY_HAND}"
            yield Fault(call, _SCRATCH.format(maker), by_hand, partial(_fix, call, cls))


def _fix(call: ast.Call, cls: ast.ClassDef, editor: Editor) -> str:
    method = variable_state.require_place_for_weight(call, cls)
    variable = initial_values.read(call)
    variable_state.require_sole_owner(call, cls)
    uses = variable_uses.all_uses(call)
    variable_state.require_free_to_rename(variable.name)
    is_float = initial_values.may_be_float(variable)
    extra = []
    if is_float and not variable_uses.is_only_cast(uses) and (place := mixed_precision_at(cls)):
        if module_of(call).index.keras != 3:
            raise NoFix(
                "unnamed",
                f"the project uses mixed precision ({place}), under which a weight reads as float16, "
                "and Keras 2 and 3 turn that off in different ways: with `--keras 3` there is a fix",
            )
        extra = ["autocast=False"]
    adaptations = variable_uses.adaptations(uses, is_float=is_float, is_trainable=variable.trainable is None)
    for adaptation in adaptations:
        weight_uses.adapt(editor, adaptation)
    if variable.trainable is None and any(map(variable_uses.lists_only_if_trainable, adaptations)):
        extra.append(f"trainable={classes.self_name(method)}.trainable")
    stem = weight_names.stem(call, uses)
    writer = WeightWriter(editor, variable, method, cls)
    writer.write(weight_names.name_code(editor, call, variable.name, stem), stem, extra)
    summary = "Makes it with `add_weight`. On Keras 3, weight files written before the fix lack it, and no longer load."
    if "autocast=False" in extra:
        summary += " Its `autocast=False`, for mixed precision, runs on Keras 3 only."
    if variable.name and "/" in ast.unparse(variable.name):
        summary += " The `/` in its name becomes `_`."
    if any(use.role is Role.STORED and not use.nesting for use in uses):
        return summary
    if any(entry.method.name == "build" for entry in phases.entries(call)):
        members.mark_built(editor, cls)
    return (
        f"{summary} On Keras 2 its place among the weights may change: check old `.h5` files, which load by position."
    )
