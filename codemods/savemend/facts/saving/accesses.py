"""The project's saves and loads: for each, the call, what it does, its subject, its path and its format.

This is the only module that recognises one. `_at` makes every `Access`, and all other questions about files ask it.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from pathlib import Path

from savemend import inference
from savemend.facts.paths import path_text
from savemend.facts.paths.path_text import Spelling
from savemend.facts.saving import saved_objects
from savemend.inference import kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import NOTHING, Closure, Result, Values
from savemend.project import search
from savemend.project.index import Index
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import inside, literal, method_call_on, module_of, per_project

WEIGHTS = ".weights.h5"
H5 = (".h5", ".hdf5")
WHOLE = (".keras", *H5)
_SHARDS = ".weights.json"
CHECKPOINT = "tensorflow.train.Checkpoint"
MANAGER = "tensorflow.train.CheckpointManager"
_CALLBACK = "keras.callbacks.ModelCheckpoint"


class Act(Enum):
    SAVE = auto()
    SAVE_WEIGHTS = auto()
    SAVE_GRAPH = auto()  # `tf.saved_model.save`
    EXPORT = auto()
    LOAD = auto()
    LOAD_WEIGHTS = auto()
    LOAD_GRAPH = auto()  # `tf.saved_model.load`
    CONVERT = auto()  # to TFLite, or by anything else that reads only a SavedModel's signatures
    LATEST = auto()  # `tf.train.latest_checkpoint`, whose path is the folder
    WRITE_ARCHIVE = auto()  # by an `ExportArchive`
    WRITE_CHECKPOINT = auto()  # by a `tf.train.Checkpoint`, or by its manager, whose path is the folder
    RESTORE = auto()  # into a `tf.train.Checkpoint`
    SET_WEIGHTS = auto()  # from a pickle or a NumPy file, whose contents stand for the path


WRITES = (Act.SAVE, Act.SAVE_WEIGHTS, Act.SAVE_GRAPH, Act.EXPORT)
READS = (Act.LOAD, Act.LOAD_WEIGHTS, Act.LOAD_GRAPH, Act.CONVERT, Act.LATEST)


class FileKind(Enum):
    KERAS = auto()
    H5 = auto()
    SAVED_MODEL = auto()
    CHECKPOINT = auto()  # TensorFlow's


_SAVE = ("filepath", "overwrite", "include_optimizer", "save_format", "signatures", "options", "save_traces")
# Each with its parameters on Keras 2.
_FUNCTIONS = {
    "keras.models.save_model": (Act.SAVE, ("model", *_SAVE)),
    "keras.models.load_model": (Act.LOAD, ("filepath", "custom_objects", "compile", "safe_mode")),
    _CALLBACK: (Act.SAVE, ("filepath", "monitor", "verbose", "save_best_only", "save_weights_only")),
    "tensorflow.saved_model.save": (Act.SAVE_GRAPH, ("obj", "export_dir", "signatures", "options")),
    "tensorflow.saved_model.load": (Act.LOAD_GRAPH, ("export_dir",)),
    "tensorflow_hub.load": (Act.LOAD_GRAPH, ("handle",)),
    "tensorflow.lite.TFLiteConverter.from_saved_model": (Act.CONVERT, ("saved_model_dir",)),
    "keras.layers.TFSMLayer": (Act.CONVERT, ("filepath",)),
    "tensorflow.train.latest_checkpoint": (Act.LATEST, ("checkpoint_dir",)),
    MANAGER: (Act.WRITE_CHECKPOINT, ("checkpoint", "directory")),
}
_METHODS = {
    "save": (Act.SAVE, _SAVE),
    "export": (Act.EXPORT, ("filepath",)),
    "save_weights": (Act.SAVE_WEIGHTS, ("filepath", "overwrite", "save_format", "options")),
    "load_weights": (Act.LOAD_WEIGHTS, ("filepath", "by_name", "skip_mismatch", "options")),
    "write_out": (Act.WRITE_ARCHIVE, ("filepath",)),
    "restore": (Act.RESTORE, ("save_path",)),
    "set_weights": (Act.SET_WEIGHTS, ("weights",)),
}
_CHECKPOINT_METHODS = {
    "save": (Act.WRITE_CHECKPOINT, ("file_prefix",)),
    "write": (Act.WRITE_CHECKPOINT, ("file_prefix",)),
    "read": (Act.RESTORE, ("save_path",)),
}
_SUBJECTS = ("model", "obj", "checkpoint")
_UNPICKLERS = ("numpy.load", "pickle.load", "joblib.load")
_ONLY_FOR_SAVED_MODEL = ("signatures", "save_traces")
_OF_WEIGHTS = (Act.SAVE_WEIGHTS, Act.LOAD_WEIGHTS, Act.WRITE_CHECKPOINT, Act.RESTORE)


@dataclass(frozen=True, eq=False)
class Access:
    """A method counts whatever object it is called on, so each question says how sure it has to be."""

    call: ast.Call
    act: Act
    path: ast.expr  # or the argument that may hide it, such as `*args`
    given: dict[str, ast.expr]
    model: ast.expr | None  # None for a callback, and for a function that loads
    is_callback: bool
    is_plain: bool  # whether its arguments show both the path and the act

    @property
    def index(self) -> Index:
        return module_of(self.call).index

    @property
    def subjects(self) -> list[ast.expr]:
        """The models that it saves, or loads into."""
        if self.is_callback:
            return list(_fitted_with(self.call))
        if self.model is None:
            return []
        return list(_served_by(self.model)) if self.act is Act.WRITE_ARCHIVE else [self.model]

    @property
    def is_method(self) -> bool:
        return not inference.callee(self.call)

    @property
    def is_own(self) -> bool:
        """Whether the method is the project's for certain. What it does is then seen in its body."""
        return bool(self._methods) and all(isinstance(value, Closure) for value in self._methods)

    @property
    def may_be_own(self) -> bool:
        return any(isinstance(value, Closure) for value in self._methods)

    @property
    def spellings(self) -> list[Spelling]:
        if path_text.is_temporary_folder(self.path):
            return [Spelling(f"{path_text.ANY}/{path_text.NUMBER}")]
        found = path_text.spellings(self.path)
        return list(map(path_text.as_template, found)) if self.is_callback else found

    @property
    def endings(self) -> list[str]:
        return path_text.endings(self.path)

    @property
    def save_format(self) -> object:
        """None if none is stated, and `...` if it can't be known."""
        stated = kinds.constants(self.given["save_format"]) if "save_format" in self.given else [None]
        return stated[0] if stated and len(stated) == 1 else ...

    @property
    def kinds(self) -> set[FileKind]:
        """What the file may be on Keras 2."""
        is_graph = self.act not in (Act.SAVE, Act.LOAD, *_OF_WEIGHTS)
        if is_graph or any(keyword.arg in _ONLY_FOR_SAVED_MODEL for keyword in self.call.keywords):
            return {FileKind.SAVED_MODEL}
        other = FileKind.CHECKPOINT if self.act in _OF_WEIGHTS else FileKind.SAVED_MODEL
        stated = path_text.endings(self.given["save_format"]) if "save_format" in self.given else []
        endings = [f".{name.removesuffix('_v3')}" for name in stated] or self.endings
        found = {FileKind.H5 if e.endswith(H5) else FileKind.KERAS if e.endswith(".keras") else other for e in endings}
        return found or {FileKind.KERAS, FileKind.H5, other}

    @property
    def suffixes(self) -> tuple[str, ...]:
        """Those that Keras 3 accepts here."""
        if self.act is Act.SAVE_WEIGHTS:
            return (WEIGHTS,) if self.is_callback else (WEIGHTS, _SHARDS)
        if self.act is Act.LOAD_WEIGHTS:
            return (*WHOLE, _SHARDS)
        return (".keras", ".h5") if self.is_callback else WHOLE

    @property
    def refused(self) -> list[Spelling]:
        """The paths that Keras 3 is known to refuse."""
        known = (each for each in self.spellings if each.has_known_ending and "hf://" not in each.text)
        return [each for each in known if each.text and not each.text.endswith(self.suffixes)]

    @property
    def _methods(self) -> Values:
        return inference.values_of(self.call.func) if self.is_method else NOTHING


def in_module(module: Module, *acts: Act) -> list[Access]:
    """In the order of the code."""
    return [access for call in search.calls_in(module, *_words(acts)) for access in _at(call) if access.act in acts]


def in_files(index: Index, paths: Iterable[Path], *acts: Act) -> Iterator[Access]:
    """One file after another, since the first often settles a question."""
    return (access for module in index.modules(paths) for access in in_module(module, *acts))


def in_project(index: Index, *acts: Act) -> Iterator[Access]:
    return in_files(index, files_with(index, *acts), *acts)


def files_with(index: Index, *acts: Act) -> list[Path]:
    """Those that may have such a call, told without parsing them."""
    # Any file object has a `read` and a `write`.
    words = ("Checkpoint" if word in ("read", "write") else word for word in _words(acts))
    return index.reading(*sorted({spelling for word in words for spelling in search.shared_spellings(index, word)}))


def of_named_files(index: Index) -> list[Access]:
    """All that may write or read a Keras model's file, by a path that they show."""
    if of_named_files not in index.memo:
        index.memo[of_named_files] = list(filter(names_model_file, in_project(index, *WRITES, *READS)))
    found: list[Access] = index.memo[of_named_files]
    return found


def names_model_file(access: Access) -> bool:
    if not (access.is_plain and access.is_method and access.model):
        return access.is_plain
    if access.may_be_own or any(map(saved_objects.is_something_else, inference.values_of(access.model))):
        return False
    if access.act is Act.SAVE and saved_objects.is_unseen(access.model):
        return True
    return access.act in _OF_WEIGHTS or saved_objects.is_model(access.model)


def endpoints(archive: ast.expr) -> Iterator[ast.expr]:
    """The functions that an `ExportArchive` is given to serve."""
    for value in inference.values_of(archive):
        if isinstance(value, Result) and value.call and value.callee == "keras.export.ExportArchive":
            added = filter(None, (method_call_on(use.node, "add_endpoint") for use in uses.follow(value.call)))
            yield from filter(None, (signatures.argument(adding, 1, "fn") for adding in dict.fromkeys(added)))


def _words(acts: tuple[Act, ...]) -> set[str]:
    tables = (_FUNCTIONS, _METHODS, _CHECKPOINT_METHODS)
    words = {name.rpartition(".")[2] for table in tables for name, (act, _) in table.items() if act in acts}
    return words | {"ModelCheckpoint"} if Act.SAVE_WEIGHTS in acts else words


@per_project
def _at(call: ast.Call) -> list[Access]:
    """Two for a callback that may save either the model or its weights."""
    name, arguments = inference.callee(call), signatures.arguments(call)
    method = call.func if isinstance(call.func, ast.Attribute) and not name else None
    known = _method(method, arguments) if method else _FUNCTIONS.get(name)
    if known is None or not arguments:
        return []
    act, parameters = known
    leading = list(takewhile(lambda argument: not isinstance(argument, ast.Starred), call.args))
    given = dict(zip(parameters, leading, strict=False)) | {k.arg: k.value for k in call.keywords if k.arg}
    if "save_format" not in given and isinstance(literal(given.get("include_optimizer")), str):
        given["save_format"] = given.pop("include_optimizer")  # where TensorFlow 2.12 and later have it
    has_subject = parameters[0] in _SUBJECTS
    model = method.value if method else given.get(parameters[0]) if has_subject else None
    path = given.get(parameters[has_subject])
    is_plain = path is not None and leading == call.args and "zipped" not in given
    acts = [act]
    if name == _CALLBACK:
        stated = given.get("save_weights_only")
        choices = (kinds.constants(stated) or [False, True]) if stated else [False]
        acts = [Act.SAVE_WEIGHTS if choice else Act.SAVE for choice in sorted(set(map(bool, choices)))]
        is_plain = is_plain and len(acts) == 1 and bool(stated or not signatures.has_splat(call))
    path = path or next((argument for argument in arguments if argument is not model), arguments[0])
    return [Access(call, each, path, given, model, name == _CALLBACK, is_plain) for each in acts]


def _method(method: ast.Attribute, arguments: list[ast.expr]) -> tuple[Act, tuple[str, ...]] | None:
    if method.attr in _CHECKPOINT_METHODS and saved_objects.is_made_by(method.value, CHECKPOINT):
        return _CHECKPOINT_METHODS[method.attr]
    if method.attr == "set_weights" and not any(saved_objects.is_made_by(each, *_UNPICKLERS) for each in arguments):
        return None
    return _METHODS.get(method.attr)


def _fitted_with(callback: ast.Call) -> Iterator[ast.expr]:
    for use in uses.follow(callback):
        call = signatures.call_passing(use.node) if use.role is Role.USED else None
        if call and isinstance(call.func, ast.Attribute) and call.func.attr == "fit":
            yield call.func.value


def _served_by(archive: ast.expr) -> Iterator[ast.expr]:
    """The models whose forward pass is an endpoint."""
    for function in endpoints(archive):
        called = [call.func for call in inside(function, ast.Call)] if isinstance(function, ast.Lambda) else [function]
        for node in called:
            yield node.value if isinstance(node, ast.Attribute) and node.attr in ("call", "__call__") else node
