"""Sees the writes of every program in a run, which Landlock would deny without a word.

It makes the mirror ready for those that go there, so that a shell too can change a linked file, and it names the rest.
"""

import contextlib
import errno
import os
import select
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from savemend_verifier.confinement.seccomp import Listener, Paused
from savemend_verifier.probe.mirror.links import is_under
from savemend_verifier.probe.mirror.overlay import ON_THE_LINK, Overlay, Use, destination

# An answer can wait for a lock whose holder waits for an answer, so each waiting call needs a thread.
MOST_THREADS = 4096


class Watcher:
    def __init__(self, overlay: Overlay, writable: Sequence[Path], denied: dict[Path, Path]) -> None:
        self._overlay = overlay
        self._writable = [str(path) for path in writable]
        self._denied = denied

    def serve(self, listener: Listener, stop: int) -> None:
        """Answer until the descriptor `stop` can be read, or no process is left."""
        poll = select.poll()
        poll.register(listener.descriptor, select.POLLIN)
        poll.register(stop, select.POLLIN)
        with contextlib.closing(listener), ThreadPoolExecutor(MOST_THREADS) as threads:
            while poll.poll() == [(listener.descriptor, select.POLLIN)]:
                with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller was interrupted or killed
                    threads.submit(self._answer, listener, listener.receive())

    def _answer(self, listener: Listener, paused: Paused) -> None:
        error = 0
        try:
            targets = list(paused.targets())
            if not any(is_under(path, self._overlay.workshop) for path, _ in targets):
                denied = [use for path, use in targets if not self._admit(path, use)]
                # Before Linux 6.2, Landlock doesn't see a file being emptied.
                error = errno.EACCES if denied and (paused.call.escapes_landlock or Use.OVERWRITE in denied) else 0
        finally:
            listener.answer(paused, error)

    def _admit(self, path: str, use: Use) -> bool:
        overlay, follow = self._overlay, use not in ON_THE_LINK
        reached = destination(path, follow)
        if is_under(path, overlay.scratch) and not is_under(reached, overlay.scratch):
            with contextlib.suppress(OSError):  # such as a full disk; the write is then denied
                overlay.redirect(path, use)
            reached = destination(path, follow)
        if use is Use.FILL or any(is_under(reached, folder) for folder in self._writable):
            return True
        seen = overlay.locate(path, follow)
        # /dev/stdout and /proc/self mean something else here.
        if seen.is_direct or _fails_anyway(reached, use, exists_for_the_run=os.path.lexists(seen.place)):
            return True
        needs_folder = use in ON_THE_LINK or not os.path.exists(reached)
        self._denied[Path(reached)] = nearest_folder(reached) if needs_folder else Path(reached)
        return False


def _fails_anyway(path: str, use: Use, exists_for_the_run: bool) -> bool:
    if not os.path.lexists(path):
        if use is Use.REMOVE and not exists_for_the_run:
            return True
        return any(map(os.path.isfile, Path(path).parents)) or not os.access(nearest_folder(path), os.W_OK)
    is_owned = os.lstat(path).st_uid == os.geteuid()
    may_change = is_owned or os.access(os.path.dirname(path) if use in ON_THE_LINK else path, os.W_OK)
    return use is Use.CREATE or not may_change


def nearest_folder(path: str) -> Path:
    return next(filter(os.path.isdir, Path(path).parents), Path("/"))
