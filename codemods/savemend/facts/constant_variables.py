"""Variables that nothing trains or changes, and that every instance makes alike. A file loses nothing without them."""

import ast

from savemend import inference
from savemend.catalog.keras_api import BUILT_IN_WEIGHTS
from savemend.facts import outsiders, phases, randomness
from savemend.inference import classes, origins, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import Result, Value, Values, Written
from savemend.syntax import signatures
from savemend.syntax.tree import inside, is_stored, last_name, literal, parent

_CHANGERS = ("assign", "scatter_", "set_value", "batch_set_value", "update", "moving_average_update")


def is_constant(call: ast.Call) -> bool:
    return all(_frozen_options(call)) and _keeps_one_value(call)


def may_be_constant(call: ast.Call) -> bool:
    """Whether some instances of the layer freeze it."""
    return any(_frozen_options(call)) and _keeps_one_value(call)


def _frozen_options(call: ast.Call) -> list[bool]:
    flag = signatures.argument(call, 1 if inference.callee(call).startswith("tensorflow") else None, "trainable")
    if flag is None:
        is_whole = type(literal(_initial_value(call))) in (int, bool) and not signatures.argument(call, None, "dtype")
        return [is_whole]  # an integer has no gradient
    return [isinstance(value, Written) and literal(value.node) is False for value in inference.values_of(flag)] or [
        False
    ]


def _initial_value(call: ast.Call) -> ast.expr | None:
    return signatures.argument(call, 0, "initial_value") or signatures.argument(call, None, "value")


def _keeps_one_value(call: ast.Call) -> bool:
    value = _initial_value(call)
    return not (value and _is_drawn(value)) and not _is_replaced(call) and not any(map(changes, _uses_anywhere(call)))


def _is_replaced(call: ast.Call) -> bool:
    """As in `self.total = self.total + x`."""
    cls, stores = classes.class_around(call), (use.node for use in uses.follow(call) if use.role is Role.STORED)
    references = (use for store in stores if cls for use in classes.references(cls, str(last_name(store))))
    return any(is_stored(use) and not phases.during_construction(use) for use in references)


def _is_drawn(value: ast.expr) -> bool:
    """Whether a value comes from random numbers, or from a weight."""
    parts: list[ast.expr] = [*inside(value, ast.Name), *inside(value, ast.Attribute), *inside(value, ast.Call)]
    for origin in origins.walk(inference.values_of_any([value, *parts]), _through_any_expression):
        node = origin.call if isinstance(origin, Result) else origin.node if isinstance(origin, Written) else None
        if node and (_reads_a_weight(node) or randomness.is_draw(origin)):
            return True
    return _reads_a_weight(value)


def _through_any_expression(value: Value) -> Values:
    node = value.call if isinstance(value, Result) else value.node if isinstance(value, Written) else None
    return inference.values_of_any([*inside(node, ast.Name), *inside(node, ast.Call)] if node else []) | (
        origins.operands(value)
    )


def _reads_a_weight(node: ast.expr) -> bool:
    return any(
        use.attr in ("add_weight", "get_weights") or _is_built_in_weight(use) for use in inside(node, ast.Attribute)
    )


def _is_built_in_weight(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in BUILT_IN_WEIGHTS and not _is_setting(node)


def _is_setting(node: ast.Attribute) -> bool:
    cls = classes.class_around(node) if classes.is_self(node.value) else None
    return cls is not None and any(is_stored(use) for use in classes.references(cls, node.attr))


def _uses_anywhere(call: ast.Call) -> list[Use]:
    found, cls = uses.follow(call, through_self=True), classes.class_around(call)
    for store in [use for use in found if use.role is Role.STORED]:
        for read in outsiders.attribute_uses(cls, str(last_name(store.node))) if cls else ():
            found += uses.follow(read, nesting=store.nesting)
    if cls and any(use.role is Role.USED and uses.is_set_on_self(use.node) for use in found):
        lookups = (each for each in inside(cls, ast.Call) if inference.callee(each) == "builtins.getattr")
        found += [use for lookup in lookups for use in uses.follow(lookup)]
    return found


def changes(use: Use) -> bool:
    if use.role is not Role.USED:
        return False
    if call := signatures.call_passing(use.node):
        is_target = use.node in call.args[:1]
        is_trained = last_name(call.func) in ("apply_gradients", "minimize", "watch")
        return is_trained or (is_target and (last_name(call.func) or "").startswith(_CHANGERS))
    above = parent(use.node)
    while isinstance(above, ast.Subscript):
        above = parent(above)
    return isinstance(above, ast.Attribute) and above.attr.startswith(_CHANGERS)
