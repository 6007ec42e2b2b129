"""Finds the variables that a forward pass reads only for other inputs, or with other options."""

from __future__ import annotations

import contextlib
from typing import Any

import tensorflow as tf

from ..core import examples, kinds
from ..core.examples import Call
from . import inputs
from .forwards import Forward, evaluate
from .sample import Sample


def read_on_any(sample: Sample, forwards: list[Forward], variables: list[Any]) -> list[Any]:
    """Those of `variables` that a trace captures. Unlike a call, a trace takes both sides of a condition."""
    # Tracing would build a layer that the program has not reached.
    if not variables or any(kinds.is_layer(value) and not value.built for value in sample.routes.values()):
        return []
    captured: set[int] = set()
    for forward in forwards:
        if forward.address.kind == "module":
            own = tf.nest.map_structure(examples.spec_of, forward.call)
            for specs in (own, *examples.seen(forward.function).modes.values()):
                with contextlib.suppress(Exception):  # it runs only eagerly
                    captured.update(_captured(forward.function, inputs.for_inference(forward.function, specs)))
    return [variable for variable in variables if id(variable.handle) in captured]


def _captured(module: Any, specs: Call) -> list[int]:
    leaves = tf.nest.flatten(specs)

    def run(tensors: dict[int, Any]) -> None:
        evaluate(module, tf.nest.pack_sequence_as(specs, [tensors.get(i, leaf) for i, leaf in enumerate(leaves)]))

    signature = {i: leaf for i, leaf in enumerate(leaves) if isinstance(leaf, tf.TypeSpec)}
    return [id(handle) for handle in tf.function(run).get_concrete_function(signature).captured_inputs]
