"""Watches models being built: the project's layer classes, and the ops that are given symbolic tensors."""

from __future__ import annotations

from typing import Any

from ..core import activity, kinds, patching
from ..core.homes import LAYERS
from . import reporting, spots, summaries

# Keras 2 wraps each TensorFlow function that is given a symbolic tensor in one of these.
OP_LAYERS = ("TFOpLambda", "SlicingOpLambda", "InstanceProperty", "InstanceMethod", "ClassMethod")

_known: set[Any] = set()


def install() -> None:
    patching.wrap_on_import(LAYERS, "Layer.__init__", _on_layer)
    patching.after_import("tensorflow", lambda module: reporting.packages())


def _on_layer(initialize: patching.Function, layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    if activity.is_programs_own():
        with reporting.harmlessly():
            if kinds.inherits(layer, *OP_LAYERS):
                _report_op()
            elif type(layer) not in _known and kinds.is_layer(layer):
                _known.add(type(layer))
                if (cls := summaries.of_class(type(layer)))["path"]:
                    reporting.send("layer-class", made_by=cls)
    return initialize(layer, *args, **kwargs)


def _report_op() -> None:
    found = spots.here()
    if found and (key := (found[0].f_code, found[0].f_lasti)) not in _known:
        _known.add(key)
        reporting.send("values", spot={**found[1], "values": spots.values_in(found[0], _holds_symbolic)})


def _holds_symbolic(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else [value]
    return any(kinds.inherits(item, "KerasTensor") for item, _ in zip(items, range(summaries.MOST_ITEMS)))
