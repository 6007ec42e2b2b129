"""Finds the uses of methods and attributes that the objects of Keras 3 no longer have."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog.old_members import LOOK_ALIKES, MEMBERS, NAMES, PARTLY_KEPT, SETS_THE_RATE, TELLING, Sort
from savemend.catalog.successors import Successor
from savemend.facts import objects, shapes, version_guards
from savemend.facts.saving import saved_objects
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Result
from savemend.project import search, vintage
from savemend.project.index import Index, per_run
from savemend.rules.api import _definitions, _patches, _receivers
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, inside, is_stored, last_name, literal, module_of, parent


class Member(NamedTuple):
    node: ast.Attribute
    sort: Sort
    successor: Successor

    @property
    def is_guessed(self) -> bool:
        """Whether only its use says that the object is Keras's."""
        owner = self.node.value
        return _receivers.sort_of(owner, guess=False) is not self.sort and not saved_objects.is_model(owner)


def in_module(module: Module) -> Iterator[Member]:
    for node in (node for name in sorted(NAMES) for node in module.attributes(name) if _is_old_use(node)):
        sort = sort_of_owner(node)
        successor = MEMBERS.get(sort, {}).get(node.attr)
        if successor and _is_keras_member(node, sort) and not version_guards.is_provided_for(node):
            yield from () if _patches.restores_member(node, sort) else [Member(node, sort, successor)]


def sort_of_owner(node: ast.Attribute) -> Sort:
    sort = _receivers.sort_of(node.value)
    if sort is not Sort.UNKNOWN:
        return sort
    if _definitions.is_defined_anywhere(node, node.attr):
        return sort
    if node.attr in ("reset_states", "_make_predict_function"):
        return _receivers.sort_by_use(node.value)
    return sort if _is_of_another_framework(module_of(node)) else TELLING.get(node.attr, sort)


def _is_of_another_framework(module: Module) -> bool:
    origins = [*(alias.name for alias in module.all(ast.alias)), *(s.module or "" for s in module.all(ast.ImportFrom))]
    packages = {origin.partition(".")[0] for origin in origins}
    return bool(packages & LOOK_ALIKES) and not packages & {"keras", "tensorflow"}


def old_resets(module: Module) -> Iterator[ast.FunctionDef]:
    """The `reset_states` of metrics that have no `reset_state`, which is the one that Keras 3 calls."""
    for cls in module.all(ast.ClassDef):
        method = classes.own_method(cls, "reset_states")
        if isinstance(method, ast.FunctionDef) and _receivers.sort_of_class(cls) is Sort.METRIC:
            yield from () if classes.find_method(cls, "reset_state") or _zeroes_all(method, cls) else [method]


def _zeroes_all(reset: ast.FunctionDef, cls: ast.ClassDef) -> bool:
    """Whether `reset` does just what Keras 3 does in its place."""
    zeroed: set[ast.Call | None] = set()
    for statement in reset.body[ast.get_docstring(reset) is not None :]:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(weight, "assign"), [value])) if _is_zero(value):
                zeroed |= {getattr(each, "call", None) for each in inference.values_of(weight)}
            case _:
                return False
    calls = (call for member in classes.family(cls) for call in inside(member, ast.Call))
    made = {call for call in calls if last_name(call.func) in ("add_weight", "add_variable")}
    return zeroed == made and {base.name for base in classes.external_bases(cls)} == {"keras.metrics.Metric"}


def _is_zero(value: ast.expr) -> bool:
    return literal(value) == 0 or inference.callee(value).rpartition(".")[2] in ("zeros", "zeros_like")


def demands_for_lr(module: Module) -> Iterator[ast.expr]:
    """The `"lr"` of each `if not hasattr(optimizer, "lr"): raise ...`."""
    for branch in module.all(ast.If):
        match branch:
            case ast.If(
                test=ast.UnaryOp(ast.Not(), ast.Call(ast.Name("hasattr"), [owner, ast.Constant("lr") as name])),
                body=[ast.Raise()],
            ) if _receivers.sort_of(owner) is Sort.OPTIMIZER:
                yield name


def logged_rates(module: Module) -> Iterator[ast.expr]:
    """The `"lr"` of each `history.history["lr"]` and `logs["lr"]` that only Keras's callbacks can have filled in."""
    for item in module.all(ast.Subscript):
        is_read = getattr(item.slice, "value", None) == "lr" and not is_stored(item)
        if is_read and _receivers.holds_logs(item.value) and not version_guards.is_provided_for(item):
            yield from [item.slice] if _only_keras_logs_rate(module.index) else []


@per_run
def _only_keras_logs_rate(index: Index) -> bool:
    updates = (keyword for keyword in search.keywords(index, "lr") if objects.word_called(parent(keyword)) == "update")
    is_own = any(map(_logs_or_tests, search.strings(index, "lr"))) or any(updates) or any(search.functions(index, "lr"))
    return bool(index.mentioning(*SETS_THE_RATE)) and not is_own


def _logs_or_tests(key: ast.Constant) -> bool:
    """Whether the project logs a value under this key, names a metric so, or tests whether there is one."""
    match above := parent(key):
        case ast.Subscript(ctx=ast.Store()):
            return _receivers.holds_logs(above.value) or getattr(above.value, "attr", None) == "history"
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) | ast.keyword(arg="name"):
            return True
        case ast.Assign(targets=[ast.Attribute(attr="__name__" | "name")]):
            return True
        case ast.Dict():
            return isinstance(parent(above), ast.Return) or objects.word_called(parent(above)) == "update"
    return objects.word_called(above) == "setdefault"


def assignments_by_backend(module: Module) -> Iterator[ast.Call]:
    """The calls of `backend.set_value` on a variable of Keras's own, whose dtype it can't read on Keras 3."""
    for call in inference.calls_of(module, "keras.backend.set_value"):
        target = call.args[0] if len(call.args) == 2 else None
        if target and _is_keras_variable(target) and not version_guards.is_provided_for(call):
            yield call


def batch_assignments(module: Module) -> Iterator[ast.Call]:
    """`backend.batch_set_value` fails in the same way, unless the variables are seen to be TensorFlow's."""
    calls = inference.calls_of(module, "keras.backend.batch_set_value")
    for call in calls if not vintage.has_keras_3_code(module.index) else ():
        if len(call.args) == 1 and not _holds_tensorflow_variables(call.args[0]):
            yield from () if version_guards.is_provided_for(call) else [call]


def _holds_tensorflow_variables(pairs: ast.expr) -> bool:
    variables = containers.contents(containers.item(containers.iterated(inference.values_of(pairs)), 0))
    known = [value for value in variables if not containers.is_container(value)]
    return bool(known) and all(map(kinds.is_variable, known))


def weight_keys(module: Module) -> Iterator[ast.Attribute]:
    """Each `weight.name` that is made a dict's key. It has lost its layer's name, and so is no longer unique."""
    for mapping in module.all(ast.DictComp) if vintage.is_for_keras_2(module.index) else ():
        names = (name for name in inside(mapping.key, ast.Attribute) if name.attr == "name")
        yield from (name for name in names if isinstance(name.value, ast.Name) and shapes.is_weight(name.value))


def _is_keras_variable(node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute) and node.attr in ("learning_rate", "iterations"):
        return _receivers.sort_of(node.value) is Sort.OPTIMIZER
    makers = [
        value.call.func if isinstance(value, Result) and value.call else None for value in inference.values_of(node)
    ]
    return bool(makers) and all(getattr(maker, "attr", "") == "add_weight" for maker in makers)


def _is_old_use(node: ast.Attribute) -> bool:
    """As far as the syntax tells."""
    call = call_of(node)
    if node.attr == "add_variable" and call and not signatures.has_splat(call):
        is_named_first = bool(call.args) and isinstance(call.args[0], ast.JoinedStr | ast.Constant)
        is_named_first = is_named_first and not isinstance(literal(call.args[0]), int)
        return is_named_first or signatures.argument(call, 1, "initializer") is None
    if node.attr in PARTLY_KEPT:
        return call is not None and node.attr != "add_variable"
    if node.attr == "_name":
        return not classes.is_self(node.value)
    return node.attr == "lr" or not is_stored(node)


def _is_keras_member(node: ast.Attribute, sort: Sort) -> bool:
    values = inference.values_of(node.value)
    made_by = {value.callee for value in values if isinstance(value, Result)}
    if node.attr == "add_loss":
        return bool(made_by) and made_by <= {"keras.Model", "keras.Sequential"}
    is_any_layer = sort is Sort.LAYER and node.attr != "_name" and _receivers.picked_from(node.value)
    if is_any_layer and _definitions.is_defined_anywhere(node, node.attr):
        return False
    if node.attr in ("input_shape", "output_shape") and _is_nested_model(node.value):
        return False
    # This layer has an argument of that name.
    if node.attr == "output_shape" and made_by & {"keras.layers.MultiHeadAttention"}:
        return False
    return not _receivers.defines(node.value, node.attr)


def _is_nested_model(node: ast.expr) -> bool:
    """Whether this is a `get_layer` of the name that the file gives to a model."""
    wanted = signatures.argument(node, 0, "name") if isinstance(node, ast.Call) else None
    if not isinstance(name := literal(wanted), str):
        return False
    calls = (signatures.call_passing(each) for each in module_of(node).all(ast.Constant) if each.value == name)
    return any(_receivers.sort_of(call) is Sort.MODEL for call in calls if call)
