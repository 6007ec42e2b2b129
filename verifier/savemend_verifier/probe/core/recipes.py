"""Remembers how the program made each layer and module, so that a new process can make another like it.

That is the constructor's arguments, and the attributes that the program then set from outside. Arrays set that way
are data, and so are numbers once the module has computed: the file must hold those, so no recipe does.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from . import examples, frames, origins, patching
from .homes import CHECKPOINTS, LAYERS, MODELS, TF_MODULE
from .sidetable import SideTable

# Several of these drop the arguments before they call their base's `__new__`.
CLASSES = [
    (LAYERS, "Layer"),
    (MODELS, "Model"),
    ((TF_MODULE,), "Module"),
    (("keras.ops.operation",), "Operation"),
    (("keras.models.functional",), "Functional"),
    (("keras.models.sequential",), "Sequential"),
]
TRACKABLES = ("tensorflow.python.trackable.autotrackable", "tensorflow.python.training.tracking.autotrackable")
ADAPTERS = [
    ("keras.engine.base_preprocessing_layer", "PreprocessingLayer"),
    ("keras.layers.preprocessing.index_lookup", "IndexLookup"),
    ("keras.layers.preprocessing.text_vectorization", "TextVectorization"),
    ("keras.layers.preprocessing.discretization", "Discretization"),
    ("keras.layers.preprocessing.normalization", "Normalization"),
]
RUN_AGAIN = ("__init__", "build", "call", "__call__")  # what these assign, a new model gets by itself


@dataclass
class Recipe:
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    assigned: dict[str, set[int]] = field(default_factory=dict)  # with the serials of the modules that did it
    data_places: dict[str, frames.Place | None] = field(default_factory=dict)  # where each array was last set
    is_adapted: bool = False


_recipes: SideTable[Recipe] = SideTable()


def install() -> None:
    for modules, name in CLASSES:
        for module in modules:
            patching.after_import(module, functools.partial(_watch_new, name))
    for modules, name in ((LAYERS, "Layer"), (MODELS, "Model"), (TRACKABLES, "AutoTrackable")):
        patching.wrap_on_import(modules, f"{name}.__setattr__", _on_assignment)
    for module, name in ADAPTERS:
        patching.wrap_on_import(module, f"{name}.adapt", _on_adapt)
    patching.wrap_on_import(CHECKPOINTS, "Checkpoint.__init__", _on_checkpoint)


def of(made: Any) -> Recipe:
    recipe = _recipes.get(made)
    if recipe is None:
        recipe = Recipe()
        _recipes.set(made, recipe)
    return recipe


def _remember(made: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    def as_given(value: Any) -> Any:
        return value.copy() if type(value) in (list, dict) else value  # a constructor may pop from it

    _recipes.set(made, Recipe(tuple(map(as_given, args)), {key: as_given(value) for key, value in kwargs.items()}))


def _watch_new(name: str, module: ModuleType) -> None:
    owner = vars(module).get(name)
    if owner is None:
        return
    own = vars(owner).get("__new__")

    def new(cls: Any, /, *args: Any, **kwargs: Any) -> Any:
        create: Any = own.__func__ if own else super(owner, cls).__new__
        made = create(cls) if create is object.__new__ else create(cls, *args, **kwargs)
        _remember(made, args, kwargs)
        return made

    owner.__new__ = staticmethod(new)


def _on_checkpoint(initialize: patching.Function, checkpoint: Any, /, *args: Any, **kwargs: Any) -> None:
    _remember(checkpoint, args, kwargs)
    initialize(checkpoint, *args, **kwargs)


def _on_adapt(adapt: patching.Function, layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    of(layer).is_adapted = True
    return adapt(layer, *args, **kwargs)


def _on_assignment(assign: patching.Function, owner: Any, name: str, value: Any) -> None:
    assign(owner, name, value)
    if (
        name == "trainable"
        or "tensorflow" not in sys.modules
        or not frames.is_users(sys._getframe(2).f_code.co_filename)
    ):
        return
    with contextlib.suppress(TypeError, ValueError):  # a dict whose keys can't be sorted
        if any(_is_data(leaf, owner) for leaf in sys.modules["tensorflow"].nest.flatten(value)):
            of(owner).data_places[name] = frames.current_place()
            of(owner).assigned.pop(name, None)
            return
    makers = [
        frame.f_locals.get(frame.f_code.co_varnames[0])
        for frame in frames.stack()
        if frame.f_code.co_name in RUN_AGAIN and frame.f_code.co_argcount
    ]
    if all(maker is not owner for maker in makers):
        of(owner).assigned[name] = set(map(origins.serial_of, makers)) - {-1}


def _is_data(value: Any, owner: Any) -> bool:
    if type(value) in (int, float):
        return examples.was_called(owner)
    return type(value).__name__ == "EagerTensor" or type(value).__module__ == "numpy"
