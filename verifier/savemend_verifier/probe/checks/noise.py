"""Makes a model that samples, or drops out in inference, draw the same numbers in every process."""

from __future__ import annotations

import contextlib
import random
from typing import Iterator

import numpy as np
import tensorflow as tf

from ..core import origins, seeds
from . import state
from .blame import is_random_state


@contextlib.contextmanager
def fixed(is_wanted: bool = True) -> Iterator[None]:
    """Out of reach are a NumPy `Generator`, and a graph that was traced outside `seeds.numbered`."""
    if not is_wanted:
        yield
        return
    was_eager = tf.config.functions_run_eagerly()
    with state.random_state_aside(), seeds.numbered():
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
