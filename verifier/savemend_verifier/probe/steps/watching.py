"""Watches one step: its gradients, what it moves, and which random layers it would use. Those are turned off."""

from __future__ import annotations

import contextlib
import functools
import sys
from typing import Any, Iterator, Sequence

import numpy as np
import tensorflow as tf

from ..core import kinds, optimizers, origins
from .records import Step, Update, sampled

RANDOM_LAYERS = ("Dropout", "GaussianNoise", "GaussianDropout", "AlphaDropout")
INNER_RATES = ("dropout", "recurrent_dropout")
TRIAL_STEPS = 3


class Weights:
    """Those of some layers, in an order that both generations share, since a program makes its layers in one order."""

    def __init__(self, layers: Sequence[Any]) -> None:
        flat = {id(each): each for layer in layers for each in layer._flatten_layers() if kinds.is_layer(each)}
        self.layers = sorted(flat.values(), key=origins.serial_of)
        found: dict[int, tuple[Any, Any]] = {}
        for layer in self.layers:
            for variable in sorted(map(plain, _own_weights(layer)), key=origins.serial_of):
                found.setdefault(id(variable), (variable, layer))
        # Only among those of one shape does the order matter.
        pairs = sorted(found.values(), key=lambda pair: (tuple(pair[0].shape), pair[0].dtype.is_floating))
        self.variables, self.owners = [each for each, _ in pairs], [layer for _, layer in pairs]
        self._numbers = {id(variable): number for number, variable in enumerate(self.variables)}

    def values(self) -> list[Any]:
        return [variable.numpy() for variable in self.variables]

    def fit(self, values: Sequence[Any]) -> bool:
        return [tuple(each.shape) for each in self.variables] == [np.shape(each) for each in values]

    def assign(self, values: Sequence[Any]) -> None:
        for variable, value in zip(self.variables, values):
            variable.assign(np.asarray(value).astype(variable.dtype.as_numpy_dtype))
        for layer in self.layers:
            if kinds.inherits(layer, "Normalization"):
                layer.finalize_state()

    def number_of(self, weight: Any) -> int | None:
        return self._numbers.get(id(plain(weight)))


def plain(weight: Any) -> Any:
    """The `tf.Variable` behind a weight of Keras 3, or behind one that is cast as it is read."""
    return next((vars(weight)[name] for name in ("_value", "_variable") if name in vars(weight)), weight)


def _own_weights(layer: Any) -> list[Any]:
    lists = ("_trainable_variables", "_non_trainable_variables", "_trainable_weights", "_non_trainable_weights")
    found = (weight for name in lists for weight in vars(layer).get(name, ()))
    return [each for each in found if isinstance(plain(each), tf.Variable) and plain(each).dtype.is_floating]


def note_gradients(step: Step, weights: Weights, optimizer: Any, pairs: Sequence[tuple[Any, Any]]) -> None:
    for gradient, weight in pairs:
        if gradient is not None and (number := weights.number_of(weight)) is not None:
            step.has_sparse_gradient |= isinstance(gradient, tf.IndexedSlices)
            step.gradients[number] = step.gradients.get(number, 0) + sampled(gradient)
    step.updates.append(_update_of(optimizer))


def note_moves(step: Step, weights: Weights, start: Sequence[Any]) -> None:
    for number, (variable, value) in enumerate(zip(weights.variables, start)):
        change = variable.numpy() - value
        if np.any(change):
            step.moved[number] = sampled(change)


@contextlib.contextmanager
def without_noise(step: Step, layers: Sequence[Any]) -> Iterator[None]:
    """No seed gives the same numbers on both generations."""
    with contextlib.ExitStack() as afterwards:

        def put(layer: Any, name: str, value: Any) -> None:
            own = vars(layer)
            afterwards.callback(*((own.__setitem__, name, own[name]) if name in own else (own.pop, name)))
            own[name] = value

        for layer in (each for each in layers if kinds.is_framework(type(each))):
            if kinds.inherits(layer, *RANDOM_LAYERS) or type(layer).__name__.startswith("Random"):
                if type(layer).__name__ != "RandomCrop":  # which changes the shape
                    put(layer, "call", functools.partial(_pass_through, step, layer))
            elif kinds.inherits(layer, "DropoutRNNCell", "DropoutRNNCellMixin", "Attention", "AdditiveAttention"):
                for name in (name for name in INNER_RATES if isinstance(vars(layer).get(name), float)):
                    step.noise |= {f"{name} of {vars(layer)[name]:g}"} if vars(layer)[name] else set()
                    put(layer, name, 0.0)
        yield


def _pass_through(step: Step, layer: Any, inputs: Any, training: Any = None, **others: Any) -> Any:
    strength = getattr(layer, "rate", getattr(layer, "stddev", None))
    if strength is None:
        step.noise.add(type(layer).__name__)  # whose default for `training` is True
    elif training and strength:
        step.noise.add(f"{type(layer).__name__}({strength:g})")
    return inputs


def _update_of(optimizer: Any) -> Update:
    """On a new one, so that the program's keeps its state."""
    is_legacy, ignored = kinds.inherits(optimizer, "OptimizerV2"), optimizers.ignored_rates.get(optimizer)
    changes = None
    with contextlib.suppress(Exception):  # such as one of the project's, with no config
        config = optimizers.first_configs.get(optimizer) or optimizer.get_config()
        again = type(optimizer).from_config({**config, **({"learning_rate": ignored} if ignored else {})})
        start = np.linspace(0.5, 1.5, 4, dtype="float32")
        home = sys.modules["keras"] if kinds.inherits(optimizer, "BaseOptimizer") else tf
        weight = home.Variable(start)
        for turn in range(TRIAL_STEPS):
            again.apply_gradients([(tf.constant([0.01, -0.3, 2.0, -7.0]) / (turn + 1), weight)])
        changes = weight.numpy().astype("float64") - start
    return Update(type(optimizer).__name__, changes, is_legacy, bool(ignored))
