"""A class's constructors, from its own up to Keras's, and what becomes of each argument."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from savemend import inference
from savemend.facts import objects
from savemend.inference import classes, uses
from savemend.inference.values import Values
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, reads_of, scope_of
from savemend.syntax.tree import Def, ancestors, inside, is_stored, method_call_on, parent, statement_of

_LIST_CHANGES = ("append", "extend", "insert", "reverse")
_CONVOLUTION = ("filters", "kernel_size", "strides", "padding")
# The leading parameters of Keras classes that people extend, where the generations agree.
POSITIONAL = {
    "keras.layers.Dense": ("units", "activation", "use_bias"),
    "keras.layers.Dropout": ("rate", "noise_shape", "seed"),
    "keras.layers.Embedding": ("input_dim", "output_dim"),
    "keras.layers.MultiHeadAttention": ("num_heads", "key_dim"),
    "keras.layers.RNN": ("cell", "return_sequences"),
    **{f"keras.layers.Conv{rank}D{end}": _CONVOLUTION for rank in (1, 2, 3) for end in ("", "Transpose")},
    **{f"keras.layers.{name}{end}": ("units", "activation") for name in ("GRU", "LSTM") for end in ("", "Cell")},
    **{f"keras.layers.{name}": ("layer",) for name in ("Bidirectional", "TimeDistributed", "Wrapper")},
    **{f"keras.metrics.{name}": ("name", "dtype") for name in ("Mean", "Metric", "Sum")},
}


class Step(NamedTuple):
    """One `__init__`, and what it passes to the next."""

    method: Def
    call: ast.Call | None
    passed: dict[str, ast.expr]
    forwards: bool  # whether it passes on its `**kwargs`
    is_clear: bool  # False if what it passes can't all be named


def chain(cls: ast.ClassDef) -> list[Step]:
    methods = list(filter(None, (classes.own_method(member, "__init__") for member in classes.lineage(cls))))
    steps = []
    for method, above in zip(methods, [*methods[1:], None], strict=False):
        steps.append(_step(cls, method, above))
        if steps[-1].call is None:
            break
    return steps


def parameters(steps: list[Step]) -> dict[str, ast.arg]:
    """What a caller can name: the first constructor's parameters, and those that its `**kwargs` lead to."""
    found: dict[str, ast.arg] = {}
    fixed: set[str] = set()
    for step in steps:
        found |= {p.arg: p for p in signatures.named(step.method)[1:] if p.arg not in fixed and p.arg not in found}
        fixed |= step.passed.keys() | found.keys()
        if not step.forwards:
            break
    return found


def reaching_keras(steps: list[Step]) -> set[str]:
    """The names under which arguments reach Keras's own constructor, directly or through a mixin's `**kwargs`."""
    names: set[str] = set()
    for step in steps:
        taken = {parameter.arg for parameter in signatures.named(step.method)}
        names = (names - taken if step.forwards else set()) | step.passed.keys()
    return names


def values_of(parameter: ast.arg) -> Values:
    return inference.held_by([parameter], None)


def default_of(parameter: ast.arg) -> ast.expr | None:
    method = scope_of(parameter)
    return signatures.defaults(method).get(parameter) if isinstance(method, Def) else None


def is_parameter(node: ast.AST | None, parameter: ast.arg) -> bool:
    """Whether `node` is certainly the argument as it was passed."""
    return isinstance(node, ast.Name) and bindings_of(node) == [parameter]


def is_mutated(parameter: ast.arg) -> bool:
    return any(method_call_on(read, *_LIST_CHANGES) for read in reads_of(parameter) if is_parameter(read, parameter))


def stored_as(parameter: ast.arg, cls: ast.ClassDef) -> str | None:
    """The attribute that keeps the argument, as it was passed, for good."""
    if is_mutated(parameter):
        return None
    method, steps = scope_of(parameter), chain(cls)
    for read in (read for read in reads_of(parameter) if is_parameter(read, parameter)):
        for target in _targets(read):
            is_kept = classes.is_self_attribute(target) and parent(statement_of(read)) is method
            if isinstance(target, ast.Attribute) and is_kept and not _is_changed(target, cls):
                return target.attr
    for step, above in pairwise(steps):
        for name in (
            name for name, node in step.passed.items() if step.method is method and is_parameter(node, parameter)
        ):
            if found := next((stored_as(p, cls) for p in signatures.named(above.method) if p.arg == name), None):
                return found
    return None


def is_held(parameter: ast.arg) -> bool:
    """Whether the argument itself, or each of its items, goes into an attribute."""
    found = (*uses.follow_binding(parameter), *uses.follow_binding(parameter, nesting=(None,)))
    return any(use.role is uses.Role.STORED and classes.is_self_attribute(use.node) for use in found)


def assignments(cls: ast.ClassDef, attribute: str) -> list[ast.expr]:
    """What the constructors of `cls` assign to an attribute."""
    stores = (use for member in classes.lineage(cls) for use in classes.self_attributes(member, attribute))
    statements = (parent(use) for use in stores if getattr(classes.method_around(use), "name", None) == "__init__")
    return [
        s.value for s in statements if isinstance(s, ast.Assign | ast.AnnAssign) and s.value and _sets(s, attribute)
    ]


def is_transformed(node: ast.expr, parameter: ast.arg) -> bool:
    """Whether `node` is always computed from the argument, so that computing it again would give something else."""
    if isinstance(node, ast.Name):
        statements = [parent(binding) for binding in bindings_of(node)]
        earlier = statements[0] if len(statements) == 1 else None
        if isinstance(earlier, ast.AugAssign):
            return is_parameter(earlier.target, parameter)
        return isinstance(earlier, ast.Assign) and is_transformed(earlier.value, parameter)
    called = inference.callee(node)
    if isinstance(node, ast.Call) and called in ("builtins.int", "builtins.float", "builtins.round") and node.args:
        return is_transformed(node.args[0], parameter)
    is_arithmetic = isinstance(node, ast.BinOp) or called.rpartition(".")[2] in ("exp", "log", "log2", "rsqrt", "sqrt")
    reads = (
        name for name in inside(node, ast.Name) if not any(isinstance(a, ast.IfExp) for a in ancestors(name, node))
    )
    return is_arithmetic and any(parameter in bindings_of(name) for name in reads)


def is_rescaled_in_build(store: ast.Attribute) -> bool:
    """As in `self.scale /= width`, which each further run of `build` does once more."""
    statement, method = statement_of(store), classes.method_around(store)
    # Under a condition it is usually done once, as when a negative axis is made positive.
    if not is_stored(store) or parent(statement) is not method or getattr(method, "name", "") != "build":
        return False
    operations = inside(statement, ast.BinOp)
    if inside(statement, ast.IfExp) or any(isinstance(operation.op, ast.Mod) for operation in operations):
        return False
    operands = (use for operation in operations for use in inside(operation, ast.Attribute))
    is_from_itself = any(use.attr == store.attr and classes.is_self(use.value) for use in operands)
    earlier = (use for use in inside(method or store, ast.Attribute) if use.lineno < statement.lineno)
    is_reset = any(use.attr == store.attr and is_stored(use) for use in earlier)
    return (is_from_itself or isinstance(statement, ast.AugAssign)) and not is_reset


def _sets(statement: ast.Assign | ast.AnnAssign, attribute: str) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return any(getattr(target, "attr", None) == attribute for target in targets)


def _step(cls: ast.ClassDef, method: Def, above: Def | None) -> Step:
    calls = classes.super_calls(method)
    if len(calls) != 1:
        return Step(method, None, {}, False, not calls)
    [call] = calls
    if above:
        order = tuple(parameter.arg for parameter in signatures.positional(above)[1:])
    else:
        bases = sorted(base.name for base in classes.external_bases(cls))
        order = POSITIONAL.get(objects.concrete_base(cls) or next(iter(bases), ""), ())
    given = [node for node in call.args if not classes.is_self(node) and not isinstance(node, ast.Starred)]
    passed = dict(zip(order, given, strict=False)) | {k.arg: k.value for k in call.keywords if k.arg}
    splats = [keyword.value for keyword in call.keywords if not keyword.arg]
    forwards = method.args.kwarg is not None and any(is_parameter(node, method.args.kwarg) for node in splats)
    return Step(method, call, passed, forwards, len(given) <= len(order) and len(splats) == forwards)


def _targets(value: ast.expr) -> Iterator[ast.expr]:
    match above := parent(value):
        case ast.Assign(targets=targets):
            yield from targets
        case ast.AnnAssign(target=target):
            yield target
        case ast.Tuple() if isinstance(statement := parent(above), ast.Assign):
            unpacked = getattr(statement.targets[0], "elts", [])
            yield from [unpacked[above.elts.index(value)]] if len(unpacked) == len(above.elts) else []


def _is_changed(store: ast.Attribute, cls: ast.ClassDef) -> bool:
    others = (use for member in classes.lineage(cls) for use in classes.self_attributes(member, store.attr))
    return any(use is not store and (is_stored(use) or method_call_on(use, *_LIST_CHANGES)) for use in others)
