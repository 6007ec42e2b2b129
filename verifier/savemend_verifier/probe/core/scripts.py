"""Knows which modules do the program's work when imported, and so must not be imported again."""

from __future__ import annotations

import sys

from . import frames

_scripts = {"__main__", "__mp_main__"}


def mark_running_modules() -> None:
    for frame in frames.stack():
        if frame.f_code.co_name == "<module>" and frames.is_users(frame.f_code.co_filename):
            _scripts.add(frame.f_globals.get("__name__", "__main__"))


def is_script(module: str | None) -> bool:
    loader = getattr(sys.modules.get(module or ""), "__loader__", None)
    # pytest imports test modules in ways of its own.
    return module in _scripts or (type(loader).__name__ == "AssertionRewritingHook" and _is_users(module))


def _is_users(module: str | None) -> bool:
    return frames.is_users(getattr(sys.modules[module or ""], "__file__", None) or "")


def names() -> list[str]:
    return sorted(_scripts)
