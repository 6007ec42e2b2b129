"""Tells the program's own calls from those that the probe, or a save in progress, makes."""

from __future__ import annotations

import contextlib
import threading
from typing import Iterator

_thread = threading.local()


def is_programs_own() -> bool:
    return not getattr(_thread, "depth", 0)


@contextlib.contextmanager
def unobserved() -> Iterator[None]:
    _thread.depth = getattr(_thread, "depth", 0) + 1
    try:
        yield
    finally:
        _thread.depth -= 1
