"""Writes the members of each public class of the Keras that runs this, and their parameters, to `members.json`."""

import contextlib
import inspect
import json
from pathlib import Path

import tensorflow as tf

keras = tf.keras
PACKAGES = ["callbacks", "constraints", "initializers", "layers", "losses", "metrics", "mixed_precision", "optimizers"]
PACKAGES += ["optimizers.schedules", "regularizers", "utils"]
# Attributes show only on an object, and these suit most constructors.
ARGUMENTS = [(), (1,), (1, 1), (1, 1, 1), ("name",), (keras.layers.LSTM(1),), (keras.layers.LSTMCell(1),), (abs,)]


def parameters(function):
    with contextlib.suppress(TypeError, ValueError):
        found = inspect.signature(function).parameters.values()
        return [each.name for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return []


def of_class(cls):
    members = set(dir(cls))
    is_harmless = issubclass(cls, (keras.layers.Layer, keras.optimizers.Optimizer, keras.losses.Loss))
    made = None
    for arguments in ARGUMENTS if is_harmless or issubclass(cls, keras.metrics.Metric) else ():
        with contextlib.suppress(Exception):
            made = cls(*arguments)
            members |= set(vars(made))
            break
    public = sorted(name for name in members if not name.startswith("_"))
    methods = {name: parameters(getattr(cls, name)) for name in public if inspect.isroutine(getattr(cls, name, None))}
    return {"members": public, "methods": methods, "is_made": made is not None}


found = {}
for package in ("", *PACKAGES):
    module = keras
    for part in filter(None, package.split(".")):
        module = getattr(module, part)
    for name in dir(module) if package else ("Input", "Model", "Sequential"):
        thing, path = getattr(module, name), f"{package}.{name}".lstrip(".")
        if inspect.isclass(thing):
            found[path] = of_class(thing)
Path("members.json").write_text(json.dumps(found))
