"""A setting is assigned from outside its layer, and the layer's config doesn't hold it.

A loaded model has the value that the constructor gives, and so other outputs, without a word.

Before:

    class Softmax(keras.layers.Layer):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.temperature = 1.0

    layer = Softmax()
    layer.temperature = 0.25

After:

    layer = Softmax(temperature=0.25)  # by hand, with a parameter that the config holds

Many programs mean this, as with a switch for inference, so the rule reports only when it is selected. Even so, a fix
that lets such a model load for the first time is unsafe. There is no fix.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from savemend import inference
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES
from savemend.facts import constructors, outsiders, phases
from savemend.inference import classes, kinds
from savemend.inference.values import Kind, Result
from savemend.project import suites
from savemend.project.index import Index, per_source
from savemend.rules import AtLoad, Fault, declined
from savemend.syntax.module import Module
from savemend.syntax.tree import inside, is_stored, module_of, place, where

GROUP = "reload"
AT_LOAD = AtLoad.FILE_WRONG
ONLY_IF_ASKED = True
_BY_HAND = "Make it an argument of the constructor that `get_config` returns, or keep it in a frozen weight."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        stores = (use for use in inside(cls, ast.Attribute) if is_stored(use) and classes.is_self(use.value))
        for name, store in {store.attr: store for store in stores if store.attr not in RESERVED_ATTRIBUTES}.items():
            if not (module.index.changing(name) and _steers_call(cls, name)) or _is_an_argument(cls, name):
                continue
            if change := next((each for each in outsiders.changes(cls, name) if _is_setting_of(cls, each)), None):
                message = f"`{name}` is assigned at {where(change)}, and a loaded model has the constructor's value."
                no_fix = declined("setting-may-be-meant", "the program may not want it saved")
                yield Fault(store, message, _BY_HAND, no_fix, [change])


def _is_setting_of(cls: ast.ClassDef, change: ast.Attribute) -> bool:
    home = module_of(change)
    is_of_any = _judged(home.index, home.path, change.attr, place(change))
    return is_of_any is not None and (is_of_any or kinds.is_instance(inference.values_of(change.value), cls))


@per_source
def _judged(index: Index, path: Path, name: str, at: tuple[int, int]) -> bool | None:
    """Whether any layer may be the owner, or None if it is no setting. Every class with this attribute asks."""
    change = next(each for each in index.module(path).attributes(name) if place(each) == at)
    # What a parent's constructor sets, it sets again at load.
    if not is_stored(change) or suites.is_test_code(change) or phases.during_construction(change):
        return None
    if kinds.has_weights(inference.assigned(change, None)):
        return None
    owners = inference.values_of(change.value)
    return any(isinstance(value, Kind) or (isinstance(value, Result) and not value.callee) for value in owners)


def _steers_call(cls: ast.ClassDef, name: str) -> bool:
    reads = (use for use in classes.references(cls, name) if not is_stored(use))
    return any(entry.method.name == "call" for read in reads for entry in phases.entries(read))


def _is_an_argument(cls: ast.ClassDef, name: str) -> bool:
    """A config that is written from the attribute has its latest value. Keras's automatic one has the first."""
    parameters = constructors.parameters(constructors.chain(cls)).values()
    reads = (use for use in classes.references(cls, name) if not is_stored(use))
    is_written = any(entry.method.name == "get_config" for read in reads for entry in phases.entries(read))
    return is_written and any(constructors.stored_as(parameter, cls) == name for parameter in parameters)
