"""Starts a run's processes so that they can write only to its scratch space, to devices and to what was allowed."""

import contextlib
import errno
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from savemend_verifier.confinement import landlock, seatbelt
from savemend_verifier.confinement.seccomp import Listener
from savemend_verifier.confinement.watcher import Watcher
from savemend_verifier.errors import CannotVerify
from savemend_verifier.probe.mirror.overlay import SHARED_MEMORY, Overlay
from savemend_verifier.request import Request

Process = subprocess.Popen[bytes]
Start = Callable[[Sequence[str]], Process]

# CUDA names its threads by writing to /proc, and won't start if it can't.
DEVICES = (Path("/dev"), Path("/proc"))
LANDLOCK_ERRORS = {
    errno.ENOSYS: "this kernel has no Landlock, or a container hides it",
    errno.EOPNOTSUPP: "Landlock is turned off in this kernel",
    errno.EPERM: "a container's seccomp profile blocks Landlock",
}


def require_support(request: Request) -> None:
    if request.unconfined:
        return
    if sys.platform == "linux":
        try:
            version = landlock.version()
        except OSError as error:
            raise _refusal(LANDLOCK_ERRORS.get(error.errno or 0, f"Landlock fails: {error.strerror}")) from error
        if version < 2:
            raise _refusal("before Linux 5.19, Landlock denies the moves between folders that a save makes")
        if request.root.resolve().is_relative_to(SHARED_MEMORY):
            raise _refusal(f"the project is in {SHARED_MEMORY}, which must stay writable for multiprocessing")
    elif not os.path.exists(seatbelt.PROGRAM):
        raise _refusal(f"{sys.platform} has neither Landlock nor sandbox-exec")


def _refusal(reason: str) -> CannotVerify:
    return CannotVerify(
        f"cannot keep the command away from your files: {reason}. "
        "--unconfined runs it anyway, and then a shell or a native library can change them"
    )


class Sandbox:
    def __init__(self, request: Request, overlay: Overlay) -> None:
        self._is_confining = not request.unconfined
        self._overlay = overlay
        self._writable = [path for path in map(Path, (*overlay.direct, SHARED_MEMORY)) if path.exists()]
        self.denied: dict[Path, Path] = {}  # each with what --allow-write would have to name
        self.unwatched_because: str | None = None

    @contextlib.contextmanager
    def running(self, start: Start, argv: Sequence[str]) -> Iterator[Process]:
        """The process and its children must have ended when the block does."""
        if not self._is_confining:
            yield start(argv)
        elif sys.platform == "linux":
            with self._under_landlock(lambda: start(argv)) as process:
                yield process
        else:
            self.unwatched_because = "sandbox-exec does not tell of them"
            yield start(seatbelt.confined(argv, self._writable))

    @contextlib.contextmanager
    def _under_landlock(self, start: Callable[[], Process]) -> Iterator[Process]:
        """Landlock and seccomp bind a thread and what it starts, so threads that end with the run take them on."""
        started: Future[Process] = Future()
        stop, stopper = os.pipe()
        with open(stop, "rb"), ThreadPoolExecutor(1) as thread, open(stopper, "wb"):
            watching = thread.submit(self._start_and_watch, start, started, stop)
            either: list[Future[Any]] = [started, watching]
            wait(either, return_when=FIRST_COMPLETED)
            if not started.done():
                watching.result()
            yield started.result()
        watching.result()

    def _start_and_watch(self, start: Callable[[], Process], started: Future[Process], stop: int) -> None:
        try:
            landlock.restrict_thread(self._writable, DEVICES)  # this confines the watcher too
        except OSError as error:
            raise _refusal(f"Landlock fails: {error}") from error
        with ThreadPoolExecutor(1) as starter:
            listener = starter.submit(self._listen).result()
            starter.submit(_settle, started, start)
            if listener:
                Watcher(self._overlay, self._writable, self.denied).serve(listener, stop)

    def _listen(self) -> Listener | None:
        try:
            return Listener()
        except OSError as error:  # a process can have one listener, and WSL or a container may have taken it
            if landlock.version() < 3:
                raise _refusal("before Linux 6.2, Landlock can't keep a file from being truncated") from error
            self.unwatched_because = f"seccomp refused a listener ({error.strerror})"
            return None


def _settle(future: Future[Process], start: Callable[[], Process]) -> None:
    try:
        future.set_result(start())
    except Exception as error:
        future.set_exception(error)
