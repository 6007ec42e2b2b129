"""Shell commands for a Python with Keras 2 and for one with Keras 3."""

import shlex
import sys

from runtimes import QUIET, RUNTIMES


def _command(python, variables):
    return " ".join([*(f"{name}={value}" for name, value in variables.items()), shlex.quote(python)])


KERAS2_COMMAND = _command(RUNTIMES[-1].python, RUNTIMES[-1].env)
KERAS3_COMMAND = _command(sys.executable, {**QUIET, "TF_USE_LEGACY_KERAS": "0"})
