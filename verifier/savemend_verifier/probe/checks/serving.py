"""Calls an export's functions at another batch size, and against the model that they came from."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from ..core import examples, frames, kinds
from ..core.examples import Call
from ..core.report import Report
from ..core.save_call import SaveCall
from . import inputs, outputs, pickling
from .forwards import Forward
from .jobs import Trial
from .sample import Sample

CHECK = "batch-size"


def other_batch_trials(save: SaveCall, sample: Sample, endpoints: list[Forward], report: Report) -> list[Trial]:
    """Trials at twice the batch size. Reports the check itself when there can be none."""
    flexible = [endpoint for endpoint in endpoints if _takes_any_batch(endpoint) and not _is_setter(endpoint, sample)]
    if not flexible or _declares_fixed_batch(sample):
        report.not_made(CHECK, "the batch size is fixed, or there is none" if endpoints else sample.obstacle)
        return []
    trials = []
    for endpoint in flexible:
        call, rows = inputs.doubled(endpoint.call), inputs.rows(endpoint.call) or 0
        subject = f"{endpoint.address} of {report.name} accepts any batch size and works at {rows}"
        try:
            expected = endpoint.expect(sample.snapshot, sample.tolerance, call)
        except Exception as error:
            if _has_square_companion(endpoint.call):
                report.not_made(CHECK, "the first dimension may count a graph's nodes rather than a batch")
                return []
            report.failed(CHECK, "batch-size-fixed", f"{subject}, but fails at {2 * rows}: {frames.describe(error)}")
            return []
        if (
            _follows_model(save, sample, endpoint, endpoint.call)
            and _follows_model(save, sample, endpoint, call) is False
        ):
            report.failed(CHECK, "batch-size-fixed", f"{subject}, but at {2 * rows} its outputs are not the model's")
            return []
        trials.append(Trial(endpoint.address, pickling.dumps(call), expected, CHECK))
    return trials


def _takes_any_batch(endpoint: Forward) -> bool:
    shapes = [spec.shape for spec in inputs.tensors(endpoint.specs or Call((), {})) if spec.shape.rank != 0]
    return bool(shapes and inputs.rows(endpoint.call)) and all(shape.rank and shape[0] is None for shape in shapes)


def _is_setter(endpoint: Forward, sample: Sample) -> bool:
    """A function that stores its input in a variable, and returns no rows, takes only that variable's shape."""
    shapes = [tuple(tensor.shape) for tensor in inputs.tensors(endpoint.call)]
    returns_rows = any(array.ndim for array in sample.expected[endpoint.address].arrays)
    return not returns_rows and any(tuple(variable.shape) in shapes for variable in endpoint.touched)


def _has_square_companion(call: Call) -> bool:
    shapes = [tensor.shape for tensor in inputs.tensors(call)]
    return len(shapes) > 1 and any(len(shape) == 2 and shape[0] == shape[1] for shape in shapes)


def _declares_fixed_batch(sample: Sample) -> bool:
    """Keras 3 exports any model with an open batch size, even one that says otherwise."""
    for layer in filter(kinds.is_layer, sample.routes.values()):
        shape = getattr(layer, "batch_shape", None) or getattr(layer, "_batch_input_shape", None) or [None]
        if (kinds.inherits(layer, "InputLayer") and shape[0] is not None) or (
            kinds.inherits(layer, "RNN") and layer.stateful
        ):
            return True
    return False


def _follows_model(save: SaveCall, sample: Sample, endpoint: Forward, call: Call) -> bool | None:
    """Whether each output of an endpoint is one of the model's own. None if the two can't be compared."""
    model = next((forward for forward in sample.forwards if forward.function is save.subject), None)
    given = inputs.tensors(call)
    if model is None or len(given) != 1 or len(inputs.tensors(model.call)) != 1:
        return None

    def swap(leaf: Any) -> Any:
        return given[0] if examples.is_tensor(leaf) else leaf

    try:
        own = model.expect(sample.snapshot, sample.tolerance, tf.nest.map_structure(swap, model.call))
    except Exception:
        return None
    if not all(own.unseeded().stable):
        return None
    return all(
        any(outputs.array_difference(wanted, got, sample.tolerance) is None for wanted in own.arrays)
        for got in endpoint.run(sample.snapshot, call)
    )
