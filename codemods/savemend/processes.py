"""A pool of processes that start quickly, and leave Ctrl-C to the one that made them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

FORKS = sys.platform == "linux"  # so that a new process has all that its parent knows, at no cost


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool(size: int, start: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("fork" if FORKS else "spawn")
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(size, context, _start, (start,))
    try:
        yield executor
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A project makes millions of objects that all stay alive, and the collector would keep looking at them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            # This counts them as old, or the next allocation would set off a look at them all.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


def _start(start: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # how a pool ends the others when one has crashed
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    if start:
        start()


def _end_with_parent() -> None:
    """A parent that is killed can't end its workers, which would wait for their next job for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
