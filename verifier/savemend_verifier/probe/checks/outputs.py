"""Compares outputs, with a tolerance that suits the precision."""

from __future__ import annotations

import dataclasses
from typing import Any, Callable, Iterable, NamedTuple

import numpy as np
import tensorflow as tf

from ..core import kinds

TOLERANCES = {"float64": 1e-5, "float32": 1e-4, "float16": 2e-2, "bfloat16": 1e-1}
RETRIES = 20


class Expected(NamedTuple):
    arrays: list[Any]
    stable: list[bool]  # False for an output that changes from call to call
    seeded: tuple[int, ...] = ()  # the positions of those that are stable only under `noise.fixed`

    @property
    def is_seeded(self) -> bool:
        return bool(self.seeded)

    def unseeded(self) -> Expected:
        """For another device or another Keras, whose generators draw other numbers."""
        return Expected(self.arrays, [stable and i not in self.seeded for i, stable in enumerate(self.stable)])

    @property
    def is_comparable(self) -> bool:
        return any(stable and has_numbers(array) for array, stable in zip(self.arrays, self.stable))


def tolerance_for(dtypes: Iterable[str]) -> float:
    """The same on every device, since the checks turn TensorFloat-32 off."""
    return max(TOLERANCES[name] for name in [name for name in dtypes if name in TOLERANCES] or ["float32"])


def tensors_in(result: Any) -> list[Any]:
    leaves = tf.nest.flatten([_opened(leaf) for leaf in tf.nest.flatten(result)], expand_composites=True)
    return [
        tf.convert_to_tensor(leaf)
        for leaf in leaves
        if isinstance(leaf, (tf.Tensor, np.ndarray, np.generic)) or kinds.inherits(leaf, "Variable", "KerasVariable")
    ]


def _opened(leaf: Any) -> Any:
    if dataclasses.is_dataclass(leaf) and not isinstance(leaf, type):
        return tensors_in([getattr(leaf, field.name) for field in dataclasses.fields(leaf)])
    # A variable is a composite too, and would come apart into its handle.
    return tf.convert_to_tensor(leaf) if isinstance(leaf, tf.Variable) else leaf


def arrays_in(result: Any) -> list[Any]:
    tensors = [tensor for tensor in tensors_in(result) if tensor.dtype not in (tf.resource, tf.variant)]
    return [np.array((tf.cast(x, tf.float32) if x.dtype == tf.bfloat16 else x).numpy()) for x in tensors]


def is_finite(arrays: list[Any]) -> bool:
    return all(np.isfinite(array).all() for array in arrays if _is_inexact(array))


def has_numbers(array: Any) -> bool:
    return bool(np.isfinite(array).any() if _is_inexact(array) else array.size)


def lasting_difference(
    expected: Expected, compute: Callable[[], list[Any]], tolerance: float, floats_only: bool = False
) -> str | None:
    """A difference that stays. An output that was stable only by chance, such as a sampled class, comes up again."""
    found = None
    for _ in range(RETRIES):
        found = _difference(expected, compute(), tolerance, floats_only)
        if found is None:
            break
    return found


def _difference(expected: Expected, actual: list[Any], tolerance: float, floats_only: bool) -> str | None:
    """How the outputs differ, or None if they agree."""
    if len(actual) != len(expected.arrays):
        return f"there are {len(actual)} outputs instead of {len(expected.arrays)}"
    for number, (wanted, stable, got) in enumerate(zip(expected.arrays, expected.stable, actual), start=1):
        if stable and (_is_inexact(wanted) or not floats_only):
            found = array_difference(wanted, got, tolerance)
            if found:
                return f"{'the output' if len(actual) == 1 else f'output {number}'} {found}"
    return None


def array_difference(wanted: Any, got: Any, tolerance: float) -> str | None:
    if wanted.shape != got.shape:
        return f"has shape {got.shape} instead of {wanted.shape}"
    if not (_is_inexact(wanted) and _is_inexact(got)):
        return None if np.array_equal(wanted, got) else "has other values"
    wanted, got = (np.asarray(array, np.result_type(array, np.float64)) for array in (wanted, got))
    # Rounding errors follow the typical magnitude. The largest may be a mask's -1e9.
    magnitudes = np.abs(wanted[np.isfinite(wanted) & (wanted != 0)])
    typical = np.median(magnitudes) if magnitudes.size else 1.0
    close = np.isclose(got, wanted, rtol=tolerance, atol=tolerance * max(typical, 1e-3), equal_nan=True)
    if close.all():
        return None
    with np.errstate(all="ignore"):
        return f"differs by up to {np.max(np.abs(got - wanted)[~close]):.3g}"


def _is_inexact(array: Any) -> bool:
    return array.dtype.kind in "fc"
