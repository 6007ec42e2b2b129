"""A Python with one generation of Keras, and how far a model gets on it."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

GATES = ("imports", "builds", "tracks weights", "same outputs", "trains", "saves", "reloads", "exports", "serves")
VERSIONS = """\
import importlib.metadata as metadata
print(sorted(f"{each.name}=={each.version}" for each in metadata.distributions()))
"""


class Failure(NamedTuple):
    gate: str
    traceback: str

    @property
    def position(self) -> int:
        return GATES.index(self.gate)


class Runtime:
    def __init__(self, python: Path, keras: int) -> None:
        self.python = python
        self.keras = keras
        self._worker: subprocess.Popen[str] | None = None

    @functools.cached_property
    def packages(self) -> str:
        return subprocess.run([self.python, "-c", VERSIONS], check=True, capture_output=True, text=True).stdout

    def first_failure(self, job: Mapping[str, object]) -> Failure | None:
        """Building, reloading and serving have a process each."""
        failure = self.run("original", job)
        if failure and failure.gate != "exports":
            return failure
        return self.run("reloaded", job) or failure or self.run("served", job)

    def run(self, stage: str, job: Mapping[str, object]) -> Failure | None:
        worker = self._worker = self._worker or self._start()
        print(json.dumps({**job, "stage": stage}, default=str), file=worker.stdin, flush=True)
        answer = json.loads(worker.stdout.readline())
        return Failure(answer["gate"], answer["error"]) if answer["error"] else None

    def close(self) -> None:
        if self._worker:
            self._worker.communicate()

    def _start(self) -> subprocess.Popen[str]:
        # From TensorFlow 2.16, Keras 2 is the package tf-keras.
        legacy = self.keras == 2 and "'tf_keras==" in self.packages.replace("-", "_")
        settings = {
            "TF_USE_LEGACY_KERAS": str(int(legacy)),
            "KERAS_BACKEND": "tensorflow",
            "CUDA_VISIBLE_DEVICES": "-1",
            "TF_CPP_MIN_LOG_LEVEL": "2",
            "PYTHONHASHSEED": "0",
        }
        with tempfile.TemporaryFile("w+") as errors:
            worker = subprocess.Popen(
                [self.python, Path(__file__).with_name("worker.py")],
                env=os.environ | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
            if json.loads(worker.stdout.readline() or "{}").get("keras") != self.keras:
                worker.communicate()
                errors.seek(0)
                sys.exit(f"{self.python} has no TensorFlow with Keras {self.keras}\n{errors.read()[-2000:]}")
        return worker
