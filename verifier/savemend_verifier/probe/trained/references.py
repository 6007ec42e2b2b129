"""Gives the old model's outputs, where something can: the SavedModel itself, or tf-keras."""

from __future__ import annotations

import functools
import importlib
import importlib.util
from typing import Any, Callable

import tensorflow as tf

from ..core import kinds
from . import proving
from .files import File, Refusal

Outputs = Callable[[Any], "list[Any]"]


def reference(file: File, factory: Callable[[], Any] | None, part: str) -> tuple[str, Outputs]:
    """Its name, and its outputs for given inputs. Whatever this raises means that there is none."""
    if file.format == "saved-model":
        from . import saved_models

        return "the SavedModel's own", functools.partial(_served, saved_models.load(file))
    if not importlib.util.find_spec("tf_keras"):
        raise Refusal("tf-keras is not installed beside Keras 3")
    old = importlib.import_module("tf_keras")
    # Without a factory, the config has just been rebuilt, so it names nothing but stock layers and listed ops.
    model = factory()[0] if factory else old.layers.deserialize(file.config, use_legacy_format=True)
    if file.format == "checkpoint":
        holder = model if part else tf.train.Checkpoint(model)
        for name in reversed(part.split("/")) if part else ():
            holder = tf.train.Checkpoint(**{name: holder})
        holder.read(file.path).expect_partial().assert_existing_objects_matched()
    else:
        model.load_weights(file.path)
    for layer in model._flatten_layers():
        if kinds.inherits(layer, "Normalization"):
            layer.finalize_state()
    name = "those of the same code on tf-keras" if factory else "those of the old model on tf-keras"
    return name, functools.partial(proving.outputs_of, model)


def _served(loaded: Any, inputs: Any) -> list[Any]:
    tensors = proving.as_tensors(inputs)
    if callable(loaded):
        return proving.arrays(loaded(tensors))
    serve = loaded.signatures["serving_default"]
    result = serve(**tensors) if isinstance(tensors, dict) else serve(tensors)
    if len(result) > 1:
        raise Refusal("its signature doesn't give the order of its outputs")
    return proving.arrays(result)
