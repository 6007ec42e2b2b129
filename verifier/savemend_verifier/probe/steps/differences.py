"""Names the first thing in which two training steps differ."""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from ..checks.blame import subject_of
from ..core import frames, kinds, origins
from .records import Record, Step, Training
from .watching import Weights

# Healthy ports agree to 1e-6, and the known faults show at 1e-1.
TOLERANCES = {"float16": 1e-1, "bfloat16": 3e-1}
TOLERANCE = 2e-3
WOBBLES = 10
FLOOR = 0.05  # of the tolerance on all gradients together: one that is truly zero is all rounding
KERAS_OWN = 0.15  # what a legacy optimizer, or the factor n/(n-1) in a moving variance, may account for


def report(training: Training, old: Record, new: Step, weights: Weights, steps_in_epoch: int | None = None) -> None:
    found = list(_in_kind(old.step, new, weights))
    if old.steps_in_epoch and steps_in_epoch and old.steps_in_epoch != steps_in_epoch:
        found.append((f"an epoch had {old.steps_in_epoch} steps, and has {steps_in_epoch}", None))
    if not (found or old.is_noisy):
        found += [(words + _about_labels(old), place) for words, place in _in_size(old.step, new, weights, old.wobble)]
    if found:
        training.report("failed", *found[0])
    else:
        training.report("passed", "only in part: it has noise or state of its own" if old.is_noisy else None)
        for note in _kerass_own(old.step, new):
            training.note(note)


def agree(old: Any, new: Any, tolerance: float = TOLERANCE) -> bool:
    return np.shape(old) == np.shape(new) and _error(old, new) <= tolerance


def gradient_errors(old: Step, new: Step) -> dict[int, float]:
    floor = FLOOR * float(np.sqrt(sum(np.sum(np.nan_to_num(each) ** 2) for each in old.gradients.values()))) or 1e-7
    return {n: _error(each, new.gradients[n], floor) for n, each in old.gradients.items() if n in new.gradients}


def _error(old: Any, new: Any, floor: float = 1e-7) -> float:
    old, new = (np.nan_to_num(np.asarray(each, "float64")).ravel() for each in (old, new))
    return float(np.linalg.norm(old - new) / max(float(np.linalg.norm(old)), floor))


def _in_kind(old: Step, new: Step, weights: Weights) -> Iterator[tuple[str, frames.Place | None]]:
    for number in sorted(old.gradients.keys() ^ new.gradients.keys()):
        yield _blamed(weights, number, "no longer trains" if number in old.gradients else "now trains")
    for number in sorted(old.moved.keys() ^ new.moved.keys()):
        yield _blamed(weights, number, f"{'no longer' if number in old.moved else 'now'} updates its statistics")
    for noise in sorted(old.noise ^ new.noise):
        yield f"{noise} is {'no longer' if noise in old.noise else 'now'} active", None
    for key in old.logs:
        if key not in new.logs:
            yield f"the logs lack {key!r}", None


def _in_size(old: Step, new: Step, weights: Weights, wobble: float) -> Iterator[tuple[str, frames.Place | None]]:
    tolerance = max([TOLERANCE, *(TOLERANCES.get(str(layer.compute_dtype), 0) for layer in weights.layers)])
    # Keras 3 leaves a frozen layer's penalty out of the loss that it reports, which moves no weight.
    has_idle_penalty = any(not each.trainable and getattr(each, "kernel_regularizer", None) for each in weights.layers)
    for key, value in old.logs.items():
        if _error(value, new.logs[key], 1e-3) > tolerance and not (key == "loss" and has_idle_penalty):
            yield f"the logged {key!r} was {value:.6g}, and is {new.logs[key]:.6g}", None
    errors = gradient_errors(old, new)
    for number in sorted(errors, key=lambda number: origins.serial_of(weights.owners[number])):
        if errors[number] > max(tolerance, WOBBLES * wobble):
            yield _blamed(weights, number, f"gets a gradient that is off by {errors[number]:.1%}")
    for number, change in old.moved.items():
        if (error := _error(change, new.moved[number], 1e-4)) > max(tolerance, KERAS_OWN):
            yield _blamed(weights, number, f"moves its statistics otherwise, by {error:.1%}")
    for before, after in zip(old.updates, new.updates):
        error = 0 if before.changes is None or after.changes is None else _error(before.changes, after.changes)
        if error > (KERAS_OWN if before.is_legacy else 1e-2):
            yield f"the steps of the optimizer {after.optimizer} are off by {error:.1%}", None


def _kerass_own(old: Step, new: Step) -> Iterator[str]:
    """Changes that no rewrite should undo."""
    if added := sorted(new.logs.keys() - old.logs.keys()):
        yield f"the logs now also have {', '.join(map(repr, added))}"
    for before, after in zip(old.updates, new.updates):
        if before.changes is None or after.changes is None:
            yield f"the update of the optimizer {after.optimizer} was not compared, since it can't be made again"
        elif (error := _error(before.changes, after.changes)) > TOLERANCE:
            yield f"Keras 3's {after.optimizer} steps otherwise than the legacy one, by {error:.1%}"
        if before.ignored_rate:
            yield f"the old Keras ignored the `lr=` of {before.optimizer}, and trained at its default rate"
        if old.has_sparse_gradient and after.optimizer in ("Adam", "RMSprop"):
            yield f"where a batch repeats an id, Keras 3's {after.optimizer} moves an embedding further"
    errors = [_error(change, new.moved[number], 1e-4) for number, change in old.moved.items()]
    if max(errors, default=0) > TOLERANCE:
        yield f"Keras 3 updates a moving variance without the factor n/(n-1), a change of {max(errors):.1%}"


def _blamed(weights: Weights, number: int, predicate: str) -> tuple[str, frames.Place | None]:
    owner = weights.owners[number]
    return f"{subject_of(owner)} {predicate}", origins.place_of(owner) if kinds.is_layer(owner) else None


def _about_labels(old: Record) -> str:
    labels = old.batch[1] if isinstance(old.batch, tuple) and len(old.batch) > 1 else None
    is_flat = (
        isinstance(labels, np.ndarray)
        and labels.ndim == 1
        and [np.shape(each)[1:] for each in old.outputs or ()] == [(1,)]
    )
    return "; the labels have the shape (n,), and the outputs (n, 1)" if is_flat else ""
