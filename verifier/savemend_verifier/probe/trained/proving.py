"""The inputs on which an old and a new model must agree, and the comparison of their outputs."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
import tensorflow as tf

from ..core import kinds
from .files import Refusal

ROWS = 4
OPEN_SIZES = (32, 224)
TOLERANCE = 1e-3  # right files agree to 1e-6, and a swap of two weights shows from 7e-2
HALF_TOLERANCE = 5e-2


def trials(model: Any, example: Any, words: Sequence[Any]) -> list[tuple[Any, list[Any]]]:
    """Inputs that the model takes, with its outputs. Some rows end in zeros, so that masks are at work."""
    found = []
    for size in OPEN_SIZES:
        made = example if example is not None else _made(model, size, words)
        for inputs in [] if made is None else [made, tf.nest.map_structure(_padded, made)]:
            try:
                found.append((inputs, outputs_of(model, inputs)))
            except (ValueError, TypeError, tf.errors.OpError):
                continue
        if found:
            break
    return found


def outputs_of(model: Any, inputs: Any) -> list[Any]:
    return arrays(model(as_tensors(inputs), training=False))


def as_tensors(inputs: Any) -> Any:
    return tf.nest.map_structure(tf.convert_to_tensor, inputs)


def arrays(result: Any) -> list[Any]:
    return [np.asarray(each) for each in tf.nest.flatten(result) if each is not None]


def _made(model: Any, size: int, words: Sequence[Any]) -> Any:
    if not kinds.inherits(model, "Functional", "Sequential"):
        return None
    random = np.random.default_rng(0)
    tables = [each.input_dim for each in model._flatten_layers() if kinds.inherits(each, "Embedding")]

    def make(spec: Any) -> Any:
        shape = [given or (size if axis else ROWS) for axis, given in enumerate(spec.shape)]
        if spec.dtype == "string":
            texts = [each for each in words if isinstance(each, str) and each] or ["a"]
            return random.choice(texts, shape).astype(object)
        # Ids often come as floats.
        if "float" not in spec.dtype or (tables and len(shape) == 2):
            return random.integers(min(tables, default=2), size=shape).astype(spec.dtype)
        return random.normal(size=shape).astype(spec.dtype)

    declared = getattr(model, "_inputs_struct", model.inputs)
    return tf.nest.map_structure(make, declared[0] if isinstance(declared, list) and len(declared) == 1 else declared)


def _padded(given: Any) -> Any:
    array = np.array(given)
    if array.ndim > 1 and array.dtype.kind in "fiu":
        array[::2, (array.shape[1] + 1) // 2 :] = 0
    return array


def error_of(old: Sequence[Any], new: Sequence[Any]) -> float | None:
    """Relative to the largest output. None if the old model gives no numbers to go by."""
    if [np.shape(each) for each in old] != [np.shape(each) for each in new]:
        return float("inf")
    errors = []
    for before, after in zip(old, new):
        if before.dtype.kind not in "fiub":
            errors.append(0.0 if np.array_equal(before, after) else float("inf"))
        elif before.size and np.isfinite(before).all():
            gap = np.nan_to_num(np.abs(before.astype("float64") - after), nan=np.inf).max()
            errors.append(float(gap / max(np.abs(before.astype("float64")).max(), 1e-6)))
    return max(errors, default=None)


def tolerance_of(model: Any) -> float:
    is_half = any("16" in str(getattr(each, "compute_dtype", "")) for each in model._flatten_layers())
    return HALF_TOLERANCE if is_half else TOLERANCE


def verdict(
    errors: Sequence[float | None], tolerance: float, reference: str, why_not: str, doubts: Sequence[str]
) -> dict[str, Any]:
    largest = max((each for each in errors if each is not None), default=None)
    if largest is None and doubts:
        raise Refusal(f"{doubts[0]}, and the outputs could not be compared, since {why_not}")
    if largest is None:
        return {"why_not": why_not}
    if largest > tolerance:
        cause = f", and {doubts[0]}" if doubts else ""
        raise Refusal(f"with its weights, the new model's outputs are off by {largest:.2g} from {reference}{cause}")
    return {"reference": reference, "largest_error": largest}
