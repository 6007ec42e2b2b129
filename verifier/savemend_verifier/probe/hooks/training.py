"""Cuts `fit` to two steps, with its callbacks still firing."""

from __future__ import annotations

import contextlib
import importlib
from types import FrameType
from typing import Any, Iterator

from ..core import examples, kinds, patching, scripts, session

STEPS = 2


def install() -> None:
    for module, trainer in examples.TRAINERS:
        patching.wrap_on_import(module, f"{trainer}.fit", _fit)


def is_fit(frame: FrameType) -> bool:
    return frame.f_code is _fit.__code__


def _fit(fit: patching.Function, model: Any, *args: Any, **kwargs: Any) -> Any:
    scripts.mark_running_modules()
    arguments = patching.Arguments(fit, (model, *args), kwargs)
    replaced = {"x": examples.remember_data(model, arguments.get("x"))}
    if session.settings().full_training:
        return arguments.call(**replaced)

    validates = arguments.get("validation_data") is not None or bool(arguments.get("validation_split"))
    if validates:
        replaced.update(validation_steps=1, validation_freq=1)
    given = arguments.get("callbacks")
    stopper = _stopper(model, validates)
    if hasattr(given, "callbacks"):  # a CallbackList has been set up already
        stopper.set_model(model)
        stopper.set_params({"epochs": arguments.get("epochs", 1)})
        callbacks = given.callbacks = [*given.callbacks, stopper]
        given._should_call_train_batch_hooks = True
    else:
        import tensorflow as tf

        callbacks = replaced["callbacks"] = [*tf.nest.flatten(given or []), stopper]
    try:
        with _checkpoints_due(callbacks):
            return arguments.call(**replaced)
    finally:
        callbacks.remove(stopper)


def _stopper(model: Any, cuts_validation: bool) -> Any:
    base: Any = importlib.import_module(f"{kinds.keras_home(model)}.callbacks").Callback

    class Stopper(base):  # type: ignore[misc]
        steps = epoch = 0

        def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
            self.epoch = epoch

        def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
            self.steps += 1
            is_last = self.epoch + 1 == self.params.get("epochs") and batch + 1 == self.params.get("steps")
            if self.steps >= STEPS and not is_last:
                self.model.stop_training = True
                session.emit("cut")

        def on_test_end(self, logs: Any = None) -> None:
            if cuts_validation:
                session.emit("cut")

    return Stopper()


@contextlib.contextmanager
def _checkpoints_due(callbacks: list[Any]) -> Iterator[None]:
    """A checkpoint every so many batches or epochs would never come."""
    changed = [
        (callback, name, getattr(callback, name))
        for callback in callbacks
        if kinds.inherits(callback, "ModelCheckpoint")
        for name in ("save_freq", "period")
        if isinstance(getattr(callback, name, None), int)
    ]
    for callback, name, _ in changed:
        setattr(callback, name, 1)
    try:
        yield
    finally:
        for callback, name, value in changed:
            setattr(callback, name, value)
