"""Makes a model that samples, or drops out in inference, draw the same numbers in every process."""

from __future__ import annotations

import contextlib
import random
from typing import Any, Iterator

import numpy as np
import tensorflow as tf

from ..core import origins, seeds
from . import objects, state
from .blame import is_random_state


@contextlib.contextmanager
def fixed(function: Any, is_wanted: bool) -> Iterator[None]:
    """Out of reach are a generator that each call makes anew, and a graph that was traced outside `seeds.numbered`."""
    if not is_wanted:
        yield
        return
    was_eager = tf.config.functions_run_eagerly()
    with state.random_state_aside(), seeds.numbered(), _own_generators_seeded(function):
        random.seed(seeds.SEED)
        np.random.seed(seeds.SEED)
        tf.random.set_seed(seeds.SEED)  # which also restarts the operations in graphs
        for variable in filter(is_random_state, origins.alive("BaseResourceVariable")):
            if state.is_eager(variable):
                state.assign(variable, np.ones(variable.shape, variable.dtype.as_numpy_dtype))
        tf.config.run_functions_eagerly(True)
        try:
            yield
        finally:
            tf.config.run_functions_eagerly(was_eager)


@contextlib.contextmanager
def _own_generators_seeded(function: Any) -> Iterator[None]:
    with contextlib.ExitStack() as afterwards:
        for value in (step.value for step in objects.walk(function)):
            if isinstance(value, np.random.Generator):
                bits = value.bit_generator
                afterwards.callback(setattr, bits, "state", bits.state)
                bits.state = type(bits)(seeds.SEED).state
            elif isinstance(value, np.random.RandomState):
                afterwards.callback(value.set_state, value.get_state(legacy=False))
                value.seed(seeds.SEED)
            elif type(value) is random.Random:
                afterwards.callback(value.setstate, value.getstate())
                value.seed(seeds.SEED)
        yield
