"""Tells TensorFlow's and Keras's objects apart without importing either, whichever Keras they come from."""

from __future__ import annotations

import functools
from typing import Any

from .patching import KERAS_HOME

FRAMEWORKS = ("tensorflow", "keras", "tf_keras")


def is_framework(definition: Any) -> bool:
    return str(getattr(definition, "__module__", "")).partition(".")[0] in FRAMEWORKS


@functools.lru_cache(maxsize=4096)
def _framework_bases(cls: type) -> frozenset[str]:
    return frozenset(base.__name__ for base in cls.__mro__ if is_framework(base))


def inherits(value: Any, *names: str) -> bool:
    cls: Any = type(value)
    return not _framework_bases(cls).isdisjoint(names)


def is_layer(value: Any) -> bool:
    return inherits(value, "Layer") and not inherits(value, "Metric")


def is_module(value: Any) -> bool:
    """A layer or a `tf.Module`: something that the user composes models from."""
    return inherits(value, "Layer", "Module") and not inherits(value, "Metric")


def is_tf_function(value: Any) -> bool:
    return inherits(value, "Function") and hasattr(value, "python_function")


def keras_home(layer: Any) -> str:
    """The package that holds the Keras modules behind this layer, such as `tf_keras.src`."""
    base = next(cls for cls in reversed(type(layer).__mro__) if cls.__name__ == "Layer" and is_framework(cls))
    home = KERAS_HOME.match(base.__module__)
    return home[0] if home else "keras"


def keras_package(layer: Any) -> str:
    home = keras_home(layer)
    return home[: -len(".src")] if home.endswith(".src") else home


def frameworks_own(thing: Any, method: str) -> Any:
    """The function itself, past any override."""
    return next(vars(cls)[method] for cls in type(thing).__mro__ if is_framework(cls) and method in vars(cls))


def is_keras3(layer: Any) -> bool:
    return inherits(layer, "Operation")


def is_training_state(value: Any) -> bool:
    return inherits(value, "Metric", "Optimizer", "OptimizerV2", "_BaseOptimizer", "BaseOptimizer")


def distributed_container(variable: Any) -> Any:
    """The distributed variable that this one is a replica of, or None."""
    for holder in (variable, getattr(variable, "__dict__", {}).get("_handle")):
        reference = getattr(holder, "_distributed_container", None)
        if reference is not None:
            return reference()
    return None
