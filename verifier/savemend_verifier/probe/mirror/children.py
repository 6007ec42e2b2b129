"""Keeps the programs that a Python starts in the run: they get the probe, and its version of the paths named."""

from __future__ import annotations

import os
import subprocess
from typing import Any

from ..core import patching, session
from . import paths
from .paths import Use


def install() -> None:
    patching.wrap(subprocess.Popen, "__init__", _start)
    patching.wrap(os, "system", _run_in_shell)


def _start(original: patching.Function, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(original, args, kwargs)
    env, command = arguments.get("env"), arguments.get("args")
    if isinstance(command, (list, tuple)):
        command = [_redirect_argument(word) for word in command]
    else:
        command = _redirect_argument(command)
    return arguments.call(
        args=command,
        env=session.with_probe(os.environ if env is None else env),
        cwd=paths.redirect(arguments.get("cwd"), Use.FILL),
    )


def _run_in_shell(original: patching.Function, command: Any) -> Any:
    return original(_redirect_argument(command))


def _redirect_argument(word: Any) -> Any:
    if not isinstance(word, (str, bytes, os.PathLike)):
        return word
    text = os.fsdecode(word)
    # A path may have spaces in it, and a lone slash is more often a separator, as in `cut -d /`.
    is_one_path = os.path.isabs(text) and text != os.sep and os.path.exists(text)
    moved = paths.redirect(text) if is_one_path else paths.redirect_words(text)
    return word if moved == text else moved
