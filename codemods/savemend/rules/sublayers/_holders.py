"""Lists, sets and dicts of layers that one Keras or the other can't follow."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.facts import objects, outsiders, phases
from savemend.facts.saving import files
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Instance, Kind, Result, Values, Written
from savemend.project.index import Index, per_run
from savemend.syntax.scopes import bindings_of, function_of
from savemend.syntax.tree import (
    Comprehension,
    Def,
    inside,
    is_stored,
    last_name,
    literal,
    method_call_on,
    module_of,
    parent,
    place,
    statement_in,
    statement_of,
)


class Flaw(Enum):
    SET = auto()
    KEYS = auto()
    CHANGED = auto()
    NESTED = auto()


class Holder(NamedTuple):
    flaw: Flaw
    name: str
    node: ast.expr  # where the flaw shows
    references: list[ast.Attribute]


def flawed(cls: ast.ClassDef) -> Iterator[Holder]:
    if objects.is_graph_model(cls):
        return  # its graph holds its layers
    index = module_of(cls).index
    stores = (use for use in inside(cls, ast.Attribute) if is_stored(use) and classes.class_around(use) is cls)
    candidates = (use for use in stores if classes.is_self(use.value) and _may_be_container(use))
    for name, store in {use.attr: use for use in reversed(list(candidates))}.items():
        references = classes.references(cls, name)
        if isinstance(_value(store), ast.List | ast.ListComp) and index.keras == 3 and not _last_change(references):
            continue
        held = inference.of_instance(Instance(cls), name)
        flaws = []
        if any(map(_is_set, inference.values_of(_value(store)))):
            added = (call.args[0] for use in references if (call := method_call_on(use, "add")) and call.args)
            if kinds.has_weights(inference.values_of_any(added)) or (index.keras != 2 and kinds.has_weights(held)):
                yield Holder(Flaw.SET, name, store, references)
        elif any(map(containers.is_mapping, held)):
            odd = next((key for key in keys(references) if _is_not_text(key)), None)
            flaws += [Holder(Flaw.KEYS, name, odd, references)] if odd and files.writes_graphs(index) else []
        elif any(map(containers.is_container, held)) and (change := _last_change(references)):
            flaws += [Holder(Flaw.CHANGED, name, change, references)] if _matters(change, store) else []
        if index.keras != 3 and _writes_by_attribute(cls) and _is_nested(held) and not _is_flattened(references):
            flaws.append(Holder(Flaw.NESTED, name, store, references))
        # The costliest question comes last.
        yield from flaws if flaws and kinds.has_weights(held) else ()


def keys(references: list[ast.Attribute]) -> Iterator[ast.expr]:
    """The keys under which something is put into a dict."""
    for use in references:
        above = parent(use)
        if isinstance(above, ast.Subscript) and is_stored(above):
            yield above.slice
        elif is_stored(use) and isinstance(value := _value(use), ast.Dict | ast.DictComp):
            yield from filter(None, value.keys) if isinstance(value, ast.Dict) else [value.key]


def outside_uses(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    return [
        use for use in outsiders.attribute_uses(cls, name) if kinds.is_instance(inference.values_of(use.value), cls)
    ]


def last_method_to_fill(holder: Holder) -> Def | None:
    """The one of `__init__` and `build` after which the container is complete."""
    changing = (use for use in holder.references if is_stored(use) or _changes(use))
    methods = {entry.method for use in changing for entry in phases.entries(use)}
    by_name = {method.name: method for method in methods}
    is_clear = len(by_name) == len(methods) and by_name.keys() <= phases.CONSTRUCTION
    return (by_name.get("build") or by_name.get("__init__")) if is_clear else None


def has_assigned_item(holder: Holder) -> bool:
    return any(isinstance(item := parent(use), ast.Subscript) and is_stored(item) for use in holder.references)


def last_filling(holder: Holder, method: Def) -> ast.stmt:
    """The statement of `method` after which the container is complete."""
    changing = (use for use in holder.references if is_stored(use) or _changes(use))
    sites = (entry.site for use in changing for entry in phases.entries(use) if entry.method is method)
    return max((statement_in(method, site) for site in sites), key=place)


def overtaken(holder: Holder, cls: ast.ClassDef, method: Def) -> list[str] | None:
    """The lists of layers that Keras 2 would put ahead of this one, if it were assigned again once it is complete.

    None if anything else with weights could be among them.
    """
    stores = [use for use in holder.references if is_stored(use)]
    if len(stores) > 1 or parent(statement_of(stores[0])) is not method:
        return None
    if any(map(kinds.is_variable, containers.contents(inference.of_instance(Instance(cls), holder.name)))):
        return None
    first, last = (method.body.index(each) for each in (statement_of(stores[0]), last_filling(holder, method)))
    between = method.body[first + 1 : last + 1]
    calls = [call for statement in between for call in inside(statement, ast.Call)]
    helpers = [classes.find_method(cls, str(last_name(c.func))) for c in calls if classes.is_self_attribute(c.func)]
    hidden = [*(helper for helper in helpers if helper and _may_assign(helper)), *classes.super_calls(method)]
    if any(each in helpers or each in calls for each in hidden) or any(map(_is_setattr, calls)):
        return None
    names = []
    for store in (use for statement in between for use in inside(statement, ast.Attribute) if is_stored(use)):
        if classes.is_self(store.value) and _may_have_weights(inference.of_instance(Instance(cls), store.attr)):
            is_list = isinstance(_value(store), ast.List | ast.ListComp) and statement_of(store) in between
            held = containers.contents(inference.of_instance(Instance(cls), store.attr))
            if not is_list or any(map(kinds.is_variable, held)):
                return None
            names.append(store.attr)
    later = {ast.unparse(statement) for statement in method.body[last + 1 :]}
    this = classes.self_name(method)
    return [] if all(f"{this}.{name} = list({this}.{name})" in later for name in names) else names


def _may_assign(method: Def) -> bool:
    stores = (use for use in inside(method, ast.Attribute) if is_stored(use) and classes.is_self(use.value))
    calls = inside(method, ast.Call)
    return any(stores) or any(classes.is_self_attribute(call.func) or _is_setattr(call) for call in calls)


def _is_setattr(call: ast.Call) -> bool:
    return inference.callee(call) == "builtins.setattr"


def _may_have_weights(values: Values) -> bool:
    held = containers.contents(values)
    return kinds.has_weights(values) or any(v is Kind.UNKNOWN or getattr(v, "callee", None) == "" for v in held)


def integer_keys(holder: Holder) -> list[int | None] | None:
    """What the dict's keys can be, with None for an integer that isn't known. None if some are no integers."""
    values = kinds.known(inference.values_of_any(keys(holder.references)))
    if not all(map(containers.is_integer, values)):
        return None
    numbers = (literal(value.node) if isinstance(value, Written) else None for value in values)
    return [number if isinstance(number, int) else None for number in numbers]


def _value(store: ast.Attribute) -> ast.expr:
    return getattr(parent(store), "value", None) or store


def _may_be_container(store: ast.Attribute) -> bool:
    """By syntax alone, which spares working out what every attribute holds."""
    values = [_value(store)]
    if isinstance(values[0], ast.Name):
        values = [getattr(parent(binding), "value", values[0]) for binding in bindings_of(values[0])]
    return any(map(_makes_container, values))


def _makes_container(value: ast.expr) -> bool:
    if isinstance(value, ast.BinOp):
        return _makes_container(value.left) or _makes_container(value.right)
    is_call = last_name(getattr(value, "func", value)) in ("OrderedDict", "defaultdict", "dict", "list", "set")
    is_copy = isinstance(value, ast.Call) and any(isinstance(given, ast.Attribute) for given in value.args)
    return isinstance(value, containers.Display | Comprehension) or (is_call and not is_copy)


def _is_set(value: object) -> bool:
    is_display = isinstance(value, Written) and isinstance(value.node, ast.Set | ast.SetComp)
    return is_display or (isinstance(value, Result) and value.callee in ("builtins.set", "builtins.frozenset"))


def _is_not_text(key: ast.expr) -> bool:
    values = kinds.known(inference.values_of(key))
    literals = (literal(value.node) for value in values if isinstance(value, Written))
    is_tuple = any(isinstance(value, Written) and isinstance(value.node, ast.Tuple) for value in values)
    return is_tuple or any(map(containers.is_integer, values)) or any(isinstance(each, float) for each in literals)


def _changes(use: ast.Attribute) -> bool:
    above = parent(use)
    inner = above if isinstance(above, ast.Subscript) else use
    is_item_set = isinstance(above, ast.Subscript) and not isinstance(above.ctx, ast.Load)
    return is_item_set or bool(method_call_on(inner, *containers.ADD_ONE, *containers.ADD_MANY, "pop", "reverse"))


def _last_change(references: list[ast.Attribute]) -> ast.expr | None:
    """The last change to a list other than appending, unless the list is assigned anew after it."""
    changes: list[ast.expr] = []
    for use in (use for use in references if phases.during_construction(use)):
        above = parent(use)
        if isinstance(above, ast.Subscript) and not isinstance(above.ctx, ast.Load):
            changes.append(above)
        elif call := method_call_on(use, "insert", "pop", "remove", "reverse", "sort"):
            changes.append(call)
    last = max(changes, key=place, default=None)
    renewals = (use for use in references if is_stored(use) and ast.unparse(_value(use)) == f"list({ast.unparse(use)})")
    is_cured = last and any(place(use) > place(last) or function_of(use) is not function_of(last) for use in renewals)
    return None if is_cured else last


def _matters(change: ast.expr, store: ast.Attribute) -> bool:
    """Keras 3 doesn't see an item that is assigned. Keras 2 does, but then can't export the list if it lost a layer."""
    index = module_of(change).index
    is_assigned = isinstance(change, ast.Subscript) and is_stored(change)
    had_layers = not is_assigned or kinds.has_weights(inference.values_of(_value(store)))
    return (is_assigned and index.keras != 2) or (had_layers and index.keras != 3 and files.writes_graphs(index))


def _is_nested(held: Values) -> bool:
    inner = frozenset(
        filter(containers.is_container, containers.item(frozenset(filter(containers.is_container, held)), None))
    )
    return any(map(kinds.is_weighted_layer, containers.contents(inner)))


def _writes_by_attribute(cls: ast.ClassDef) -> bool:
    if objects.sort_of(cls) is objects.Sort.MODEL:
        return False  # whose `layers` lists them all
    return _names_such_a_file(module_of(cls).index)


@per_run
def _names_such_a_file(index: Index) -> bool:
    return bool(index.quoting(lambda text: text.endswith((".keras", ".weights.h5"))))


def _is_flattened(references: list[ast.Attribute]) -> bool:
    calls = (parent(use) for use in references)
    return any(call and inference.callee(call) == "tensorflow.nest.flatten" for call in calls)
