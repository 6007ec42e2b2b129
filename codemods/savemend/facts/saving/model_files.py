"""The calls that write or read a Keras model's file."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from savemend import inference
from savemend.facts.paths import path_text
from savemend.facts.paths.path_text import Spelling
from savemend.facts.saving import saved_objects, saves
from savemend.inference import kinds
from savemend.inference.values import Closure
from savemend.syntax import signatures
from savemend.syntax.tree import last_name, literal, module_of, per_project, place

WEIGHTS = ".weights.h5"
H5 = (".h5", ".hdf5")
WHOLE = (".keras", *H5)
_SHARDS = ".weights.json"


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


WRITES = (Act.SAVE, Act.SAVE_WEIGHTS, Act.SAVE_GRAPH, Act.EXPORT)
_CHECKPOINT = "keras.callbacks.ModelCheckpoint"
_SAVE = ("filepath", "overwrite", "include_optimizer", "save_format", "signatures", "options", "save_traces")
_CONVERTER = (Act.CONVERT, ("saved_model_dir",))
# Each with its parameters on Keras 2.
_FUNCTIONS = {
    "keras.models.save_model": (Act.SAVE, ("model", *_SAVE)),
    "keras.models.load_model": (Act.LOAD, ("filepath", "custom_objects", "compile")),
    _CHECKPOINT: (Act.SAVE, ("filepath", "monitor", "verbose", "save_best_only", "save_weights_only")),
    "tensorflow.saved_model.save": (Act.SAVE_GRAPH, ("obj", "export_dir", "signatures", "options")),
    "tensorflow.saved_model.load": (Act.LOAD_GRAPH, ("export_dir",)),
    "tensorflow_hub.load": (Act.LOAD_GRAPH, ("handle",)),
    "tensorflow.lite.TFLiteConverter.from_saved_model": _CONVERTER,
    "keras.layers.TFSMLayer": (Act.CONVERT, ("filepath",)),
    "tensorflow.train.latest_checkpoint": (Act.LATEST, ("checkpoint_dir",)),
}
_METHODS = {
    "save": (Act.SAVE, _SAVE),
    "export": (Act.EXPORT, ("filepath",)),
    "save_weights": (Act.SAVE_WEIGHTS, ("filepath", "overwrite", "save_format", "options")),
    "load_weights": (Act.LOAD_WEIGHTS, ("filepath", "by_name", "skip_mismatch", "options")),
}
_PATHS = ("filepath", "export_dir", "handle", "saved_model_dir", "checkpoint_dir")
_FUNCTION_WORDS = frozenset(name.rpartition(".")[2] for name in _FUNCTIONS)
_ONLY_KERAS_SAVE = ("save_format", "include_optimizer", "save_traces")
_IMPORTS_KERAS = re.compile(r"(?m)^\s*(import|from) (keras|tensorflow)\b")


@dataclass(frozen=True, eq=False)
class Access:
    call: ast.Call
    act: Act
    path: ast.expr
    given: dict[str, ast.expr]
    model: ast.expr | None  # None for a callback, and for a function that loads
    is_callback: bool = False

    @property
    def spellings(self) -> list[Spelling]:
        if path_text.is_temporary_folder(self.path):
            return [Spelling(f"{path_text.ANY}/{path_text.NUMBER}")]
        found = path_text.spellings(self.path)
        return list(map(path_text.as_template, found)) if self.is_callback else found

    @property
    def save_format(self) -> object:
        """None if none is stated, and `...` if it can't be known."""
        stated = kinds.constants(self.given["save_format"]) if "save_format" in self.given else [None]
        return stated[0] if stated and len(stated) == 1 else ...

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


def in_file(at: ast.AST) -> list[Access]:
    return _in_tree(module_of(at).tree)


def in_project(at: ast.AST) -> list[Access]:
    index = module_of(at).index
    if in_project not in index.memo:
        paths = index.reading(*sorted({*_FUNCTION_WORDS, *_METHODS}))
        index.memo[in_project] = [each for module in index.modules(paths) for each in _in_tree(module.tree)]
    found: list[Access] = index.memo[in_project]
    return found


def is_shown_keras(access: Access) -> bool:
    """Whether the call is Keras's for certain. Other receivers are only not known to be something else."""
    if access.model is None or saved_objects.is_model(access.model):
        return True
    if access.act is Act.SAVE:
        return any(keyword.arg in _ONLY_KERAS_SAVE for keyword in access.call.keywords)
    module = module_of(access.call)
    is_keras_word = access.act is Act.SAVE_WEIGHTS and not module.index.mentioning("save_weights", "def save_weights")
    return is_keras_word and saved_objects.is_unseen(access.model) and bool(_IMPORTS_KERAS.search(module.source.text))


def models_of(access: Access) -> list[ast.expr]:
    return list(saves.fitted_with(access.call)) if access.is_callback else [access.model] if access.model else []


@per_project
def _in_tree(tree: ast.Module) -> list[Access]:
    module = module_of(tree)
    renamed = {alias.asname for alias in module.all(ast.alias) if alias.name in _FUNCTION_WORDS}
    words = {*_FUNCTION_WORDS, *_METHODS, *renamed}
    calls = sorted((call for call in module.all(ast.Call) if last_name(call.func) in words), key=place)
    return [access for call in calls for access in _access(call)]


def _access(call: ast.Call) -> Iterator[Access]:
    name = inference.callee(call)
    method = call.func if isinstance(call.func, ast.Attribute) and not name else None
    known = _METHODS.get(method.attr) if method else _FUNCTIONS.get(name)
    if known is None or any(isinstance(argument, ast.Starred) for argument in call.args):
        return
    act, parameters = known
    given = dict(zip(parameters, call.args, strict=False)) | {k.arg: k.value for k in call.keywords if k.arg}
    if "save_format" not in given and isinstance(literal(given.get("include_optimizer")), str):
        given["save_format"] = given.pop("include_optimizer")  # where TensorFlow 2.12 and later have it
    path = next((given[word] for word in _PATHS if word in given), None)
    model = method.value if method else given.get("model") or given.get("obj")
    if path is None or "zipped" in given or (method and not _may_be_keras_method(method, act)):
        return
    if name == _CHECKPOINT:
        stated = given.get("save_weights_only")
        choices = kinds.constants(stated) if stated else None if signatures.has_splat(call) else [False]
        if not choices or len(set(map(bool, choices))) > 1:
            return
        act = Act.SAVE_WEIGHTS if choices[0] else Act.SAVE
    yield Access(call, act, path, given, model, name == _CHECKPOINT)


def _may_be_keras_method(method: ast.Attribute, act: Act) -> bool:
    values = inference.values_of(method.value)
    if any(map(saved_objects.is_something_else, values)) or any(
        isinstance(v, Closure) for v in inference.values_of(method)
    ):
        return False
    if act is Act.SAVE and saved_objects.is_unseen(method.value):
        return True
    return act in (Act.SAVE_WEIGHTS, Act.LOAD_WEIGHTS) or saved_objects.is_model(method.value)
