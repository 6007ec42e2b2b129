"""Finds the variables that a file lacks."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Iterator

import numpy as np
import tensorflow as tf
from tensorflow.python.distribute import values_util

from ..core.save_call import SaveCall
from ..mirror.paths import redirect
from . import state


def restore_scrambled(save: SaveCall, path: str, variables: list[Any]) -> list[Any]:
    """Scramble the live variables and restore them from a file. Returns those that it left alone."""
    for variable in variables:
        state.scramble(variable)
    scrambled = fingerprints(variables)
    with _distributed_metrics_loadable():
        save.restore(path)
    return [
        variable
        for variable, before, after in zip(variables, scrambled, fingerprints(variables))
        if before == after and variable.shape.num_elements() != 0
    ]


@contextlib.contextmanager
def _distributed_metrics_loadable() -> Iterator[None]:
    """Keras 2 hands a metric's total to its replicas as an h5py dataset, which TensorFlow fails to divide among them.

    That is no fault of the file, which loads into a model outside the strategy.
    """
    assign = values_util.on_read_assign_cross_replica

    def assign_array(variable: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
        return assign(variable, np.asarray(value), *args, **kwargs)

    values_util.on_read_assign_cross_replica = assign_array
    try:
        yield
    finally:
        values_util.on_read_assign_cross_replica = assign


def fault_in_programs_file(save: SaveCall, variables: list[Any]) -> Exception | list[Any]:
    """The error in restoring the very file that the program wrote, or else the variables that it lacks.

    Saving can change a model: Keras 2 registers a list of variables only while it writes its first `.keras` file.
    So the checks' own save may hold what the program's does not.
    """
    path = redirect(save.target_name)
    if not save.is_keras_format or not os.path.exists(path):
        return []
    try:
        return restore_scrambled(save, path, variables)
    except Exception as error:
        return error


def values_in_saved_model(path: str) -> set[str]:
    reader = tf.train.load_checkpoint(os.path.join(path, "variables", "variables"))
    dtypes = reader.get_variable_to_dtype_map()
    return {state.fingerprint(reader.get_tensor(key)) for key, dtype in dtypes.items() if dtype != tf.variant}


def fingerprints(variables: list[Any]) -> list[str]:
    return [state.fingerprint(state.value_of(variable)) for variable in variables]
