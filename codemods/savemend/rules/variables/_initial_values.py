"""Reads a call of `tf.Variable` or `K.variable`, and recognises the values that a Keras initializer can make."""

import ast
from dataclasses import dataclass, field, replace

from savemend import inference
from savemend.catalog import frameworks
from savemend.errors import NoFix
from savemend.facts import phases
from savemend.inference import callers, classes, containers, kinds
from savemend.inference.values import Kind, Result, Written, is_none
from savemend.project.index import Index
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, function_of, owner_of
from savemend.syntax.tree import call_of, inside, is_stored, literal, module_of, parent, place, statement_of

FLOATX = "floatx"
DType = ast.expr | str  # as written, or by name

_PARAMETERS = {
    frameworks.VARIABLE: ("initial_value", "trainable"),  # the rest differ between TensorFlow 1 and 2
    frameworks.BACKEND_VARIABLE: ("value", "dtype", "name", "constraint"),
}
_CARRIED_OVER = frozenset({"initial_value", "value", "trainable", "name", "dtype", "constraint"})
_NORMAL = ("shape", "mean", "stddev", "dtype")
_UNIFORM = ("shape", "minval", "maxval", "dtype")

# For each function: its parameters, its default dtype, the initializer, and the arguments that the initializer
# must be given because its own defaults differ.
MAKERS: dict[str, tuple[tuple[str, ...], str, str, dict[str, str]]] = {
    "tensorflow.zeros": (("shape", "dtype"), "float32", "zeros", {}),
    "tensorflow.ones": (("shape", "dtype"), "float32", "ones", {}),
    "numpy.zeros": (("shape", "dtype"), "float64", "zeros", {}),
    "numpy.ones": (("shape", "dtype"), "float64", "ones", {}),
    "keras.backend.zeros": (("shape", "dtype"), FLOATX, "zeros", {}),
    "keras.backend.ones": (("shape", "dtype"), FLOATX, "ones", {}),
    "tensorflow.random.normal": (_NORMAL, "float32", "RandomNormal", {"stddev": "1.0"}),
    "tensorflow.random.truncated_normal": (_NORMAL, "float32", "TruncatedNormal", {"stddev": "1.0"}),
    "tensorflow.random.uniform": (_UNIFORM, "float32", "RandomUniform", {"minval": "0.0", "maxval": "1.0"}),
    "keras.backend.random_normal": (_NORMAL, FLOATX, "RandomNormal", {"stddev": "1.0"}),
    "keras.backend.truncated_normal": (_NORMAL, FLOATX, "TruncatedNormal", {"stddev": "1.0"}),
    "keras.backend.random_uniform": (_UNIFORM, FLOATX, "RandomUniform", {"minval": "0.0", "maxval": "1.0"}),
}


@dataclass(frozen=True)
class Variable:
    call: ast.expr  # what the weight replaces
    value: ast.expr
    dtype: DType | None
    name: ast.expr | None
    trainable: ast.expr | None
    constraint: ast.expr | None


@dataclass(frozen=True)
class Plain:
    """A value that needs no computing in advance."""

    shape: ast.expr | int | None  # a length, or None for a scalar
    dtype: DType
    initializer: str | ast.expr  # a name from `keras.initializers`, or the program's own object
    arguments: dict[str, ast.expr | str] = field(default_factory=dict)


def read(call: ast.Call) -> Variable:
    maker = inference.callee(call)
    given = signatures.bind(call, _PARAMETERS[maker])
    value = given and (given.get("initial_value") or given.get("value"))
    if not (given and value):
        raise NoFix("variable-arguments-hidden", "its arguments are not all named, or give no initial value")
    given = {name: node for name, node in given.items() if literal(node) is not None}
    for name, node in given.items():
        shape = literal(node) if name == "shape" else None
        is_whole_shape = isinstance(shape, list | tuple) and None not in shape
        if name not in _CARRIED_OVER and not is_whole_shape and literal(node) is not True:
            raise NoFix(
                "variable-has-odd-argument",
                "its shape may be open" if "shape" in name else f"`add_weight` has no `{name}` that suits both",
            )
    dtype = given.get("dtype") or (FLOATX if maker == frameworks.BACKEND_VARIABLE else None)
    return Variable(call, value, dtype, given.get("name"), given.get("trainable"), given.get("constraint"))


def plain(variable: Variable) -> Plain | None:
    found = _plain(variable.value)
    if found is None or variable.dtype is None:
        return found
    # A dtype that may turn out to be None leaves the value's own.
    if isinstance(variable.dtype, ast.expr) and any(map(_may_be_none, inference.values_of(variable.dtype))):
        return None
    return replace(found, dtype=variable.dtype)


def may_be_float(variable: Variable) -> bool:
    found = plain(variable)
    name = kinds.dtype_name(found.dtype if found else variable.dtype)
    return name is None or "float" in name


def is_text_or_complex(variable: Variable) -> bool:
    parts = containers.contents(inference.values_of(variable.value))
    literals = (literal(part.node) for part in parts if isinstance(part, Written))
    dtypes = (kinds.dtype_name(node) or "" for node in inside(variable.call, ast.Attribute))
    named = any(name == "string" or "complex" in name for name in (kinds.dtype_name(variable.dtype) or "", *dtypes))
    return named or any(isinstance(value, str | bytes | complex) for value in literals)


def is_tensor(node: ast.expr) -> bool:
    """Whether `node` is certainly a TensorFlow tensor."""
    if isinstance(node, ast.BinOp):
        return is_tensor(node.left) or is_tensor(node.right)
    called = inference.callee(node)
    return called.startswith("tensorflow.") and frameworks.is_op(called) and not called.endswith("_initializer")


def feeders(node: ast.expr) -> list[ast.stmt]:
    """The statements of the same function that compute tensors, and on which the value of `node` depends."""
    function, found = function_of(node), []
    pending, seen = [node], set()
    for expression in pending:
        reads = (name for name in inside(expression, ast.Name) if not is_stored(name))
        for binding in (b for name in reads for b in bindings_of(name) if isinstance(b, ast.Name)):
            statement = statement_of(binding)
            value = getattr(statement, "value", None)
            if owner_of(binding) is function and value and statement not in seen:
                seen.add(statement)
                pending.append(value)
                found += [statement] if _computes_tensors(value) else []
    # Arithmetic on such a tensor is a tensor too.
    derived = [s for s in seen - set(found) if any(place(s) > place(f) and _reads_from(s, f) for f in found)]
    return sorted({*found, *derived} - {statement_of(node)}, key=place)


def unliftable(call: ast.Call, cls: ast.ClassDef) -> list[ast.stmt]:
    """The statements that make a variable from tensors in a nested `build`, which Keras 3 runs in a graph."""
    value = signatures.argument(call, 0, "initial_value")
    if value is None or not any(entry.method.name == "build" for entry in phases.entries(call)):
        return []
    needed = [*feeders(value), statement_of(call)]
    in_graph = [statement for statement in needed if not is_eager(statement)]
    is_simple = all(
        isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) for statement in needed
    )
    is_computed = (len(needed) > 1 and needed[0] in in_graph) or (needed[-1] in in_graph and _computes_tensors(value))
    makers = (node for heir in (cls, *classes.subclasses(cls)) for node in callers.references(heir).nodes)
    owners = (classes.class_around(maker) for maker in makers if call_of(maker))
    return in_graph if is_simple and is_computed and any(owner and classes.is_layer(owner) for owner in owners) else []


def is_eager(statement: ast.stmt) -> bool:
    holder = parent(statement)
    items = holder.items if isinstance(holder, ast.With) else []
    return any(inference.callee(item.context_expr) == "tensorflow.init_scope" for item in items)


def _reads_from(statement: ast.stmt, feeder: ast.stmt) -> bool:
    return any(statement_of(b) is feeder for name in inside(statement, ast.Name) for b in bindings_of(name))


def _computes_tensors(node: ast.expr) -> bool:
    def may_make_tensor(call: ast.Call) -> bool:
        called = inference.callee(call)
        if called:
            return frameworks.is_op(called) and not _is_initializer_maker(called) and not called.endswith(".floatx")
        results = inference.values_of(call)
        is_initializer = _is_initializer(call.func)
        return is_initializer or any(isinstance(v, Result) and frameworks.is_op(v.callee) for v in results)

    return any(map(may_make_tensor, inside(node, ast.Call)))


def _is_static(node: ast.expr) -> bool:
    values = containers.contents(inference.values_of(node))
    is_result = any(isinstance(value, Result) and frameworks.is_op(value.callee) for value in values)
    return not (is_result or _computes_tensors(node) or feeders(node))


def _plain(node: ast.expr) -> Plain | None:
    if (scalar := _scalar(node)) is not None:
        return scalar
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _scaled(node.left, node.right) or _scaled(node.right, node.left)
    if isinstance(node, ast.List):
        return _listed(node)
    if not isinstance(node, ast.Call):
        return None
    called = inference.callee(node)
    if called == "tensorflow.constant" and (given := signatures.bind(node, ("value", "dtype"))):
        scalar = _scalar(given["value"]) if given.keys() <= {"value", "dtype"} and "value" in given else None
        return scalar and replace(scalar, dtype=given.get("dtype", scalar.dtype))
    if called == "tensorflow.fill" and (given := signatures.bind(node, ("dims", "value"))) and len(given) == 2:
        scalar = _scalar(given["value"]) if "value" in given and "dims" in given else None
        return replace(scalar, shape=given["dims"]) if scalar and _is_shape(given["dims"], False) else None
    if called in MAKERS:
        if ".random." in called and _is_seeded_by_tensorflow_alone(module_of(node).index):
            return None
        return _made_by(node, *MAKERS[called])
    return _made_by(node, ("shape", "dtype"), FLOATX, node.func, {}) if _is_initializer(node.func) else None


def _is_seeded_by_tensorflow_alone(index: Index) -> bool:
    """Keras's initializers don't follow `tf.random.set_seed`, so they would cost such a project its repeatable runs."""
    return any(inference.calls_in_project(index, "tensorflow.random.set_seed")) and not index.mentioning(
        "set_random_seed"
    )


def _made_by(
    call: ast.Call, parameters: tuple[str, ...], dtype: str, initializer: str | ast.expr, differing: dict[str, str]
) -> Plain | None:
    given = signatures.bind(call, parameters) or {}
    # A seeded op draws new numbers on each call and a seeded initializer repeats its own, so a seed is not plain.
    if "shape" not in given or given.keys() - {*parameters, "name"} or not all(map(_is_static, given.values())):
        return None
    if not _is_shape(given["shape"], takes_number=initializer in ("zeros", "ones")):
        return None
    if any(
        _may_be_none(v)
        for name, node in given.items()
        if name in ("maxval", "dtype")
        for v in inference.values_of(node)
    ):
        return None
    if initializer == "RandomUniform" and "float" not in (kinds.dtype_name(given.get("dtype", dtype)) or ""):
        return None
    arguments = {name: given.get(name) or differing.get(name) for name in parameters if name not in ("shape", "dtype")}
    stated = {name: value for name, value in arguments.items() if value}
    is_tensorflow_object = any("tensorflow" in getattr(v, "callee", "") for v in inference.values_of(call.func))
    return Plain(given["shape"], given.get("dtype", "float32" if is_tensorflow_object else dtype), initializer, stated)


def _scalar(node: ast.expr) -> Plain | None:
    numbers = kinds.constants(node) or []
    dtype = {float: "float32", int: "int32", bool: "bool"}.get(type(numbers[0])) if numbers else None
    if (
        dtype is None
        or len(set(map(type, numbers))) > 1
        or any(isinstance(n, int) and abs(n) >= 2**31 for n in numbers)
    ):
        return None
    if isinstance(node, ast.Constant) and node.value in (0, 1):
        return Plain(None, dtype, "ones" if node.value else "zeros")
    # A name may be given something else by code that we can't see.
    return Plain(None, dtype, "Constant", {"": node}) if literal(node) is not ... else None


def _listed(node: ast.List) -> Plain | None:
    """A flat list of floats, such as `[1.0]`."""
    if not node.elts or not all(type(literal(element)) is float for element in node.elts):
        return None
    return Plain(len(node.elts), "float32", "Constant", {"": node})


def _scaled(tensor: ast.expr, factor: ast.expr) -> Plain | None:
    found = _plain(tensor) if isinstance(tensor, ast.Call) else None
    values = kinds.known(inference.values_of(factor))
    numbers = [literal(value.node) if isinstance(value, Written) else None for value in values]
    if not (found and numbers and all(type(number) in (int, float) for number in numbers)):
        return None
    if found.initializer == "ones" and "float" in (kinds.dtype_name(found.dtype) or ""):
        return replace(found, initializer="Constant", arguments={"": factor})
    is_standard = found.initializer in ("RandomNormal", "TruncatedNormal") and found.arguments == {"stddev": "1.0"}
    is_positive = isinstance(factor, ast.Constant) and bool(factor.value)
    return replace(found, arguments={"stddev": factor}) if is_standard and is_positive else None


def _is_shape(node: ast.expr, takes_number: bool) -> bool:
    """Whether we know which of a sequence and a number `node` is."""
    if not takes_number:
        return _is_static(node)
    values = inference.values_of(node)
    return kinds.is_integer(node) or (
        bool(values) and all(v is Kind.SHAPE or containers.is_container(v) for v in values)
    )


def _is_initializer(node: ast.expr) -> bool:
    values = inference.values_of(node)
    return bool(values) and all(isinstance(value, Result) and _is_initializer_maker(value.callee) for value in values)


def _is_initializer_maker(name: str) -> bool:
    return name.startswith("keras.initializers.") or (name.startswith("tensorflow.") and name.endswith("_initializer"))


def _may_be_none(value: object) -> bool:
    return value is Kind.OPEN or (isinstance(value, Written) and is_none(value))
