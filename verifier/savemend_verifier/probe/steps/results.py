"""Compares the order in which `evaluate` returns its values, since programs unpack them."""

from __future__ import annotations

from typing import Any

from ..core import kinds, session
from .records import Training


def leave_or_compare(training: Training, model: Any) -> None:
    if kinds.is_keras3(model):
        names = model._flatten_metrics_in_order({name: name for name in model.get_metrics_result()})
    else:
        names = model.metrics_names
    order = ", ".join([names] if isinstance(names, str) else names)
    if session.settings().leaves_baseline:
        training.leave(f"[{order}]")
    elif isinstance(old := training.old(), str) and old.startswith("[") and _is_reordered(old[1:-1], order):
        training.report("failed", f"it returned {old}, and now returns [{order}]: pass `return_dict=True`")


def _is_reordered(old: str, new: str) -> bool:
    """A metric that only has another name is in its place."""
    before, after = old.split(", "), new.split(", ")
    return len(before) != len(after) or any(a != b and a in after for a, b in zip(before, after))
