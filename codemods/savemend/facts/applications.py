"""Where a layer is applied to its inputs, and which parameters of its `call` the arguments fill."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import SEEDED_LAYERS
from savemend.facts.saving import fate
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Instance, Kind, Result, Value, Written, is_none
from savemend.syntax import signatures
from savemend.syntax.tree import Def, call_of, last_name

_MODELS = (frameworks.MODEL, "keras.Sequential", "keras.models.load_model", "keras.models.clone_model")
# After the inputs. Keras 2 and Keras 3 agree on these.
_BUILT_IN = {
    **{f"keras.layers.{name}": ("training",) for name in (*SEEDED_LAYERS, "BatchNormalization")},
    **dict.fromkeys([*_MODELS, "keras.layers.TimeDistributed"], ("training", "mask")),
    **dict.fromkeys(["keras.layers.Attention", "keras.layers.AdditiveAttention"], ("mask", "training")),
    **dict.fromkeys([f"keras.layers.{cell}Cell" for cell in ("GRU", "LSTM", "SimpleRNN")], ("states", "training")),
}


def parameters_after_inputs(call: ast.Call) -> set[tuple[str, ...]]:
    """For each kind of layer that `call` may apply, the names of the parameters after the first."""
    values = kinds.known(inference.values_of(call.func))
    found = {_parameters(value) for value in values if value is not Kind.UNKNOWN}
    return found if any(found) else set()


def _parameters(value: Value) -> tuple[str, ...]:
    if isinstance(value, Result):
        return _BUILT_IN.get(value.callee, ("training", "mask") if ".applications." in value.callee else ())
    if not (isinstance(value, Instance) and classes.is_layer(value.cls)) or classes.find_method(value.cls, "__call__"):
        return ()
    if classes.has_attribute(value.cls, "_allow_non_tensor_positional_args"):
        return ()
    if forward := classes.find_method(value.cls, "call"):
        return () if forward.args.posonlyargs else tuple(parameter.arg for parameter in forward.args.args[2:])
    return next(filter(None, (_BUILT_IN.get(base.name) for base in classes.external_bases(value.cls))), ())


def may_be_plain(node: ast.expr) -> bool:
    """Whether `node` can be a number, a string or a flag, which Keras 3 takes only by keyword."""
    values = [value for value in inference.values_of(node) if not is_none(value)]
    return any(v is Kind.INTEGER or (isinstance(v, Written) and isinstance(v.node, ast.Constant)) for v in values)


def is_always_given(forward: Def, parameter: ast.arg) -> bool:
    """Whether the project applies this layer, and passes `parameter` each time."""
    cls = classes.class_defining(forward)
    assert cls
    made = [fate.creations(member) for member in (cls, *classes.subclasses(cls))]
    ends = [end for each in made for call in each.calls for end in _ends(call)]
    is_passed = (
        end and (signatures.passed_for(parameter, forward, end, True) or signatures.has_splat(end)) for end in ends
    )
    return bool(ends) and all(each.are_all for each in made) and all(is_passed)


def seen(cls: ast.ClassDef) -> list[ast.Call]:
    """The project's own applications of this layer or a subclass, and the calls that put one into a `Sequential`."""
    makers = (call for member in (cls, *classes.subclasses(cls)) for call in fate.creations(member).calls)
    used = [use.node for maker in makers for use in uses.follow(maker, through_self=True) if use.role is Role.USED]
    return [call for node in used if (call := call_of(node) or _stack_taking(node))]


def is_stacking(call: ast.Call) -> bool:
    owners = inference.values_of(call.func.value) if isinstance(call.func, ast.Attribute) else ()
    is_added = last_name(call.func) == "add" and any(getattr(v, "callee", "") == "keras.Sequential" for v in owners)
    return is_added or inference.callee(call) == "keras.Sequential"


def _stack_taking(layer: ast.expr) -> ast.Call | None:
    call = signatures.call_passing(layer)
    return call if call and is_stacking(call) else None


def _ends(maker: ast.Call) -> Iterator[ast.Call | None]:
    """Each application of a layer, and None wherever something else may apply it."""
    for use in uses.follow(maker, through_self=True):
        if use.role is Role.LOST or (use.role is Role.USED and signatures.call_passing(use.node)):
            yield None
        elif use.role is Role.USED and (call := call_of(use.node)):
            yield call
