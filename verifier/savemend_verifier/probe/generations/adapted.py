"""Carries what `adapt` learnt. It comes from the data, as weights do, but no forward pass reads it from a variable."""

from __future__ import annotations

import contextlib
from typing import Any, Iterator, NamedTuple

import numpy as np

from ..checks.sample import Sample
from ..core import kinds, origins

STATISTICS = ("adapt_mean", "adapt_variance")


class Adapted(NamedTuple):
    statistics: list[list[Any]]  # of each Normalization
    vocabularies: list[list[Any]]


def gather(sample: Sample) -> Adapted:
    return Adapted(
        [[np.asarray(getattr(layer, name).numpy()) for name in STATISTICS] for layer in _normalizations(sample)],
        [np.asarray(layer.get_vocabulary(include_special_tokens=False), object).tolist() for layer in _lookups(sample)],
    )


@contextlib.contextmanager
def carried(old: Adapted, sample: Sample) -> Iterator[None]:
    """What doesn't fit stays as it is, and then shows in the outputs."""
    normalizations, lookups = _normalizations(sample), _lookups(sample)
    attributes = [(layer, dict(vars(layer))) for layer in (*normalizations, *lookups)]
    try:
        if len(normalizations) == len(old.statistics):
            for layer, values in zip(normalizations, old.statistics):
                if tuple(layer.adapt_mean.shape) == values[0].shape:
                    for name, value in zip(STATISTICS, values):
                        getattr(layer, name).assign(value)
                    layer.finalize_state()
        if len(lookups) == len(old.vocabularies):
            for layer, words in zip(lookups, old.vocabularies):
                if len(words) == len(layer.get_vocabulary(include_special_tokens=False)):
                    vars(layer)["lookup_table"] = layer._lookup_table_from_tokens(words)
        yield
    finally:
        for layer, before in attributes:
            vars(layer).update(before)


def _normalizations(sample: Sample) -> list[Any]:
    return [layer for layer in _layers(sample, "Normalization") if hasattr(layer, "adapt_mean")]


def _lookups(sample: Sample) -> list[Any]:
    """A vocabulary that the code gives is part of the code, and a TF-IDF layer has more state than its words."""
    return [
        layer
        for layer in _layers(sample, "IndexLookup")
        if not getattr(layer, "_has_input_vocabulary", True)
        and layer.output_mode != "tf_idf"
        and kinds.inherits(layer.lookup_table, "StaticHashTable")
    ]


def _layers(sample: Sample, name: str) -> list[Any]:
    return sorted((value for value in sample.routes.values() if kinds.inherits(value, name)), key=origins.serial_of)
