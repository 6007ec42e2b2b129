"""Writes a group of changes completely or not at all."""

import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from savemend.sources.changes import Change, ChangeSet

_ENDINGS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class NotWritten(Exception):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.path = path


def write(changes: ChangeSet) -> None:
    """Stage every file beside its original, then swap them all in. Raises `NotWritten` with nothing changed."""
    with _uninterrupted(), ExitStack() as cleanup:
        # The old bytes are staged too, so that undoing needs no free space.
        staged = [(c, _stage(c, c.new.data, cleanup), _stage(c, c.old.data, cleanup)) for c in changes]
        for change in changes:
            _require_unchanged(change)
        for count, (change, new, _) in enumerate(staged):
            try:
                os.replace(new, change.path)
            except OSError as error:
                for written, _, old in staged[:count]:
                    os.replace(old, written.path)
                raise NotWritten(change.path, error.strerror or str(error)) from None


def _stage(change: Change, data: bytes, cleanup: ExitStack) -> Path:
    try:
        status = change.path.stat()
        if not status.st_mode & stat.S_IWUSR or not os.access(change.path, os.W_OK):
            raise NotWritten(change.path, "it is read-only")
        descriptor, name = tempfile.mkstemp(dir=change.path.parent, prefix=".savemend-", suffix=".tmp")
        cleanup.callback(Path(name).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(name, status.st_uid, status.st_gid)
        shutil.copymode(change.path, name)
    except OSError as error:
        raise NotWritten(change.path, error.strerror or str(error)) from None
    return Path(name)


def _require_unchanged(change: Change) -> None:
    with suppress(OSError):
        if change.path.read_bytes() == change.old.data:
            return
    raise NotWritten(change.path, "it changed after savemend read it")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and termination until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {s: signal.signal(s, lambda number, _: held.append(number)) for s in _ENDINGS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for pending in held:
            signal.raise_signal(pending)
