"""Watches a step of the program's own loop as it runs, in the new code from the old code's weights."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import random_seed

from ..core import kinds, origins
from . import differences, watching
from .records import Record, Step, Training, sampled
from .watching import Weights


class Attempt:
    """The forward pass under one tape, and then the first gradients that are applied."""

    def __init__(self, training: Training, tape: int, old: Record | None) -> None:
        self._training, self._tape, self._old, self._step = training, tape, old, Step()
        self._weights = _live_weights()
        self._own = self._weights.values()
        self._is_paired = old is not None and self._weights.fit(old.weights)
        if old and self._is_paired:
            self._weights.assign(old.weights)
        self._start = self._weights.values()
        self._inputs: list[Any] = []
        self._is_noisy = False
        self._get_seed = random_seed.get_seed
        self._open = contextlib.ExitStack()
        self._open.enter_context(watching.without_noise(self._step, self._weights.layers))
        self._open.callback(setattr, random_seed, "get_seed", self._get_seed)
        random_seed.get_seed = self._on_draw

    def _on_draw(self, *args: Any, **kwargs: Any) -> Any:
        self._is_noisy = True
        return self._get_seed(*args, **kwargs)

    def see_inputs(self, given: Any) -> None:
        arrays = (each for each in tf.nest.flatten(given) if isinstance(each, (np.ndarray, tf.Tensor)))
        self._inputs += [sampled(each) for each in arrays if tf.convert_to_tensor(each).dtype != tf.string]

    def end_forward_pass(self) -> None:
        """The tape has kept the values that it read, so the program can have its own weights back."""
        self._open.close()
        watching.note_moves(self._step, self._weights, self._start)
        if self._is_paired:
            states = zip(self._own, self._weights.values(), self._start)
            self._weights.assign([own + (now - start) for own, now, start in states])

    def finish(self, optimizer: Any, pairs: Sequence[tuple[Any, Any]]) -> bool:
        """False if the step made weights, so that the next one must do."""
        old, new_layers = self._old, _live_weights()
        if old is None and len(new_layers.variables) > len(self._weights.variables):
            return False
        watching.note_gradients(self._step, self._weights, optimizer, pairs)
        if old is None:
            record = Record(self._start, self._inputs, None, self._step, self._is_noisy, tape=self._tape)
            self._training.leave(record if self._step.gradients else "the loop trains no layer's weights")
        elif not self._is_paired:
            self._training.report("not-made", "the models' weights can't be paired")
        elif not old.is_noisy and not (
            old.batch and len(old.batch) == len(self._inputs) and all(map(differences.agree, old.batch, self._inputs))
        ):
            self._training.report("not-made", "the loop gives its models other inputs in each run: seed its data")
        else:
            differences.report(self._training, old, self._step, self._weights)
        return True


@contextlib.contextmanager
def eagerly() -> Iterator[None]:
    tf.config.run_functions_eagerly(True)
    try:
        yield
    finally:
        tf.config.run_functions_eagerly(False)


def as_tensors(arguments: Any) -> Any:
    """As a `tf.function` takes them."""
    return tf.nest.map_structure(lambda each: tf.constant(each) if isinstance(each, np.ndarray) else each, arguments)


def _live_weights() -> Weights:
    return Weights([each for each in origins.alive("Layer") if kinds.is_layer(each) and origins.is_programs_own(each)])
