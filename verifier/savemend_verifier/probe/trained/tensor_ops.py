"""The TensorFlow ops that a rebuilt model may have, as Keras's own, which load in safe mode."""

from __future__ import annotations

from typing import Any, Callable

import keras
from keras import ops

from .files import Refusal

_SAME_NAME = "abs add cos exp log maximum minimum multiply negative rsqrt sigmoid sign sin sqrt square subtract tanh"
_ACTIVATIONS = "elu relu relu6 selu silu softplus softsign"
_REDUCTIONS = "max mean min prod sum"


def _reduction(name: str) -> Callable[..., Any]:
    return lambda x, axis=None, keepdims=False: getattr(ops, name)(x, axis=_axis(axis), keepdims=bool(keepdims))


def _elementwise(name: str) -> Callable[..., Any]:
    return lambda x, y=None: getattr(ops, name)(*([x] if y is None else [x, y]))


def _axis(axis: Any) -> Any:
    return tuple(axis) if isinstance(axis, list) else axis


def _index(spec: Any) -> Any:
    if isinstance(spec, (list, tuple)):
        return tuple(map(_index, spec))
    return slice(spec["start"], spec["stop"], spec["step"]) if isinstance(spec, dict) else spec


def _matmul(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    return ops.matmul(*(ops.swapaxes(x, -1, -2) if flag else x for x, flag in ((a, transpose_a), (b, transpose_b))))


_OPS: dict[str, Callable[..., Any]] = {
    **{name: _elementwise(name) for name in (*_SAME_NAME.split(), *_ACTIVATIONS.split())},
    **{f"reduce_{name}": _reduction(name) for name in _REDUCTIONS.split()},
    "truediv": _elementwise("divide"),
    "divide": _elementwise("divide"),
    "pow": _elementwise("power"),
    "swish": _elementwise("silu"),
    "bias_add": lambda x, bias, data_format=None: ops.add(x, bias),
    "cast": lambda x, dtype: ops.cast(x, dtype),
    "clip_by_value": lambda x, clip_value_min, clip_value_max: ops.clip(x, clip_value_min, clip_value_max),
    "concat": lambda values, axis: ops.concatenate(values, axis),
    "expand_dims": lambda x, axis: ops.expand_dims(x, axis),
    "gelu": lambda x, approximate=False: ops.gelu(x, approximate),
    "getitem": lambda x, slice_spec: x[_index(slice_spec)],
    "identity": lambda x: x,
    "leaky_relu": lambda x, alpha=0.2: ops.leaky_relu(x, alpha),
    "matmul": _matmul,
    "reshape": lambda x, shape: ops.reshape(x, shape),
    "softmax": lambda x, axis=None: ops.softmax(x, -1 if axis is None else axis),
    "squeeze": lambda x, axis=None: ops.squeeze(x, _axis(axis)),
    "stack": lambda values, axis=0: ops.stack(values, axis),
    "transpose": lambda x, perm=None: ops.transpose(x, perm),
}


def apply(function: str, first: Any, keywords: dict[str, Any]) -> Any:
    home, _, name = function.rpartition(".")
    given = {key: value for key, value in keywords.items() if key != "name"}
    if home not in ("", "math", "nn", "linalg", "__operators__", "compat.v1", "compat.v1.nn") or name not in _OPS:
        raise Refusal(f"it has the op tf.{function}, which is not on the list: give the migrated code with --model")
    if given.get("data_format") == "NCHW":
        raise Refusal(f"it has the op tf.{function} with channels first: give the migrated code with --model")
    is_symbolic = any(isinstance(each, keras.KerasTensor) for each in keras.tree.flatten(first))
    # Keras saves a list as a list, and then takes it for several tensors.
    first = first if is_symbolic else _constant(first)
    return _OPS[name](first, **{key: _constant(v) if key in ("y", "bias") else v for key, v in given.items()})


def _constant(value: Any) -> Any:
    return ops.convert_to_tensor(value) if isinstance(value, (list, tuple)) else value
