"""Imports TensorFlow once, then forks for each job on standard input, and answers with a line of JSON.

This process runs no op and imports no release, so each fork is as good as a new process.
"""

import json
import os
import signal
import sys
import tempfile
import traceback
from pathlib import Path

SECONDS_A_JOB = 300


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("the benchmark's models must not use the network")


def attempt(stage, job, progress):
    """Tells `progress` of each gate beforehand, so that a crash is put down to the right one."""
    os.chdir(job["folder"])
    with Path("log.txt").open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    tempfile.tempdir = job["folder"]  # AutoGraph removes its files at exit, which a fork skips
    sys.dont_write_bytecode = True
    sys.addaudithook(refuse_network)
    signal.alarm(SECONDS_A_JOB)
    try:
        for gate in stage(job):
            print(json.dumps({"gate": gate}), file=progress, flush=True)
        error = None
    except BaseException:
        error = traceback.format_exc()
        print(error, file=sys.stderr)
    print(json.dumps({"error": error}), file=progress, flush=True)
    sys.stdout.flush()
    sys.stderr.flush()


def in_fork(stage, job):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            attempt(stage, job, os.fdopen(writing, "w"))
        finally:
            os._exit(0)
    os.close(writing)
    answer = {}
    with os.fdopen(reading) as progress:
        for line in progress:
            answer.update(json.loads(line))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    ending = f"took over {SECONDS_A_JOB} s" if status == -signal.SIGALRM else f"ended with status {status}"
    return {"gate": "imports", "error": f"the process {ending}"} | answer


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever TensorFlow prints is no answer

    import gates

    gates.tf.debugging.disable_traceback_filtering()
    if gates.KERAS_3:
        gates.keras.config.disable_traceback_filtering()
    print(json.dumps({"keras": 3 if gates.KERAS_3 else 2}), file=answers, flush=True)
    for line in sys.stdin:
        job = json.loads(line)
        print(json.dumps(in_fork(getattr(gates, job["stage"]), job)), file=answers, flush=True)


if __name__ == "__main__":
    main()
