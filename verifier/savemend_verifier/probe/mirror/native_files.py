"""Redirects the libraries that reach the disk from C or C++: TensorFlow, h5py, SQLite and a few more."""

from __future__ import annotations

import functools
import os
import re
import sys
from typing import Any
from urllib.parse import quote, unquote

from ..core import patching
from ..core.homes import CHECKPOINTS
from ..core.patching import Arguments, Function
from . import filesystem, paths
from .overlay import KERNEL_FOLDERS
from .paths import Use, redirect

FILE_IO = "tensorflow.python.lib.io.file_io"
DATASETS = "tensorflow.python.data.ops"
OPS = "tensorflow.python.ops"
SAFETENSORS = ("safetensors.numpy", "safetensors.tensorflow")
# Module, function, and the use of each path argument.
FUNCTIONS: list[tuple[str | tuple[str, ...], str, dict[str, Use]]] = [
    (FILE_IO, "file_exists_v2", {"path": Use.READ}),
    (FILE_IO, "is_directory_v2", {"path": Use.READ}),
    (FILE_IO, "stat_v2", {"path": Use.READ}),
    (FILE_IO, "list_directory_v2", {"path": Use.LIST}),
    (FILE_IO, "create_dir_v2", {"path": Use.CREATE}),
    (FILE_IO, "recursive_create_dir_v2", {"path": Use.CREATE}),
    (FILE_IO, "delete_file_v2", {"path": Use.REPLACE}),
    (FILE_IO, "copy_v2", {"src": Use.READ, "dst": Use.OVERWRITE}),
    (CHECKPOINTS, "TrackableSaver.restore", {"save_path": Use.READ}),
    ("tensorflow.python.training.py_checkpoint_reader", "NewCheckpointReader", {"filepattern": Use.READ}),
    ("tensorflow.python.training.saver", "Saver.save", {"save_path": Use.CHECKPOINT}),
    ("tensorflow.python.training.saver", "Saver.restore", {"save_path": Use.READ}),
    ("tensorflow.python.saved_model.builder_impl", "_SavedModelBuilder.__init__", {"export_dir": Use.SAVE}),
    ("tensorflow.python.saved_model.loader_impl", "SavedModelLoader.__init__", {"export_dir": Use.READ}),
    ("tensorflow.python.saved_model.load", "load_partial", {"export_dir": Use.READ}),
    ("tensorflow.python.summary.writer.event_file_writer", "EventFileWriter.__init__", {"logdir": Use.FILL}),
    ("tensorflow.python.profiler.profiler_v2", "start", {"logdir": Use.FILL}),
    ("tensorflow.lite.python.lite", "TFLiteSavedModelConverterV2.__init__", {"saved_model_dir": Use.READ}),
    ("tensorflow.lite.python.interpreter", "Interpreter.__init__", {"model_path": Use.READ}),
    (f"{OPS}.summary_ops_v2", "create_file_writer_v2", {"logdir": Use.FILL}),
    (f"{OPS}.lookup_ops", "TextFileInitializer.__init__", {"filename": Use.READ}),
    (f"{OPS}.gen_io_ops", "write_file", {"filename": Use.OVERWRITE}),
    ("tensorflow.python.lib.io.tf_record", "TFRecordWriter.__init__", {"path": Use.OVERWRITE}),
    (f"{DATASETS}.dataset_ops", "DatasetV2.cache", {"filename": Use.CHECKPOINT}),
    (f"{DATASETS}.dataset_ops", "DatasetV2.snapshot", {"path": Use.FILL}),
    (f"{DATASETS}.dataset_ops", "DatasetV2.save", {"path": Use.FILL}),
    (f"{DATASETS}.load_op", "_load", {"path": Use.READ}),
    ("pandas.io.parquet", "to_parquet", {"path": Use.OVERWRITE}),
    ("pandas.io.parquet", "read_parquet", {"path": Use.READ}),
    ("pyarrow.parquet.core", "ParquetWriter.__init__", {"where": Use.OVERWRITE}),
    ("pyarrow.parquet.core", "ParquetFile.__init__", {"source": Use.READ}),
    ("pyarrow.parquet.core", "read_table", {"source": Use.READ}),
    (SAFETENSORS, "save_file", {"filename": Use.OVERWRITE}),
    (SAFETENSORS, "load_file", {"filename": Use.READ}),
]
# These take their paths as a tensor, first among their arguments.
READING_OPS = {
    f"{OPS}.gen_io_ops": ("read_file", "matching_files"),
    f"{OPS}.gen_dataset_ops": (
        "tf_record_dataset",
        "tf_record_dataset_v2",
        "text_line_dataset",
        "fixed_length_record_dataset_v2",
    ),
    f"{OPS}.gen_experimental_dataset_ops": ("csv_dataset", "csv_dataset_v2"),
}
# Compiled functions have no signature: module, function, the path's position and keyword, and its use.
COMPILED = [
    ("cv2", "imread", 0, "filename", Use.READ),
    ("cv2", "imwrite", 0, "filename", Use.OVERWRITE),
    ("tokenizers.tokenizers", "Tokenizer.save", 1, "path", Use.OVERWRITE),
    ("tokenizers.tokenizers", "Tokenizer.from_file", 0, "path", Use.READ),
]
DATABASE_URI = re.compile(r"file:(?://(?:localhost)?(?=/))?([^?#]*)(.*)")
FOLDER_BEFORE_WILDCARDS = re.compile(r"[^*?\[]*/|")


def install() -> None:
    for modules, name, uses in FUNCTIONS:
        patching.wrap_on_import(modules, name, functools.partial(_on_arguments, uses))
    for module, names in READING_OPS.items():
        for name in names:
            patching.wrap_on_import(module, name, _on_reading_op)
    for module, name, position, keyword, use in COMPILED:
        patching.wrap_on_import(module, name, functools.partial(_on_compiled, position, keyword, use))
    patching.wrap_on_import("sqlite3.dbapi2", "connect", _open_database)
    patching.wrap_on_import("dbm", "open", _open_shelf)
    patching.wrap_on_import(FILE_IO, "FileIO.__init__", _open_object)
    patching.wrap_on_import("h5py._hl.files", "File.__init__", _open_object)
    patching.wrap_on_import(FILE_IO, "rename_v2", filesystem.move)
    patching.wrap_on_import(FILE_IO, "delete_recursively_v2", filesystem.remove_tree)
    patching.wrap_on_import(FILE_IO, "get_matching_files_v2", _match_files)
    patching.wrap_on_import(CHECKPOINTS, "TrackableSaver.save", _write_checkpoint)


def _on_arguments(uses: dict[str, Use], original: Function, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    given = {name: path for name in uses if (path := arguments.get(name)) is not None}
    return arguments.call(**{name: redirect(path, uses[name]) for name, path in given.items()})


def _on_compiled(position: int, keyword: str, use: Use, original: Function, *args: Any, **kwargs: Any) -> Any:
    if position < len(args):
        args = (*args[:position], redirect(args[position], use), *args[position + 1 :])
    elif keyword in kwargs:
        kwargs[keyword] = redirect(kwargs[keyword], use)
    return original(*args, **kwargs)


def _on_reading_op(original: Function, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    name = arguments.names[0]
    return arguments.call(**{name: _redirect_tensor(arguments.get(name))})


def _redirect_tensor(names: Any) -> Any:
    """In a graph the names aren't known yet. But the mirror has a place for each absolute path."""
    tf = sys.modules["tensorflow"]
    if isinstance(names, (str, bytes)):
        return redirect(names)
    if not tf.is_tensor(names):
        names = tf.convert_to_tensor(names, tf.string)
    overlay = paths.overlay()
    mirror = overlay.mirror
    real = "|".join(re.escape(path) for path in (*overlay.direct, *KERNEL_FOLDERS))
    names = tf.strings.regex_replace(names, "^/", f"{mirror}/")
    return tf.strings.regex_replace(names, f"^{re.escape(mirror)}((?:{real})(?:/|$))", r"\1")


def _open_object(original: Function, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    return arguments.call(name=redirect(arguments.get("name"), filesystem.use_of_mode(arguments.get("mode", "r"))))


def _open_database(original: Function, database: Any, *args: Any, **kwargs: Any) -> Any:
    name = os.fsdecode(database)
    uri = DATABASE_URI.fullmatch(name) if kwargs.get("uri") else None
    path, options = (unquote(uri[1]), uri[2]) if uri else (name, "")
    if path in ("", ":memory:") or "mode=memory" in options:
        return original(database, *args, **kwargs)
    # What was last committed may still be in these.
    for companion in ("-wal", "-shm", "-journal"):
        redirect(path + companion, Use.UPDATE)
    moved = redirect(path, Use.READ if "mode=ro" in options and not _has_write_ahead_log(path) else Use.UPDATE)
    return original(f"file:{quote(moved)}{options}" if uri else moved, *args, **kwargs)


def _has_write_ahead_log(database: str) -> bool:
    """Then even a reader makes files beside the database."""
    if not os.path.isfile(database):
        return False
    with open(database, "rb") as file:
        return file.read(19)[18:] == b"\x02"


def _open_shelf(original: Function, file: Any, flag: str = "r", *args: Any, **kwargs: Any) -> Any:
    return original(redirect(file, Use.READ if flag.startswith("r") else Use.UPDATE), flag, *args, **kwargs)


def _match_files(original: Function, pattern: Any) -> Any:
    if isinstance(pattern, (list, tuple)):
        return [path for one in pattern for path in _match_files(original, one)]
    if not isinstance(pattern, (str, bytes, os.PathLike)):
        return original(pattern)
    text = os.fsdecode(pattern)
    folder = FOLDER_BEFORE_WILDCARDS.match(text)[0]  # type: ignore[index]
    moved = redirect(folder, Use.LIST)
    if moved == folder:
        return original(pattern)
    return [folder + path[len(moved) :] for path in original(moved + text[len(folder) :])]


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
