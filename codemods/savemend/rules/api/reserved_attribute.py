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

A callback's `self.model = model` raises too. It becomes `self.set_model(model)`, which is safe. So does the
`self.kernel = ...` of a subclass of `Dense` or a convolution, whose fix runs on Keras 3 only.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import READ_ONLY_WEIGHTS, TAKEN_BY_LAYER, TAKEN_BY_MODEL, words
from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Kind
from savemend.project import vintage
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in, function_of
from savemend.syntax.tree import inside, is_stored, last_name, literal, module_of, parent, where

GROUP = "keras3"
_CALLBACKS = words("Callback EarlyStopping LearningRateScheduler ModelCheckpoint ReduceLROnPlateau TensorBoard")
_PLAIN_CALLBACKS = frozenset(f"keras.callbacks.{name}" for name in _CALLBACKS - {"TensorBoard"})
_BY_HAND = "Rename the attribute."


def check(module: Module) -> Iterator[Fault]:
    for name in filter(module.attributes, sorted(TAKEN_BY_LAYER | TAKEN_BY_MODEL)):
        for cls in module.all(ast.ClassDef):
            stores = [use for use in classes.self_attributes(cls, name) if is_stored(use) and not _extends(use)]
            if stores and _is_taken(cls, name) and not _stands_in_for_sublayers(cls, stores[0]):
                message = f"Keras 3 keeps its own state in `{name}`, so this raises or makes the layer lose weights."
                yield Fault(stores[0], message, _BY_HAND, partial(_fix, cls, name))
    for cls in module.all(ast.ClassDef):
        for name, bases in READ_ONLY_WEIGHTS.items():
            stores = list(filter(is_stored, classes.self_attributes(cls, name)))
            if stores and _inherits_property(cls, name, bases):
                message = f"`{name}` is read-only in the base class on Keras 3, so this raises."
                yield Fault(stores[0], message, f"Assign `_{name}` instead.", partial(_fix_weight, cls, name, stores))
    for store in filter(_is_model_of_callback, module.attributes("model")):
        message = "A callback's `model` is read-only on Keras 3, so this raises."
        yield Fault(store, message, "Call `set_model`, or use another name.", partial(_fix_callback, store))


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
    # Code for Keras 3 sets a model's own state on purpose.
    is_meant = vintage.has_keras_3_code(module_of(cls).index)
    return classes.is_layer(cls) and (name in TAKEN_BY_LAYER or (is_model and not is_meant))


def _stands_in_for_sublayers(cls: ast.ClassDef, store: ast.Attribute) -> bool:
    """A `_layers` that holds all the sublayers is saved if a property returns it, as a model's `layers` does."""
    if store.attr != "_layers" or vintage.is_being_ported(module_of(cls).index, "reserved-attribute"):
        return False
    lineage = classes.lineage(cls)
    properties = (m for member in lineage for m in classes.methods(member) if "property" in signatures.decorators(m))
    is_returned = any(last_name(each) == "_layers" for m in properties for each in inference.return_expressions(m))
    is_model = any(base.name == frameworks.MODEL for base in classes.external_bases(cls))
    others = (a for member in lineage for a in inside(member, ast.Attribute) if is_stored(a) and a.attr != "_layers")
    held = containers.contents(
        inference.values_of_any(filter(None, (getattr(parent(a), "value", None) for a in others)))
    )
    return (is_returned or is_model) and not any(map(kinds.is_layer, held))


def _inherits_property(cls: ast.ClassDef, name: str, bases: str) -> bool:
    is_own = any(bindings_in(member, name) for member in classes.lineage(cls))
    return not is_own and any(re.fullmatch(bases, base.name) for base in classes.external_bases(cls))


def _fix_weight(cls: ast.ClassDef, name: str, stores: list[ast.Attribute], editor: Editor) -> str:
    if any(getattr(classes.method_around(store), "name", None) != "build" for store in stores):
        raise NoFix("weight-replaced-outside-build", "it replaces the weight outside `build`")
    for use in classes.self_attributes(cls, name):
        # The property raises until the layer is built.
        if getattr(classes.method_around(use), "name", None) == "build":
            editor.replace(use, f"{fragments.operand(use.value)}._{name}")
    editor.safety = "unsafe"
    return f"Assigns `_{name}`, which Keras 3's base class reads. The layer then runs on Keras 3 only."


def _is_model_of_callback(store: ast.Attribute) -> bool:
    cls = classes.class_around(store) if is_stored(store) and classes.is_self(store.value) else None
    if cls is None or any(bindings_in(member, "model") for member in classes.lineage(cls)):
        return False
    return any(base.name.startswith("keras.callbacks.") for base in classes.external_bases(cls))


def _fix_callback(store: ast.Attribute, editor: Editor) -> str:
    statement, cls = parent(store), classes.class_around(store)
    assert cls
    if not (isinstance(statement, ast.Assign) and statement.targets == [store]):
        raise NoFix("callback-model-not-assigned-alone", "it is not assigned by itself")
    method, lineage = classes.method_around(store), classes.lineage(cls)
    is_plain = {base.name for base in classes.external_bases(cls)} <= _PLAIN_CALLBACKS
    if is_plain and not any(classes.own_method(member, "set_model") for member in classes.family(cls)):
        setter = f"{fragments.fragment(store.value)}.set_model"
    elif is_plain and function_of(store) is method and not any(classes.own_method(c, "set_model") for c in lineage[1:]):
        setter = "super().set_model"
    else:
        raise NoFix("set-model-does-more", "a base class's `set_model` does more than set it")
    editor.replace(statement, f"{setter}({fragments.fragment(statement.value)})")
    return "Sets it through `set_model`."


def _fix(cls: ast.ClassDef, name: str, editor: Editor) -> str:
    owner = [c for c in classes.lineage(cls) if any(map(is_stored, classes.self_attributes(c, name)))][-1]
    if name == "_layers" and any(base.name == "keras.Sequential" for base in classes.external_bases(owner)):
        raise NoFix("sequential-own-list", "a `Sequential` may mean Keras's own list")
    new = naming.attribute(editor, owner, f"{name[: name.startswith('_')]}own_{name.lstrip('_')}", meaning=name)
    for use in (*classes.references(owner, name), *_outside_uses(owner, name)):
        editor.replace(use, f"{fragments.operand(use.value)}.{new}")
    editor.safety = "unsafe"
    return f"Renames it to `{new}`. Checkpoints that hold weights under the old name no longer restore them."


def _outside_uses(cls: ast.ClassDef, name: str) -> Iterator[ast.Attribute]:
    home = module_of(cls)
    paths = {home.path, *(path for member in classes.family(cls) for path in home.index.mentioning(member.name))}
    for module in home.index.modules(sorted(paths.intersection(home.index.mentioning(name)))):
        lookups = inference.calls_of(module, *(f"builtins.{verb}attr" for verb in ("del", "get", "has", "set")))
        if lookup := next((call for call in lookups if name in map(literal, call.args[1:2])), None):
            raise NoFix("attribute-looked-up-by-string", f"{where(lookup)} looks the name up as a string")
        for use in classes.foreign_attributes(module.tree, name):
            values = inference.values_of(use.value)
            if kinds.is_instance(values, cls):
                yield use
            elif values & {Kind.OPEN, Kind.UNKNOWN} and module is home:
                raise NoFix("attribute-on-unknown-object", f"{where(use)} may use it, on an object of unknown class")
