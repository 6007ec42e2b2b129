"""Runs a conversion under the kernel's confinement, and then puts its file in place."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from savemend_verifier import launch
from savemend_verifier.confinement.sandbox import Sandbox, require_support
from savemend_verifier.errors import CannotVerify
from savemend_verifier.mirror import Mirror
from savemend_verifier.probe.core.session import PACKAGE
from savemend_verifier.probe.trained.files import File, Refusal
from savemend_verifier.processes import run_group
from savemend_verifier.request import ModelFactory, Request
from savemend_verifier.results import Conversion

SUFFIXES = (".keras", ".weights.h5")


@dataclass(frozen=True)
class Wish:
    new: Path
    model: str | None = None  # package.module:factory
    python: str | None = None
    part: str | None = None
    added: tuple[str, ...] = ()
    overwrite: bool = False
    unconfined: bool = False


def convert(file: File, wish: Wish, root: Path, cwd: Path, say: Callable[[str], None]) -> Conversion:
    _validate(file, wish)
    with tempfile.TemporaryDirectory(prefix="savemend-", ignore_cleanup_errors=True) as temp:
        scratch = Path(temp).resolve()
        worker = _Worker(file, wish, scratch, root, cwd, say)
        made = worker.run("make")
        proof = {"why_not": "the old code would be needed"}
        if file.keras != 3:
            say("comparing with the old model")
            proof = worker.run("compare")
        put_in_place(worker.output, wish.new, overwrite=wish.overwrite)
    return Conversion(Path(file.path), wish.new, made["weights"], tuple(made["notes"]), **proof)  # type: ignore[arg-type]


def put_in_place(made: Path, target: Path, *, overwrite: bool = False) -> None:
    """Whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(prefix=".savemend-", dir=target.parent) as folder:
            staged = shutil.copyfile(made, Path(folder, "new"))
            if os.path.lexists(target) and not overwrite:
                raise CannotVerify(f"{target} has appeared meanwhile, and is left as it is")
            os.replace(staged, target)
    except OSError as error:
        raise CannotVerify(f"{target} can't be written: {error.strerror}") from error


def _validate(file: File, wish: Wish) -> None:
    new, old = wish.new.resolve(), Path(file.path).resolve()
    if os.name != "posix":
        raise CannotVerify("convert needs Linux or macOS; on Windows, run it in WSL")
    if not new.name.endswith(SUFFIXES):
        raise CannotVerify(f"{wish.new} must end in {' or '.join(SUFFIXES)}")
    if new.is_relative_to(old) or (new.exists() and old.exists() and new.samefile(old)):
        raise CannotVerify(f"{wish.new} would change the old file: give another name")
    if os.path.lexists(wish.new) and not wish.overwrite:
        raise CannotVerify(f"{wish.new} exists: give another name, or --overwrite")
    if not new.parent.is_dir():
        raise CannotVerify(f"{wish.new.parent}: no such folder")


class _Worker:
    def __init__(
        self, file: File, wish: Wish, scratch: Path, root: Path, cwd: Path, say: Callable[[str], None]
    ) -> None:
        self._folder, self._say, self._said = scratch / "run", say, 0
        self._folder.mkdir()
        self.output = self._folder / ("new.keras" if wish.new.name.endswith(".keras") else "new.weights.h5")
        # Importing the factory's module may train and save, so it gets a copy of the project, as in a verification.
        request = Request(
            ModelFactory((wish.model,) if wish.model else (), wish.python), root, cwd, unconfined=wish.unconfined
        )
        require_support(request)
        mirror = Mirror(root, self._folder / "mirror", scratch)
        boot = scratch / "boot"
        launch.copy_probe(boot)
        self._python = launch.command(request, mirror, boot)[0]
        self._python = os.path.abspath(wish.python) if wish.python and os.sep in wish.python else self._python
        if wish.model:
            mirror.build({})
        else:
            mirror.tree.mkdir(parents=True)
            os.mkdir(mirror.overlay.workshop)
        self._cwd = mirror.inside(cwd) if wish.model else self._folder
        self._env = launch.environment(request, mirror, self._folder, boot) | {"KERAS_BACKEND": "tensorflow"}
        self._env.pop("TF_USE_LEGACY_KERAS", None)
        self._sandbox = Sandbox(request, mirror.overlay)
        job = {"old": os.path.abspath(file.path), "new": str(self.output), "part": wish.part, "added": wish.added}
        paths = [str(mirror.tree), str(mirror.tree / "src")]
        (self._folder / "job.json").write_text(json.dumps({**job, "model": wish.model, "paths": paths}))
        (self._folder / "progress").touch()

    def run(self, step: str) -> dict[str, Any]:
        log, answer = self._folder / "output", self._folder / f"{step}.json"
        argv = [self._python, "-m", f"{PACKAGE}.hooks.conversion", step, str(self._folder)]
        ending = run_group(argv, self._cwd, self._env, log, self._sandbox, None, self._follow, tuple)
        self._follow()
        if not answer.exists():
            last = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise CannotVerify(f"{self._python} ended with status {ending.exit_code}, and nothing is written: {last}")
        result: dict[str, Any] = json.loads(answer.read_text())
        if "error" in result:
            raise CannotVerify(result["error"])
        if "refusal" in result:
            raise Refusal(result["refusal"])
        return result

    def _follow(self) -> bool:
        lines = (self._folder / "progress").read_text().splitlines()
        for line in lines[self._said :]:
            self._say(line)
        self._said = len(lines)
        return False
