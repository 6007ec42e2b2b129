"""What kind of Keras object an expression is, where a rule has to know whose method or attribute it sees."""

import ast
import re
from enum import Enum, auto

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts.saving import saved_objects
from savemend.inference import classes
from savemend.inference.values import Instance, Kind, Result, Super, Value, Written, is_none
from savemend.syntax.scopes import bindings_in, bindings_of
from savemend.syntax.tree import is_stored, last_name, module_of, parent


class Sort(Enum):
    MODEL = auto()
    LAYER = auto()  # that is no model, or that was picked from a model
    METRIC = auto()
    OPTIMIZER = auto()
    CALLBACK = auto()
    UNKNOWN = auto()
    OTHER = auto()  # surely none of Keras's


_SORTS = {
    Sort.MODEL: r"keras\.(Model|Sequential|applications(\.\w+)?\.[A-Z]\w+|models\.(\w+_model|model_from_json))",
    Sort.LAYER: r"keras\.layers(\.\w+)*\.(?!InputSpec$)[A-Z]\w+",
    Sort.METRIC: r"keras\.metrics\.[A-Z]\w*[a-z]\w*|keras\.metrics\.AUC",
    Sort.OPTIMIZER: r"keras\.(optimizers(?!\.schedules)(\.\w+)*\.([A-Z]\w+|get)|mixed_precision\.LossScaleOptimizer)",
    Sort.CALLBACK: r"keras\.callbacks\.[A-Z]\w+",
}
MODEL_NAME = r"\w*model"
_HELD_IN = {"layers": Sort.LAYER, "metrics": Sort.METRIC}


def sort_of(node: ast.expr, *, guess: bool = True) -> Sort:
    """With `guess`, what nothing is known of is taken for a model if it is named like one."""
    if held := _by_its_holder(node, guess):
        return held
    values = [value for value in inference.values_of(node) if value is not Kind.OPEN and not is_none(value)]
    sorts = set(map(_sort_of_value, values)) - {Sort.UNKNOWN}
    return sorts.pop() if len(sorts) == 1 else Sort.OTHER if sorts else Sort.UNKNOWN


def sort_of_name(name: str) -> Sort:
    """The sort of what this canonical name makes."""
    return next((sort for sort, pattern in _SORTS.items() if re.fullmatch(pattern, name)), Sort.UNKNOWN)


def sort_of_class(cls: ast.ClassDef) -> Sort:
    sorts = {sort_of_name(base.name) for base in classes.external_bases(cls)}
    return next((sort for sort in _SORTS if sort in sorts), Sort.OTHER)


def defines(node: ast.expr, name: str) -> bool:
    """Whether the project itself gives `node` a member of this name."""
    owners: list[ast.ClassDef] = []
    for value in inference.values_of(node):
        if isinstance(value, Instance):
            owners += classes.family_mentioning(value.cls, name)
        elif isinstance(value, Super):
            owners += classes.lineage(value.cls)[1:]
    return any(bindings_in(cls, name) or any(map(is_stored, classes.self_attributes(cls, name))) for cls in owners)


def is_defined_anywhere(node: ast.AST, name: str) -> bool:
    return bool(module_of(node).index.mentioning(name, rf"def {name}\b|\.{name}\s*=[^=]"))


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


def _by_its_holder(node: ast.expr, guess: bool) -> Sort | None:
    if isinstance(holder := picked_from(node), ast.Attribute) and _may_be_model(holder.value, holder.attr, guess):
        return _HELD_IN[holder.attr]
    match node:
        case ast.Call(func=ast.Attribute(attr="get_layer", value=owner)) if _may_be_model(owner, "get_layer", guess):
            return Sort.LAYER
        case ast.Attribute(attr="optimizer", value=owner) if _may_be_model(owner, "optimizer", guess):
            return Sort.OPTIMIZER
        case ast.Attribute(attr="model", value=owner) if classes.is_self(owner) and sort_of(owner) is Sort.CALLBACK:
            return Sort.MODEL
        case ast.Name() if len(bindings := bindings_of(node)) == 1:
            match parent(bindings[0]):
                case ast.Assign(value=ast.Attribute() | ast.Call(func=ast.Attribute(attr="get_layer")) as value):
                    return _by_its_holder(value, guess) if value.lineno < node.lineno else None
    return None


def is_named_like(node: ast.expr, pattern: str) -> bool:
    """Whether the name of a variable, or of an attribute of `self`, says what it holds, in a file of Keras's alone."""
    text = module_of(node).source.text
    is_own = isinstance(node, ast.Name) or classes.is_self_attribute(node)
    is_telling = is_own and re.fullmatch(pattern, last_name(node) or "", re.IGNORECASE) is not None
    return is_telling and "keras" in text and "torch" not in text


def _may_be_model(owner: ast.expr, member: str, guess: bool) -> bool:
    sort = sort_of(owner, guess=guess)
    if sort is Sort.UNKNOWN:
        is_likely = is_named_like(owner, ".*" if member == "get_layer" else MODEL_NAME)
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
