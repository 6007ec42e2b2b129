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

On Keras 2 the weight keeps its place, so old files load as before. The fix is unsafe where it can't, as for two lists
that are filled in turn. On Keras 3, files written before the fix lack the weight, so it is unsafe too in a project that
holds trained files or loads someone else's.

A constant, which nothing trains or changes, loses nothing. It is reported only when the rule is selected or the code
moves to Keras 3, and its fix is unsafe. One that a nested `build` can't lift is put under `tf.init_scope()` instead. In
a project on Keras 2, a variable that Keras 2 tracks is reported only when the rule is selected.

There is no fix for a variable that is made outside `__init__` and `build`, has an open shape, replaces another weight,
is added to `trainable_variables` by hand, or goes where a real `tf.Variable` may be needed.
Nor is there one under mixed precision, which casts weights, unless
the target is Keras 3.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import old_files, spelling
from savemend.editing.editor import Editor
from savemend.facts import constant_variables, phases
from savemend.facts.saving.old_files import may_have_keras_2_files
from savemend.inference import classes, kinds
from savemend.project.index import Index
from savemend.rules import AtLoad, Fault
from savemend.rules.variables import _initial_values, _variable_changes, _variable_state, _weight_order
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "tracking"
AT_LOAD = AtLoad.WRONG
_BY_HAND = "Make it with `self.add_weight(...)` in `__init__` or `build`."
_UNTRACKED = (
    "Keras 3 doesn't track this `{}`: it is never trained, and `.keras` and `.weights.h5` files lose it silently."
)
_CONSTANT = "Keras 3 doesn't count this constant `{}` among the weights, so a file that Keras 2 wrote won't load."
_UNLIFTED = "Keras 3 can't make this `{}` in the `build` of a nested layer: a functional model raises an error."
_SCRATCH = (
    "This `{}` is made anew on each call, so no Keras trains or saves it, and tracing the layer for `fit` or for a "
    "SavedModel fails."
)
_MOVES = "It changes places among the layer's weights, so Keras 2's `.h5` and `.keras` files load wrong, with no error."
_WAS_WHOLE = "Where it is a constant, Keras 3's files were whole without it, and no longer load."


def check(module: Module) -> Iterator[Fault]:
    for call in inference.calls_of(module, *kinds.VARIABLES):
        cls = classes.class_around(call)
        if not (cls and (classes.is_layer(cls) or classes.is_mixed_into_layer(cls))):
            continue
        if _variable_state.is_layer_state(call):
            yield from _state(call, cls, module.index)
        elif phases.is_in_call(call):
            by_hand = f"Use a tensor for a scratch value. If it is a weight: {_BY_HAND}"
            yield Fault(call, _SCRATCH.format(ast.unparse(call.func)), by_hand, partial(_fix, call, cls))


def _state(call: ast.Call, cls: ast.ClassDef, index: Index) -> Iterator[Fault]:
    maker, is_asked = ast.unparse(call.func), index.is_asked("raw-variable")
    if index.keras == 2 and not is_asked and _weight_order.is_listed(call, cls):
        return
    is_moving = index.keras == 3 and may_have_keras_2_files(index)
    if not (
        phases.during_construction(call) and _weight_order.is_listed(call, cls) and constant_variables.is_constant(call)
    ):
        yield Fault(call, _UNTRACKED.format(maker), _BY_HAND, partial(_fix, call, cls))
    elif index.keras != 2 and not is_moving and (statements := _initial_values.unliftable(call, cls)):
        yield Fault(call, _UNLIFTED.format(maker), _BY_HAND, partial(_lift, statements), at_load=AtLoad.NOTHING)
    elif is_asked or is_moving:
        yield Fault(call, _CONSTANT.format(maker), _BY_HAND, partial(_fix, call, cls), at_load=AtLoad.NOTHING)


def _lift(statements: list[ast.stmt], editor: Editor) -> str:
    editor.wrap_together(statements, f"with {spelling.spell(editor, 'tensorflow.init_scope', statements[0])}():")
    return "Makes it under `tf.init_scope()`. It stays out of the weights, as old files expect."


def _fix(call: ast.Call, cls: ast.ClassDef, editor: Editor) -> str:
    index = module_of(call).index
    is_listed = _weight_order.is_listed(call, cls)
    notes, keeps_place = _variable_changes.to_weight(editor, call, cls)
    if not keeps_place and is_listed and may_have_keras_2_files(index):
        notes.append(old_files.unsafe(editor, _MOVES))
    if index.keras != 2 and is_listed and constant_variables.may_be_constant(call):
        notes.append(old_files.unsafe(editor, _WAS_WHOLE))
    elif index.keras != 2 or not is_listed:
        notes.append(old_files.adds_weights(editor, call, only_on=3 if is_listed else None))
    return " ".join(["Makes it with `add_weight`.", *notes])
