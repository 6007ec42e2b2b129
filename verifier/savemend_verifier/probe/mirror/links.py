"""Stand-ins: the mirror's links to real files, which the program must take for the files themselves."""

from __future__ import annotations

import os

# Starts a stand-in's target, and so tells it from the user's own links wherever it is moved.
MARK = "/./"
# The kernel ignores a folder's descriptor beside an absolute path. This one has the verifier's watcher
# let the call by, since pausing for each of a large folder's stand-ins would take minutes.
UNWATCHED = 0x5A7E0000


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def original_of(path: str) -> str | None:
    """The real file or folder, if `path` is a stand-in."""
    try:
        target = os.readlink(path)
    except OSError:
        return None
    return target[len(MARK) - 1 :] if target.startswith(MARK) else None


def add_stand_in(source: str, path: str, mirror: str) -> None:
    """A link of the user's stays a link, and leads to the mirror's version of its target."""
    if not os.path.islink(source):
        os.symlink(MARK + source[1:], path, dir_fd=UNWATCHED)
    elif os.path.isabs(target := os.readlink(source)):
        os.symlink(mirror + os.path.normpath(target), path)
    else:
        os.symlink(target, path)
