"""Lets the verifier find each Python of a run that is still alive, whatever process group it has moved to.

A process id alone could have been reused. So each Python locks a file named after its id, until it ends.
"""

from __future__ import annotations

import contextlib
import os

FOLDER = "processes"


def announce(run_folder: str) -> None:
    import fcntl

    with contextlib.suppress(OSError):  # a file system without locks
        descriptor = os.open(os.path.join(run_folder, FOLDER, str(os.getpid())), os.O_WRONLY | os.O_CREAT, 0o600)
        fcntl.lockf(descriptor, fcntl.LOCK_EX)


def living(run_folder: str) -> list[int]:
    import fcntl

    found = []
    for entry in os.scandir(os.path.join(run_folder, FOLDER)):
        with contextlib.suppress(OSError), open(entry, "w") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                found.append(int(entry.name))
    return found
