"""Replaces the mirror's links to real files by things of its own, so that a write can't pass through them."""

from __future__ import annotations

import contextlib
import os
import shutil
from typing import Callable


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def leads_out(path: str, mirror: str) -> bool:
    return os.path.islink(path) and not is_under(os.path.abspath(_link_target(path)), mirror)


def link_entries(source: str, folder: str, wanted: Callable[[str], bool] = lambda _: True) -> None:
    """Link each entry of `source` that `folder` lacks."""
    try:
        names = set(os.listdir(source)) - set(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if wanted(os.path.join(source, name)):
            with contextlib.suppress(FileExistsError):
                os.symlink(os.path.join(source, name), os.path.join(folder, name))


def own_folder(path: str, mirror: str) -> None:
    """Turn a link to a real folder into a folder of links to its entries."""
    if leads_out(path, mirror) and os.path.isdir(path):
        source = os.path.realpath(path)
        # Another process of the run may be doing the same.
        with contextlib.suppress(FileNotFoundError, IsADirectoryError, PermissionError):
            os.unlink(path)
        os.makedirs(path, exist_ok=True)
        link_entries(source, path)


def own_parents(path: str, mirror: str) -> None:
    folder = mirror
    for name in os.path.dirname(path)[len(mirror) :].split(os.sep):
        folder = os.path.join(folder, name)
        _follow_inner_link(folder, mirror, own_folder)


def own_file(path: str, mirror: str, keep_content: bool) -> None:
    def own(link: str, _: str) -> None:
        if not leads_out(link, mirror):
            return
        source = os.path.realpath(link)
        if os.path.isfile(source):
            os.unlink(link)
            shutil.copyfile(source if keep_content else os.devnull, link)
        elif not os.path.exists(source):
            os.unlink(link)

    _follow_inner_link(path, mirror, own)


def _follow_inner_link(path: str, mirror: str, own: Callable[[str, str], None]) -> None:
    """A link within the mirror, such as `latest`, may end at or pass through one that leads out of it."""
    if os.path.islink(path) and not leads_out(path, mirror) and not is_under(os.path.realpath(path), mirror):
        target = os.path.abspath(_link_target(path))
        own_parents(target, mirror)
        _follow_inner_link(target, mirror, own)
    else:
        own(path, mirror)


def _link_target(path: str) -> str:
    return os.path.join(os.path.dirname(path), os.readlink(path))
