"""Has the first step of each training compared across the generations."""

from __future__ import annotations

import contextlib
import inspect
import math
import sys
import traceback
from typing import Any, Iterator, Sequence

from ..core import activity, examples, frames, kinds, optimizers, origins, patching, session
from ..core.homes import LAYERS
from . import training

MOST_TRAININGS = 6
MOST_TAPES = 3
FUNCTIONS = tuple(f"tensorflow.python.eager.{m}" for m in ("polymorphic_function.polymorphic_function", "def_function"))

_done: set[tuple[int, int]] = set()


class _Loop:
    """The program's own loop. Only its first optimizer's step is compared."""

    tapes = depth = 0
    is_done = False
    training: Any = None
    attempt: Any = None
    old: Any = None  # the old code's record, or why there is none


def install() -> None:
    optimizers.install()
    optimizers.listeners.append(_on_gradients)
    for module, trainer in examples.TRAINERS:
        for method in ("fit", "train_on_batch"):
            patching.wrap_on_import(module, f"{trainer}.{method}", _then_try)
        patching.wrap_on_import(module, f"{trainer}.evaluate", _then_note_order)
    patching.wrap_on_import("tensorflow.python.eager.backprop", "GradientTape.__enter__", _on_tape)
    patching.wrap_on_import("tensorflow.python.eager.backprop", "GradientTape.__exit__", _on_tape_end)
    patching.wrap_on_import(FUNCTIONS, "Function.__call__", _on_graph_call)
    patching.wrap_on_import(LAYERS, "Layer.__call__", _on_call)


def _then_try(train: patching.Function, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    optimizers.remember(getattr(model, "optimizer", None))
    result = train(model, *args, **kwargs)
    key = (origins.serial_of(model), id(getattr(model, "optimizer", None)))
    is_new = key not in _done and len(_done) < MOST_TRAININGS and sys.modules["tensorflow"].executing_eagerly()
    if is_new and activity.is_programs_own():
        from ..steps import fitted, records

        _done.add(key)
        new = records.new_training(type(model).__name__)
        with _contained(new):
            steps = (getattr(result, "params", None) or {}).get("steps")
            fitted.leave_or_compare(
                new, model, patching.Arguments(train, (model, *args), kwargs), steps and math.ceil(steps)
            )
    return result


def _then_note_order(evaluate: patching.Function, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    result, key = evaluate(model, *args, **kwargs), (origins.serial_of(model), 0)
    if isinstance(result, list) and key not in _done and activity.is_programs_own():
        from ..steps import records, results

        _done.add(key)
        with contextlib.suppress(Exception), activity.unobserved():  # a step of its own may log anything
            new = records.new_training("evaluate")
            results.leave_or_compare(new._replace(name="result of `evaluate`"), model)
    return result


def _is_own_loop() -> bool:
    in_keras = (training.is_fit(frame) or frame.f_code is _then_try.__code__ for frame in frames.stack())
    return not _Loop.is_done and activity.is_programs_own() and not any(in_keras)


def _loops_training() -> Any:
    from ..steps import records

    if _Loop.training is None:
        _Loop.training = records.new_training("loop")
        _Loop.old = None if session.settings().leaves_baseline else _Loop.training.old()
    return _Loop.training


def _on_graph_call(call: patching.Function, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A graph shows no values, so the loop's first steps run eagerly."""
    if _Loop.is_done or _Loop.tapes >= MOST_TAPES or not _is_step(function):
        return call(function, *args, **kwargs)
    from ..steps import looped

    try:
        with looped.eagerly():
            result = call(function, *looped.as_tensors(args), **looped.as_tensors(kwargs))
    except Exception:  # it needs a graph, or will raise in one too
        _Loop.tapes, _Loop.depth, _Loop.attempt = MOST_TAPES, 0, None
        return call(function, *args, **kwargs)
    function.get_concrete_function(*args, **kwargs)  # so that what only a graph refuses still raises
    return result


def _is_step(function: Any) -> bool:
    tf = sys.modules["tensorflow"]
    code = getattr(inspect.unwrap(function.python_function), "__code__", None)
    has_tape = code is not None and "GradientTape" in code.co_names
    return has_tape and tf.executing_eagerly() and not tf.config.functions_run_eagerly() and _is_own_loop()


def _on_tape(enter: patching.Function, tape: Any) -> Any:
    if _Loop.depth:
        _Loop.depth += 1
    elif _Loop.tapes < MOST_TAPES and sys.modules["tensorflow"].executing_eagerly() and _is_own_loop():
        from ..steps import looped

        _Loop.tapes, _Loop.attempt = _Loop.tapes + 1, None
        with _contained(_loops_training()):
            if _Loop.old is None or getattr(_Loop.old, "tape", 0) == _Loop.tapes:
                _Loop.attempt, _Loop.depth = looped.Attempt(_Loop.training, _Loop.tapes, _Loop.old), 1
    return enter(tape)


def _on_tape_end(leave: patching.Function, tape: Any, *error: Any) -> Any:
    result = leave(tape, *error)
    if _Loop.depth:
        _Loop.depth -= 1
        if not _Loop.depth:
            with _contained(_Loop.training):
                _Loop.attempt.end_forward_pass()
    return result


def _on_call(call: patching.Function, layer: Any, /, *args: Any, **kwargs: Any) -> Any:
    if _Loop.depth and kinds.is_layer(layer) and not examples.is_in_a_call():
        with contextlib.suppress(Exception), activity.unobserved():  # in a graph, there are no values
            _Loop.attempt.see_inputs(args[:1])
    return call(layer, *args, **kwargs)


def _on_gradients(optimizer: Any, pairs: Sequence[tuple[Any, Any]]) -> bool:
    if not _is_own_loop():
        return True
    current = _loops_training()
    if _Loop.attempt and not _Loop.depth:
        attempt, _Loop.attempt, _Loop.is_done = _Loop.attempt, None, True
        with _contained(current):
            _Loop.is_done = attempt.finish(optimizer, pairs)
    elif getattr(_Loop.old, "tape", 0) <= _Loop.tapes:
        _Loop.is_done = True
        _give_up(current, _Loop.old if isinstance(_Loop.old, str) else "the loop's step runs only in a graph")
    return True


@contextlib.contextmanager
def _contained(current: Any) -> Iterator[None]:
    try:
        with activity.unobserved():
            yield
    except Exception as error:
        traceback.print_exc(file=sys.__stderr__)
        _give_up(current, f"the comparison itself raised {frames.describe(error)}")


def _give_up(current: Any, reason: str) -> None:
    if session.settings().leaves_baseline:
        current.leave(reason)
    else:
        current.report("not-made", reason)
