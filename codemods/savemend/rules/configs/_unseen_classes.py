"""Loads that a run saw fail on one of the project's classes, which the loading program never imports."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.editing import argument_lists, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.facts import registry
from savemend.project import reach
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in
from savemend.syntax.tree import inside, module_of

_UNKNOWN = r"(?:Could not locate class|Unknown \w+:) '?(?:\S*>)?(\w+)"


def in_module(module: Module) -> Iterator[tuple[ast.Call, list[ast.ClassDef]]]:
    """Each load, with the classes that it needs. Those that are yet to be registered may be found once they are."""
    for hit in lookup.failures_in(module, _UNKNOWN):
        for load in (call for call in hit.calls if inference.callee(call) == "keras.models.load_model"):
            names = set(re.findall(_UNKNOWN, hit.failure.message))
            saves = [{each.name for each in save.configured} for save in module.index.evidence.saves]
            names = names.union(*(saved for saved in saves if saved & names))
            names -= {str(key.value) for key in inside(load, ast.Constant)}
            found = list(filter(None, (_only_class(module, name) for name in sorted(names))))
            yield from [(load, found)] if found and all(map(registry.is_registered, found)) else []


def lend(load: ast.Call, needed: list[ast.ClassDef], editor: Editor) -> str:
    given = signatures.argument(load, 1, "custom_objects")
    entries = [f"{style_of(load).string(cls.name)}: {_spelled(cls, load, editor)}" for cls in needed]
    if isinstance(given, ast.Dict) and given.values:
        editor.append_item(given.values[-1], ", ".join(entries), on_new_line=False)
    elif given or signatures.has_splat(load):
        raise NoFix("custom-objects-made-elsewhere", "its `custom_objects` are made elsewhere")
    else:
        editor.replace(load, argument_lists.changed_call(load, {}, [f"custom_objects={{{', '.join(entries)}}}"]))
    return "Passes what it needs in `custom_objects`."


def _only_class(loader: Module, name: str) -> ast.ClassDef | None:
    homes = loader.index.modules(loader.index.mentioning(name))
    found = [each for home in homes for each in bindings_in(home.tree, name) if isinstance(each, ast.ClassDef)]
    return found[0] if len(found) == 1 else None


def _spelled(cls: ast.ClassDef, load: ast.Call, editor: Editor) -> str:
    home = module_of(cls)
    if home is module_of(load) or cls in {getattr(value, "node", None) for value in inference.held_at(load, cls.name)}:
        return cls.name
    if len(reach.users_of(home.index, home.path)) < 2:
        raise NoFix("class-in-unimported-file", f"nothing imports {home.path.name}, so to do it may run a script")
    return f"{spelling.project_module(editor, load, home)}.{cls.name}"
