"""What a new process needs of this one to load a model as the project could: classes and global settings."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import linecache
import pickle
import sys
import types
from typing import Any, Iterable, NamedTuple

import tensorflow as tf

from ..core import frames, kinds, scripts
from . import objects, pickling

REGISTRIES = ("saving.object_registration", "utils.generic_utils")
SETTING_TYPES = (bool, int, float, str, argparse.Namespace, types.SimpleNamespace)


class Definitions(NamedTuple):
    keras: str | None  # the package; None for a `tf.Module` without layers
    sys_path: list[str]
    argv: list[str]
    scripts: list[str]
    floatx: str
    policy: str
    data_format: str
    numpy_behaviour: bool
    cells: dict[str, tuple[frames.Place | None, list[str]]]  # where each starts, and its lines for AutoGraph
    pickled: bytes

    def install(self) -> dict[str, Any]:
        """Set up this process, and return the project's classes and functions by name."""
        sys.path[:], sys.argv[:] = self.sys_path, self.argv
        keras = keras_api(self.keras)
        keras.backend.set_floatx(self.floatx)
        keras.backend.set_image_data_format(self.data_format)
        if self.policy != self.floatx:
            keras.mixed_precision.set_global_policy(self.policy)
        if self.numpy_behaviour:
            tf.experimental.numpy.experimental_enable_numpy_behavior()
        for name, (start, lines) in self.cells.items():
            frames.cells[name] = start
            linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
        for name in self.scripts:
            pickling.stand_in(name)
        at_hand, registered, settings = pickle.loads(self.pickled)
        keras.utils.get_custom_objects().update(registered)
        for name, values in settings.items():
            if name in sys.modules:
                vars(sys.modules[name]).update(values)
        return dict(at_hand)


def keras_api(package: str | None) -> Any:
    if package is None:
        return tf.keras
    module = importlib.import_module(package)
    # The `keras` package of Keras 2 is the inside of tf.keras, and lacks some of its public names.
    return tf.keras if package == "keras" and module.__version__.startswith("2.") else module


def gather(model: Any) -> Definitions:
    package = next((kinds.keras_package(s.value) for s in objects.walk(model) if kinds.is_layer(s.value)), None)
    keras = keras_api(package)
    carried = (_at_hand(_named_by_config(model)), dict(keras.utils.get_custom_objects()), _module_settings())
    return Definitions(
        keras=package,
        sys_path=list(sys.path),
        argv=list(sys.argv),
        scripts=scripts.names(),
        floatx=keras.backend.floatx(),
        policy=keras.mixed_precision.global_policy().name,
        data_format=keras.backend.image_data_format(),
        numpy_behaviour=hasattr(tf.Tensor, "astype"),
        cells={name: (start, linecache.getlines(name)) for name, start in frames.cells.items()},
        pickled=pickling.dumps(carried),
    )


def registered(model: Any) -> dict[str, Any]:
    return dict(keras_api(kinds.keras_package(model)).utils.get_custom_objects())


def is_projects(definition: Any) -> bool:
    if isinstance(definition, type):
        return pickling.is_carried(definition) or objects.is_users_class(definition)
    return isinstance(definition, types.FunctionType) and frames.is_users(definition.__code__.co_filename)


def objects_in_scope(model: Any) -> dict[str, Any]:
    """Those of an enclosing `custom_object_scope`."""
    home = kinds.keras_home(model)
    if kinds.is_keras3(model):
        state = sys.modules[f"{home}.backend.common.global_state"]
        return dict(state.get_global_attribute("custom_objects_scope_dict") or {})
    for name in REGISTRIES:
        scoped = getattr(sys.modules.get(f"{home}.{name}"), "_THREAD_LOCAL_CUSTOM_OBJECTS", None)
        if scoped is not None:
            return dict(vars(scoped))
    return {}


def is_unsafe_loading_enabled(model: Any) -> bool:
    serialization = sys.modules.get(f"{kinds.keras_home(model)}.saving.serialization_lib")
    return getattr(serialization, "in_safe_mode", lambda: None)() is False


def _at_hand(reachable: Iterable[Any]) -> dict[str, Any]:
    """What the user would pass as `custom_objects`: the classes and functions that the model's parts name."""
    found: dict[str, Any] = {}
    for value in reachable:
        with contextlib.suppress(AttributeError):
            if isinstance(value, types.FunctionType) and isinstance(vars(value).get("__wrapped__"), types.MethodType):
                continue  # Keras 3's wrapper of `build`
            is_definition = isinstance(value, (type, types.FunctionType)) or kinds.is_tf_function(value)
            if is_definition or hasattr(type(value), "get_config"):
                definition = value if is_definition else type(value)
                if not kinds.is_framework(definition) and definition.__name__.isidentifier():
                    found.setdefault(definition.__name__, definition)
    return found


def _named_by_config(model: Any) -> list[Any]:
    """The values that a config can name. The code of a method or a closure finds its own."""

    def is_code(step: objects.Step) -> bool:
        return step.how in ("method", "closure", "global")

    return [step.value for step in objects.walk(model, lambda step: not is_code(step)) if not is_code(step)]


def _module_settings() -> dict[str, dict[str, Any]]:
    """The plain values in the project's modules, which the program may have set from its arguments."""
    return {
        name: {
            key: value
            for key, value in vars(module).items()
            if not key.startswith("__") and (type(value) in SETTING_TYPES or type(value).__name__ == "FlagValues")
        }
        for name, module in sys.modules.copy().items()
        if type(module) is types.ModuleType
        and frames.is_users(vars(module).get("__file__") or "")
        and not scripts.is_script(name)
    }
