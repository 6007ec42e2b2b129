"""The TensorFlow runtimes that the tests run programs on."""

import os
import sys
from dataclasses import dataclass, field

from savemend.project.pins import OLDEST_KERAS_3

QUIET = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}


@dataclass(frozen=True)
class Runtime:
    name: str
    keras: int
    python: str
    env: dict = field(hash=False)
    oldest: tuple | None = None  # the release of Keras 3, on a runtime that only shows that fixed code runs there


if tf215 := os.environ.get("SAVEMEND_TEST_TF215"):
    RUNTIMES = [Runtime("tf2.15", 2, tf215, QUIET)]
elif oldest_keras := os.environ.get("SAVEMEND_TEST_OLDEST_KERAS"):
    RUNTIMES = [Runtime("keras3.3", 3, oldest_keras, QUIET, OLDEST_KERAS_3)]
else:
    RUNTIMES = [
        Runtime("keras3", 3, sys.executable, {**QUIET, "TF_USE_LEGACY_KERAS": "0"}),
        Runtime("tf-keras", 2, sys.executable, {**QUIET, "TF_USE_LEGACY_KERAS": "1"}),
    ]
