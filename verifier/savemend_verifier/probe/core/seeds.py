"""Gives random operations seeds that are the same in every process, so that their noise can be repeated."""

from __future__ import annotations

import contextlib
import itertools
import sys
from typing import Any, Iterator

from .sidetable import SideTable

SEED = 1_618_033


@contextlib.contextmanager
def numbered() -> Iterator[None]:
    """Seed each operation by its turn, in its graph or among the eager ones, whatever seed it asks for."""
    home: Any = sys.modules.get("tensorflow.python.framework.random_seed")
    if home is None:
        yield
        return
    tf, original = sys.modules["tensorflow"], home.get_seed
    eager = itertools.count(1)
    graphs: SideTable[Iterator[int]] = SideTable()

    def get_seed(_: Any) -> tuple[int, int]:
        if tf.executing_eagerly():
            return SEED, next(eager)
        graph = tf.compat.v1.get_default_graph()
        turns = graphs.get(graph) or itertools.count(1)
        graphs.set(graph, turns)
        return SEED, next(turns)

    home.get_seed = get_seed
    try:
        yield
    finally:
        home.get_seed = original
