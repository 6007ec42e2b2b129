"""The kinds of file in which a project saves whole Keras models, and how it loads them."""

import ast
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from savemend import inference
from savemend.facts.saving import saves
from savemend.inference import containers, kinds
from savemend.inference.values import Closure, Kind, Super, Value, is_none
from savemend.project import search, suites
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import ancestors, call_of, inside, last_name, literal, module_of, parent, statement_of

_LOAD = "keras.models.load_model"
_FILE_WORDS = ("save", "save_model", "load_model", "ModelCheckpoint")
_ONLY_FOR_SAVED_MODEL = ("signatures", "save_traces")
_GLOBAL_SCOPES = ("get_custom_objects", "custom_object_scope", "CustomObjectScope")


class FileKind(Enum):
    KERAS = auto()
    H5 = auto()
    SAVED_MODEL = auto()


class Loader(NamedTuple):
    provides: frozenset[str] | None  # the names in its `custom_objects`; None if they can't be read
    is_unsafe: bool
    compiles: bool


@per_run
def uses_whole_model_files(index: Index) -> bool:
    return any(True for module in index.modules(_candidates(index)) for _ in file_calls(module))


def counted(index: Index, paths: Iterable[Path]) -> list[Path]:
    """Those of `paths` whose saves count: what tests save does so only when the user asked."""
    return [path for path in paths if index.presumes_saves or not suites.is_test_file(index, path)]


def is_counted(node: ast.AST) -> bool:
    return module_of(node).index.presumes_saves or not suites.is_test_code(node)


def whole_model_saves(index: Index) -> Iterator[ast.Call]:
    modules = list(index.modules(_candidates(index)))
    calls = [call for module in modules for call, _ in file_calls(module)]
    yield from (call for call in calls if inference.callee(call) != _LOAD)
    # What a project loads, one of the `save` methods that can't be told may have written.
    if any(inference.callee(call) == _LOAD for call in calls):
        others = filter(_is_of_unseen_object, (method for module in modules for method in module.attributes("save")))
        yield from (call for call in map(call_of, others) if call and call not in calls and signatures.arguments(call))


@per_run
def may_use(index: Index, *wanted: FileKind) -> bool:
    """Whether the project may write one of these or, where that is presumed, the users of a library may."""
    if index.keras == 3:
        is_used = index.presumes_saves or uses_whole_model_files(index)
        return is_used and bool({FileKind.KERAS, FileKind.H5} & set(wanted))
    is_silent = True
    for found in filter(None, (_kinds_in(index, path) for path in _candidates(index))):
        if found & set(wanted):
            return True
        is_silent = False
    return index.presumes_saves and is_silent and not _saves_in_other_ways(index)


def rebuilds_from_configs(index: Index) -> bool:
    """Keras 2 loads a SavedModel from its graphs, and needs no class. Every other format does."""
    return may_use(index, FileKind.KERAS, FileKind.H5) and not _reads_only_weights(index)


@per_run
def _reads_only_weights(index: Index) -> bool:
    """Whether the only whole models are checkpoints, which the project reads with `load_weights`."""
    if index.presumes_saves or not counted(index, index.mentioning("load_weights")):
        return False
    calls = (call for module in index.modules(_candidates(index)) for call, _ in file_calls(module))
    return all(inference.callee(call).endswith("ModelCheckpoint") for call in calls)


@per_run
def writes_graphs(index: Index) -> bool:
    exports = counted(index, [*index.mentioning("saved_model"), *index.accessing("export")])
    return bool(exports) or may_use(index, FileKind.SAVED_MODEL)


def loaders(index: Index) -> Iterator[Loader]:
    """One by one, since the first often settles the question. Tests speak only where nothing else loads."""
    every = index.mentioning("load_model")
    own = counted(index, every)
    paths = own if any(_loaders_in(index, path) for path in own) else every
    return (loader for path in paths for loader in _loaders_in(index, path))


@per_run
def possible_loaders(index: Index) -> set[Path]:
    """The files that may load what a script saves, with classes that it registers."""
    saving = set(index.reading("save", "save_model", "ModelCheckpoint"))
    registering = saving.intersection(index.mentioning("register_keras_serializable"))
    scripts = {path for path in registering if not index.exists(path.parent / "__init__.py")}
    return {path for path in index.mentioning("load_model") if scripts - {path}} if scripts else set()


def may_load_compiled(index: Index) -> bool:
    """False if the project loads models, and always with `compile=False` or only their weights."""
    if not any(loaders(index)):
        return not _reads_only_weights(index)
    return any(loader.compiles for loader in loaders(index))


@per_run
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

    def has_it(loader: Loader) -> bool:
        if loader.provides is None:
            return not index.presumes_saves or _may_be_listed(index, name)
        return name in loader.provides

    return any(loaders(index)) and all(map(has_it, relevant))


def _may_be_listed(index: Index, name: str) -> bool:
    """Whether any dict may have this key."""
    places = map(parent, chain(search.strings(index, name), search.attributes(index, "__name__")))
    return any(isinstance(each, ast.Dict | ast.DictComp | ast.Subscript) for each in places) or any(
        search.keywords(index, name)
    )


def stand_in(index: Index, definition: ast.AST, name: str) -> ast.AST | None:
    """An entry of `custom_objects` that gives this name to something else, which a registered name would bypass."""
    paths = set(index.mentioning("custom_objects", *_GLOBAL_SCOPES)).intersection(index.quoting(name))
    for module in index.modules(sorted(paths)):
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
            yield call, _path_of(call)
    for method in module.attributes("save"):
        saving = call_of(method)
        path = signatures.argument(saving, 0, "filepath") if saving and not inference.callee(saving) else None
        if saving and path and _is_keras_save(method, path):
            yield saving, path


def _saves_in_other_ways(index: Index) -> bool:
    """Whether the project's scripts keep only weights, or export only a forward pass."""
    paths = [*index.accessing("save_weights", "export"), *index.mentioning("save_weights_only")]
    return bool(paths) and not any(index.exists(path.parent / "__init__.py") or "test" in path.name for path in paths)


def _is_keras_save(method: ast.Attribute, path: ast.expr) -> bool:
    if _is_of_unseen_object(method) and any(ending.endswith(saves.GRAPHLESS) for ending in saves.endings(path)):
        return True
    return not _is_own(method) and any(map(_is_model, inference.values_of(method.value)))


def _is_model(value: Value) -> bool:
    return kinds.is_layer(value.instance if isinstance(value, Super) else value)


def _is_own(method: ast.Attribute) -> bool:
    return any(isinstance(value, Closure) for value in inference.values_of(method))


def _is_of_unseen_object(method: ast.Attribute) -> bool:
    receivers = () if _is_own(method) else inference.values_of(method.value)
    return any(isinstance(value, Kind) or getattr(value, "callee", None) == "" for value in receivers)


@per_run
def _candidates(index: Index) -> list[Path]:
    """The files that may save or load a model. Those with Keras come first, since one often settles a question."""
    words = {word for name in _FILE_WORDS for word in search.shared_spellings(index, name)}
    paths = counted(index, index.reading(*sorted(words)))
    return sorted(filter(partial(_may_save_models, index), paths), key=lambda p: "keras" not in index.summary(p).words)


def _may_save_models(index: Index, path: Path) -> bool:
    """Other libraries have a `save` too."""
    summary = index.summary(path)
    is_keras = {"keras", "tensorflow", "tf_keras"} & summary.words or any(
        s.endswith(saves.GRAPHLESS) for s in summary.strings
    )
    return bool(is_keras) or {"torch", "jax", "PIL"}.isdisjoint(each.package for each in summary.imports)


@per_run
def _kinds_in(index: Index, file: Path) -> set[FileKind]:
    calls = (call for module in index.modules([file]) for call, _ in file_calls(module))
    return set[FileKind]().union(*map(kinds_of, calls))


def kinds_of(call: ast.Call) -> set[FileKind]:
    """What one save or load may write or read."""
    if any(signatures.argument(call, None, name) for name in _ONLY_FOR_SAVED_MODEL):
        return {FileKind.SAVED_MODEL}
    stated, path = signatures.argument(call, None, "save_format"), _path_of(call)
    formats = [f".{name.removesuffix('_v3')}" for name in saves.endings(stated)] if stated else []
    endings = formats or (saves.endings(path) if path else [])
    return set(map(_kind_of, endings)) or set(FileKind)


def _path_of(call: ast.Call) -> ast.expr | None:
    return signatures.argument(call, int(inference.callee(call).endswith("save_model")), "filepath")


def _kind_of(ending: str) -> FileKind:
    if ending.endswith((".h5", ".hdf5")):
        return FileKind.H5
    return FileKind.KERAS if ending.endswith(".keras") else FileKind.SAVED_MODEL


def _provided(load: ast.Call) -> frozenset[str] | None:
    scopes = (item.context_expr for above in ancestors(load) for item in getattr(above, "items", ()))
    given = [arg for s in scopes if isinstance(s, ast.Call) and last_name(s.func) in _GLOBAL_SCOPES for arg in s.args]
    given += filter(None, [signatures.argument(load, 1, "custom_objects")])
    names: set[str] = set()
    for value in (value for value in inference.values_of_any(given) if not is_none(value)):
        keys = [literal(key) for key in getattr(getattr(value, "node", None), "keys", [None])]
        # An empty one is there to be filled.
        if not (containers.is_container(value) and keys) or not all(isinstance(key, str) for key in keys):
            return None
        names.update(map(str, keys))
    return None if signatures.has_splat(load) else frozenset(names)


@per_run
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
