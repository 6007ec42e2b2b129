"""The kinds of file in which a project saves whole Keras models, and how it loads them."""

import ast
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from savemend import inference
from savemend.facts.saving import accesses, saved_objects
from savemend.facts.saving.accesses import WHOLE, Access, Act
from savemend.facts.saving.accesses import FileKind as FileKind
from savemend.inference import containers
from savemend.inference.values import is_none
from savemend.project import search, suites
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import ancestors, inside, last_name, literal, module_of, parent, statement_of

_SEEN_AS = {"keras": FileKind.KERAS, "h5": FileKind.H5, "saved-model": FileKind.SAVED_MODEL}
_GLOBAL_SCOPES = ("get_custom_objects", "custom_object_scope", "CustomObjectScope")


class Loader(NamedTuple):
    provides: frozenset[str] | None  # the names in its `custom_objects`; None if they can't be read
    is_unsafe: bool
    compiles: bool


@per_run
def uses_whole_model_files(index: Index) -> bool:
    return any(save.has_config for save in index.evidence.saves) or any(_of_whole_models(index, _candidates(index)))


def counted(index: Index, paths: Iterable[Path]) -> list[Path]:
    """Those of `paths` whose saves count: what tests save does so only when the user asked."""
    return [path for path in paths if index.presumes_saves or not suites.is_test_file(index, path)]


def is_counted(node: ast.AST) -> bool:
    return module_of(node).index.presumes_saves or not suites.is_test_code(node)


def whole_model_saves(index: Index) -> list[Access]:
    found = list(accesses.in_files(index, _candidates(index), Act.SAVE, Act.LOAD))
    # What a project loads, one of the `save` methods that can't be told may have written.
    loads = any(access.act is Act.LOAD for access in found)
    saves = (access for access in found if access.act is Act.SAVE)
    return [save for save in saves if is_of_whole_model(save) or (loads and _is_of_unseen_object(save))]


@per_run
def may_use(index: Index, *wanted: FileKind) -> bool:
    """Whether the project may write one of these or, where that is presumed, the users of a library may."""
    if any(save.has_config and _SEEN_AS.get(save.format) in wanted for save in index.evidence.saves):
        return True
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
    return all(access.is_callback for access in _of_whole_models(index, _candidates(index)))


@per_run
def writes_graphs(index: Index) -> bool:
    """Whether the project may write a SavedModel, in any way."""
    modules = index.modules(counted(index, index.mentioning("saved_model")))
    called = (inference.callee(call) for module in modules for call in module.all(ast.Call))
    exports = counted(index, index.accessing("export")) or any("saved_model" in name.split(".") for name in called)
    return bool(exports) or may_use(index, FileKind.SAVED_MODEL)


def saves_graph(save: Access) -> bool:
    """Whether Keras or TensorFlow may trace a model here, to write a SavedModel."""
    if save.is_callback:
        is_traced = not all(map(saved_objects.has_own_save, save.subjects))
    else:
        is_of_any = not save.is_method or save.act is Act.WRITE_ARCHIVE
        is_traced = is_of_any or any(map(saved_objects.may_be_layer, save.subjects))
    # The path comes last, since following it may lead through every caller.
    return is_traced and not save.may_be_own and FileKind.SAVED_MODEL in save.kinds


def loaders(index: Index) -> Iterator[Loader]:
    """One by one, since the first often settles the question. Tests speak only where nothing else loads."""
    every = accesses.files_with(index, Act.LOAD)
    own = counted(index, every)
    paths = own if any(_loaders_in(index, path) for path in own) else every
    return (loader for path in paths for loader in _loaders_in(index, path))


@per_run
def possible_loaders(index: Index) -> set[Path]:
    """The files that may load what a script saves, with classes that it registers."""
    saving = set(accesses.files_with(index, Act.SAVE))
    registering = saving.intersection(index.mentioning("register_keras_serializable"))
    scripts = {path for path in registering if not index.exists(path.parent / "__init__.py")}
    return {path for path in accesses.files_with(index, Act.LOAD) if scripts - {path}} if scripts else set()


def may_load_compiled(index: Index) -> bool:
    """False if the project loads models, and always with `compile=False` or only their weights."""
    if not any(loaders(index)):
        return not _reads_only_weights(index)
    return any(loader.compiles for loader in loaders(index))


@per_run
def _loaders_in(index: Index, path: Path) -> list[Loader]:
    is_global = bool(index.mentioning("enable_unsafe_deserialization"))
    return [
        Loader(
            _provided(load),
            is_global or literal(load.given.get("safe_mode")) is False,
            literal(load.given.get("compile")) is not False,
        )
        for load in accesses.in_files(index, [path], Act.LOAD)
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


def whole_model_accesses(module: Module) -> list[Access]:
    return list(filter(is_of_whole_model, accesses.in_module(module, Act.SAVE, Act.LOAD)))


def is_of_whole_model(access: Access) -> bool:
    """Whether the object, or else the file's name, shows that this save or load is Keras's."""
    if not (access.is_method and access.model):
        return True
    if "filepath" not in access.given or access.may_be_own:
        return False
    is_named = _is_of_unseen_object(access) and any(ending.endswith(WHOLE) for ending in access.endings)
    return is_named or saved_objects.may_be_layer(access.model)


def _of_whole_models(index: Index, paths: Iterable[Path]) -> Iterator[Access]:
    return filter(is_of_whole_model, accesses.in_files(index, paths, Act.SAVE, Act.LOAD))


def _saves_in_other_ways(index: Index) -> bool:
    """Whether the project's scripts keep only weights, or export only a forward pass."""
    paths = [*index.accessing("save_weights", "export"), *index.mentioning("save_weights_only")]
    return bool(paths) and not any(index.exists(path.parent / "__init__.py") or "test" in path.name for path in paths)


def _is_of_unseen_object(save: Access) -> bool:
    return not save.may_be_own and any(map(saved_objects.may_be_unseen, save.subjects))


@per_run
def _candidates(index: Index) -> list[Path]:
    """The files that may save or load a model. Those with Keras come first, since one often settles a question."""
    paths = counted(index, accesses.files_with(index, Act.SAVE, Act.LOAD))
    return sorted(filter(partial(_may_save_models, index), paths), key=lambda p: "keras" not in index.summary(p).words)


def _may_save_models(index: Index, path: Path) -> bool:
    """Other libraries have a `save` too."""
    summary = index.summary(path)
    is_keras = {"keras", "tensorflow", "tf_keras"} & summary.words or any(s.endswith(WHOLE) for s in summary.strings)
    return bool(is_keras) or {"torch", "jax", "PIL"}.isdisjoint(each.package for each in summary.imports)


@per_run
def _kinds_in(index: Index, file: Path) -> set[FileKind]:
    return {kind for access in _of_whole_models(index, [file]) for kind in access.kinds}


def _provided(load: Access) -> frozenset[str] | None:
    scopes = (item.context_expr for above in ancestors(load.call) for item in getattr(above, "items", ()))
    given = [arg for s in scopes if isinstance(s, ast.Call) and last_name(s.func) in _GLOBAL_SCOPES for arg in s.args]
    given += filter(None, [load.given.get("custom_objects")])
    names: set[str] = set()
    for value in (value for value in inference.values_of_any(given) if not is_none(value)):
        keys = [literal(key) for key in getattr(getattr(value, "node", None), "keys", [None])]
        # An empty one is there to be filled.
        if not (containers.is_container(value) and keys) or not all(isinstance(key, str) for key in keys):
            return None
        names.update(map(str, keys))
    return None if signatures.has_splat(load.call) else frozenset(names)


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
