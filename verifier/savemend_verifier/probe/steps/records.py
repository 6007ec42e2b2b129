"""What a training step did, in terms that both generations share, and how it gets from the old run to the new."""

from __future__ import annotations

import contextlib
import os
import pickle
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ..core import frames, session

MOST_NUMBERS = 4096  # that are kept of each weight's gradient


class Update(NamedTuple):
    """What a new optimizer with the program's settings does to a small weight in its first steps."""

    optimizer: str
    changes: Any  # None if it can't be made again
    is_legacy: bool
    ignored_rate: bool  # whether Keras 2 passed over an `lr=`, which `changes` then honour


@dataclass
class Step:
    gradients: dict[int, Any] = field(default_factory=dict)  # by the weight's number
    moved: dict[int, Any] = field(default_factory=dict)  # the changes that the forward pass made, as to a moving mean
    noise: set[str] = field(default_factory=set)  # each kind of random layer that was active, with its strength
    logs: dict[str, float] = field(default_factory=dict)
    updates: list[Update] = field(default_factory=list)
    has_sparse_gradient: bool = False


@dataclass
class Record:
    weights: list[Any]
    batch: Any
    outputs: Any  # in inference, by which a pairing of the weights can be checked; None if the model has no `call`
    step: Step
    is_noisy: bool = False  # whether something draws random numbers that can't be turned off
    steps_in_epoch: int | None = None
    wobble: float = 0.0  # how far rounding alone moves a gradient
    tape: int = 0  # in a loop of the program's own, which of its tapes recorded the step


class Training(NamedTuple):
    key: str  # the same in the runs of the old and the new code
    name: str
    place: frames.Place | None

    def leave(self, record: Record | str) -> None:
        """A string says why there is no record."""
        with open(os.path.join(session.FOLDER, f"training-{self.key}"), "wb") as file:
            pickle.dump(record if isinstance(record, str) else _portable(record), file, protocol=4)

    def old(self) -> Record | str:
        path = os.path.join(session.settings().baseline or "", f"training-{self.key}")
        if not (os.path.exists(path) and os.path.getsize(path)):
            return "the old code did not get as far as this training"
        with open(path, "rb") as file:
            found = pickle.load(file)
        return found if isinstance(found, str) else _restored(found)

    def report(self, outcome: str, reason: str | None = None, place: frames.Place | None = None) -> None:
        where = frames.fields(place or self.place)
        session.emit("training", key=self.key, target=self.name, outcome=outcome, reason=reason, **where)

    def note(self, message: str) -> None:
        session.emit("note", message=message, **frames.fields(self.place))


def new_training(kind: str) -> Training:
    number = 0
    while True:
        number += 1
        path = os.path.join(session.FOLDER, f"training-{kind}-{number}")
        with contextlib.suppress(FileExistsError), open(path, "x"):
            return Training(f"{kind}-{number}", f"training of {kind} {number}", frames.current_place())


def sampled(values: Any) -> Any:
    flat = np.asarray(tf.convert_to_tensor(values), "float64").ravel()
    return flat[:: max(1, flat.size // MOST_NUMBERS)].copy()


class _Array(NamedTuple):
    """One NumPy's pickles don't load in another."""

    dtype: str
    shape: tuple[int, ...]
    data: Any


def _portable(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        array = np.asarray(value)
        return _Array(
            array.dtype.str, array.shape, array.ravel().tolist() if array.dtype == object else array.tobytes()
        )
    return _mapped(_portable, value)


def _restored(value: Any) -> Any:
    if isinstance(value, _Array):
        is_text = isinstance(value.data, list)
        flat = np.array(value.data, object) if is_text else np.frombuffer(value.data, value.dtype)
        return flat.reshape(value.shape)
    return _mapped(_restored, value)


def _mapped(change: Any, value: Any) -> Any:
    if isinstance(value, (Record, Step)):
        return type(value)(**_mapped(change, vars(value)))
    if isinstance(value, Update):
        return Update(*map(change, value))
    if isinstance(value, dict):
        return {key: change(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(change, value))
    return value
