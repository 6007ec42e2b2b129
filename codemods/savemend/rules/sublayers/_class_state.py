"""Attributes set in a class body, and how the project uses them."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from savemend import inference
from savemend.facts import constant_variables, objects, outsiders, phases, tracking
from savemend.inference import callers, classes, containers, kinds, uses
from savemend.inference.values import Class, Kind, Result, Values, is_none, only
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, owner_of, reads_of, scope_of
from savemend.syntax.tree import (
    Comprehension,
    Loop,
    ancestors,
    call_of,
    inside,
    is_stored,
    literal,
    module_of,
    parent,
    per_file,
    place,
    statement_in,
    statement_of,
)


@dataclass(frozen=True)
class Member:
    cls: ast.ClassDef
    target: ast.Name
    statement: ast.Assign | ast.AnnAssign
    value: ast.expr

    @property
    def name(self) -> str:
        return self.target.id

    @property
    def values(self) -> Values:
        return inference.held_by([self.target], None)


def members(cls: ast.ClassDef) -> list[Member]:
    def statements(block: list[ast.stmt]) -> Iterator[ast.stmt]:
        for statement in block:
            yield statement
            if isinstance(statement, ast.If | ast.Try | ast.With):
                yield from statements([*statement.body, *getattr(statement, "orelse", [])])

    return [
        Member(cls, target, statement, statement.value)
        for statement in statements(cls.body)
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
        for target in inside(statement, ast.Name)
        if is_stored(target) and owner_of(target) is cls
    ]


def hidden_assignments(member: Member) -> list[ast.stmt]:
    """The statements that put weights into a Keras layer's attribute of the same name as `member`."""
    if not (classes.is_layer(member.cls) or classes.is_mixed_into_layer(member.cls)):
        return []
    declared = _is_annotated_as_layer(member)
    hidden = []
    for reference in _instance_references(member):
        given = containers.added_through([reference], None)
        given |= inference.assigned(reference, None) if is_stored(reference) else frozenset()
        is_unseen = any(v in (Kind.OPEN, Kind.UNKNOWN) or isinstance(v, Result) for v in given)
        if (kinds.has_weights(given) and not _are_tracked(given, member)) or (
            declared and is_unseen and not any(map(kinds.is_layer, given))
        ):
            hidden.append(statement_of(reference))
    return hidden


def is_handed_to_instances(member: Member) -> bool:
    """Whether each instance takes hold of the layer in the class body, which is a way to tie weights."""
    reads = (use for use in classes.references(member.cls, member.name) if not is_stored(use))
    through_class = filter(classes.class_around, classes.foreign_attributes(module_of(member.cls).tree, member.name))
    named = (use for use in through_class if Class(member.cls) in inference.values_of(use.value))
    nesting = (None,) if any(map(containers.is_container, member.values)) else ()
    return tracking.is_tracked_through(use for read in (*reads, *named) for use in uses.follow(read, nesting=nesting))


def hides_a_copy(member: Member) -> bool:
    stores = filter(is_stored, classes.references(member.cls, member.name))
    given = (value for store in stores for value in inference.assigned(store, None))
    return any(isinstance(value, Result) and value.callee == "keras.models.clone_model" for value in given)


def is_filled_in_place(member: Member) -> bool:
    """Whether instances add their layers to the one container in the class body."""
    references = classes.references(member.cls, member.name)
    return any(map(containers.is_container, member.values)) and not any(map(is_stored, references))


def is_constant(member: Member) -> bool:
    """Whether it is a variable that nothing trains or changes."""
    if not isinstance(member.value, ast.Call) or inference.callee(member.value) not in kinds.VARIABLES:
        return False
    reads = [*classes.references(member.cls, member.name), *outsiders.attribute_uses(member.cls, member.name)]
    is_changed = any(constant_variables.changes(use) for read in reads for use in uses.follow(read))
    return not is_changed and constant_variables.is_constant(member.value)


def is_frozen(values: Values) -> bool:
    makers = (getattr(value, "call", None) for value in containers.contents(values))
    return any(maker and literal(signatures.argument(maker, None, "trainable")) is False for maker in makers)


def hides_a_frozen_layer(member: Member) -> bool:
    references = classes.references(member.cls, member.name)
    flags = (above for above in map(parent, references) if getattr(above, "attr", None) == "trainable")
    is_switched_off = any(literal(getattr(parent(flag), "value", None)) is False for flag in flags if flag)
    return is_switched_off or any(is_frozen(inference.assigned(use, None)) for use in references if is_stored(use))


def is_refiled(member: Member, *, is_shared: bool) -> bool:
    """Whether tracking the layer gives it another place in `.keras` and `.weights.h5` files.

    Those go by the first attribute that leads to a layer, and a model's `layers` leads to all that it tracks. Keras 2
    takes attributes from z to a.
    """
    heirs = [member.cls, *classes.subclasses(member.cls)]
    is_model = any(objects.sort_of(cls) is objects.Sort.MODEL for cls in heirs)
    is_on_keras_3 = is_shared and module_of(member.cls).index.keras != 2
    if is_model and (is_on_keras_3 or member.name < "layers"):
        return True
    makers = [node for cls in heirs for node in callers.references(cls).nodes if call_of(node)] if is_shared else []
    return len(makers) > 1 or any(isinstance(a, Loop | Comprehension) for node in makers for a in ancestors(node))


def _are_tracked(values: Values, member: Member) -> bool:
    """Whether the class itself makes each of these layers, and also keeps it where Keras looks."""
    makers = [getattr(v, "call", None) for v in containers.contents(values) if kinds.has_weights(only(v))]
    return all(
        maker
        and classes.class_around(maker) in classes.family_mentioning(member.cls, member.name)
        and tracking.is_tracked_through(uses.follow(maker, through_self=True))
        for maker in makers
    )


def _instance_references(member: Member) -> list[ast.Attribute]:
    others = outsiders.changes(member.cls, member.name)
    ours = [use for use in others if kinds.is_instance(inference.values_of(use.value), member.cls)]
    return [*classes.references(member.cls, member.name), *ours]


def use_through_class(member: Member) -> ast.AST | None:
    """A place that reads or sets `member` on the class itself, as `cls.x`, `type(self).x` and `Name.x` do."""

    def is_the_class(node: ast.expr) -> bool:
        if inference.callee(node) in ("builtins.type", "builtins.super") or getattr(node, "attr", "") == "__class__":
            return True
        return any(isinstance(v, Class) and v.node in relatives for v in inference.values_of(node))

    relatives = classes.family(member.cls)
    for use in outsiders.attribute_uses(member.cls, member.name):
        if is_the_class(use.value):
            return use
    calls = (call for cls in relatives for call in _calls_naming(module_of(cls).tree, member.name))
    return next((call for call in calls if is_the_class(call.args[0])), None)


@per_file
def _calls_naming(tree: ast.Module, name: str) -> list[ast.Call]:
    """Calls such as `getattr(something, "name")`."""
    return [c for c in module_of(tree).all(ast.Call) if len(c.args) > 1 and getattr(c.args[1], "value", None) == name]


def readers_in_body(member: Member) -> list[ast.stmt]:
    """The statements of the class body that read `member`."""
    return list(dict.fromkeys(statement_in(member.cls, read) for read in reads_of(member.target)))


def rival(member: Member) -> ast.ClassDef | None:
    """A related class that gives the attribute another value, which an instance attribute would hide or uncover."""
    for cls in classes.family(member.cls):
        others = [binding for binding in bindings_in(cls, member.name) if binding is not member.target]
        alike = all(map(is_none, inference.held_by([member.target, *others], None))) and cls is not member.cls
        if others and not alike:
            return cls
    return None


def skips_init(cls: ast.ClassDef) -> ast.ClassDef | None:
    """A subclass whose instances may never run the `__init__` of `cls`."""
    for subclass in classes.subclasses(cls):
        lineage = classes.lineage(subclass)
        for above in lineage[: lineage.index(cls)]:
            constructor = classes.own_method(above, "__init__")
            if constructor and not any(_may_reach(call, cls) for call in classes.super_calls(constructor)):
                return subclass
    return None


def assigned_before_init(member: Member) -> ast.Attribute | None:
    """Where a subclass uses the attribute before it calls its base's `__init__`."""
    found = (use for cls in classes.subclasses(member.cls) for use in classes.self_attributes(cls, member.name))
    return next(filter(phases.before_super_init, found), None)


def is_used_during_super_init(member: Member) -> bool:
    """Whether the attribute is used before the call of the base's `__init__` has returned."""
    bases = classes.lineage(member.cls)[1:]
    for use in classes.references(member.cls, member.name):
        for entry in phases.entries(use):
            in_base = entry.method.name == "__init__" and classes.class_defining(entry.method) in bases
            if in_base or classes.precedes_super_init(entry.site):
                return True
    return False


def is_always_assigned_first(member: Member) -> bool:
    """Whether `__init__` assigns the attribute, on every path, before anything could read it."""
    constructor = classes.own_method(member.cls, "__init__")
    references = classes.references(member.cls, member.name)
    if constructor is None or is_used_during_super_init(member) or any(_is_deleted(use) for use in references):
        return False
    stores = [use for use in references if is_stored(use) and not isinstance(parent(use), ast.AugAssign)]
    first = next((statement_of(use) for use in stores if parent(statement_of(use)) is constructor), None)
    if first is None or not isinstance(first, ast.Assign | ast.AnnAssign):
        return False
    reads = (entry.site for use in references if use not in stores for entry in phases.entries(use))
    early: list[ast.AST] = [site for site in reads if classes.method_around(site) is constructor]
    early += [node for node in inside(constructor, ast.Return) if scope_of(node) is constructor]
    # Whatever is handed `self`, as `getattr` is, may read it too.
    handed = (name for name in inside(constructor, ast.Name) if classes.is_self(name) and _is_handed_over(name))
    early += [name for name in handed if parent(name) not in classes.super_calls(constructor)]
    return all(place(statement_of(node)) > place(first) for node in early)


def _is_handed_over(name: ast.Name) -> bool:
    above = parent(name)
    return not isinstance(above, ast.Attribute) and not (above and inference.callee(above) == "builtins.super")


def _is_deleted(use: ast.Attribute) -> bool:
    return isinstance(use.ctx, ast.Del)


def _may_reach(call: ast.Call, cls: ast.ClassDef) -> bool:
    assert isinstance(call.func, ast.Attribute)
    receiver = call.func.value
    if isinstance(receiver, ast.Call):
        skipped = inference.values_of(receiver.args[0]) if receiver.args else ()
        return Class(cls) not in skipped
    return any(isinstance(v, Class) and cls in classes.lineage(v.node) for v in inference.values_of(receiver))


def _is_annotated_as_layer(member: Member) -> bool:
    return kinds.has_weights(inference.annotated(getattr(member.statement, "annotation", None)))
