"""Loads of a file that another script wrote, with registered objects that only that script defines."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePath

from savemend import inference
from savemend.facts import objects, registry
from savemend.facts.paths import path_text
from savemend.facts.saving import fate, files
from savemend.facts.saving.accesses import Act
from savemend.project import reach
from savemend.project.index import Index
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in, function_of
from savemend.syntax.tree import literal, module_of, parent, place, statement_in


def unseen_classes(module: Module) -> Iterator[tuple[ast.Call, list[ast.ClassDef]]]:
    """Each such load, with the classes that it can't find."""
    if module.path not in files.possible_loaders(module.index):
        return
    for load in inference.calls_of(module, "keras.models.load_model"):
        if signatures.has_splat(load) or signatures.argument(load, 1, "custom_objects"):
            continue
        name = _file_name(signatures.argument(load, 0, "filepath"))
        script = _only_writer(module.index, name) if name else None
        if script and script is not module and not (_may_be_imported(script) or _takes_models_apart(script)):
            unseen = [cls for cls in script.all(ast.ClassDef) if _is_needed(cls, load, module)]
            yield from [(load, unseen)] if unseen else []


def _only_writer(index: Index, name: str) -> Module | None:
    writers = [module for module in index.modules(index.quoting(lambda text: name in text)) if _writes(module, name)]
    return writers[0] if len(writers) == 1 else None


def _file_name(path: ast.expr | None) -> str:
    names = {PurePath(ending).name for ending in path_text.endings(path)} if path else set()
    name = names.pop() if len(names) == 1 else ""
    return name if re.fullmatch(r"\w[\w.-]*\.(keras|h5|hdf5)", name) else ""


def _writes(module: Module, name: str) -> bool:
    """Only where it saves nothing else, since its classes may be those of another model."""
    written = {_file_name(each.path) for each in files.whole_model_accesses(module) if each.act is Act.SAVE}
    return written == {name}


def _may_be_imported(script: Module) -> bool:
    index = script.index
    if index.exists(script.path.parent / "__init__.py"):
        return True
    return bool(index.reading("import_module", "__import__")) or len(reach.users_of(index, script.path)) > 1


def _takes_models_apart(script: Module) -> bool:
    """What it saves may then be a part that has none of its classes."""
    picks_layers = any(isinstance(parent(layers), ast.Subscript) for layers in script.attributes("layers"))
    return picks_layers or bool(script.attributes("get_layer"))


def _is_needed(cls: ast.ClassDef, load: ast.Call, loader: Module) -> bool:
    sort = objects.sort_of(cls)
    if not (sort and registry.is_registered(cls)) or files.is_provided(loader.index, cls.name):
        return False
    if sort.is_compiled_in and literal(signatures.argument(load, 2, "compile")) is False:
        return False
    made = (call for call in fate.creations(cls).calls if not _follows_every_save(call))
    return not _may_supply(loader, cls.name) and any(fate.is_saved(call, sort) for call in made)


def _may_supply(loader: Module, name: str) -> bool:
    """By an import or a registered copy, under the name in quotes, or in a file that a cell writes."""
    copies = bindings_in(loader.tree, name)
    if any(not isinstance(copy, ast.ClassDef) or registry.is_registered(copy) for copy in copies):
        return True
    is_quoted = any(constant.value == name for constant in loader.all(ast.Constant))
    return is_quoted or any(name in command.text for command in loader.source.commands)


def _follows_every_save(node: ast.AST) -> bool:
    module = module_of(node)
    top = statement_in(module.tree, node)
    calls = [each.call for each in files.whole_model_accesses(module)]
    return not any(map(function_of, [node, *calls])) and all(place(call) < place(top) for call in calls)
