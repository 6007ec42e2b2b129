"""Follows a string to where it names a Keras object, or looks one up by its name."""

import ast
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import LAYERS, MERGING_FUNCTIONS, TELL_A_LAYER, WEIGHT_LISTS
from savemend.catalog.old_members import Sort
from savemend.facts import objects, shapes
from savemend.facts.paths import path_uses
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Holding, Super, Value, Values
from savemend.project import search
from savemend.project.index import Index
from savemend.rules.api import _receivers
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import (
    Comprehension,
    call_of,
    inside,
    is_stored,
    last_name,
    literal,
    method_call_on,
    module_of,
    parent,
    per_project,
)

_NAMED = re.compile(rf"keras\.(Input|backend\.variable|optimizers\.[A-Z]\w+|layers\.({'|'.join(MERGING_FUNCTIONS)}))")
_KEYED_BY_NAME = frozenset({"compile", "evaluate", "fit", "predict", "predict_on_batch", "train_on_batch"})
_JOINS = frozenset({"builtins.str", "os.path.join", "posixpath.join"})
_SCOPES = frozenset({"tensorflow.name_scope", "keras.name_scope", "keras.backend.name_scope"})
_OPS = ("tensorflow.nn.", "tensorflow.math.", "tensorflow.linalg.")
_SPLITS = ("split", "rsplit", "partition", "rpartition")
# What holds things that have a `name` with slashes of its own.
_HOLD_NO_LAYERS = WEIGHT_LISTS | {"inputs", "node", "outputs"}
_MAX_STEPS = 400


class Purpose(Enum):
    LAYER = auto()  # it names a layer or a model
    PART = auto()  # it names a weight or an optimizer
    LOOKUP = auto()
    OTHER = auto()


class End(NamedTuple):
    purpose: Purpose
    node: ast.expr


def ends_of(text: ast.expr) -> list[End]:
    """Where `text` ends up, itself or as a part of a longer string."""
    found: list[End] = []
    pending = [text]
    for start in pending:
        if _is_key(start):
            found.append(End(Purpose.LOOKUP if _keys_a_model(parent(start)) else Purpose.OTHER, start))
            continue
        for use in uses.follow(start, through_self=True):
            if use.role is Role.LOST or (use.role is Role.STORED and not classes.is_self_attribute(use.node)):
                found.append(End(Purpose.OTHER, use.node))
            elif use.role is Role.USED and (longer := _longer(use.node)) and len(pending) < _MAX_STEPS:
                pending += [longer] if longer not in pending else []
            elif use.role is Role.USED and not (_only_asks_if_given(use.node) or _is_only_a_label(use.node)):
                found.append(_end_in_list(start, use.node) if use.nesting else End(_purpose(use.node), use.node))
    return list(dict.fromkeys(found))


def splits(index: Index) -> Iterator[ast.Call]:
    """Each `layer.name.split("/")` and its like, also at a dot, unless the owner is seen to be something else."""
    paths = set(index.accessing("name")).intersection(index.accessing(*_SPLITS))
    for module in index.modules(sorted(paths)):
        for name in module.attributes("name"):
            call = method_call_on(name, *_SPLITS)
            if call and call.args and literal(call.args[0]) in ("/", ".") and not _is_no_layer(name.value):
                yield call


def _is_no_layer(node: ast.expr) -> bool:
    is_weight = not objects.members_used(node).isdisjoint({"assign", "numpy", "shape"}) or shapes.is_keras_object(node)
    is_listed = any(
        use.attr in _HOLD_NO_LAYERS for source in _looped_over(node) for use in inside(source, ast.Attribute)
    )
    return is_weight or is_listed or _receivers.sort_of(node) is Sort.OTHER


def _looped_over(node: ast.expr) -> list[ast.expr]:
    """What the loops that set this variable go through."""
    targets = bindings_of(node) if isinstance(node, ast.Name) else []
    loops = (parent(above) if isinstance(above, ast.Tuple) else above for above in map(parent, targets))
    return [loop.iter for loop in loops if isinstance(loop, ast.For | ast.comprehension)]


def is_of_layer(split: ast.Call) -> bool:
    name = getattr(split.func, "value", split)
    return _is_layer_name(name, name)


@per_project
def used_as_key(tree: ast.Module) -> ast.expr | None:
    """A place where a layer's name picks from something that the project didn't key by those names itself."""
    index = module_of(tree).index
    for module in index.modules(index.accessing("name")):
        names = (name for name in module.attributes("name") if _is_layer_name(name, name) and not is_stored(name))
        for end in (end for name in names for end in ends_of(name)):
            holder = _picked_from(end.node)
            if holder is None or (isinstance(end.node, ast.Attribute) and _is_spelled_out(holder)):
                continue
            if not all(map(_starts_empty, inference.values_of(holder))):
                return end.node
    return None


def _picked_from(key: ast.expr) -> ast.expr | None:
    match above := parent(key):
        case ast.Subscript(ctx=ast.Load()) if above.slice is key:
            return above.value
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) if above.left is key:
            return above.comparators[0]
        case ast.Call(func=ast.Attribute(attr="get", value=holder)) if above.args[:1] == [key]:
            return holder
    return None


def _is_spelled_out(holder: ast.expr) -> bool:
    """The strings in a list are followed like any others."""
    written = (getattr(value, "node", None) for value in kinds.known(inference.values_of(holder)))
    return all(isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Constant) for node in written)


def _starts_empty(value: Value) -> bool:
    node = getattr(value, "node", None)
    is_made_of_names = isinstance(node, Comprehension) and any(
        use.attr == "name" for use in inside(node, ast.Attribute)
    )
    return isinstance(value, Holding) or is_made_of_names or literal(node) in ({}, [])


def _end_in_list(text: ast.expr, holder: ast.expr) -> End:
    test = parent(holder)
    is_searched = isinstance(test, ast.Compare) and _is_layer_name(test.left, text)
    return End(Purpose.LOOKUP, text) if is_searched else End(Purpose.OTHER, holder)


def _is_log_of_output(node: ast.expr) -> bool:
    """Keras logs the loss and the metrics of an output under that layer's name, as in "val_heads/age_loss"."""
    text, above = literal(node), parent(node)
    holder = _picked_from(node)
    is_history = holder and (getattr(holder, "attr", None) == "history" or _receivers.holds_logs(holder))
    is_log = is_history or getattr(above, "arg", None) == "monitor"
    if not (is_log and isinstance(text, str)):
        return False
    words = text.removeprefix("val_").split("_")
    outputs = ("_".join(words[:count]) for count in range(1, len(words)))
    index = module_of(node).index
    given = (found for name in outputs if "/" in name for found in search.strings(index, name))
    return any(getattr(parent(found), "arg", None) == "name" for found in given)


def _longer(node: ast.expr) -> ast.expr | None:
    """The string that `node` is made a part of."""
    above, call = parent(node), signatures.call_passing(node)
    if (isinstance(above, ast.BinOp) and isinstance(above.op, ast.Add | ast.Mod)) or isinstance(above, ast.JoinedStr):
        return above
    if isinstance(above, ast.FormattedValue):
        return above
    if isinstance(above, ast.AugAssign):
        return above.target if above.target is not node else None
    if isinstance(above, ast.Attribute) and above.attr in ("format", "join", "lower"):
        return call_of(above)
    return call if call and (last_name(call.func) in ("format", "join") or inference.callee(call) in _JOINS) else None


def _only_asks_if_given(node: ast.expr) -> bool:
    above = parent(node)
    is_none_test = isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.Is | ast.IsNot)
    return is_none_test or isinstance(above, ast.If | ast.IfExp | ast.BoolOp | ast.UnaryOp | ast.AugAssign)


def _is_only_a_label(node: ast.expr) -> bool:
    """Whether it is shown, or names a scope or an op, so that it may as well lose its slash too."""
    call = signatures.call_passing(node)
    name = inference.callee(call) if call else ""
    names_op = getattr(parent(node), "arg", None) == "name" and name.startswith(_OPS)
    return names_op or name in _SCOPES or path_uses.is_message(node)


def _purpose(node: ast.expr) -> Purpose:
    above, call = parent(node), signatures.call_passing(node)
    if _is_log_of_output(node):
        return Purpose.LOOKUP
    if isinstance(above, ast.Compare):
        return (
            Purpose.LOOKUP
            if any(_is_layer_name(side, node) for side in (above.left, *above.comparators))
            else Purpose.OTHER
        )
    if call is None:
        return Purpose.OTHER
    method, is_name = last_name(call.func), isinstance(above, ast.keyword) and above.arg == "name"
    if method == "get_layer":
        return Purpose.LOOKUP
    if method in ("startswith", "endswith") and _is_layer_name(getattr(call.func, "value", call), node):
        return Purpose.LOOKUP
    if method == "add_weight" and (is_name or call.args[:1] == [node]):
        return Purpose.PART
    return _named_by(call) if is_name else Purpose.OTHER


def _named_by(call: ast.Call) -> Purpose:
    if last_name(call.func) == "__init__":
        owners = inference.values_of(getattr(call.func, "value", call))
        made: Values = frozenset(value.instance for value in owners if isinstance(value, Super))
    else:
        made = inference.values_of(call)
    name = inference.callee(call)
    # Some libraries are handed their `layers` module, so that only the class's name tells.
    is_by_name = (
        not name
        and last_name(call.func) in LAYERS | {"Input"}
        and last_name(getattr(call.func, "value", call)) == "layers"
    )
    if any(map(kinds.is_layer, made)) or is_by_name or name == frameworks.INPUT:
        return Purpose.LAYER
    if _NAMED.fullmatch(name):
        return Purpose.LAYER if ".layers." in name else Purpose.PART
    return Purpose.OTHER


def _is_layer_name(node: ast.expr, compared: ast.expr) -> bool:
    """On Keras 2 the name of a weight has slashes of its own, so the owner must be seen to be a layer."""
    if not (isinstance(node, ast.Attribute) and node.attr == "name") or literal(compared) == "/":
        return False
    if any(use.attr == "layers" for source in _looped_over(node.value) for use in inside(source, ast.Attribute)):
        return True
    sort = _receivers.sort_of(node.value)
    is_used_so = sort is Sort.UNKNOWN and not TELL_A_LAYER.isdisjoint(objects.members_used(node.value) - {"trainable"})
    return is_used_so or sort in (Sort.LAYER, Sort.MODEL) or any(map(kinds.is_layer, inference.values_of(node.value)))


def _is_key(node: ast.expr) -> bool:
    return node in getattr(parent(node), "keys", ())


def _keys_a_model(mapping: ast.AST | None) -> bool:
    """Whether a dict maps a model's inputs or outputs, by their layers' names."""
    ends = uses.follow(mapping) if isinstance(mapping, ast.Dict) else []
    calls = (signatures.call_passing(use.node) for use in ends if use.role is Role.USED)
    if not any(call and last_name(call.func) in _KEYED_BY_NAME for call in calls):
        return False
    # A model whose inputs are a dict is keyed by that dict's keys instead.
    return not any(map(containers.is_mapping, _model_ends(mapping)))


def _model_ends(at: ast.AST | None) -> Iterator[Value]:
    for call in inference.calls_of(module_of(at), frameworks.MODEL) if at else ():
        yield from inference.values_of_any(signatures.arguments(call))
