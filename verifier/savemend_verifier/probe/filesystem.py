"""Sends the file functions of Python, TensorFlow and h5py through `paths.redirect`."""

from __future__ import annotations

import builtins
import functools
import io
import os
import shutil
from typing import Any

from . import links, notebooks, patching, paths, session
from .patching import Arguments, Function
from .paths import Use, redirect

OS_FUNCTIONS = {
    Use.READ: ("stat", "access", "chdir", "listxattr", "getxattr"),
    Use.INSPECT: ("lstat", "readlink"),
    Use.LIST: ("listdir", "scandir"),
    Use.UPDATE: ("truncate", "chmod", "utime", "setxattr"),
    Use.REMOVE: ("remove", "unlink", "rmdir"),
}
FILE_IO = "tensorflow.python.lib.io.file_io"
CHECKPOINTS = ("tensorflow.python.checkpoint.checkpoint", "tensorflow.python.training.tracking.util")
DATASETS = "tensorflow.python.data.ops"
# These reach the disk from C++: module, function, and the use of each path argument.
NATIVE_FUNCTIONS: list[tuple[str | tuple[str, ...], str, dict[str, Use]]] = [
    (FILE_IO, "file_exists_v2", {"path": Use.READ}),
    (FILE_IO, "is_directory_v2", {"path": Use.READ}),
    (FILE_IO, "stat_v2", {"path": Use.READ}),
    (FILE_IO, "list_directory_v2", {"path": Use.LIST}),
    (FILE_IO, "create_dir_v2", {"path": Use.CREATE}),
    (FILE_IO, "recursive_create_dir_v2", {"path": Use.CREATE}),
    (FILE_IO, "delete_file_v2", {"path": Use.REMOVE}),
    (FILE_IO, "copy_v2", {"src": Use.READ, "dst": Use.OVERWRITE}),
    (CHECKPOINTS, "TrackableSaver.restore", {"save_path": Use.READ}),
    ("tensorflow.python.training.py_checkpoint_reader", "NewCheckpointReader", {"filepattern": Use.READ}),
    ("tensorflow.python.training.saver", "Saver.save", {"save_path": Use.CHECKPOINT}),
    ("tensorflow.python.training.saver", "Saver.restore", {"save_path": Use.READ}),
    ("tensorflow.python.saved_model.builder_impl", "_SavedModelBuilder.__init__", {"export_dir": Use.SAVE}),
    ("tensorflow.python.saved_model.loader_impl", "SavedModelLoader.__init__", {"export_dir": Use.READ}),
    ("tensorflow.python.saved_model.load", "load_partial", {"export_dir": Use.READ}),
    ("tensorflow.lite.python.lite", "TFLiteSavedModelConverterV2.__init__", {"saved_model_dir": Use.READ}),
    ("tensorflow.lite.python.interpreter", "Interpreter.__init__", {"model_path": Use.READ}),
    ("tensorflow.python.ops.summary_ops_v2", "create_file_writer_v2", {"logdir": Use.FILL}),
    ("tensorflow.python.ops.lookup_ops", "TextFileInitializer.__init__", {"filename": Use.READ}),
    ("tensorflow.python.ops.io_ops", "read_file", {"filename": Use.READ}),
    ("tensorflow.python.ops.gen_io_ops", "write_file", {"filename": Use.OVERWRITE}),
    ("tensorflow.python.lib.io.tf_record", "TFRecordWriter.__init__", {"path": Use.OVERWRITE}),
    (f"{DATASETS}.readers", "_create_or_validate_filenames_dataset", {"filenames": Use.READ}),
    (f"{DATASETS}.dataset_ops", "DatasetV2.cache", {"filename": Use.CREATE}),
    (f"{DATASETS}.dataset_ops", "DatasetV2.save", {"path": Use.FILL}),
    (f"{DATASETS}.load_op", "_load", {"path": Use.READ}),
]


def install() -> None:
    builtins.open = io.open = _Builtin(io.open, _open)
    for use, names in OS_FUNCTIONS.items():
        for name in names:
            if hasattr(os, name):
                setattr(os, name, _Builtin(getattr(os, name), functools.partial(_on_path, use)))
    others: dict[str, Function] = {
        "open": _os_open,
        "mkdir": _mkdir,
        "rename": _move,
        "replace": _move,
        "symlink": _link,
        "link": _link,
    }
    for name, around in others.items():
        setattr(os, name, _Builtin(getattr(os, name), around))
    patching.wrap(shutil, "rmtree", _remove_tree)

    for modules, name, uses in NATIVE_FUNCTIONS:
        patching.wrap_on_import(modules, name, functools.partial(_on_arguments, uses))
    patching.wrap_on_import("sqlite3.dbapi2", "connect", _open_database)
    patching.wrap_on_import(FILE_IO, "FileIO.__init__", _open_object)
    patching.wrap_on_import("h5py._hl.files", "File.__init__", _open_object)
    patching.wrap_on_import(FILE_IO, "rename_v2", _move)
    patching.wrap_on_import(FILE_IO, "delete_recursively_v2", _remove_tree)
    patching.wrap_on_import(FILE_IO, "get_matching_files_v2", _match_files)
    patching.wrap_on_import(CHECKPOINTS, "TrackableSaver.save", _write_checkpoint)


class _Builtin:
    """Stands in for a built-in function. Like one, it doesn't bind as a method and is in `os.supports_*`."""

    autograph_info__ = None

    def __init__(self, original: Function, around: Function) -> None:
        self._original = original
        self._around = around
        functools.update_wrapper(self, original)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._around(self._original, *args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._original

    def __hash__(self) -> int:
        return hash(self._original)

    def __reduce__(self) -> tuple[Any, ...]:
        return _builtin_named, (self._original.__name__, self is io.open)


def _builtin_named(name: str, is_open: bool) -> Any:
    return getattr(io if is_open else os, name)


def _use_of(mode: Any) -> Use:
    mode = str(mode)
    if "w" in mode:
        return Use.OVERWRITE
    return Use.UPDATE if "a" in mode or "+" in mode else Use.CREATE if "x" in mode else Use.READ


def _open(original: Function, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
    # An opener decides for itself what to open, and comes through `os.open`.
    use = _use_of(mode)
    file = file if kwargs.get("opener") else redirect(file, use)
    if use is Use.READ:
        notebooks.note_read(file)
    return original(file, mode, *args, **kwargs)


def _os_open(original: Function, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
    use = Use.OVERWRITE if flags & os.O_TRUNC else Use.UPDATE if flags & (os.O_WRONLY | os.O_RDWR) else Use.READ
    return _on_path(use, original, path, flags, *args, **kwargs)


def _mkdir(original: Function, path: Any, mode: int = 0o777, **kwargs: Any) -> None:
    _on_path(Use.CREATE, original, path, mode, **kwargs)
    if mode == 0o700 and kwargs.get("dir_fd") is None:  # as tempfile and pytest make theirs
        paths.note_private_folder(os.fsdecode(path))


def _on_path(use: Use, original: Function, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is None:
        if args:
            args = (redirect(args[0], use), *args[1:])
        elif "path" in kwargs:
            kwargs["path"] = redirect(kwargs["path"], use)
    return original(*args, **kwargs)


def _move(original: Function, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("src_dir_fd") is None and kwargs.get("dst_dir_fd") is None:
        src = redirect(src, Use.REMOVE)
        # A save is often written under another name, then moved into place.
        dst = redirect(dst, Use.SAVE if paths.is_runs_own(os.path.abspath(os.fsdecode(src))) else Use.REMOVE)
    return original(src, dst, *args, **kwargs)


def _link(original: Function, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    if all(value is None for name, value in kwargs.items() if name.endswith("dir_fd")):
        src, dst = redirect(src) if os.path.isabs(src) else src, redirect(dst, Use.CREATE)
    return original(src, dst, *args, **kwargs)


def _remove_tree(original: Function, path: Any, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("dir_fd") is None:
        path = redirect(path, Use.REMOVE)
        mirror, absolute = session.settings().mirror, os.path.abspath(os.fsdecode(path))
        if links.is_under(absolute, mirror):
            if links.leads_out(absolute, mirror):
                return os.unlink(absolute)
            # TensorFlow's own function would follow the links below.
            if original.__module__ != "shutil" and os.path.isdir(absolute):
                return shutil.rmtree(absolute)
    return original(path, *args, **kwargs)


def _on_arguments(uses: dict[str, Use], original: Function, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    replaced = {}
    for name, use in uses.items():
        path = arguments.get(name)
        if path is not None:
            replaced[name] = [redirect(p, use) for p in path] if isinstance(path, list) else redirect(path, use)
    return arguments.call(**replaced)


def _open_object(original: Function, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    return arguments.call(name=redirect(arguments.get("name"), _use_of(arguments.get("mode", "r"))))


def _open_database(original: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
    return original(redirect(database, Use.UPDATE), *args, **kwargs)


def _match_files(original: Function, pattern: Any) -> Any:
    if isinstance(pattern, (list, tuple)):
        return [path for one in pattern for path in _match_files(original, one)]
    if not isinstance(pattern, (str, bytes, os.PathLike)):
        return original(pattern)
    folder, name = os.path.split(os.fsdecode(pattern))
    moved = redirect(folder, Use.LIST)
    if moved == folder:
        return original(pattern)
    return [folder + path[len(moved) :] for path in original(os.path.join(moved, name))]


def _write_checkpoint(original: Function, *args: Any, **kwargs: Any) -> Any:
    """Write elsewhere, but answer with the program's own name: it goes into the `checkpoint` file."""
    arguments = Arguments(original, args, kwargs)
    prefix = arguments.get("file_prefix")
    moved = redirect(prefix, Use.CHECKPOINT)
    written = arguments.call(file_prefix=moved)
    if moved is prefix or not hasattr(written, "numpy"):
        return written
    import tensorflow as tf

    return tf.constant(os.fsdecode(prefix) + os.fsdecode(written.numpy())[len(moved) :])
