"""Checks the models that a program trains or runs, where it has not saved them by then."""

from __future__ import annotations

import atexit
import os
import sys
from collections import Counter
from typing import Any

from ..core import activity, examples, frames, kinds, origins, patching, session
from ..core.save_call import IN_MEMORY, SaveCall
from . import training

MOST_MODELS = 24

_waiting: dict[int, tuple[Any, frames.Place | None]] = {}
_done: set[int] = set()
_sorts: set[Any] = set()
_count: Counter[str] = Counter()
_process = os.getpid()


def install() -> None:
    examples.listeners.append(_on_call)
    for module, trainer in examples.TRAINERS:
        for method in ("fit", "evaluate", "predict"):
            patching.wrap_on_import(module, f"{trainer}.{method}", _then_check)
    # A kernel is killed soon after it is told to end, and a test's models are gone by then.
    patching.wrap_on_import("IPython.core.interactiveshell", "InteractiveShell.run_cell", _then_check)
    patching.wrap_on_import("_pytest.python", "Function.runtest", _then_check)
    # Hooks run in reverse order, and this one needs TensorFlow as it was.
    patching.after_import("tensorflow", _check_at_exit)


def _check_at_exit(tensorflow: Any) -> None:
    atexit.register(_at_exit)


def note_saved(parts: list[Any]) -> None:
    _done.update(map(origins.serial_of, filter(kinds.is_layer, parts)))


def _on_call(callee: Any, result: Any) -> None:
    if not (kinds.inherits(callee, "Model") and activity.is_programs_own()) or examples.is_in_a_call():
        return
    is_symbolic = any(kinds.inherits(leaf, "KerasTensor") for leaf in sys.modules["tensorflow"].nest.flatten(result))
    if not is_symbolic and len(_waiting) < MOST_MODELS:
        _waiting.setdefault(origins.serial_of(callee), (callee, origins.place_of(callee)))


def _then_check(run: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    result = run(*args, **kwargs)
    # Not from `fit`'s own validation, nor from a callback.
    if _waiting and activity.is_programs_own() and not any(map(training.is_fit, frames.stack())):
        _check_waiting()
    return result


def _at_exit() -> None:
    if os.getpid() == _process and os.path.isdir(session.FOLDER) and getattr(sys, "last_value", None) is None:
        _check_waiting()


def _check_waiting() -> None:
    while _waiting and sys.modules["tensorflow"].executing_eagerly():
        serial = next(iter(_waiting))
        model, place = _waiting.pop(serial)
        # One line in a loop makes many models of a sort.
        sort = (type(model), place, len(model.weights), os.environ.get("PYTEST_CURRENT_TEST"))
        if serial not in _done and sort not in _sorts and len(_sorts) < MOST_MODELS and model.built:
            _done.add(serial)
            _sorts.add(sort)
            _check(model, place)


def _check(model: Any, place: frames.Place | None) -> None:
    from ..checks import inspection
    from ..generations import old_code

    kind = type(model).__name__
    _count[kind] += 1
    name = f"{kind} {_count[kind]}"
    with activity.unobserved():
        arguments = patching.Arguments(kinds.frameworks_own(model, "save_weights"), (model, name), {})
        save = SaveCall(IN_MEMORY, "weights", "weights-h5", model, name, arguments)
        inspection.inspect(save, place, old_code.leave_or_compare)
