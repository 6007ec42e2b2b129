"""A layer keeps random numbers in a tensor or an array, which no file holds.

A layer that is made again, as it is at each load, draws other numbers. The weights that were trained beside the old
ones then give other outputs, without a word, on Keras 2 and Keras 3.

Before:

    def build(self, input_shape):
        self.projection = tf.random.normal((input_shape[-1], 8))

After:

    def build(self, input_shape):
        self.projection = self.add_weight(
            name="projection",
            shape=(input_shape[-1], 8),
            dtype="float32",
            initializer=tf.keras.initializers.RandomNormal(stddev=1.0),
            trainable=False,
        )

There is no finding for a draw with a seed of its own, for an attribute that the config holds, or for one that is
assigned again. The fix is unsafe: files written before it lack the weight, and no longer load. There is none for a
NumPy array of unknown dtype, or where a weight can't stand for the tensor.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import words
from savemend.editing import old_files
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts import phases, randomness
from savemend.inference import classes
from savemend.inference.values import Result, Value, Written, is_none
from savemend.rules import AtLoad, Fault
from savemend.rules.variables import _variable_state, _variable_uses, _weight_names, _weight_uses
from savemend.rules.variables._add_weight import WeightWriter
from savemend.rules.variables._initial_values import FLOATX, Variable
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, inside, is_stored, last_name

GROUP = "reload"
AT_LOAD = AtLoad.FILE_WRONG
_MESSAGE = "`self.{}` is drawn at random and is no weight, so a loaded model has other numbers, and other outputs."
_BY_HAND = "Make it with `self.add_weight(..., trainable=False)`, or draw it with a seed that the config holds."
_NO_NUMBERS = words("Generator RandomState SeedGenerator Variable default_rng from_non_deterministic_state variable")
_DRAW_FLOATS = words("normal rand randn random random_sample standard_normal uniform")
_DRAW_INTEGERS = words("integers permutation randint")


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for statement in inside(cls, ast.Assign):
            [target, *others], value = statement.targets, statement.value
            if others or not isinstance(target, ast.Attribute) or not inside(value, ast.Call):
                continue
            if classes.is_self(target.value) and _is_drawn(value) and _is_kept_only_there(target, cls):
                yield Fault(value, _MESSAGE.format(target.attr), _BY_HAND, partial(_fix, value, target.attr, cls))


def _is_drawn(value: ast.expr) -> bool:
    # The draw is looked for in the statement first, since following every attribute back would cost far more.
    calls = inside(value, ast.Call)
    if not any(_is_numbers(made) for call in calls for made in inference.values_of(call)):
        return False
    if not all(map(_is_numbers, inference.values_of(value))):
        return False
    return any(not randomness.is_seeded(draw) for draw in randomness.draws(value))


def _is_numbers(value: Value) -> bool:
    """A tensor or an array, as opposed to a variable, a layer, or what would draw the numbers."""
    if isinstance(value, Written):
        return isinstance(value.node, ast.BinOp)
    if not (isinstance(value, Result) and value.call):
        return False
    name = value.callee.rpartition(".")[2]
    if value.callee:
        is_computed = value.callee.startswith(("numpy.", "tensorflow.random.")) or frameworks.is_op(value.callee)
        return is_computed and name not in _NO_NUMBERS and not name.endswith("_initializer")
    called = value.call.func
    makers = inference.values_of(called.value if isinstance(called, ast.Attribute) else called, value.frame)
    return any(isinstance(m, Result) and (m.callee.startswith("numpy.") or "initializer" in m.callee) for m in makers)


def _is_kept_only_there(store: ast.Attribute, cls: ast.ClassDef) -> bool:
    others = [use for use in classes.references(cls, store.attr) if use is not store]
    stores = (inference.assigned(use, None) for use in others if is_stored(use))
    entries = {entry.method.name for use in others if not is_stored(use) for entry in phases.entries(use)}
    is_alone = all(is_none(value) for values in stores for value in values)
    return phases.during_construction(store) and is_alone and "call" in entries and "get_config" not in entries


def _fix(value: ast.expr, name: str, cls: ast.ClassDef, editor: Editor) -> str:
    method = _variable_state.require_place_for_weight(value, cls)
    dtype = _dtype(value)
    for adaptation in _variable_uses.adaptations(
        _variable_uses.all_uses(value).certain, is_float=True, is_trainable=False
    ):
        _weight_uses.adapt(editor, adaptation)
    writer = WeightWriter(editor, Variable(value, value, dtype, None, None, None), method, cls, value)
    stem = name.strip("_")
    writer.write(_weight_names.unique_code(editor, value, stem, is_key=True), stem, ["trainable=False"])
    return f"Makes it a frozen weight. {old_files.unsafe(editor, 'Files written before lack it, and no longer load.')}"


def _dtype(value: ast.expr) -> str | None:
    """TensorFlow reads an array of float64 as whatever an op needs, and a weight has one dtype."""
    if not any(draw.callee.startswith("numpy.") for draw in randomness.draws(value)):
        return None
    drawn = {last_name(call.func) for call in inside(value, ast.Call)}
    casts = [call_of(method) for method in inside(value, ast.Attribute) if method.attr == "astype"]
    if inference.callee(value).startswith("tensorflow.") or value in casts or drawn & _DRAW_INTEGERS:
        return None
    if casts or not drawn & _DRAW_FLOATS:
        raise NoFix("array-has-unknown-dtype", "the dtype that its weight should have can't be told")
    return FLOATX
