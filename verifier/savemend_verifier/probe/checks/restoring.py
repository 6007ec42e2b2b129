"""Finds the variables that a file lacks."""

from __future__ import annotations

import os
from typing import Any

import tensorflow as tf

from ..saves import SaveCall
from . import state


def restore_scrambled(save: SaveCall, path: str, variables: list[Any]) -> list[Any]:
    """Scramble the live variables and restore them from a file. Returns those that it left alone."""
    for variable in variables:
        state.scramble(variable)
    scrambled = fingerprints(variables)
    save.restore(path)
    return [
        variable
        for variable, before, after in zip(variables, scrambled, fingerprints(variables))
        if before == after and variable.shape.num_elements() != 0
    ]


def values_in_saved_model(path: str) -> set[str]:
    reader = tf.train.load_checkpoint(os.path.join(path, "variables", "variables"))
    dtypes = reader.get_variable_to_dtype_map()
    return {state.fingerprint(reader.get_tensor(key)) for key, dtype in dtypes.items() if dtype != tf.variant}


def fingerprints(variables: list[Any]) -> list[str]:
    return [state.fingerprint(state.value_of(variable)) for variable in variables]
