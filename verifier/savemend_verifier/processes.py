"""Runs a command in a process group of its own, and leaves nothing of it behind."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

from savemend_verifier.confinement.sandbox import Sandbox

POLL_SECONDS = 0.05
GRACE_SECONDS = 2


@dataclass(frozen=True)
class Ending:
    exit_code: int | None  # None if the command was ended from here
    timed_out: bool = False


def run_group(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    log: Path,
    sandbox: Sandbox,
    timeout: float | None,
    should_stop: Callable[[], bool],
    descendants: Callable[[], Iterable[int]],
) -> Ending:
    """The groups of `descendants` end with the command's: a Jupyter kernel and `timeout` start their own."""
    deadline = None if timeout is None else time.monotonic() + timeout
    with log.open("ab") as output:

        def start(argv: Sequence[str]) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )

        with sandbox.running(start, argv) as process:
            try:
                return _wait(process, deadline, should_stop)
            finally:
                _end(process, descendants)


def _wait(process: subprocess.Popen[bytes], deadline: float | None, should_stop: Callable[[], bool]) -> Ending:
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return Ending(process.wait(POLL_SECONDS))
        if should_stop():
            return Ending(None)
        if deadline is not None and time.monotonic() > deadline:
            return Ending(None, timed_out=True)


def _end(process: subprocess.Popen[bytes], descendants: Callable[[], Iterable[int]]) -> None:
    try:
        _signal_groups(process, descendants(), signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
    finally:
        _signal_groups(process, descendants(), signal.SIGKILL)
        process.wait()


def _signal_groups(process: subprocess.Popen[bytes], descendants: Iterable[int], number: int) -> None:
    groups = {process.pid}
    for descendant in descendants:
        with contextlib.suppress(ProcessLookupError):
            groups.add(os.getpgid(descendant))
    for group in groups:
        # macOS answers with PermissionError when only zombies are left.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, number)


@contextlib.contextmanager
def exiting_on_termination() -> Iterator[None]:
    """Unwind on SIGTERM and SIGHUP as on Ctrl-C, so that child processes are ended and scratch files removed."""

    def leave(number: int, _: FrameType | None) -> None:
        raise SystemExit(128 + number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    endings = (number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP"))  # Windows has no SIGHUP
    numbers = [n for n in endings if on_main_thread and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
