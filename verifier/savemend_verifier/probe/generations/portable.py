"""Carries values between environments that may differ in Python, NumPy and TensorFlow.

An ordinary pickle won't do: NumPy 1 can't read NumPy 2's, and one Python's bytecode can crash another.
So these hold only built-in values and the probe's own classes.
"""

from __future__ import annotations

import io
import pickle
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from ..core.examples import Call

PROTOCOL = 4
PLAIN = (type(None), bool, int, float, complex, str, bytes)


def dumps(value: Any) -> bytes:
    file = io.BytesIO()
    _Pickler(file, PROTOCOL).dump(value)
    return file.getvalue()


def plain_call(call: Call) -> Call | None:
    """The call in built-in containers, or None if it holds an object that only its own environment can make."""
    try:
        return Call(_plain(call.args), _plain(call.kwargs))
    except TypeError:
        return None


def is_carried(tensor: Any) -> bool:
    return isinstance(tensor, (tf.Tensor, tf.RaggedTensor, tf.SparseTensor, np.ndarray, np.generic))


def _plain(value: Any) -> Any:
    if type(value) in PLAIN or is_carried(value):
        return value
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(_plain, value))
    raise TypeError(type(value).__name__)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, tf.RaggedTensor):
            return _ragged, (value.values, value.row_splits, value.uniform_row_length)
        if isinstance(value, tf.SparseTensor):
            return _sparse, (value.indices, value.values, value.dense_shape)
        if isinstance(value, tf.Tensor):
            return _tensor, (np.asarray(value.numpy(), object if value.dtype == tf.string else None), value.dtype.name)
        if isinstance(value, (np.ndarray, np.generic)):
            array = np.asarray(value)
            if array.dtype.kind in "OSU":
                return _strings, (array.ravel().tolist(), array.shape)
            return _numbers, (array.tobytes(), array.dtype.name, array.shape)
        return NotImplemented


def _numbers(content: bytes, dtype: str, shape: tuple[int, ...]) -> Any:
    return np.frombuffer(content, tf.as_dtype(dtype).as_numpy_dtype).reshape(shape)


def _strings(items: list[Any], shape: tuple[int, ...]) -> Any:
    return np.array(items, object).reshape(shape)


def _tensor(array: Any, dtype: str) -> Any:
    return tf.constant(array, tf.as_dtype(dtype))


def _ragged(values: Any, splits: Any, row_length: Any) -> Any:
    if row_length is None:
        return tf.RaggedTensor.from_row_splits(values, splits)
    return tf.RaggedTensor.from_uniform_row_length(values, row_length, tf.size(splits, splits.dtype) - 1)


def _sparse(indices: Any, values: Any, shape: Any) -> Any:
    return tf.SparseTensor(indices, values, shape)
