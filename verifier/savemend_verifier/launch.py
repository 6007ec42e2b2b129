"""The command line and the environment that load the probe into each Python that a run starts."""

import importlib.util
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from savemend_verifier.errors import CannotVerify
from savemend_verifier.mirror import Mirror
from savemend_verifier.probe.core.session import PACKAGE, VARIABLE
from savemend_verifier.probe.mirror.overlay import Use
from savemend_verifier.request import ArgvCommand, ModelFactory, Request, ShellCommand

REFERENCE = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")
PYTHONPATH_ASSIGNMENT = re.compile(r"(?<![\w$])PYTHONPATH=")
USER_FOLDER = re.compile(r"(XDG_[A-Z]+|KERAS|HF|TORCH)_HOME|\w+_CACHE(_DIR|_PATH)?|TFDS_DATA_DIR|TE?MP")
LONGEST_TMPDIR = 70  # a socket's path has about 104 bytes, and multiprocessing adds 32
SITECUSTOMIZE = f"""\
import sys

if sys.version_info >= (3, 8):
    from {PACKAGE}.hooks.startup import start

    start()
"""


def install_probe(boot: Path) -> None:
    copy_probe(boot)
    (boot / "sitecustomize.py").write_text(SITECUSTOMIZE)


def copy_probe(boot: Path) -> None:
    """So that the user's Python sees none of savemend's own environment."""
    shutil.copytree(Path(__file__).parent / "probe", boot / PACKAGE, copy_function=shutil.copyfile)
    for folder in (boot / PACKAGE, *(boot / PACKAGE).glob("*/")):
        folder.chmod(0o700)


def environment(request: Request, mirror: Mirror, folder: Path, boot: Path) -> dict[str, str]:
    env = {name: mirror.redirect(value) for name, value in os.environ.items()}
    env.update(_user_folders(env, mirror, folder))
    env.update(
        {
            VARIABLE: str(folder),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(boot), env.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUNBUFFERED": "1",
            "PWD": str(mirror.inside(request.cwd)),
            # A worktree's index and the environment can't be written to: git must not refresh, nor uv reinstall.
            "GIT_OPTIONAL_LOCKS": "0",
            "UV_NO_SYNC": "1",
            # Unlike set_memory_growth, this can't clash with the program's own device settings.
            "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        }
    )
    env.setdefault("MPLBACKEND", "Agg")  # plt.show() would wait for a window to be closed
    if request.device == "cpu":
        env["CUDA_VISIBLE_DEVICES"] = "-1"
    path = env.get("PATH", os.defpath)
    env["PATH"] = os.pathsep.join([str(_python_shims(folder / "bin", path, boot)), path])
    return env


def _user_folders(env: Mapping[str, str], mirror: Mirror, folder: Path) -> dict[str, str]:
    """The mirror's home, caches and temporary folder, so that native code too can write there and read it back."""
    folders = {"HOME": os.path.expanduser("~"), "TMPDIR": tempfile.gettempdir()}
    folders.update((name, value) for name, value in env.items() if USER_FOLDER.fullmatch(name))
    moved = {name: mirror.overlay.redirect(value, Use.FILL) for name, value in folders.items() if os.path.isabs(value)}
    if len(os.fsencode(moved["TMPDIR"])) > LONGEST_TMPDIR:
        (folder / "t").symlink_to(moved["TMPDIR"])
        moved["TMPDIR"] = str(folder / "t")
    return moved


def command(request: Request, mirror: Mirror, boot: Path) -> list[str]:
    def adapted(text: str) -> str:
        return PYTHONPATH_ASSIGNMENT.sub(lambda match: f"{match[0]}{boot}{os.pathsep}", mirror.redirect(text))

    match request.subject:
        case ShellCommand(text) if text.strip():
            return ["/bin/sh", "-c", adapted(text)]
        case ArgvCommand(argv) if argv:
            _require_executable(argv[0], request.cwd)
            return [adapted(word) for word in argv]
        case ModelFactory(references, python):
            if invalid := [reference for reference in references if not REFERENCE.fullmatch(reference)]:
                raise CannotVerify(f"--model takes package.module:factory, not {invalid[0]!r}")
            python = python or _default_python()
            _require_executable(python, request.cwd)
            return [python, "-m", f"{PACKAGE}.hooks.factory", *references]
    raise CannotVerify("the command is empty")


def _default_python() -> str:
    if importlib.util.find_spec("tensorflow"):
        return sys.executable
    return shutil.which("python") or shutil.which("python3") or sys.executable


def _require_executable(name: str, cwd: Path) -> None:
    if not shutil.which(str(cwd / name) if os.sep in name else name):
        cause = "it is not executable" if (cwd / name).exists() else "no such executable"
        raise CannotVerify(f"cannot run {name!r}: {cause}")


def _python_shims(folder: Path, path: str, boot: Path) -> Path:
    """Stand-ins for `python` that put the probe back when a shell script or a makefile sets PYTHONPATH."""
    folder.mkdir()
    for name in ("python", "python3"):
        if shutil.which(name, path=path):
            shim = folder / name
            # Leaving PATH first keeps a launcher that searches it, such as pyenv's, from coming back here.
            shim.write_text(
                "#!/bin/sh\n"
                "set -f; IFS=:; rest=\n"
                f'for entry in $PATH; do [ "$entry" = {shlex.quote(str(folder))} ] || rest=$rest:$entry; done\n'
                "PATH=${rest#:}\n"
                f'export PYTHONPATH={shlex.quote(str(boot))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
                f'exec {name} "$@"\n'
            )
            shim.chmod(0o700)
    return folder
