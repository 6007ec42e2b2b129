"""What an attribute holds: that of a module, a class or an instance."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES
from savemend.inference import _calls, _names, classes, containers, kinds
from savemend.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    Closure,
    External,
    Frame,
    Instance,
    Kind,
    ProjectModule,
    Result,
    Super,
    Value,
    Values,
    is_none,
    only,
)
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_at_exit
from savemend.syntax.tree import Def, is_stored, last_name, module_of

_GRAPH_ENDS = frozenset({"input", "inputs", "output", "outputs"})


def evaluate(node: ast.Attribute, frame: Frame | None) -> Values:
    if node.attr in _GRAPH_ENDS and _picks_a_layer(node.value):
        return only(Kind.SYMBOLIC)
    owners = inference.values_of(node.value, frame)
    if is_of_layers_module(node) and all(isinstance(value, Kind | Result) or is_none(value) for value in owners):
        return only(External(frameworks.member("keras.layers", node.attr), f"tensorflow.keras.layers.{node.attr}"))
    return members(owners, node.attr, node)


def is_of_layers_module(node: ast.AST | None) -> bool:
    """Some libraries are handed Keras's `layers` module at run time, so that only the names tell."""
    return isinstance(node, ast.Attribute) and node.attr == "Lambda" and getattr(node.value, "id", None) == "layers"


def members(owners: Values, name: str, site: ast.AST) -> Values:
    return NOTHING.union(*[_member(owner, name, site) for owner in owners if not is_none(owner)])


def of_instance(instance: Instance, name: str) -> Values:
    lineage = classes.lineage(instance.cls)
    values = _from_class(lineage, name, instance)
    if any(isinstance(value, Closure) and value.receiver for value in values):
        return values
    # A `self` may be a subclass's, which only matters if no class above it gives the attribute a value.
    references = [reference for cls in lineage for reference in classes.self_attributes(cls, name)]
    is_unset = all(map(is_none, values)) and not any(map(is_stored, references)) and name not in RESERVED_ATTRIBUTES
    if is_unset and not instance.call:
        for subclass in classes.subclasses_mentioning(instance.cls, name):
            values |= _from_class([subclass], name, instance)
            references += classes.self_attributes(subclass, name)
    for reference in filter(is_stored, references):
        values |= _names.assigned(reference, _constructor_frame(instance, reference))
    if any(map(containers.is_container, values)):
        values |= containers.added_through(references, None)
    return values


def _member(owner: Value, name: str, site: ast.AST) -> Values:
    match owner:
        case External():
            return only(External(frameworks.member(owner.name, name), f"{owner.spelling}.{name}"))
        case ProjectModule():
            return _names.module_member(module_of(site).index, owner.location, name) or UNKNOWN
        case Class():
            return _from_class(classes.lineage(owner.node), name, owner) or UNKNOWN
        case Super():
            lineage = classes.lineage(owner.instance.cls)
            above = lineage[lineage.index(owner.cls) + 1 :] if owner.cls in lineage else classes.lineage(owner.cls)[1:]
            return _from_class(above, name, owner.instance) or UNKNOWN
        case Instance() if found := of_instance(owner, name) | _set_from_outside(owner, name, site):
            return found
    if name in _GRAPH_ENDS and kinds.is_layer(owner):
        return only(Kind.SYMBOLIC)
    return only(Kind.SHAPE) if name == "shape" else UNKNOWN


def _from_class(lineage: list[ast.ClassDef], name: str, receiver: Instance | Class) -> Values:
    bindings = next(filter(None, (bindings_at_exit(cls, name) for cls in lineage)), [])
    values = NOTHING
    for value in _names.held_by(bindings, None):
        if not (isinstance(value, Closure) and isinstance(value.node, Def) and value.node in bindings):
            values |= only(value)
            continue
        decorators = signatures.decorators(value.node)
        if decorators & {"property", "cached_property", "setter"}:
            getter = next(
                m for m in classes.methods(classes.class_defining(value.node) or lineage[0]) if m.name == name
            )
            values |= _calls.returned(getter, None)
        elif "classmethod" in decorators:
            values |= only(Closure(value.node, None, receiver if isinstance(receiver, Class) else Class(receiver.cls)))
        else:
            is_bound = isinstance(receiver, Instance) and "staticmethod" not in decorators
            values |= only(Closure(value.node, None, receiver if is_bound else None))
    return values


def _constructor_frame(instance: Instance, store: ast.Attribute) -> Frame | None:
    constructor = classes.find_method(instance.cls, "__init__")
    if instance.call and constructor and classes.method_around(store) is constructor:
        return _calls.enter(Closure(constructor, None, instance), instance.call, instance.frame)
    return None


def _set_from_outside(instance: Instance, name: str, site: ast.AST) -> Values:
    stores = filter(is_stored, classes.foreign_attributes(module_of(site).tree, name))
    ours = [store for store in stores if instance.cls in kinds.classes_of(inference.values_of(store.value))]
    return NOTHING.union(*[_names.assigned(store, None) for store in ours])


def _picks_a_layer(node: ast.expr) -> bool:
    if isinstance(node, ast.Subscript):
        return last_name(node.value) == "layers"
    return isinstance(node, ast.Call) and last_name(node.func) == "get_layer"
