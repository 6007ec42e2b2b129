"""What kind of Keras object an expression is, where a rule has to know whose method or attribute it sees."""

import ast
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import TELL_A_METRIC, TELL_A_MODEL
from savemend.catalog.old_members import MAKERS, Sort, sort_of_name
from savemend.facts import objects
from savemend.facts.saving import saved_objects
from savemend.inference import callers, classes
from savemend.inference.values import Instance, Kind, Result, Super, Value, Written, is_none
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, bindings_of, scope_of
from savemend.syntax.tree import Def, is_stored, last_name, module_of, parent

_MAX_CALLERS = 2
_SET_OR_READ = ("assign", "get_value", "numpy", "set_value")
_HELD_IN = {"layers": Sort.LAYER, "metrics": Sort.METRIC}


def sort_of(node: ast.expr, *, guess: bool = True, depth: int = _MAX_CALLERS) -> Sort:
    """With `guess`, what nothing is known of is taken for a model if it is used like one."""
    if held := _by_its_holder(node, guess, depth):
        return held
    values = [value for value in inference.values_of(node) if value is not Kind.OPEN and not is_none(value)]
    sorts = set(map(_sort_of_value, values)) - {Sort.UNKNOWN}
    if not sorts and depth:
        sorts = {sort_of(given, guess=guess, depth=depth - 1) for given in _passed_for(node)} - {Sort.UNKNOWN}
    return sorts.pop() if len(sorts) == 1 else Sort.OTHER if sorts else Sort.UNKNOWN


def sort_of_class(cls: ast.ClassDef) -> Sort:
    sorts = {sort_of_name(base.name) for base in classes.external_bases(cls)}
    return next((sort for sort in MAKERS if sort in sorts), Sort.OTHER)


def defines(node: ast.expr, name: str) -> bool:
    """Whether the project itself gives `node` a member of this name."""
    owners: list[ast.ClassDef] = []
    for value in inference.values_of(node):
        if isinstance(value, Instance):
            owners += classes.family_mentioning(value.cls, name)
        elif isinstance(value, Super):
            owners += classes.lineage(value.cls)[1:]
    return any(bindings_in(cls, name) or any(map(is_stored, classes.self_attributes(cls, name))) for cls in owners)


def sort_by_use(node: ast.expr) -> Sort:
    """What the other members that the code takes from an object of unknown origin say that it is."""
    used = objects.members_used(node) if is_in_keras_file(node) else set()
    is_fitted = "fit" in used or "predict" in used
    return Sort.METRIC if used & TELL_A_METRIC else Sort.MODEL if is_fitted or used & TELL_A_MODEL else Sort.UNKNOWN


def is_in_keras_file(node: ast.AST) -> bool:
    summary = module_of(node).index.summary(module_of(node).path)
    return "keras" in summary.words and "torch" not in summary.words


def holds_logs(node: ast.expr) -> bool:
    """Whether this is the `history` of what `fit` returned, or the logs that a callback is given."""
    if isinstance(node, ast.Attribute) and node.attr == "history":
        makers = (getattr(value, "call", None) for value in inference.values_of(node.value))
        return any(objects.word_called(maker) in ("fit", "fit_generator") for maker in makers)
    assigned = (
        (getattr(parent(binding), "value", None) for binding in bindings_of(node)) if isinstance(node, ast.Name) else ()
    )
    if any(isinstance(value, ast.Attribute) and holds_logs(value) for value in assigned):
        return True
    method, cls = classes.method_around(node), classes.class_around(node)
    if not (isinstance(node, ast.Name) and method and cls and method.name.startswith("on_")):
        return False
    return [p.arg for p in signatures.positional(method)[-1:]] == [node.id] and sort_of_class(cls) is Sort.CALLBACK


def picked_from(node: ast.expr) -> ast.expr | None:
    """The `x.layers` or `x.metrics` of which `node` is an item, or a loop's variable."""
    source: ast.AST | None = node
    if isinstance(node, ast.Name) and len(bindings := bindings_of(node)) == 1:
        target = bindings[0]
        pair = parent(target)
        is_second = isinstance(pair, ast.Tuple) and pair.elts[1:] == [target]
        match parent(pair) if pair and is_second else pair:
            case ast.For(iter=source) | ast.comprehension(iter=source):
                is_counted = isinstance(source, ast.Call) and last_name(source.func) == "enumerate" and source.args
                source = source.args[0] if isinstance(source, ast.Call) and is_counted and is_second else source
            case ast.Assign(value=ast.Subscript() as source) if not is_second:
                pass
            case _:
                return None
    elif not isinstance(node, ast.Subscript):
        return None
    while isinstance(source, ast.Subscript):
        source = source.value
    return source if isinstance(source, ast.Attribute) and source.attr in _HELD_IN else None


def _by_its_holder(node: ast.expr, guess: bool, depth: int) -> Sort | None:
    is_model = partial(_may_be_model, guess=guess, depth=depth)
    if isinstance(holder := picked_from(node), ast.Attribute) and is_model(holder.value, holder.attr):
        return _HELD_IN[holder.attr]
    match node:
        case ast.Call(func=ast.Attribute(attr="get_layer", value=owner)) if is_model(owner, "get_layer"):
            return Sort.LAYER
        case ast.Attribute(attr="optimizer", value=owner) if is_model(owner, "optimizer"):
            return Sort.OPTIMIZER
        case ast.Attribute(attr="optimizer", value=owner) if guess and _has_variable_rate(node):
            return Sort.OPTIMIZER if sort_of(owner, depth=0) is Sort.UNKNOWN else None
        case ast.Attribute(attr="model", value=owner) if (
            classes.is_self(owner) and sort_of(owner, depth=0) is Sort.CALLBACK
        ):
            return Sort.MODEL
        case ast.Name() if len(bindings := bindings_of(node)) == 1:
            match parent(bindings[0]):
                case ast.Assign(value=ast.Attribute() | ast.Call(func=ast.Attribute(attr="get_layer")) as value):
                    return _by_its_holder(value, guess, depth) if value.lineno < node.lineno else None
    return None


def _passed_for(node: ast.expr) -> list[ast.expr]:
    """What the project's calls give the parameter that `node` reads."""
    match bindings_of(node) if isinstance(node, ast.Name) else []:
        case [ast.arg() as parameter] if isinstance(function := scope_of(parameter), Def):
            sites = callers.nearby_calls(function).sites
            return list(filter(None, (signatures.passed_for(parameter, function, *site) for site in sites)))
    return []


def _has_variable_rate(optimizer: ast.Attribute) -> bool:
    """As in `K.get_value(x.optimizer.lr)`. In a tree of settings, that would be a number."""
    rate = parent(optimizer)
    if not (isinstance(rate, ast.Attribute) and rate.attr in ("lr", "learning_rate") and is_in_keras_file(rate)):
        return False
    word = getattr(parent(rate), "attr", None) or objects.word_called(signatures.call_passing(rate))
    return word in _SET_OR_READ


def _may_be_model(owner: ast.expr, member: str, guess: bool, depth: int) -> bool:
    sort = sort_of(owner, guess=guess, depth=depth)
    if sort is Sort.UNKNOWN:
        is_likely = sort_by_use(owner) is Sort.MODEL
        return is_likely and (guess or saved_objects.is_model(owner))
    return sort is Sort.MODEL and not defines(owner, member)


def _sort_of_value(value: Value) -> Sort:
    match value:
        case Instance() | Super():
            return sort_of_class(value.cls)
        case Result(callee=callee) if callee:
            return sort_of_name(callee) if frameworks.is_framework(callee) else Sort.OTHER
        case Written():
            return Sort.OTHER
    return Sort.UNKNOWN
