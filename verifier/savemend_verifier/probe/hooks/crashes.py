"""Reports the exception that ends the program, or fails a test."""

from __future__ import annotations

import atexit
import os
import sys
from traceback import walk_tb
from types import ModuleType, TracebackType
from typing import Any

from ..core import frames, patching, session
from ..sights import reporting

CONFIG_FUNCTIONS = ("load_model", "deserialize_keras_object", "from_config", "get_config")

_already_reported: list[BaseException] = []


def install() -> None:
    previous = sys.excepthook

    def excepthook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        _report(error)
        previous(kind, error, traceback)

    def on_exit() -> None:
        # Typer and Rich replace the hook. pytest sets `last_value` even for an expected failure.
        is_unseen = sys.excepthook is not excepthook and "_pytest" not in sys.modules
        error = getattr(sys, "last_value", None)
        if is_unseen and error is not None and os.path.isdir(session.FOLDER):
            _report(error)

    sys.excepthook = excepthook
    atexit.register(on_exit)
    patching.wrap_on_import("IPython.core.interactiveshell", "InteractiveShell.showtraceback", _watch_ipython)
    patching.after_import("_pytest.runner", _watch_pytest)
    patching.wrap_on_import("unittest.result", "TestResult._exc_info_to_string", _watch_unittest)


def mark_reported(error: BaseException) -> None:
    _already_reported[:] = [error]


def _report(error: BaseException) -> None:
    reported = any(known in (error, error.__cause__, error.__context__) for known in _already_reported)
    at_load = any(frame.f_code.co_name in CONFIG_FUNCTIONS for frame, _ in walk_tb(error.__traceback__))
    place = frames.fields(frames.error_place(error))
    session.emit("crash", message=frames.describe(error), reported=reported, at_load=at_load, **place)
    reporting.failure(error)


def _watch_pytest(runner: ModuleType) -> None:
    # pytest asks this of each test phase, and the answer is yes for real failures only.
    def around(is_failure: patching.Function, call: Any, *args: Any, **kwargs: Any) -> Any:
        failed = is_failure(call, *args, **kwargs)
        if failed:
            _report(call.excinfo.value)
        return failed

    if hasattr(runner, "check_interactive_exception"):
        patching.wrap(runner, "check_interactive_exception", around)


def _watch_ipython(show: patching.Function, *args: Any, **kwargs: Any) -> Any:
    error = sys.exc_info()[1]
    if error is not None:
        _report(error)
    return show(*args, **kwargs)


def _watch_unittest(format_error: patching.Function, result: Any, error: Any, *args: Any) -> Any:
    _report(error[1])
    return format_error(result, error, *args)
