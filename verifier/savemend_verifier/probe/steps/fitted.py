"""Tries a fitted model's own `train_step` on the side, with nothing applied, and puts everything back."""

from __future__ import annotations

import contextlib
import importlib
import random
from typing import Any, Callable, Iterator

import numpy as np
import tensorflow as tf

from ..checks import state
from ..core import kinds, optimizers, patching, session
from . import differences, watching
from .records import Record, Step, Training, sampled
from .watching import Weights

NUDGE = 1e-6


def leave_or_compare(training: Training, model: Any, arguments: patching.Arguments, steps: int | None) -> None:
    weights = Weights([model])
    if session.settings().leaves_baseline:
        with _put_back(model, weights):
            training.leave(_obstacle(model) or _record(model, weights, _first_batch(model, arguments), steps))
        return None
    old = training.old()
    if isinstance(old, str):
        return training.report("not-made", old)
    if not weights.fit(old.weights):
        return training.report("not-made", "the models' weights can't be paired")
    with _put_back(model, weights):
        weights.assign(old.weights)
        batch = tf.nest.map_structure(tf.convert_to_tensor, old.batch)
        outputs = _outputs(model, batch)
        if not old.is_noisy and old.outputs and not (outputs and all(map(differences.agree, old.outputs, outputs))):
            return training.report("not-made", "with the old weights, the outputs differ even in inference")
        differences.report(training, old, _step(model, weights, old.weights, batch, seed=0), weights, steps)
    return None


def _obstacle(model: Any) -> str | None:
    if hasattr(model.optimizer, "inner_optimizer"):
        return "its loss is scaled for mixed precision"
    return "it runs under a distribution strategy" if model.distribute_strategy.num_replicas_in_sync > 1 else None


def _record(model: Any, weights: Weights, batch: Any, steps: int | None) -> Record | str:
    if not all(isinstance(each, tf.Tensor) for each in tf.nest.flatten(batch)):
        return "its batches are not all dense tensors"
    start, outputs = weights.values(), _outputs(model, batch)
    first, second = (_step(model, weights, start, batch, seed) for seed in (0, 1))
    pairs = [(each, second.gradients.get(number)) for number, each in first.gradients.items()]
    is_noisy = not all(differences.agree(*pair, tolerance=1e-4) for pair in pairs if np.abs(pair[0]).max() > 1e-5)
    is_noisy |= not all(differences.agree(value, second.logs[key], 1e-4) for key, value in first.logs.items())
    # A deep model that normalises a small batch magnifies rounding many thousand times.
    random_numbers = np.random.default_rng(0)
    nudged = [each * (1 + NUDGE * random_numbers.standard_normal(np.shape(each))) for each in start]
    wobble = max(differences.gradient_errors(first, _step(model, weights, nudged, batch, 0)).values(), default=0.0)
    arrays = tf.nest.map_structure(lambda each: each.numpy(), batch)
    return Record(start, arrays, outputs, first, is_noisy, steps, wobble)


def _step(model: Any, weights: Weights, start: list[Any], batch: Any, seed: int) -> Step:
    step = Step()

    def hear(optimizer: Any, pairs: Any) -> bool:
        watching.note_gradients(step, weights, optimizer, pairs)
        return False

    weights.assign(start)
    model.reset_metrics()
    for seed_with in (random.seed, np.random.seed, tf.random.set_seed):
        seed_with(seed)
    optimizers.listeners.append(hear)
    try:
        with watching.without_noise(step, weights.layers), _as_compiled(model):
            step.logs = dict(_numbers(model.train_step(batch)))
    finally:
        optimizers.listeners.remove(hear)
    watching.note_moves(step, weights, start)
    return step


def _numbers(logs: Any) -> Iterator[tuple[str, float]]:
    for key, value in logs.items() if isinstance(logs, dict) else ():
        if isinstance(value, dict):
            yield from _numbers(value)
        elif value is not None:
            yield str(key), float(np.mean(np.asarray(value, "float64")))


def _outputs(model: Any, batch: Any) -> list[Any] | None:
    with contextlib.suppress(Exception):  # a model that only trains others has no `call`
        found = tf.nest.flatten(model(batch[0] if isinstance(batch, tuple) else batch, training=False))
        arrays = (np.asarray(each, "float64") for each in found if each.dtype.is_floating)
        return [each if each.size <= each.shape[0] else sampled(each) for each in map(np.atleast_1d, arrays)]
    return None


def _first_batch(model: Any, arguments: patching.Arguments) -> Any:
    """As Keras makes it. A generator gives its next one."""
    data = {name: arguments.get(name) for name in ("x", "y", "sample_weight", "class_weight")}
    size = arguments.get("batch_size") if "batch_size" in arguments.names else len(tf.nest.flatten(data["x"])[0])
    if kinds.is_keras3(model):
        adapters = importlib.import_module("keras.src.trainers.data_adapters")
        return next(iter(adapters.get_data_adapter(**data, batch_size=size).get_tf_dataset()))
    adapters = importlib.import_module(f"{kinds.keras_home(model)}.engine.data_adapter")
    handler = adapters.get_data_handler(**data, batch_size=size, steps_per_epoch=1, model=model, workers=1)
    return next(iter(handler._dataset))


def _as_compiled(model: Any) -> Any:
    """Keras 2 trains what was trainable when the model was compiled."""
    if kinds.is_keras3(model):
        return contextlib.nullcontext()
    return importlib.import_module(f"{kinds.keras_home(model)}.engine.training_utils").RespectCompiledTrainableState(
        model
    )


@contextlib.contextmanager
def _put_back(model: Any, weights: Weights) -> Iterator[None]:
    held = [*model.variables, *(each for metric in model.metrics for each in metric.variables)]
    others = {id(each): each for each in map(watching.plain, held) if weights.number_of(each) is None}
    saved, start = [(each, each.numpy()) for each in others.values() if isinstance(each, tf.Variable)], weights.values()
    flags: list[tuple[Callable[[bool], None], bool, bool]] = [
        (tf.config.run_functions_eagerly, tf.config.functions_run_eagerly(), True),
        (
            tf.config.experimental.enable_tensor_float_32_execution,
            tf.config.experimental.tensor_float_32_execution_enabled(),
            False,
        ),
    ]
    with contextlib.ExitStack() as afterwards:
        for switch, was, wanted in flags:
            afterwards.callback(switch, was)
            switch(wanted)
        afterwards.enter_context(state.random_state_aside())
        afterwards.callback(weights.assign, start)
        for variable, value in saved:
            afterwards.callback(variable.assign, value)
        yield
