"""The order of a layer's own weights on Keras 2, by which `.h5` and `.keras` files place them.

`add_weight` lists a weight when it is made. A `tf.Variable` is listed when it is assigned to `self`, with lists
flattened and dicts sorted; or after all of those, if it is put into a container that `self` already has.
"""

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role
from savemend.rules.variables._variable_state import PLAIN_BASES, are_alternatives
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, bindings_of, function_of, reads_of
from savemend.syntax.tree import (
    Comprehension,
    Def,
    Loop,
    ancestors,
    inside,
    is_stored,
    last_name,
    literal,
    method_call_on,
    parent,
    per_project,
    place,
    statement_of,
)

_PHASES = ("__init__", "build")
_AT_ONCE, _LAST = 0, 1
_REORDERING = ("insert", "pop", "remove", "reverse", "sort")
_OWN_LISTS = ("_trainable_weights", "_non_trainable_weights", "trainable_weights", "non_trainable_weights")


class _Place(NamedTuple):
    """A node, and the calls of methods that lead to it from `__init__` or `build`."""

    phase: int
    path: tuple[ast.AST, ...]

    @property
    def time(self) -> tuple[Any, ...]:
        # A statement is done after the expression that ends it.
        ends: Any = self.path
        return self.phase, *((node.end_lineno, node.end_col_offset, isinstance(node, ast.stmt)) for node in ends)

    @property
    def loops(self) -> set[tuple[ast.AST, ...]]:
        return {
            (*self.path[:depth], above)
            for depth, node in enumerate(self.path)
            for above in ancestors(node, classes.method_around(node))
            if isinstance(above, Loop | Comprehension)
        }

    def at(self, node: ast.AST) -> "_Place":
        return _Place(self.phase, (*self.path[:-1], node))


class _Step(NamedTuple):
    """One level of the way from the layer down to a variable."""

    rank: tuple[Any, ...]
    place: _Place


_Route = tuple[_Step, ...]


class _Site(NamedTuple):
    made: _Place
    route: _Route | None  # None if it can't be told

    @property
    def node(self) -> ast.AST:
        return self.made.path[-1]


class _Unclear(Exception):
    pass


def companions(call: ast.Call, cls: ast.ClassDef, sorted_dict: ast.Dict | None) -> set[ast.Call] | None:
    """The variables that must become weights along with `call`, for it to keep its place. None if it can't.

    The entries of `sorted_dict` are taken to be written in the order of their keys.
    """
    if _is_reordered_by_hand(call):
        return None
    needed: set[ast.Call] = set()
    for concrete in (cls, *classes.subclasses(cls)):
        sites = _sites(concrete)
        for mine in (site for site in sites if site.node is call and not _is_listed_as_made(site)):
            for other in (site for site in sites if _share_a_list(mine, site)):
                if mine.route is None or other.route is None:
                    return None
                is_sorted = sorted_dict is parent(call) is parent(other.node)
                if not _keep_order(mine.made, mine.route, other.made, other.route, is_sorted):
                    return None
                is_overtaken = [(_AT_ONCE, mine.made.time)] < _ranks(other.route) < _ranks(mine.route)
                if isinstance(other.node, ast.Call) and (is_overtaken or _span_a_loop(mine, other)):
                    needed.add(other.node)
    return needed - {call}


def is_listed(call: ast.Call, cls: ast.ClassDef) -> bool:
    """Whether Keras 2 counts the variable among the layer's weights."""
    found = uses.follow(call)
    stores = (use.node for use in found if use.role is Role.STORED and classes.is_self_attribute(use.node))
    is_seen = (not any(bindings_in(c, str(last_name(store))) for c in classes.lineage(cls)) for store in stores)
    return any(is_seen) or any(use.role is Role.USED and uses.is_set_on_self(use.node) for use in found)


def unsorted_dict(call: ast.Call) -> ast.Dict | None:
    """The dict of variables in which `call` stands, if it is out of order and only ever looked up by key."""
    display = parent(call)
    if not isinstance(display, ast.Dict) or any(inference.callee(v) not in kinds.VARIABLES for v in display.values):
        return None
    keys = [key for key in map(literal, display.keys) if isinstance(key, str)]
    if len(keys) < len(display.keys) or keys == sorted(keys):
        return None
    ends = (use for use in uses.follow(display, through_self=True) if use.role in (Role.USED, Role.LOST))
    return display if all(isinstance(parent(use.node), ast.Subscript) for use in ends) else None


def _is_reordered_by_hand(call: ast.Call) -> bool:
    """As in `self._trainable_weights = [self.second, self.first]`."""
    for use in uses.follow(call, through_self=True):
        statement = parent(use.node)
        if use.role is Role.STORED and last_name(use.node) in _OWN_LISTS and isinstance(statement, ast.Assign):
            items = (value for item in getattr(statement.value, "elts", ()) for value in inference.values_of(item))
            makers = [place(maker) for value in items if (maker := getattr(value, "call", None))]
            if makers != sorted(makers):
                return True
    return False


def _share_a_list(mine: _Site, other: _Site) -> bool:
    if other is mine:
        return bool(mine.made.loops)
    one, two = _is_trainable(mine.node), _is_trainable(other.node)
    is_apart = one is not None and two is not None and one != two
    return not is_apart and not (mine.node is not other.node and are_alternatives(mine.node, other.node))


def _is_trainable(node: ast.AST) -> bool | None:
    if not isinstance(node, ast.Call) or signatures.has_splat(node) or len(node.args) > 2:
        return None
    flag = signatures.argument(node, 1 if inference.callee(node) == frameworks.VARIABLE else None, "trainable")
    is_maker = inference.callee(node) in kinds.VARIABLES or last_name(node.func) == "add_weight"
    stated = True if flag is None else literal(flag)
    return stated if is_maker and isinstance(stated, bool) else None


def _keep_order(one: _Place, first: _Route, two: _Place, second: _Route, is_sorted: bool) -> bool:
    """Whether two weights are made in the order in which they were listed."""
    if any(_outside(first, loop) != _outside(second, loop) for loop in one.loops & two.loops):
        return False
    return is_sorted or (one.time < two.time) == (_ranks(first) < _ranks(second))


def _span_a_loop(mine: _Site, other: _Site) -> bool:
    return any(_outside(mine.route or (), loop) for loop in mine.made.loops & other.made.loops)


def _outside(route: _Route, loop: tuple[ast.AST, ...]) -> list[_Step]:
    """The way to the container that gathers what a loop makes."""
    return [step for step in route if loop not in step.place.loops]


def _ranks(route: _Route) -> list[tuple[Any, ...]]:
    return [step.rank for step in route]


def _is_listed_as_made(site: _Site) -> bool:
    """Whether nothing else can come between."""
    if site.route is None or len(site.route) > 1:
        return False
    store = site.route[0].place.path[-1]
    return store is site.node or (len(site.made.path) == 1 and store is statement_of(site.node))


@per_project
def _sites(cls: ast.ClassDef) -> list[_Site]:
    """Each place that gives an instance of exactly this class a weight of its own."""
    found: list[_Site] = []
    for phase, name in enumerate(_PHASES):
        if method := classes.find_method(cls, name):
            found += _sites_in(method, cls, _Place(phase, ()))
        elif name == "build" and _has_stock_weights(cls):
            found.append(_at_once(_Place(phase, (cls,))))
    return found


def _sites_in(method: Def, cls: ast.ClassDef, outer: _Place) -> Iterator[_Site]:
    for call in inside(method, ast.Call):
        here = _Place(outer.phase, (*outer.path, call))
        if call in outer.path:
            continue
        if inference.callee(call) in kinds.VARIABLES:
            yield from _variable(here)
        elif inner := _own_method(call, method, cls):
            yield from _sites_in(inner, cls, here)
        elif _adds_weights(call, method, cls):
            yield _at_once(here)
    for statement in inside(method, ast.Assign):
        if any(map(classes.is_self_attribute, statement.targets)) and _is_foreign_variable(statement.value):
            yield _at_once(_Place(outer.phase, (*outer.path, statement)))


def _adds_weights(call: ast.Call, method: Def, cls: ast.ClassDef) -> bool:
    if classes.is_self_attribute(call.func):
        return last_name(call.func) in ("add_weight", "add_variable")
    return method.name == "build" and call in classes.super_calls(method) and _has_stock_weights(cls)


def _own_method(call: ast.Call, caller: Def, cls: ast.ClassDef) -> Def | None:
    if classes.is_self_attribute(call.func):
        return classes.find_method(cls, str(last_name(call.func)))
    lineage, owner = classes.lineage(cls), classes.class_defining(caller)
    above = lineage[lineage.index(owner) + 1 :] if owner and call in classes.super_calls(caller) else []
    return next(filter(None, (classes.own_method(base, caller.name) for base in above)), None)


def _has_stock_weights(cls: ast.ClassDef) -> bool:
    return bool({base.name for base in classes.external_bases(cls)} - PLAIN_BASES)


def _is_foreign_variable(node: ast.expr) -> bool:
    makers = (getattr(value, "call", None) for value in inference.values_of(node) if kinds.is_variable(value))
    return any(maker is None or classes.class_around(maker) is None for maker in makers)


def _at_once(here: _Place) -> _Site:
    return _Site(here, (_Step((_AT_ONCE, here.time), here),))


def _variable(made: _Place) -> Iterator[_Site]:
    """Nothing, for a variable that Keras 2 never lists."""
    try:
        routes = list(_routes(made, ()))
    except _Unclear:
        yield _Site(made, None)
    else:
        yield from [_Site(made, min(routes, key=_ranks))] if routes else []


def _routes(here: _Place, below: _Route) -> Iterator[_Route]:
    """The ways in which the value at `here` reaches `self`. `below` leads from that value to the variable."""
    node: Any = here.path[-1]
    above, call = parent(node), signatures.call_passing(node)
    is_in_method = function_of(node) is classes.method_around(node)
    match above:
        case ast.Assign() | ast.AnnAssign() if is_in_method and above.value is node:
            for target in above.targets if isinstance(above, ast.Assign) else [above.target]:
                yield from _assigned(target, here.at(above), below)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            yield from _routes(here.at(above), (_Step((0, items.index(node)), here.at(above)), *below))
        case ast.Dict(keys=keys, values=values) if node in values:
            yield from _routes(here.at(above), (_by_key(keys[values.index(node)], here.at(above)), *below))
        case ast.ListComp(elt=item) if item is node:
            yield from _routes(here.at(above), (_Step((0, 0), here), *below))
        case ast.IfExp(test=test) if test is not node:
            yield from _routes(here.at(above), below)
        case ast.Return() if is_in_method and len(here.path) > 1:
            yield from _routes(_Place(here.phase, here.path[:-1]), below)
        case _ if is_in_method and call and uses.is_set_on_self(node):
            stored = here.at(statement_of(call))
            yield _Step((_AT_ONCE, stored.time), stored), *below
        case _ if is_in_method and call and isinstance(call.func, ast.Attribute) and call.func.attr == "append":
            added = here.at(statement_of(call))
            yield from _added(call.func.value, added, (_Step((1, added.time), added), *below))
        case _:
            found = uses.follow(node, nesting=(None,) * len(below))
            if any(use.role is Role.STORED or uses.is_set_on_self(use.node) for use in found):
                raise _Unclear


def _by_key(key: ast.expr | None, here: _Place) -> _Step:
    value = literal(key)
    if not isinstance(value, str | int):
        raise _Unclear
    return _Step((0, type(value).__name__, value), here)


def _assigned(target: ast.expr, here: _Place, below: _Route) -> Iterator[_Route]:
    match target:
        case ast.Attribute() if classes.is_self(target.value):
            yield _Step((_AT_ONCE, here.time), here), *below
        case ast.Name():
            yield from _through_local(reads_of(target), here, below)
        case ast.Tuple(elts=parts) if below and isinstance(below[0].place.path[-1], ast.Tuple):
            if any(isinstance(part, ast.Starred) for part in parts) or below[0].rank[1] >= len(parts):
                raise _Unclear
            part = parts[below[0].rank[1]]
            yield from _assigned(part, here, below if isinstance(part, ast.Attribute) else below[1:])
        case ast.Subscript():
            yield from _added(target.value, here, (_by_key(target.slice, here), *below))
        case _:
            raise _Unclear


def _through_local(reads: list[ast.Name], here: _Place, below: _Route) -> Iterator[_Route]:
    for read in reads:
        if below and _reorders(read):
            raise _Unclear
        if here.at(read).time > here.time:
            yield from _routes(here.at(read), below)
        elif any(use.role is Role.STORED for use in uses.follow(read, nesting=(None,) * len(below))):
            raise _Unclear


def _added(container: ast.expr, here: _Place, below: _Route) -> Iterator[_Route]:
    cls = classes.class_around(container)
    if isinstance(container, ast.Name):
        bindings = bindings_of(container)
        if len(bindings) > 1 or not all(_is_fresh(binding) for binding in bindings):
            raise _Unclear
        yield from _through_local([read for binding in bindings for read in reads_of(binding)], here, below)
    elif not (cls and isinstance(container, ast.Attribute) and classes.is_self(container.value)):
        raise _Unclear
    elif container.attr in _OWN_LISTS:
        yield (_Step((_AT_ONCE, here.time), here),)
    else:
        references = classes.references(cls, container.attr)
        stores = [
            use for use in references if is_stored(use) and literal(getattr(parent(use), "value", use)) is not None
        ]
        method = classes.method_around(stores[0]) if len(stores) == 1 else None
        if method is None or any(map(_reorders, references)):
            raise _Unclear
        store = stores[0]
        if method is classes.method_around(container):
            started = here.at(store)
        elif method.name in _PHASES and classes.class_defining(method) is cls:
            started = _Place(_PHASES.index(method.name), (store,))
        else:
            raise _Unclear
        yield _Step((_LAST, started.time), started), *below


def _is_fresh(binding: ast.AST) -> bool:
    """Whether a name is the only one for a container that is made on the spot."""
    statement = statement_of(binding)
    return isinstance(statement, ast.Assign | ast.AnnAssign) and not inside(statement, ast.Attribute)


def _reorders(container: ast.expr) -> bool:
    return method_call_on(container, *_REORDERING) is not None
