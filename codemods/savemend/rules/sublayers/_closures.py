"""Layers that only a function holds."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts import phases, tracking
from savemend.inference import callers, classes, containers, kinds, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import Closure, Instance, Result
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, free_names, function_of, owner_of
from savemend.syntax.tree import (
    Def,
    Function,
    ancestors,
    call_of,
    inside,
    is_stored,
    is_within,
    last_name,
    literal,
    parent,
    per_file,
    statement_of,
)

_WRAPS_A_FUNCTION = frozenset(
    {"functools.partial", "keras.layers.Lambda", "tensorflow.function", "tensorflow.recompute_grad"}
)
_SETTINGS = words("activation dtype filters get_config input_dim kernel_size name output_dim strides units")
_TRAINING = words("compile compute_loss test_step train_step")
_LOOKS_ONLY = frozenset({"builtins.isinstance", "builtins.len", "builtins.print", "functools.partial"})


class Hidden(NamedTuple):
    source: ast.Call | ast.arg  # where the layer enters the method
    uses: list[Use]
    holders: list[Function | ast.Call]


def hidden_layers(method: Def) -> Iterator[Hidden]:
    """The layers that `method` makes or receives, and that outlive it only inside a function on `self`."""
    for call in filter(_may_stay_off_self, inside(method, ast.Call)):
        made = containers.contents(inference.values_of(call))
        if any(map(kinds.is_weighted_layer, made)) and _is_new(call) and not _runs_later(call, method):
            found = uses.follow(call)
            is_passed_up = any(
                use.role is Role.RETURNED and function_of(use.node) is function_of(call) for use in found
            )
            if not is_passed_up and (holders := _sole_holders(found)):
                yield Hidden(call, found, holders)
    for parameter in signatures.named(method)[1:] if method.name == "__init__" else []:
        found = uses.follow_binding(parameter)
        if (holders := _sole_holders(found)) and not _is_given_its_owner(parameter, method):
            given = filter(kinds.is_weighted_layer, containers.contents(inference.held_by([parameter], None)))
            makers = [getattr(value, "call", None) for value in given]
            if any(maker is None or not any(map(_holds, uses.follow(maker))) for maker in makers):
                yield Hidden(parameter, found, holders)


def hidden_by_factory(method: Def) -> Iterator[tuple[ast.Call, list[ast.Call]]]:
    """Calls of a function outside the class that makes layers and returns only a closure over them."""
    for call in filter(_may_give_closure, inside(method, ast.Call)):
        factories = [v.node for v in inference.values_of(call.func) if isinstance(v, Closure)]
        for factory in (
            node for node in factories if isinstance(node, Def) and not classes.method_around(node.body[0])
        ):
            closures = [v for v in containers.contents(inference.returned(factory, None)) if isinstance(v, Closure)]
            reads = [
                name for closure in closures if is_within(closure.node, factory) for name in free_names(closure.node)
            ]
            layers = filter(kinds.is_weighted_layer, containers.contents(inference.values_of_any(reads)))
            makers = {
                maker for value in layers if (maker := getattr(value, "call", None)) and is_within(maker, factory)
            }
            unheld = [maker for maker in makers if not any(map(_holds, uses.follow(maker)))]
            if unheld and _is_kept(call):
                yield call, sorted(unheld, key=lambda maker: maker.lineno)


def is_part_of_model(hidden: Hidden, cls: ast.ClassDef) -> bool:
    """False if the layer has a forward pass, and only a loss or outside code uses the closure, as with a teacher."""
    places = [place for holder in hidden.holders for place in _places_kept(holder, set())]
    if not classes.forward_method(cls) or not all(map(classes.is_self_attribute, places)):
        return True
    if any("tensorflow.function" in map(inference.callee, inside(statement_of(place), ast.Call)) for place in places):
        return True
    names_kept = [str(last_name(place)) for place in places]
    for name in names_kept:
        for read in (use for use in classes.references(cls, name) if not is_stored(use)):
            if any(entry.method.name not in _TRAINING | phases.CONSTRUCTION for entry in phases.entries(read)):
                return True
            # One closure may call another.
            stored = (a.attr for a in inside(statement_of(read), ast.Attribute) if is_stored(a))
            names_kept += [other for other in stored if other not in names_kept]
            if isinstance(function_of(read), Def) and function_of(read) is not classes.method_around(read):
                return True
    return False


def is_frozen(hidden: Hidden) -> bool:
    flags = (parent(use.node) for use in hidden.uses if getattr(parent(use.node), "attr", None) == "trainable")
    given = [getattr(parent(flag), "value", None) for flag in flags if flag]
    given += [signatures.argument(hidden.source, None, "trainable")] if isinstance(hidden.source, ast.Call) else []
    return any(literal(value) is False for value in given)


def is_late_bound(hidden: Hidden) -> bool:
    """Whether the functions read the method's own variable, and so see only the last layer that it was given."""
    home = function_of(hidden.source)
    reads = [use.node for use in hidden.uses if use.role is Role.READ and isinstance(use.node, ast.Name)]
    by_default = any(isinstance(parent(read), ast.arguments) or signatures.call_passing(read) for read in reads)
    is_own = all(owner_of(binding) is home for read in reads for binding in bindings_of(read))
    return bool(reads) and is_own and not by_default and not any(use.nesting for use in hidden.uses)


def _may_stay_off_self(call: ast.Call) -> bool:
    """False for most calls, by syntax alone, which spares working out what they return."""
    above, outer = parent(call), signatures.call_passing(call)
    if outer:
        is_local = isinstance(outer.func, ast.Name | ast.Lambda) and not inference.callee(outer)
        return is_local or last_name(outer.func) in containers.ADD_ONE or _may_give_closure(outer)
    return not ((isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Attribute)) or call_of(call))


def _may_give_closure(call: ast.Call) -> bool:
    if called := inference.callee(call):
        return called == "functools.partial"
    functions = (value.node for value in inference.values_of(call.func) if isinstance(value, Closure))
    return any(map(_makes_function, functions))


@per_file
def _makes_function(function: Function) -> bool:
    inner = {*inside(function, ast.Lambda), *inside(function, ast.FunctionDef)} - {function}
    return bool(inner) or any(last_name(call.func) == "partial" for call in inside(function, ast.Call))


def _is_new(call: ast.Call) -> bool:
    """Whether the layer comes from `call`, and nothing kept it on the way."""
    makers = [getattr(value, "call", None) for value in containers.contents(inference.values_of(call))]
    if call in makers:
        return True
    helpers = [value.node for value in inference.values_of(call.func) if isinstance(value, Closure)]
    inner = [maker for maker in makers if maker and any(is_within(maker, helper) for helper in helpers)]
    kept = (use for maker in inner for use in uses.follow(maker) if function_of(use.node) is function_of(maker))
    return bool(inner) and not any(use.role is not Role.LOST and _holds(use) for use in kept)


def _runs_later(call: ast.Call, method: Def) -> bool:
    function = function_of(call)
    return function is not None and function is not method and _is_kept(function)


def _is_given_its_owner(parameter: ast.arg, constructor: Def) -> bool:
    """Storing a layer's parent on it would make a cycle, which Keras follows for ever."""
    passed = (signatures.passed_for(parameter, constructor, *site) for site in callers.nearby_calls(constructor).sites)
    return any(given and classes.is_self(given) for given in passed)


def _sole_holders(found: list[Use]) -> list[Function | ast.Call]:
    holders = list(dict.fromkeys(holder for use in found for holder in _capturing(use) if _is_kept(holder)))
    within = [use for use in found if any(is_within(use.node, holder) for holder in holders)]
    is_needed = any(not _reads_a_setting(use) for use in within if use.role not in (Role.READ, Role.BOUND))
    if not is_needed or any(_holds(use) for use in found if use not in within):
        return []
    return [] if any(tracking.is_applied_in_graph(use.node) for h in holders for use in _uses_of(h)) else holders


def _reads_a_setting(use: Use) -> bool:
    above = parent(use.node)
    return isinstance(above, ast.Attribute) and not use.nesting and above.attr in _SETTINGS


def _holds(use: Use) -> bool:
    """Whether something other than a closure may track the layer from here on."""
    if use.role in (Role.STORED, Role.LOST):
        return True
    if use.role is not Role.USED:
        return False
    if call := signatures.call_passing(use.node):
        return inference.callee(call) not in _LOOKS_ONLY
    return tracking.is_applied_in_graph(use.node)


def _capturing(use: Use) -> Iterator[Function | ast.Call]:
    """The closures, and the calls of `partial`, that take hold of the value at `use`."""
    node = use.node
    if use.role is Role.DEFAULT:
        yield next(above for above in ancestors(node) if isinstance(above, Function))
    elif use.role is Role.USED and (call := signatures.call_passing(node)):
        yield from [call] if inference.callee(call) == "functools.partial" else []
    elif use.role is Role.READ and isinstance(node, ast.Name):
        homes = {function_of(binding) for binding in bindings_of(node)}
        function = function_of(node)
        while function and function not in homes and None not in homes:
            yield function
            function = function_of(function)


def _uses_of(function: Function | ast.Call) -> list[Use]:
    return uses.follow_binding(function) if isinstance(function, Def) else uses.follow(function)


def _is_kept(function: Function | ast.Call) -> bool:
    return any(True for _ in _places_kept(function, set()))


def _places_kept(function: Function | ast.Call, seen: set[ast.AST]) -> Iterator[ast.expr]:
    """Where a function ends up on the `self` of a layer or a module, however it is wrapped."""
    if function in seen:
        return
    seen.add(function)
    for use in _uses_of(function):
        call = signatures.call_passing(use.node) if use.role is Role.USED else None
        if (use.role is Role.STORED and classes.is_self_attribute(use.node)) or (
            call and uses.is_set_on_self(use.node)
        ):
            yield use.node
        elif call and _is_wrapper(call):
            yield from _places_kept(call, seen)
        for outer in _capturing(use):
            yield from _places_kept(outer, seen)


def _is_wrapper(call: ast.Call) -> bool:
    results = inference.values_of(call)
    is_layer = any(isinstance(value, Result | Instance) and kinds.is_layer(value) for value in results)
    return is_layer or inference.callee(call) in _WRAPS_A_FUNCTION


def may_hide_layers(method: Def) -> bool:
    """Whether `method` runs as the layer is put together, and keeps a function that it makes or is given."""
    if method.name in ("call", "__call__") or not _may_run_in_construction(method) or _is_used_by_call(method):
        return False
    given = list(filter(_may_give_closure, inside(method, ast.Call)))
    own: list[Function] = [*inside(method, ast.Lambda), *inside(method, ast.FunctionDef)[1:]]
    functions: list[Function | ast.Call] = [*filter(_captures_a_local, own), *given]
    may_keep = any(classes.is_self_attribute(call.func) for call in given) or any(_is_kept(f) for f in functions)
    return may_keep and phases.during_construction(method.body[0])


def _may_run_in_construction(method: Def) -> bool:
    """Following what a public method returns would mean parsing all its callers."""
    cls = classes.class_defining(method)
    return method.name in phases.CONSTRUCTION or bool(cls and phases.users_of(method, cls))


def _is_used_by_call(method: Def) -> bool:
    cls = classes.class_defining(method)
    is_helper = method.name not in phases.CONSTRUCTION
    return is_helper and any(map(phases.is_in_call, classes.self_attributes(cls, method.name) if cls else ()))


def _captures_a_local(function: Function) -> bool:
    names_read = (name for name in free_names(function) if not classes.is_self(name))
    return bool(signatures.defaults(function)) or any(function_of(b) for name in names_read for b in bindings_of(name))
