"""Keras tensors that reach a `Lambda` layer's function by another way than as its input."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from savemend import inference
from savemend.catalog import frameworks
from savemend.errors import NoFix
from savemend.facts import tensors
from savemend.inference import containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Closure, Kind, Result, Written
from savemend.project import search
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, free_names, reads_of
from savemend.syntax.tree import ancestors, call_of, code, inside, last_name, literal, module_of, parent, where

LAMBDA = "keras.layers.Lambda"
_GRAPH_MODE = ("disable_eager_execution", "disable_v2_behavior")
_STATIC_ATTRIBUTES = frozenset({"dtype", "get_shape", "name", "ndim", "shape", "_keras_shape"})


class Way(Enum):
    ARGUMENT = "through `arguments=`"
    DEFAULT = "as a default argument"
    CLOSURE = "from its closure"
    BOUND = "from the call that makes its function"
    INDIRECT = "from the closure of a function that it calls"


@dataclass(frozen=True)
class Capture:
    way: Way
    tensor: ast.expr
    name: str  # of the parameter, or a word for the tensor
    reads: tuple[ast.expr, ...] = ()  # in the function's body


@dataclass(frozen=True)
class LambdaLayer:
    call: ast.Call
    function: ast.expr
    definition: Closure | None  # if it is certainly this one of the project's functions
    arguments: ast.Dict | ast.Call | None  # as written, here or where a name was given it
    entries: dict[str, ast.expr]
    captures: list[Capture]


def read(call: ast.Call) -> LambdaLayer | None:
    function = signatures.argument(call, 0, "function")
    if function is None:
        return None
    values = inference.values_of(function)
    definition = next((v for v in values if isinstance(v, Closure)), None) if len(values) == 1 else None
    given = signatures.argument(call, 3, "arguments")
    written = (
        [getattr(v, "node", None) or getattr(v, "call", None) for v in inference.values_of(given)] if given else []
    )
    mapping = next((node for node in written if isinstance(node, ast.Dict | ast.Call)), None)
    entries = _entries(mapping)
    captures = [Capture(Way.ARGUMENT, value, name) for name, value in entries.items() if tensors.is_symbolic(value)]
    if isinstance(function, ast.Call):
        bound = (value for value in signatures.arguments(function) if tensors.is_symbolic(value))
        if inference.callee(function) == "functools.partial" or (definition and _really_reads(definition)):
            captures += [Capture(Way.BOUND, value, last_name(value) or "tensor") for value in bound]
        definition = None
    elif definition:
        captures += _of_definition(definition, entries)
    return LambdaLayer(call, function, definition, mapping, entries, captures)


def applications(layer: LambdaLayer) -> list[ast.Call]:
    """The calls that apply the layer to its input, which must be all that is done with it."""
    found = []
    for use in uses.follow(layer.call, through_self=True):
        call = call_of(use.node)
        if use.role in (Role.BOUND, Role.READ, Role.STORED) and not use.nesting:
            continue
        if use.role is Role.USED and getattr(parent(use.node), "attr", None) in ("name", "output"):
            continue
        if use.role is not Role.USED or call is None or signatures.argument(call, 0, "inputs") is None:
            raise NoFix(
                "lambda-is-handed-on",
                f"the layer is handed on at {where(use.node)}, where it can't be given a second input",
            )
        if len(kinds.known(inference.values_of(use.node))) > 1:
            raise NoFix("call-may-apply-another-layer", f"the call at {where(call)} may apply another layer")
        found.append(call)
    if not found:
        raise NoFix("lambda-is-never-applied", "the place where the layer is applied was not found")
    return found


def calls_of(layer: LambdaLayer) -> list[ast.Call]:
    return list(filter(None, (call_of(use.node) for use in uses.follow(layer.call, through_self=True))))


def has_name(call: ast.Call) -> bool:
    return signatures.argument(call, None, "name") is not None


def handles_mask(layer: LambdaLayer) -> bool:
    """Whether it takes or gives a Keras mask. A parameter that is given a captured tensor only shares the name."""
    takes = layer.definition is not None and "mask" in [p.arg for p in signatures.named(layer.definition.node)]
    is_captured = any(capture.name == "mask" and capture.way is not Way.CLOSURE for capture in layer.captures)
    gives = literal(signatures.argument(layer.call, 2, "mask") or ast.Constant(None)) is not None
    return gives or (takes and not is_captured)


def runs_without_its_mask(layer: LambdaLayer) -> bool:
    """Keras passes None for a captured `mask`. Whether the function may cope with that, and so ignore the tensor."""
    reads = [read for capture in layer.captures if capture.name == "mask" for read in _parameter_reads(layer, capture)]
    return bool(reads) and not all(isinstance(parent(read), ast.BinOp) or _is_operand(read) for read in reads)


def _is_operand(read: ast.expr) -> bool:
    call = signatures.call_passing(read)
    return call is not None and read in call.args and frameworks.is_op(inference.callee(call))


def runs_as_it_is(layer: LambdaLayer) -> bool:
    """Whether the model can be trained, so that only saving it whole fails."""
    if uses_graph_mode(module_of(layer.call).index):
        return True
    is_seen = layer.definition is not None and all(c.way in (Way.ARGUMENT, Way.DEFAULT) for c in layer.captures)
    reads = [_parameter_reads(layer, capture) for capture in layer.captures]
    return is_seen and all(each and all(map(is_static_use, each)) for each in reads)


@per_run
def uses_graph_mode(index: Index) -> bool:
    """There a Keras tensor is a real one, which any function can use."""
    return index.keras != 3 and any(search.calls(index, *_GRAPH_MODE))


def _parameter_reads(layer: LambdaLayer, capture: Capture) -> list[ast.Name]:
    parameters = signatures.named(layer.definition.node) if layer.definition else []
    return [read for parameter in parameters if parameter.arg == capture.name for read in reads_of(parameter)]


def require_always_tensor(capture: Capture) -> None:
    values = containers.contents(inference.values_of(capture.tensor))
    named = (v for v in values if isinstance(v, Result) and v.callee and not frameworks.is_framework(v.callee))
    literals = (value for value in values if isinstance(value, Written) and literal(value.node) is not ...)
    if any(named) or any(literals) or values & {Kind.INTEGER, Kind.SHAPE}:
        raise NoFix(
            "capture-is-not-always-a-tensor",
            f"`{code(capture.tensor)}` is not always a Keras tensor, and a layer takes nothing else as input",
        )


def _entries(mapping: ast.Dict | ast.Call | None) -> dict[str, ast.expr]:
    if isinstance(mapping, ast.Dict):
        pairs = zip(map(literal, mapping.keys), mapping.values, strict=True)
        return {key: value for key, value in pairs if isinstance(key, str)}
    is_dict = mapping is not None and inference.callee(mapping) in containers.MAPPINGS
    return {keyword.arg: keyword.value for keyword in mapping.keywords if keyword.arg} if mapping and is_dict else {}


def _of_definition(definition: Closure, entries: dict[str, ast.expr]) -> Iterator[Capture]:
    function = definition.node
    for parameter, default in signatures.defaults(function).items():
        if parameter.arg not in entries and tensors.is_symbolic(default):
            yield Capture(Way.DEFAULT, default, parameter.arg)
    for reads in _closed_over(definition):
        yield Capture(Way.CLOSURE, reads[0], _word_for(reads[0]), tuple(reads))
    for name in free_names(function):
        helpers = (v for v in inference.values_of(name) if isinstance(v, Closure) and v.node is not function)
        yield from (Capture(Way.INDIRECT, reads[0], name.id) for helper in helpers for reads in _closed_over(helper))


def _really_reads(definition: Closure) -> bool:
    return bool(_closed_over(definition))


def _closed_over(definition: Closure) -> list[list[ast.expr]]:
    """The reads of each outer Keras tensor whose value, and not just its shape, the function uses."""
    function = definition.node
    outer = free_names(function)
    if definition.receiver:
        receiver = signatures.positional(function)[:1]
        outer += [name for name in inside(function, ast.Name) if bindings_of(name) == receiver]
    groups: dict[str, list[ast.expr]] = {}
    for name in outer:
        node = _widest_lookup(name, set(outer))
        if tensors.is_symbolic(node, definition.frame):
            groups.setdefault(ast.unparse(node), []).append(node)
    return [reads for reads in groups.values() if not all(map(is_static_use, reads)) and not _is_a_number(reads[0])]


def _widest_lookup(name: ast.Name, outer: set[ast.Name]) -> ast.expr:
    """From `self` to `self.masks[i]`, but not into the tensor itself."""
    node: ast.expr = name
    while not tensors.any_symbolic(inference.values_of(node)):
        above = parent(node)
        if (isinstance(above, ast.Attribute) and not call_of(above)) or (
            isinstance(above, ast.Subscript) and above.value is node and outer.issuperset(inside(above, ast.Name))
        ):
            node = above
        else:
            break
    return node


def _is_a_number(node: ast.expr) -> bool:
    """Whether a test such as `isinstance(node, float)` guards this place."""
    for inner in ancestors(node):
        guard = parent(inner)
        test = guard.test if isinstance(guard, ast.If) and inner in guard.body else None
        if isinstance(test, ast.Call) and inference.callee(test) == "builtins.isinstance" and len(test.args) == 2:
            kinds_named = {name.id for name in inside(test.args[1], ast.Name)}
            if ast.unparse(test.args[0]) == ast.unparse(node) and kinds_named <= {"bool", "float", "int", "numbers"}:
                return True
    return False


def is_static_use(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    called = inference.callee(call) if call else ""
    is_query = called in frameworks.STATIC_QUERIES or called in ("builtins.len", "builtins.isinstance")
    above = parent(node)
    is_identity_test = isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.Is | ast.IsNot)
    return is_query or is_identity_test or getattr(above, "attr", None) in _STATIC_ATTRIBUTES


def _word_for(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        key = literal(node.slice)
        return key if isinstance(key, str) else _word_for(node.value).removesuffix("s")
    return last_name(node) or "tensor"
