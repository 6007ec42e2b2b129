"""A model's or a layer's sublayers are still unbuilt when its weights are loaded.

At load, Keras runs a subclassed model's own `build` and then reads the weights. A sublayer that is still unbuilt has
none to read into: Keras 3 gives it fresh weights at the first call without a word, and Keras 2 fails. The same happens
after `model.build(shape)` and `load_weights` on Keras 3, where a model has no `build` of its own.

Before:

    def build(self, input_shape):
        self.widen = keras.layers.Dense(2 * input_shape[-1])
        self.narrow = keras.layers.Dense(input_shape[-1])

After:

    def build(self, input_shape):
        self.widen = keras.layers.Dense(2 * input_shape[-1])
        self.narrow = keras.layers.Dense(input_shape[-1])
        self.widen.build(input_shape)
        self.narrow.build(self.widen.compute_output_shape(input_shape))
        self.built = True

Unless the target is Keras 3, each `build` stands in a `tf.name_scope`, so that the weights keep their names.
Where the shapes can't be read from `call`, the model gets a `build_from_config` that runs it once on zeros, at load
only. `model.build(shape)` before `load_weights` becomes such a call too.

A model with no `build` is run on floats at load. If it uses its input as indices, that fails with no more than a
warning on Keras 3, and the sublayers are left unbuilt too. Its `build_from_config` runs it on integers.

Keras 3 doesn't run the `call` of a layer that has a `compute_output_shape` when it loads a functional model, which
leaves its sublayers unbuilt in the same way. Such a layer gets a `compute_output_spec` that traces `call`.

The fix is safe. There is none for a model that takes several inputs, or text, or for a `call` that can't be traced.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts import objects
from savemend.facts.objects import Sort
from savemend.facts.saving import fate, files
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.builds import _build_methods, _building, _integers, _tracing
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, module_of, where

GROUP = "reload"
AT_LOAD = AtLoad.WRONG
_BY_HAND = "Build each sublayer in `build`, or call the model once before its weights are loaded."
_BY_HAND_INTEGERS = "Give the class a `build_from_config` that calls the model on zeros of its inputs' dtypes."


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        build, shapes = classes.own_method(cls, "build"), classes.own_method(cls, "compute_output_shape")
        if build and _is_built_at_load(cls, build) and (names := _build_methods.unbuilt(build, cls)):
            message = (
                f"This leaves {quoted(names)} unbuilt, so the model loads without those weights, silently on Keras 3."
            )
            yield Fault(build, message, _BY_HAND, partial(_fix, cls, build, names), [cls])
        elif not build and _is_traced_at_load(cls) and (use := _integers.first_use(cls)):
            message = (
                f"At load, Keras 3 builds `{cls.name}` on floats, which {where(use)} refuses, "
                "and its sublayers silently get fresh weights."
            )
            yield Fault(cls, message, _BY_HAND_INTEGERS, partial(_fix_integers, cls), [use])
        elif (method := build or shapes) and (names := _left_untraced(cls)):
            message = (
                f"At load, Keras 3 asks `compute_output_shape` and runs no `call`, so {quoted(names)} stays unbuilt, "
                "and the load fails or silently leaves fresh weights."
            )
            yield Fault(method, message, _BY_HAND, partial(_fix_layer, cls, shapes or method), [cls])
    for call, cls in _build_methods.before_load_weights(module) if module.index.keras != 2 else ():
        message = f"On Keras 3 this doesn't build the sublayers of `{cls.name}`, so `load_weights` can't fill them."
        yield Fault(call, message, _BY_HAND, partial(_fix_call, call, cls))


def _is_built_at_load(cls: ast.ClassDef, build: Def) -> bool:
    index = module_of(cls).index
    if (
        objects.sort_of(cls) is not Sort.MODEL
        or objects.is_graph_model(cls)
        or classes.find_method(cls, "build_from_config")
    ):
        return False
    # Keras 2's own `build` runs the model.
    is_done = index.keras == 2 and bool(classes.super_calls(build))
    return not is_done and files.rebuilds_from_configs(index) and fate.is_deserialised(cls)


def _is_traced_at_load(cls: ast.ClassDef) -> bool:
    index = module_of(cls).index
    if index.keras == 2 or objects.sort_of(cls) is not Sort.MODEL or not classes.own_method(cls, "call"):
        return False
    if objects.is_graph_model(cls) or any(classes.find_method(cls, name) for name in ("build", "build_from_config")):
        return False
    return files.rebuilds_from_configs(index) and bool(_build_methods.unbuilt(None, cls)) and fate.is_deserialised(cls)


def _left_untraced(cls: ast.ClassDef) -> list[str]:
    """The sublayers that only `call` would build, where Keras 3 believes `compute_output_shape` instead."""
    index, build = module_of(cls).index, classes.find_method(cls, "build")
    if index.keras == 2 or objects.sort_of(cls) is not Sort.LAYER or (build and build not in cls.body):
        return []
    has_own_way = any(classes.find_method(cls, name) for name in ("compute_output_spec", "build_from_config"))
    if has_own_way or not classes.find_method(cls, "compute_output_shape") or not files.rebuilds_from_configs(index):
        return []
    if any(".python.keras" in base.spelling for base in classes.external_bases(cls)):
        return []  # a copy of Keras 2
    names = _build_methods.unbuilt(build, cls)
    return names if names and any(map(fate.is_deserialised, (cls, *classes.subclasses(cls)))) else []


def _fix_layer(cls: ast.ClassDef, method: Def, editor: Editor) -> str:
    after = method if method.name != "build" else classes.own_method(cls, "call") or method
    _tracing.trace_call(editor, cls, after, keeps_shapes=True)
    return "Has Keras 3 trace `call` too."


def _fix_integers(cls: ast.ClassDef, editor: Editor) -> str:
    if not _integers.is_whole_input(cls):
        raise NoFix(
            "integers-among-several-inputs",
            "the model takes several tensors, and savemend can't tell the dtype of each",
        )
    _building.run_at_load(editor, cls, classes.methods(cls)[-1], "int32")
    return "Runs the model once on whole zeros when it is loaded."


def _fix(cls: ast.ClassDef, build: Def, names: list[str], editor: Editor) -> str:
    _require_one_float_tensor(cls)
    if links := _build_methods.links(cls, names):
        _building.build_in_order(editor, cls, build, links)
        return "Builds them in `build`."
    _building.run_at_load(editor, cls, build)
    return "Runs the model once on zeros when it is loaded."


def _fix_call(call: ast.Call, cls: ast.ClassDef, editor: Editor) -> str:
    _require_one_float_tensor(cls)
    _building.call_on_zeros(editor, call)
    return "Calls the model once on zeros instead."


def _require_one_float_tensor(cls: ast.ClassDef) -> None:
    if not _build_methods.takes_one_float_tensor(cls):
        raise NoFix(
            "input-is-not-one-float-tensor", "the model takes more than one tensor, or one that is not of floats"
        )
