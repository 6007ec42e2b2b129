"""What `sitecustomize` does in each Python that the command starts."""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
from typing import Any

from . import (
    crashes,
    devices,
    examples,
    filesystem,
    frames,
    imports,
    lines,
    loads,
    notebooks,
    origins,
    patching,
    paths,
    presence,
    saves,
    secrets,
    session,
    training,
)
from .links import is_under


def start() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != session.BOOT]
    if not os.path.isdir(session.FOLDER):
        _run_users_sitecustomize()
        return
    _move_into_mirror()
    session.emit("process")
    presence.announce(session.FOLDER)
    secrets.install()
    for part in (imports, filesystem, frames, notebooks, origins, examples, training, saves, loads, devices):
        part.install()
    patching.wrap(subprocess.Popen, "__init__", _keep_probe_in_child)
    lines.install()
    try:
        _run_users_sitecustomize()
    finally:
        crashes.install()


def _move_into_mirror() -> None:
    """Start again if a script has led this Python back into the real project."""
    cwd, script = os.getcwd(), sys.argv[0] if getattr(sys, "argv", None) else ""
    is_real_script = os.path.isfile(script) and paths.in_project(os.path.realpath(script))
    script = paths.redirect(os.path.realpath(script)) if is_real_script else script
    if paths.in_project(cwd):
        os.chdir(paths.redirect(cwd))
    if is_real_script and is_under(os.path.realpath(script), session.settings().mirror):
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        os.execv(sys.executable, [sys.executable, *flags, script, *sys.argv[1:]])


def _run_users_sitecustomize() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


def _keep_probe_in_child(original: patching.Function, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(original, args, kwargs)
    env = arguments.get("env")
    return arguments.call(
        env=session.with_probe(os.environ if env is None else env), cwd=paths.redirect(arguments.get("cwd"))
    )
