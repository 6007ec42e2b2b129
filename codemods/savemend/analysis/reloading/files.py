"""The kinds of file in which a project saves whole Keras models, and how it loads them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from savemend.analysis import containers, inference, kinds, outline, saves, signatures
from savemend.analysis.index import Index, summary
from savemend.analysis.module import Module
from savemend.analysis.tree import ancestors, call_of, inside, last_name, literal, statement_of
from savemend.analysis.values import Closure, Kind

_LOAD = "keras.models.load_model"
_FILE_CALLS = (".save(", "save_model(", "load_model(", "ModelCheckpoint(")
_NOT_CODE = re.compile(r"\s*(?:#|>>>|\.\.\.|def )")
_SURE_SIGN = re.compile(r"""[^#>'"`]*(?:keras\.(?:models|saving)\.(?:load|save)_model\(|\.save\(.*\.keras['"])""")
_OTHER_FRAMEWORK = re.compile(r"\b(?:torch|np|numpy|saved_model)\.save\(")
_NAMES_A_MODEL = re.compile(r"models?\.(?:load_model|save)|self\.save\(")
_TAKES_A_NAME = re.compile(r"\((?:\w+[,)]|$)")
_GLOBAL_SCOPES = ("get_custom_objects", "custom_object_scope", "CustomObjectScope")


class FileKind(Enum):
    KERAS = auto()
    H5 = auto()
    SAVED_MODEL = auto()


class Loader(NamedTuple):
    provides: frozenset[str] | None  # the names in its `custom_objects`; None if they can't be read
    is_unsafe: bool
    compiles: bool


@summary
def uses_whole_model_files(index: Index) -> bool:
    if any(_SURE_SIGN.match(line) for lines in _candidates(index).values() for line in lines):
        return True
    return any(True for module in index.modules(_candidates(index)) for _ in file_calls(module))


@summary
def may_use(index: Index, *wanted: FileKind) -> bool:
    """Whether the project may write one of these. One that saves nothing is a library, whose users may write any."""
    if index.keras == 3:
        return bool({FileKind.KERAS, FileKind.H5} & set(wanted))
    is_silent = True
    for found in filter(None, (_kinds_in(index, path) for path in _candidates(index))):
        if found & set(wanted):
            return True
        is_silent = False
    return is_silent and not _saves_in_other_ways(index)


def rebuilds_from_configs(index: Index) -> bool:
    """Keras 2 loads a SavedModel from its graphs, and needs no class. Every other format does."""
    return may_use(index, FileKind.KERAS, FileKind.H5)


@summary
def writes_graphs(index: Index) -> bool:
    exports = index.mentioning("saved_model") or index.mentioning("export", r"\.export\b")
    return bool(exports) or may_use(index, FileKind.SAVED_MODEL)


def loaders(index: Index) -> Iterator[Loader]:
    """One by one, since the first often settles the question."""
    return (loader for path in index.mentioning("load_model") for loader in _loaders_in(index, path))


def may_load_compiled(index: Index) -> bool:
    """False if the project loads models, and always with `compile=False`."""
    return not any(loaders(index)) or any(loader.compiles for loader in loaders(index))


@summary
def _loaders_in(index: Index, path: Path) -> list[Loader]:
    calls = (call for module in index.modules([path]) for call in inference.calls_of(module, _LOAD))
    is_global = bool(index.mentioning("enable_unsafe_deserialization"))
    return [
        Loader(
            _provided(call),
            is_global or literal(signatures.argument(call, 3, "safe_mode")) is False,
            literal(signatures.argument(call, 2, "compile")) is not False,
        )
        for call in calls
    ]


def is_provided(index: Index, name: str, *, only_for_compile: bool = False) -> bool:
    """Whether every load has the object of this name at hand, without its being registered."""
    if name in _added_globally(index):
        return True
    relevant = (loader for loader in loaders(index) if loader.compiles or not only_for_compile)
    entry = rf"""{name}(?:['"]\s*[:\]]|={name}\b)|__name__\s*:"""
    return any(loaders(index)) and all(
        index.mentioning(name, entry) if each.provides is None else name in each.provides for each in relevant
    )


def stand_in(index: Index, definition: ast.AST, name: str) -> ast.AST | None:
    """An entry of `custom_objects` that gives this name to something else, which a registered name would bypass."""
    paths = index.mentioning(name, rf"""{name}['"]\s*:""")
    for module in index.modules(path for path in paths if "custom_object" in index.text(path)):
        for mapping in module.all(ast.Dict):
            for value in (v for key, v in zip(mapping.keys, mapping.values, strict=True) if literal(key) == name):
                meant = {getattr(found, "node", None) for found in inference.values_of(value)}
                if definition not in meant and any(isinstance(m, ast.ClassDef | ast.FunctionDef) for m in meant):
                    return value
    return None


def file_calls(module: Module) -> Iterator[tuple[ast.Call, ast.expr | None]]:
    """Each call that saves or loads a whole Keras model, with its path."""
    for call in inference.calls_of(module, _LOAD, "keras.models.save_model", "keras.callbacks.ModelCheckpoint"):
        name = inference.callee(call)
        weights_only = signatures.argument(call, 4, "save_weights_only") if name.endswith("Checkpoint") else None
        if literal(weights_only) is not True:
            yield call, signatures.argument(call, int(name.endswith("save_model")), "filepath")
    for method in module.attributes("save"):
        saving = call_of(method)
        path = signatures.argument(saving, 0, "filepath") if saving and not inference.callee(saving) else None
        if saving and path and _is_keras_save(method, path):
            yield saving, path


def _saves_in_other_ways(index: Index) -> bool:
    """Whether the project's scripts keep only weights, or export only a forward pass."""
    paths = [*index.mentioning("save_weights", r"\.save_weights\("), *index.mentioning("export", r"\.export\(")]
    paths += index.mentioning("save_weights_only")
    return bool(paths) and not any(index.exists(path.parent / "__init__.py") or "test" in path.name for path in paths)


def _is_keras_save(method: ast.Attribute, path: ast.expr) -> bool:
    if any(isinstance(value, Closure) for value in inference.values_of(method)):
        return False
    receivers = inference.values_of(method.value)
    if any(map(kinds.is_layer, receivers)):
        return True
    is_unseen = any(isinstance(value, Kind) or getattr(value, "callee", None) == "" for value in receivers)
    return is_unseen and any(ending.endswith(saves.GRAPHLESS) for ending in saves.endings(path))


@summary
def _candidates(index: Index) -> dict[Path, list[str]]:
    """The lines that may save or load a model, in the likeliest and cheapest files first."""
    found = defaultdict(list)
    for path, line in (each for call in _FILE_CALLS for each in outline.lines_with(index, call)):
        if not (_NOT_CODE.match(line) or _OTHER_FRAMEWORK.search(line)):
            found[path].append(line)
    paths = [path for path in found if _may_save_models(index.text(path))]

    def rank(path: Path) -> tuple[bool, bool, bool, int, Path]:
        likely = list(filter(_NAMES_A_MODEL.search, found[path]))
        needs_callers = any(map(_TAKES_A_NAME.search, likely))
        return "keras" not in index.text(path), not likely, needs_callers, len(index.text(path)), path

    return {path: found[path] for path in sorted(paths, key=rank)}


def _may_save_models(text: str) -> bool:
    is_tensorflow = any(word in text for word in ("keras", "tensorflow", ".h5"))
    return is_tensorflow or not any(line in text for line in ("import torch", "import PIL", "import jax", "from PIL"))


@summary
def _kinds_in(index: Index, file: Path) -> set[FileKind]:
    found: set[FileKind] = set()
    for call, path in (each for module in index.modules([file]) for each in file_calls(module)):
        stated = literal(signatures.argument(call, None, "save_format"))
        endings = [f".{stated}"] if isinstance(stated, str) else saves.endings(path) if path else []
        found |= set(map(_kind_of, endings)) or set(FileKind)
    return found


def _kind_of(ending: str) -> FileKind:
    if ending.endswith((".h5", ".hdf5")):
        return FileKind.H5
    return FileKind.KERAS if ending.endswith(".keras") else FileKind.SAVED_MODEL


def _provided(load: ast.Call) -> frozenset[str] | None:
    scopes = (item.context_expr for above in ancestors(load) for item in getattr(above, "items", ()))
    given = [arg for s in scopes if isinstance(s, ast.Call) and last_name(s.func) in _GLOBAL_SCOPES for arg in s.args]
    given += filter(None, [signatures.argument(load, 1, "custom_objects")])
    names: set[str] = set()
    for value in kinds.known(inference.values_of_any(given)):
        keys = [literal(key) for key in getattr(getattr(value, "node", None), "keys", [None])]
        if not containers.is_container(value) or not all(isinstance(key, str) for key in keys):
            return None
        names.update(map(str, keys))
    return None if signatures.has_splat(load) else frozenset(names)


@summary
def _added_globally(index: Index) -> set[str]:
    names: set[str] = set()
    for module in index.modules(index.mentioning("get_custom_objects")):
        mentions = (*module.names("get_custom_objects"), *module.attributes("get_custom_objects"))
        for statement in map(statement_of, mentions):
            given = inference.values_of_any(a for call in inside(statement, ast.Call) for a in call.args)
            for node in (statement, *(getattr(value, "node", statement) for value in given)):
                names.update(c.value for c in inside(node, ast.Constant) if isinstance(c.value, str))
            names.update(k.arg for k in inside(statement, ast.keyword) if k.arg)
    return names
