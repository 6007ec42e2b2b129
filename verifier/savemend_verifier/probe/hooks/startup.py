"""What `sitecustomize` does in each Python that the command starts."""

from __future__ import annotations

import importlib
import os
import subprocess
import sys

from ..core import devices, examples, frames, notebooks, origins, presence, recipes, secrets, session
from ..mirror import children, filesystem, native_files, paths
from ..mirror.links import is_under
from ..mirror.paths import Use
from ..sights import building, unbuilt
from . import carrying, crashes, imports, keras_2, lines, loads, saves, steps, training, unsaved


def start() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != session.BOOT]
    if not os.path.isdir(session.FOLDER):
        _run_users_sitecustomize()
        return
    _move_into_mirror()
    session.emit("process")
    presence.announce(session.FOLDER)
    secrets.install()
    for part in (imports, filesystem, native_files, children):
        part.install()
    for part in (frames, notebooks, origins, examples, recipes, training, saves, loads, devices):
        part.install()
    settings = session.settings()
    for extra in (building, unbuilt) if settings.sends_sights else ():
        extra.install()
    if settings.is_across:
        steps.install()
    if settings.checks_unsaved:
        unsaved.install()
        carrying.install()
    if settings.forces_keras_2:
        keras_2.install()
    lines.install()
    try:
        _run_users_sitecustomize()
    finally:
        crashes.install()


def _move_into_mirror() -> None:
    """Start again if a script has led this Python back into the real project."""
    settings = session.settings()
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    script = os.path.realpath(script) if os.path.isfile(script) else ""
    if is_under(os.getcwd(), settings.root):
        os.chdir(paths.redirect(os.getcwd(), Use.FILL))
    if is_under(script, settings.root) and paths.redirect(script) != script:
        script = paths.redirect(script)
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
