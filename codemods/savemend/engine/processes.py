"""A pool of processes that start quickly, and leave Ctrl-C to the one that made them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

_FORKS = sys.platform == "linux"  # so that a new process has all that its parent knows, at no cost
# Neighbours need the same other files, so a process takes long runs of them.
_TASKS_PER_PROCESS = 6
Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool(size: int, start: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    context = multiprocessing.get_context("fork" if _FORKS else "spawn")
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


def isolated(
    work: Callable[[Shared, Item], Answer], shared: Shared, items: Sequence[Item], workers: int
) -> Iterator[Answer | None]:
    """The answers in order, with None for an item on which its process crashed. With no workers, this one works."""
    if not workers:
        yield from (work(shared, item) for item in items)
        return

    def until_crash(some: Sequence[Item], size: int, chunk: int) -> Iterator[Answer]:
        with suppress(BrokenProcessPool), pool(size, partial(_take_on, work, shared)) as executor:
            yield from executor.map(_work, some, chunksize=chunk)

    done, size = 0, min(workers, len(items))
    while done < len(items):
        chunk = 1 + len(items) // (size * _TASKS_PER_PROCESS)
        for answer in until_crash(items[done:], size, chunk):
            done += 1
            yield answer
        # Any of the items in flight may be the cause, so go through them one by one.
        suspects = items[done : done + (size + 1) * chunk]
        answers: list[Answer | None] = list(until_crash(suspects, 1, 1)) if suspects else []
        answers += [None] * (len(answers) < len(suspects))
        done += len(answers)
        yield from answers


_task: Callable[[Any], Any]


def _take_on(work: Callable[[Any, Any], Any], shared: object) -> None:
    global _task
    _task = partial(work, shared)


def _work(item: object) -> Any:
    return _task(item)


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
