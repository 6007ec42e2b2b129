"""Sends Python's own file functions through `paths.redirect`."""

from __future__ import annotations

import builtins
import functools
import io
import os
import shutil
import sys
from typing import Any

from ..core import notebooks, patching
from ..core.patching import Function
from . import links, listings, paths
from .paths import Use, redirect

OS_FUNCTIONS = {
    Use.READ: ("stat", "statvfs", "access", "listxattr", "getxattr"),
    Use.INSPECT: ("lstat", "readlink"),
    Use.LIST: ("listdir",),
    Use.CREATE: ("mkdir", "mkfifo", "mknod"),
    Use.UPDATE: ("truncate", "chmod", "chown", "chflags", "utime", "setxattr", "removexattr"),
    Use.REPLACE: ("remove", "unlink", "rmdir"),
    Use.FILL: ("chdir",),  # from there, a shell's relative paths stay in the mirror too
}
# These copy file functions when they are imported, which may be before the probe is.
EARLY_BINDERS = {
    "bz2": (),
    "tarfile": (),
    "tokenize": (),
    "pathlib": ("_NormalAccessor",),
    "glob": ("_StringGlobber",),
    "tempfile": ("_TemporaryFileCloser",),
}


def install() -> None:
    arounds: dict[str, Function] = {
        "open": _os_open,
        "scandir": listings.scandir,
        "rename": move,
        "replace": move,
        "symlink": _symlink,
        "link": _hard_link,
    }
    arounds.update((name, functools.partial(on_path, use)) for use, names in OS_FUNCTIONS.items() for name in names)
    patched = [_patch(os, name, around) for name, around in arounds.items() if hasattr(os, name)]
    patched += [_patch(io, "open", _open), _patch(io, "open_code", functools.partial(on_path, Use.READ))]
    builtins.open = io.open
    patching.wrap(shutil, "rmtree", remove_tree)
    _rebind({id(builtin.original): builtin for builtin in patched})


def _patch(module: Any, name: str, around: Function) -> _Builtin:
    builtin = _Builtin(getattr(module, name), around)
    setattr(module, name, builtin)
    return builtin


def _rebind(patched: dict[int, _Builtin]) -> None:
    for module in filter(None, map(sys.modules.get, EARLY_BINDERS)):
        classes = filter(None, map(vars(module).get, EARLY_BINDERS[module.__name__]))
        for owner in (module, *classes):
            for name, value in list(vars(owner).items()):
                value = value.__func__ if isinstance(value, staticmethod) else value
                if id(value) in patched:
                    setattr(owner, name, patched[id(value)])
                elif owner is not module and (defaults := getattr(value, "__defaults__", None)):
                    value.__defaults__ = tuple(patched.get(id(default), default) for default in defaults)


class _Builtin:
    """Stands in for a built-in function. Like one, it doesn't bind as a method and is in `os.supports_*`."""

    autograph_info__ = None

    def __init__(self, original: Function, around: Function) -> None:
        self.original = original
        self._around = around
        functools.update_wrapper(self, original)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._around(self.original, *args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.original

    def __hash__(self) -> int:
        return hash(self.original)

    def __reduce__(self) -> tuple[Any, ...]:
        return _builtin_named, (self.original.__name__, self in (io.open, io.open_code))


def _builtin_named(name: str, is_in_io: bool) -> Any:
    return getattr(io if is_in_io else os, name)


def use_of_mode(mode: Any) -> Use:
    mode = str(mode)
    if "x" in mode or mode == "w-":  # the latter is h5py's spelling
        return Use.CREATE
    return Use.OVERWRITE if "w" in mode else Use.UPDATE if "a" in mode or "+" in mode else Use.READ


def _open(original: Function, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    # An opener decides for itself what to open, and comes through `os.open`.
    use = use_of_mode(mode)
    file = file if kwargs.get("opener") else redirect(file, use)
    if use is Use.READ:
        notebooks.note_read(file)
    return original(file, mode, *args, **kwargs)


def _os_open(original: Function, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
    return on_path(Use.of_flags(flags), original, path, flags, *args, **kwargs)


def on_path(use: Use, original: Function, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is None:
        if kwargs.get("follow_symlinks") is False and (use is Use.READ or (args and os.path.islink(args[0]))):
            use = Use.INSPECT if use is Use.READ else Use.REMOVE
        if args:
            args = (redirect(args[0], use), *args[1:])
        elif "path" in kwargs:
            kwargs["path"] = redirect(kwargs["path"], use)
    return original(*args, **kwargs)


def move(original: Function, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("src_dir_fd") is None and kwargs.get("dst_dir_fd") is None:
        src, dst = redirect(src, Use.REPLACE), redirect(dst, Use.REPLACE)
    return original(src, dst, *args, **kwargs)


def _symlink(original: Function, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is None:
        dst = redirect(dst, Use.CREATE)
        if os.path.isabs(src) and _is_mirrored(dst):
            src = redirect(src)
    return original(src, dst, *args, **kwargs)


def _hard_link(original: Function, src: Any, dst: Any, **kwargs: Any) -> Any:
    if kwargs.get("src_dir_fd") is None and kwargs.get("dst_dir_fd") is None:
        # A second name for a real file would be a way to write to it.
        src, dst = redirect(src, Use.UPDATE), redirect(dst, Use.CREATE)
    return original(src, dst, **kwargs)


def remove_tree(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is not None:
        return original(path, *args, **kwargs)
    is_remote = isinstance(path, str) and paths.URL.match(path)
    path = redirect(path, Use.REMOVE)
    if is_remote and not os.path.exists(path):
        return None
    if _is_mirrored(path) and os.path.isdir(path):
        name = os.fsdecode(path).rstrip(os.sep)
        if paths.without_redirection(links.original_of, name):
            return paths.without_redirection(os.unlink, name)
        if original.__module__ != "shutil":  # TensorFlow's own function would follow the stand-ins below
            return shutil.rmtree(name)
    return original(path, *args, **kwargs)


def _is_mirrored(path: Any) -> bool:
    overlay = paths.overlay()
    return not paths.without_redirection(overlay.locate, os.path.abspath(os.fsdecode(path)), False).is_direct
