"""Whether each use of a `tf.Variable` would work on a Keras 3 variable, which is a different kind of object."""

import ast
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import words
from savemend.errors import NoFix
from savemend.facts import outsiders
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import Kind, Result, Values, is_none
from savemend.project import search
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, function_of
from savemend.syntax.tree import (
    Comprehension,
    Def,
    Loop,
    ancestors,
    call_of,
    inside,
    is_stored,
    last_name,
    literal,
    module_of,
    parent,
    statement_of,
    where,
)

# These take a Keras 3 variable as it is. Others, such as `tf.pow`, trip over its dtype, which is a string.
TOLERANT_OPS = frozenset(
    {f"tensorflow.{name}" for name in words(
        """abs add broadcast_to cast clip_by_value convert_to_tensor divide einsum exp expand_dims gather identity
        linalg.matmul math.l2_normalize math.log math.softplus matmul maximum minimum multiply nn.batch_normalization
        nn.bias_add nn.conv1d nn.conv2d nn.embedding_lookup nn.l2_loss nn.l2_normalize nn.relu nn.sigmoid nn.softmax
        nn.softplus nn.tanh norm print reduce_max reduce_mean reduce_min reduce_sum repeat reshape shape sigmoid sqrt
        square squeeze stop_gradient subtract tanh tensor_scatter_nd_add tensor_scatter_nd_sub
        tensor_scatter_nd_update tensordot tile transpose where zeros_like"""
    )}
    | {f"keras.backend.{name}" for name in words("batch_dot bias_add dot eval gather get_value int_shape sum")}
)  # fmt: skip
TAKES_LIST = frozenset({"tensorflow.concat", "tensorflow.add_n"})
SHARED_ATTRIBUTES = words("constraint numpy shape trainable")
ASSIGNING_METHODS = words("assign assign_add assign_sub")
READING_METHODS = words("get_shape read_value sparse_read value")
SCATTERING_METHODS = words("scatter_nd_add scatter_nd_sub scatter_nd_update")
SET_VALUE = "keras.backend.set_value"
_TENSORFLOW_ONLY = words("batch_scatter_update count_up_to device experimental_ref gather_nd initial_value ref")
_NEEDS_THE_VARIABLE = re.compile(
    r"assign|scatter_(?!nd$)|update|set_value|train\.|gradient|initiali|distribute|raw_ops"
)
_INDIFFERENT = words("abs float format id int len max min print repr str sum")
_OPTIMIZER_METHODS = words("apply_gradients build gradient minimize")
_TRAINED = words("trainable_variables trainable_weights")
_WEIGHT_LISTS = re.compile(r"_?(non_)?(trainable_)?(weights|variables)")


class Change(Enum):
    CONVERT = auto()  # pass it through `tf.convert_to_tensor`
    CONVERT_EACH = auto()
    AS_DTYPE = auto()
    METHOD = auto()  # the node is the call of a method that Keras 3 lacks
    SET_VALUE = auto()
    REMOVE = auto()  # the node is a statement that a weight has no need of


class Adaptation(NamedTuple):
    change: Change
    node: ast.AST


class Uses(NamedTuple):
    certain: list[Use]
    possible: list[Use]  # of something that may or may not be the variable, and so can't be rewritten


def all_uses(call: ast.expr) -> Uses:
    """The uses of the variable that `call` makes, in its class and through attributes from outside."""
    found, possible = uses.follow(call, through_self=True), list[Use]()
    cls = classes.class_around(call)
    for store in [use for use in found if use.role is Role.STORED and classes.is_self_attribute(use.node)]:
        name = str(last_name(store.node))
        if _WEIGHT_LISTS.fullmatch(name) or cls is None:
            continue
        for read in outsiders.attribute_uses(cls, name):
            owners = inference.values_of(read.value)
            if kinds.is_instance(owners, cls):
                found += [Use(Role.STORED, read, ())] if is_stored(read) else uses.follow(read, nesting=store.nesting)
            elif not is_stored(read) and not _is_something_else(owners):
                possible += uses.follow(read, nesting=store.nesting)
        for lookup in (*_lookups_by_name(call, name), *_lookups_of_any_name(cls)):
            possible += uses.follow(lookup, nesting=store.nesting)
    if any(use.role is Role.USED and uses.is_set_on_self(use.node) for use in found):
        possible += (
            u for lookup in inference.calls_of(module_of(call), "builtins.getattr") for u in uses.follow(lookup)
        )
    for returned in [use for use in found if use.role is Role.RETURNED]:
        method = function_of(returned.node)
        if cls and isinstance(method, Def) and classes.class_defining(method) and method.name != "call":
            reads = outsiders.attribute_uses(cls, method.name)
            possible += (u for read in reads for u in uses.follow(call_of(read) or read, nesting=returned.nesting))
    for use in possible:
        _refuse_if_variable_only(use)
    for use in (*found, *possible):
        _refuse_if_added_to_weights(use)
    return Uses(list(dict.fromkeys(found)), [use for use in possible if use not in found])


def doubt(call: ast.expr, possible: list[Use], *, is_float: bool) -> ast.AST | None:
    """A place that may stop working, or stop finding the variable, on Keras 3."""
    for use in (use for use in possible if use.role is Role.USED):
        try:
            if any(_adapt(use, is_float)):
                return use.node
        except NoFix:
            return use.node
    index = module_of(call).index
    modules = index.modules(set(index.reading("isinstance")).intersection(index.reading("Variable")))
    tests = (test for module in modules for test in inference.calls_of(module, "builtins.isinstance"))
    return min(filter(_picks_variables, tests), key=where, default=None)


def _picks_variables(test: ast.Call) -> bool:
    """As `[v for v in vars(layer).values() if isinstance(v, tf.Variable)]` does."""
    wanted = (part for given in test.args[1:] for part in getattr(given, "elts", [given]))
    is_in_loop = any(isinstance(above, Loop | Comprehension) for above in ancestors(test, function_of(test)))
    return is_in_loop and any(inference.imported_name(part) == frameworks.VARIABLE for part in wanted)


def _lookups_of_any_name(cls: ast.ClassDef) -> Iterator[ast.expr]:
    """Each `getattr(self, name)`."""
    for call in (call for member in classes.family(cls) for call in inside(member, ast.Call)):
        is_lookup = len(call.args) > 1 and classes.is_self(call.args[0]) and literal(call.args[1]) is ...
        if is_lookup and inference.callee(call) == "builtins.getattr":
            yield call


def _refuse_if_added_to_weights(use: Use) -> None:
    """As in `model.trainable_variables + [model.scale]`, where it would then be updated twice."""
    if use.role is not Role.USED or not use.nesting or module_of(use.node).index.keras == 2:
        return
    lists = [use.node, *(getattr(v, "node", None) for v in inference.values_of(use.node))]
    bound = (
        statement_of(b) for name in inside(use.node, ast.Name) for b in bindings_of(name) if isinstance(b, ast.Name)
    )
    for holder in filter(None, (*lists, *bound)):
        if listed := next((each for each in inside(holder, ast.Attribute) if each.attr in _TRAINED), None):
            raise NoFix("variable-added-to-weights", f"it is added to `{listed.attr}` by hand, at {where(listed)}")


def _lookups_by_name(call: ast.expr, name: str) -> Iterator[ast.expr]:
    """Each `getattr(something, "name")` and `vars(something)["name"]`."""
    for above in map(parent, search.strings(module_of(call).index, name)):
        holder = above.value if isinstance(above, ast.Subscript) else None
        is_item = holder and (inference.callee(holder) == "builtins.vars" or last_name(holder) == "__dict__")
        if isinstance(above, ast.expr) and (is_item or inference.callee(above) == "builtins.getattr"):
            yield above


def adaptations(found: list[Use], *, is_float: bool, is_trainable: bool) -> set[Adaptation]:
    """What must change for the uses to go on working. Raises `NoFix` if one can't be made to."""
    needless = {use: statement for use in found if is_trainable and (statement := _idle_watch(use))}
    changes = {adaptation for use in found if use not in needless for adaptation in _adapt(use, is_float)}
    return changes | {Adaptation(Change.REMOVE, statement) for statement in needless.values()}


def lists_only_if_trainable(adaptation: Adaptation) -> bool:
    """As in `if self.trainable: self._trainable_weights.append(variable)`."""
    holder = parent(adaptation.node) if adaptation.change is Change.REMOVE else None
    if not (isinstance(holder, ast.If) and adaptation.node in holder.body):
        return False
    return classes.is_self_attribute(holder.test) and last_name(holder.test) == "trainable"


def is_only_cast(found: list[Use]) -> bool:
    """Whether every read is cast to the dtype of the computation anyway."""

    def is_cast(node: ast.expr) -> bool:
        call = signatures.call_passing(node)
        is_op = call and inference.callee(call) in ("tensorflow.cast", "keras.backend.cast")
        dtype = signatures.argument(call, 1, "dtype") if call and is_op else None
        return isinstance(dtype, ast.Attribute) and dtype.attr in ("dtype", "compute_dtype", "_compute_dtype")

    return all(is_cast(use.node) for use in found if use.role in (Role.USED, Role.LOST))


def _idle_watch(use: Use) -> ast.stmt | None:
    """`tape.watch(variable)`, which Keras 3 refuses, where the tape watches trainable variables by itself."""
    call = signatures.call_passing(use.node) if use.role is Role.USED and not use.nesting else None
    if call is None or not isinstance(call.func, ast.Attribute) or call.func.attr != "watch":
        return None
    tapes = (parent(binding) for name in inside(call.func.value, ast.Name) for binding in bindings_of(name))
    makers = [tape.context_expr for tape in tapes if isinstance(tape, ast.withitem)]
    is_plain = makers and all(inference.callee(m) == "tensorflow.GradientTape" for m in makers)
    is_automatic = not any(
        signatures.argument(m, 1, "watch_accessed_variables") for m in makers if isinstance(m, ast.Call)
    )
    is_certain = all(map(kinds.is_variable, inference.values_of(use.node)))
    return (
        statement_of(call) if is_plain and is_automatic and is_certain and isinstance(parent(call), ast.Expr) else None
    )


def _is_something_else(owners: Values) -> bool:
    unseen = (v for v in owners if isinstance(v, Kind) or (isinstance(v, Result) and "load_model" in v.callee))
    return not any(unseen) and not any(isinstance(value, Result) and not value.callee for value in owners)


def _refuse_if_variable_only(use: Use) -> None:
    above, call = parent(use.node), signatures.call_passing(use.node)
    method = above.attr if isinstance(above, ast.Attribute) else ""
    is_missing = method in _TENSORFLOW_ONLY | READING_METHODS or method.startswith("scatter_")
    called = inference.callee(call) if call else ""
    is_needed = frameworks.is_framework(called) and _NEEDS_THE_VARIABLE.search(called)
    if use.role is Role.USED and (is_missing or is_needed or (call and last_name(call.func) == "watch")):
        raise NoFix(
            "variable-may-be-used-outside", f"{where(use.node)} may use it in a way that needs a real `tf.Variable`"
        )


def _adapt(use: Use, is_float: bool) -> Iterator[Adaptation]:
    node = use.node
    if use.role is Role.STORED:
        yield from _stored(node)
    elif use.role is Role.LOST:
        name = getattr(function_of(node), "name", "")
        if _WEIGHT_LISTS.fullmatch(name):
            raise NoFix("variable-listed-by-property", f"`{name}` lists it by hand, at {where(node)}")
        if name == "call" and isinstance(parent(node), ast.Return) and not use.nesting:
            yield Adaptation(Change.CONVERT, node)
    elif use.role is Role.USED and (call := signatures.call_passing(node)):
        yield from _passed(use, call)
    elif use.role is Role.USED and not use.nesting:
        yield from _operand(node, is_float)


def _stored(target: ast.expr) -> Iterator[Adaptation]:
    if not classes.is_self_attribute(target):
        raise NoFix(
            "variable-assigned-from-outside",
            f"`{ast.unparse(target)}` is assigned from outside its layer, at {where(target)}",
        )
    name, statement = str(last_name(target)), statement_of(target)
    if _WEIGHT_LISTS.fullmatch(name) and name != "_weights":
        calls = inside(statement, ast.Call)
        listed = containers.contents(inference.values_of_any(calls[0].args if calls else inside(statement, ast.List)))
        if "non_" in name or len(calls) > 1 or not listed or not all(map(kinds.is_variable, listed)):
            raise NoFix("variable-listed-by-hand", f"it is listed in `self.{name}` by hand, at {where(target)}")
        yield Adaptation(Change.REMOVE, statement)


def _passed(use: Use, call: ast.Call) -> Iterator[Adaptation]:
    node, called = use.node, inference.callee(call)
    method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
    if called == SET_VALUE and call.args[:1] == [node] and len(call.args) == 2 and not use.nesting:
        yield Adaptation(Change.SET_VALUE, call)
    elif (
        called in (TAKES_LIST if use.nesting else TOLERANT_OPS)
        or called.startswith("numpy.")
        or called.removeprefix("builtins.") in _INDIFFERENT
        or (not called and method in _OPTIMIZER_METHODS)
        or (not called and method in ASSIGNING_METHODS | {"format", "info", "debug"})
    ):
        return
    elif _only_reads(call, called) and len(use.nesting) <= 1 and not _is_optional_argument(node):
        if not use.nesting:
            yield Adaptation(Change.CONVERT, node)
        elif isinstance(node, ast.List | ast.Tuple):
            held = (part for part in node.elts if any(map(kinds.is_variable, inference.values_of(part))))
            yield from (Adaptation(Change.CONVERT, part) for part in held)
        else:
            yield Adaptation(Change.CONVERT_EACH, node)
    else:
        raise NoFix(
            "variable-passed-to-unknown", f"`{ast.unparse(call.func)}` may need a real `tf.Variable`, at {where(call)}"
        )


def _only_reads(call: ast.Call, called: str) -> bool:
    if called:
        is_op = frameworks.is_op(called) or called in frameworks.STATIC_QUERIES or called.startswith("einops.")
        return is_op and not _NEEDS_THE_VARIABLE.search(called)
    if last_name(call.func) in ("add_loss", "add_metric"):
        return True
    values = kinds.known(inference.values_of(call.func))
    return bool(values) and all(isinstance(v, Result) and v.callee.startswith("keras.") for v in values)


def _operand(node: ast.expr, is_float: bool) -> Iterator[Adaptation]:
    match above := parent(node):
        case ast.Attribute():
            yield from _attribute(above)
        case ast.AugAssign(target=target) if target is node:
            raise NoFix(
                "variable-replaced-by-operator", f"it is replaced by the result of an operator, at {where(node)}"
            )
        case ast.Subscript(value=value) if value is node:
            pass
        case ast.BinOp(left=left, op=operator):
            # NumPy would read a Keras 3 variable on the spot, and Keras divides integers into another dtype.
            if (left is not node and _is_array(left)) or (isinstance(operator, ast.Div) and not is_float):
                yield Adaptation(Change.CONVERT, node)
        case (
            ast.UnaryOp(op=ast.USub() | ast.UAdd())
            | ast.Compare()
            | ast.AugAssign()
            | ast.FormattedValue()
            | ast.Expr()
        ):
            pass
        case _ if _may_be_none(node):
            raise NoFix("variable-tested-for-truth", f"its truth is tested at {where(node)}, which Keras 3 refuses")
        case _:
            # An index, a condition, or something to iterate over.
            yield Adaptation(Change.CONVERT, node)


def _attribute(attribute: ast.Attribute) -> Iterator[Adaptation]:
    name, call = attribute.attr, call_of(attribute)
    is_plain_call = call is not None and not call.keywords and not signatures.has_splat(call)
    if name == "dtype":
        if isinstance(parent(attribute), ast.Attribute):
            yield Adaptation(Change.AS_DTYPE, attribute)
    elif call and is_plain_call and name in READING_METHODS | SCATTERING_METHODS:
        yield Adaptation(Change.METHOD, call)
    elif name in ASSIGNING_METHODS and call and is_plain_call and len(call.args) == 1:
        if isinstance(parent(call), ast.Attribute) and last_name(parent(call) or call) != "numpy":
            raise NoFix(
                "variable-assign-result-used", f"the result of `{name}` is used as a variable, at {where(call)}"
            )
    elif name not in SHARED_ATTRIBUTES or is_stored(attribute):
        raise NoFix(
            "variable-member-is-missing",
            f"a Keras 3 variable has no `{name}` that works as it is used at {where(attribute)}",
        )


def _is_array(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_array(node.left) and not inside(node.right, ast.Name)
    return any(isinstance(value, Result) and value.callee.startswith("numpy.") for value in inference.values_of(node))


def _is_optional_argument(node: ast.expr) -> bool:
    """Whether an op may be given None here, which can't be converted."""
    guards = (above for above in ancestors(node, function_of(node)) if isinstance(above, ast.If | ast.IfExp))
    call = signatures.call_passing(node)
    is_required = call is not None and node in call.args[:2]
    return _may_be_none(node) and not is_required and not any(guards)


def _may_be_none(node: ast.expr) -> bool:
    return any(map(is_none, inference.values_of(node)))
