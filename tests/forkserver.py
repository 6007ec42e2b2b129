"""Runs programs on real TensorFlow without paying for its import each time.

The server imports TensorFlow, runs no op, and forks once for each program, so no program sees another's state.
"""

import json
import os
import runpy
import signal
import subprocess
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

HANG_SECONDS = 300
HELPERS = Path(__file__).parents[1] / "golden"


class Result(NamedTuple):
    exit_code: int
    output: str


class ForkServer:
    def __init__(self, runtime):
        self._process = subprocess.Popen(
            [runtime.python, "-B", __file__],
            env={**os.environ, **runtime.env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, script):
        log = script.parent.with_name(f"{script.parent.name}.log")
        print(json.dumps([str(script), str(log)]), file=self._process.stdin, flush=True)
        return Result(int(self._process.stdout.readline()), log.read_text(errors="replace"))

    def close(self):
        self._process.communicate()


def run_program(script, log):
    signal.alarm(HANG_SECONDS)
    with open(log, "w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(script.parent)
    sys.argv, sys.path[:1] = [script.name], [str(script.parent), str(HELPERS)]
    code = 0
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as stop:
        code = int(bool(stop.code))
    except BaseException:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    os._exit(code)


def serve():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import tensorflow as tf

    tf.keras.Model  # noqa: B018 - Keras loads on first use
    for request in sys.stdin:
        script, log = json.loads(request)
        child = os.fork()
        if not child:
            run_program(Path(script), log)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=replies, flush=True)


if __name__ == "__main__":
    serve()
