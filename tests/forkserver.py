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


class Raised(NamedTuple):
    """The exception that ended a program. `line` is the last line of the program's own that it passed through."""

    kind: str
    message: str
    line: str


class Result(NamedTuple):
    exit_code: int
    output: str
    raised: Raised | None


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
        report = log.with_suffix(".raised")
        report.unlink(missing_ok=True)
        print(json.dumps([str(script), str(log), str(report)]), file=self._process.stdin, flush=True)
        exit_code = int(self._process.stdout.readline())
        raised = Raised(*json.loads(report.read_text())) if report.exists() else None
        return Result(exit_code, log.read_text(errors="replace"), raised)

    def close(self):
        self._process.communicate()


def described(error, *folders):
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if any(map(Path(frame.filename).is_relative_to, folders))]
    return Raised(type(error).__name__, str(error), lines[-1] if lines else "")


def run_program(script, log, report):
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
    except BaseException as error:
        traceback.print_exc()
        report.write_text(json.dumps(described(error, script.parent, HELPERS)))
        code = 1
    sys.stdout.flush()
    os._exit(code)


def serve():
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import tensorflow as tf

    tf.keras.Model  # noqa: B018 - Keras loads on first use
    for request in sys.stdin:
        script, log, report = map(Path, json.loads(request))
        child = os.fork()
        if not child:
            run_program(script, log, report)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=replies, flush=True)


if __name__ == "__main__":
    serve()
