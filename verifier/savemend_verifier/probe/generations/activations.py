"""Records what each layer with weights returns.

That tells where two models part. It also shows what their outputs may hide: in a deep untrained model, the early
layers have no effect that a comparison could see.
"""

from __future__ import annotations

import contextlib
from collections import Counter
from typing import Any, Callable, NamedTuple

import numpy as np
import tensorflow as tf

from ..checks import outputs
from ..core import examples, origins

MOST_VALUES = 2048
# Rounding errors inside a model are larger than those that reach its outputs.
SLACK = 10


class Activation(NamedTuple):
    layer_class: str
    shape: tuple[int, ...]
    values: Any

    def differs_from(self, other: Activation | None, tolerance: float) -> bool:
        """A wrapper such as TimeDistributed may feed its layer in another shape, which is no difference."""
        if other is None or (self.layer_class, self.shape) != (other.layer_class, other.shape):
            return False
        return outputs.array_difference(self.values, other.values, SLACK * tolerance) is not None


def record(run: Callable[[], Any], layers: list[Any]) -> dict[int, Activation]:
    """By the layer's serial, in the order of the calls. Only for layers that are called once, eagerly."""
    wanted = set(map(id, layers))
    found: dict[int, Activation] = {}
    calls: Counter[int] = Counter()

    def listen(layer: Any, result: Any) -> None:
        if id(layer) in wanted and tf.executing_eagerly():
            serial = origins.serial_of(layer)
            calls[serial] += 1
            with contextlib.suppress(Exception):  # it returns no tensor, or a symbolic one
                array = outputs.arrays_in(result)[0]
                if array.dtype.kind == "f":
                    kept = np.linspace(0, array.size - 1, min(array.size, MOST_VALUES)).astype(int)
                    found[serial] = Activation(type(layer).__name__, array.shape, array.ravel()[kept])

    examples.listeners.append(listen)
    try:
        run()
    finally:
        examples.listeners.remove(listen)
    return {serial: activation for serial, activation in found.items() if calls[serial] == 1}


def record_steady(run: Callable[[], Any], layers: list[Any], tolerance: float) -> dict[int, Activation]:
    """Those before the first layer that noise reaches. Later ones may agree twice only by chance."""
    first, second = record(run, layers), record(run, layers)
    steady = {}
    for serial, activation in first.items():
        if activation.differs_from(second.get(serial), tolerance / SLACK / 2):
            break
        steady[serial] = activation
    return steady
