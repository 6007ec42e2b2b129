"""The names that a layer gives its weights."""

import ast
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import BUILT_IN_WEIGHTS
from savemend.facts import phases
from savemend.facts.saving import files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes, uses
from savemend.inference.uses import Role
from savemend.inference.values import Written
from savemend.project.index import Index
from savemend.rules.variables._variable_state import PLAIN_BASES, are_alternatives
from savemend.syntax import signatures
from savemend.syntax.tree import (
    Comprehension,
    Loop,
    ancestors,
    call_of,
    inside,
    last_name,
    literal,
    module_of,
    parent,
    per_project,
)


class Weight(NamedTuple):
    call: ast.Call
    name: ast.expr | None
    is_shared: bool  # whether its method is used in several places

    @property
    def is_repeated(self) -> bool:
        loops = (above for above in ancestors(self.call, classes.method_around(self.call)))
        return self.is_shared or any(isinstance(above, Loop | Comprehension) for above in loops)


def badly_named(cls: ast.ClassDef) -> Iterator[Weight]:
    index = module_of(cls).index
    every = [weight for member in reversed(classes.lineage(cls)) for weight in _made_in(member)]
    for position, weight in enumerate(every):
        if classes.class_around(weight.call) is not cls:
            continue
        twins = [w for w in every[:position] if _text(w) == _text(weight) and not are_alternatives(w.call, weight.call)]
        if weight.name is None:
            collides = index.keras != 3 and (weight.is_repeated or sum(not w.name for w in every) > 1)
            is_faulty = _writes_graph(index) or (collides and _writes_h5(index))
        else:
            collides = isinstance(_text(weight), str | tuple) and (weight.is_repeated or bool(twins))
            is_faulty = collides and (_writes_graph(index) or _writes_h5(index))
        if is_faulty:
            yield weight


def _writes_graph(index: Index) -> bool:
    return index.keras != 3 and (bool(index.mentioning("saved_model")) or files.may_use(index, FileKind.SAVED_MODEL))


def _writes_h5(index: Index) -> bool:
    naming = index.quoting(lambda text: text.endswith((".h5", ".hdf5")) and not text.endswith(".weights.h5"))
    return not set(naming).isdisjoint(index.accessing("save_weights")) or files.may_use(index, FileKind.H5)


def is_free_key(name: str, call: ast.expr) -> bool:
    """On Keras 2 a weight's name is also a key in checkpoints, where it displaces whatever else has that key."""
    cls = classes.class_around(call)
    if cls is None or name in _attributes_holding(call):
        return True
    is_stock = name in BUILT_IN_WEIGHTS and {base.name for base in classes.external_bases(cls)} - PLAIN_BASES
    others = (other for member in classes.family_mentioning(cls, name) for other in _made_in(member))
    is_named = any(other.call is not call and _text(other) == name for other in others)
    return not (is_stock or is_named or classes.references(cls, name))


def to_rename(weight: Weight, cls: ast.ClassDef) -> list[Weight]:
    """Of weights with one name, the last has it as its key in old checkpoints, so no other may keep it."""
    twins = _twins(weight, cls)
    if len(twins) > 1 and (owner := next(filter(_is_named_after_attribute, twins), None)):
        return [twin for twin in twins if twin != owner]
    is_in_order = len({classes.method_around(twin.call) for twin in twins}) == 1
    return twins[:-1] if len(twins) > 1 and is_in_order and not twins[-1].is_repeated else twins


def takes_an_attribute(weight: Weight, cls: ast.ClassDef) -> bool:
    """Whether its name is also an earlier weight's attribute, which leaves that one no key in checkpoints."""
    return any(map(_is_named_after_attribute, _twins(weight, cls)[:-1]))


def _twins(weight: Weight, cls: ast.ClassDef) -> list[Weight]:
    """The weights with its name, itself included."""
    every = (other for member in reversed(classes.lineage(cls)) for other in _made_in(member))
    alike = (other for other in every if other == weight or (weight.name and _text(other) == _text(weight)))
    return [other for other in alike if other == weight or not are_alternatives(other.call, weight.call)]


def _is_named_after_attribute(weight: Weight) -> bool:
    return _text(weight) in _attributes_holding(weight.call)


def is_on_self(weight: Weight) -> bool:
    """If not, checkpoints know it by its name alone."""
    found = uses.follow(weight.call)
    return any(use.role is Role.STORED or (use.role is Role.USED and uses.is_set_on_self(use.node)) for use in found)


def _attributes_holding(call: ast.expr) -> list[str | None]:
    stores = (use.node for use in uses.follow(call) if use.role is Role.STORED and not use.nesting)
    return [last_name(store) for store in stores if classes.is_self_attribute(store)]


def free_name(weight: Weight, stem: str, cls: ast.ClassDef) -> str:
    """`stem`, or one like it, that no other weight of the layer has or is about to be given."""
    text = _text(weight)
    if isinstance(text, str) and weight.is_repeated and not any(t.is_repeated for t in _twins(weight, cls)[:-1]):
        return text  # a counter will follow it
    others = (other for member in classes.family(cls) for other in _made_in(member) if other.call is not weight.call)
    taken: dict[object, ast.Call] = module_of(cls).index.memo.setdefault((free_name, cls), {})
    used = {text, *map(_text, others), *(name for name, call in taken.items() if call is not weight.call)}
    chosen = next(name for name in (stem if n == 1 else f"{stem}{n}" for n in count(1)) if name not in used)
    taken[chosen] = weight.call
    return chosen


def _text(weight: Weight) -> object:
    """The name, or its code if that can only come out one way on one layer."""
    if weight.name is None or literal(weight.name) is not ...:
        return literal(weight.name) if weight.name else None
    is_fixed = all(map(classes.is_self, inside(weight.name, ast.Name))) and not inside(weight.name, ast.Subscript)
    return (ast.unparse(weight.name),) if is_fixed and not weight.is_repeated else ...


@per_project
def _made_in(cls: ast.ClassDef) -> list[Weight]:
    found = []
    for call in filter(None, map(call_of, classes.self_attributes(cls, "add_weight"))):
        first = call.args[0] if call.args else None
        is_shape = first is not None and any(
            isinstance(value, Written) and isinstance(value.node, ast.Tuple | ast.List)
            for value in inference.values_of(first)
        )
        name = signatures.argument(call, None if is_shape else 0, "name")
        method = classes.method_around(call)
        users = phases.users_of(method, cls) if method and method.name not in phases.CONSTRUCTION else []
        in_loop = any(
            isinstance(a, Loop | Comprehension) for user in users for a in ancestors(user, classes.method_around(user))
        )
        is_scoped = any(
            "name_scope" in ast.unparse(item) for a in ancestors(call, method) for item in getattr(a, "items", ())
        )
        has_own_attribute = any(map(classes.is_self_attribute, getattr(parent(call), "targets", ())))
        if not (signatures.has_splat(call) or is_scoped) and not (name and literal(name) is None):
            found.append(Weight(call, name, (len(users) > 1 or in_loop) and not has_own_attribute))
    return found
