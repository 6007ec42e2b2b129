"""A layer uses an attribute name that Keras 3 has taken for itself.

Assigning `self.path` raises. Assigning `self._layers` replaces Keras's own list of sublayers, and weights are then
lost from a saved file without an error.

Before:

    self._layers = [keras.layers.Dense(size) for size in sizes]

After:

    self._own_layers = [keras.layers.Dense(size) for size in sizes]

The fix renames the attribute in the class, its bases and subclasses, and wherever else the project is seen to use it.
It is unsafe, because checkpoints name weights after attributes, and code outside the project may use the name. There
is none if the name also appears in a string, or on an object of unknown class.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import classes, frameworks, inference, kinds, outline
from savemend.analysis.index import Index
from savemend.analysis.keras_api import words
from savemend.analysis.module import Module
from savemend.analysis.scopes import bindings_in
from savemend.analysis.tree import inside, is_stored, module_of, parent, where
from savemend.analysis.values import Kind
from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.rules import Fault

TAKEN_BY_LAYER = words(
    """_call_signature _called _layers _lock _non_trainable_variables _parent_path _path _seed_generators _tracked
    _tracker _trainable_variables input_dtype metrics_variables path quantization_mode"""
)
TAKEN_BY_MODEL = words("_compile_loss _compile_metrics _initial_epoch _loss_tracker compiled")
_ASSIGNED = re.compile(rf"\.({'|'.join(sorted(TAKEN_BY_LAYER | TAKEN_BY_MODEL))})\s*(?::[^=\n]+)?=[^=]")
_BY_HAND = "Rename the attribute."


def may_apply(index: Index, path: Path) -> bool:
    return outline.may_define_trackable(index, path) and bool(_ASSIGNED.search(index.text(path)))


def check(module: Module) -> Iterator[Fault]:
    for name in set(_ASSIGNED.findall(module.source.text)):
        for cls in module.all(ast.ClassDef):
            stores = [use for use in classes.self_attributes(cls, name) if is_stored(use) and not _extends(use)]
            if stores and _is_taken(cls, name):
                message = f"Keras 3 keeps its own state in `{name}`, so this raises or makes the layer lose weights."
                yield Fault(stores[0], message, _BY_HAND, partial(_fix, cls, name))


def _extends(store: ast.Attribute) -> bool:
    """Code that adds to what is there, or filters it, means Keras's own attribute."""
    statement = parent(store)
    value = getattr(statement, "value", store)
    return isinstance(statement, ast.AugAssign) or any(
        a.attr == store.attr for a in inside(value, ast.Attribute) if classes.is_self(a.value)
    )


def _is_taken(cls: ast.ClassDef, name: str) -> bool:
    if any(bindings_in(member, name) for member in classes.lineage(cls)):
        return False
    is_model = any(base.name in (frameworks.MODEL, "keras.Sequential") for base in classes.external_bases(cls))
    return classes.is_layer(cls) and (name in TAKEN_BY_LAYER or is_model)


def _fix(cls: ast.ClassDef, name: str, editor: Editor) -> str:
    owner = [c for c in classes.lineage(cls) if any(map(is_stored, classes.self_attributes(c, name)))][-1]
    if name == "_layers" and any(base.name == "keras.Sequential" for base in classes.external_bases(owner)):
        raise NoFix("a `Sequential` may mean Keras's own list")
    new = naming.attribute(editor, owner, f"{name[: name.startswith('_')]}own_{name.lstrip('_')}", meaning=name)
    for use in (*classes.references(owner, name), *_outside_uses(owner, name)):
        editor.replace(use, f"{fragments.operand(use.value)}.{new}")
    editor.safety = "unsafe"
    return f"Renames it to `{new}`. Checkpoints that hold weights under the old name no longer restore them."


def _outside_uses(cls: ast.ClassDef, name: str) -> Iterator[ast.Attribute]:
    home = module_of(cls)
    paths = {home.path, *(path for member in classes.family(cls) for path in home.index.mentioning(member.name))}
    for module in home.index.modules(sorted(paths.intersection(home.index.mentioning(name)))):
        if lookup := re.search(rf"""attr\(\s*\w+,\s*['"]{name}['"]""", module.source.text):
            raise NoFix(f"{module.path.name} looks the name up as a string, in `{lookup[0]})`")
        for use in classes.foreign_attributes(module.tree, name):
            values = inference.values_of(use.value)
            if kinds.is_instance(values, cls):
                yield use
            elif values & {Kind.OPEN, Kind.UNKNOWN} and module is home:
                raise NoFix(f"{where(use)} may use it, on an object of unknown class")
