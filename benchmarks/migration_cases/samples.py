"""Batches of inputs for the drivers, the same in every process and NumPy release."""

import numpy as np

BATCH = 5


def floats(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal((BATCH, *shape)).astype("float32")


def ids(limit, *shape, seed=0):
    """From 1, as 0 often means padding."""
    return np.random.RandomState(seed).randint(1, limit, (BATCH, *shape)).astype("int32")


def padded_ids(limit, length, seed=0):
    """Sequences of several lengths, so that a lost mask changes the outputs."""
    sequences = ids(limit, length, seed=seed)
    for row in range(1, BATCH):
        sequences[row, max(length - row, 2) :] = 0
    return sequences
