"""What an argument is, as far as writing it into a config goes."""

import ast
from enum import Enum

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.functions import KNOWN_ACTIVATIONS, NAMED_ACTIVATIONS, is_function_setting
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES, words
from savemend.catalog.ops import BACKEND_OPS, GIVE_SETTINGS, OP_MODULES
from savemend.facts import constructors, objects
from savemend.facts.objects import Sort
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Class, Closure, External, Instance, Kind, Result, Value, Values, Written, is_none
from savemend.syntax import signatures
from savemend.syntax.tree import call_of, last_name, literal, module_of, parent

_FUNCTION_MODULES = ("keras.activations.", "keras.constraints.", "keras.initializers.", "keras.regularizers.")
_CONTAINER_TYPES = words("Dict List dict list")
_OF_PLAIN_DATA = frozenset(name for kind in (dict, float, int, list, str) for name in dir(kind))
_OF_LAYERS = RESERVED_ATTRIBUTES - words("add dtype name path pop save") | {"__call__"}
_MAX_DEPTH = 4
_REDUCTIONS = words("max mean median min prod std sum var")
_SCALAR_MAKERS = _REDUCTIONS | words("ceil exp float32 float64 floor int32 int64 log log2 round sqrt")


class Form(Enum):
    PLAIN = "plain data"
    LAYER = "a layer"
    LAYERS = "a list of layers"
    FUNCTION = "a function"
    TENSORFLOW_FUNCTION = "a TensorFlow function"
    LAYER_CLASS = "a class"
    ARRAY = "a NumPy array"
    TENSOR = "a tensor"
    OBJECT = "a Keras object"
    UNSEEN = "an object that the project's users pass"
    OTHER = "an object that Keras can't write"


def form_of(values: Values) -> Form:
    found = set(map(_form, values)) - {Form.PLAIN}
    if found == {Form.FUNCTION} and any(map(_is_projects_own_word, values)):
        return Form.OTHER
    if found == {Form.FUNCTION, Form.TENSORFLOW_FUNCTION} and not any(isinstance(v, Closure) for v in values):
        return Form.TENSORFLOW_FUNCTION
    if (
        found - {Form.FUNCTION, Form.TENSORFLOW_FUNCTION, Form.OBJECT}
        and found != {Form.LAYERS}
        and any(map(_is_data, values))
    ):
        return Form.OTHER if found - {Form.ARRAY, Form.TENSOR} else Form.ARRAY
    return Form.OTHER if len(found) > 1 else found.pop() if found else Form.PLAIN


def form_of_parameter(parameter: ast.arg) -> Form:
    """Only Keras 3 can write, and read back, whatever object a caller outside the project may pass."""
    values = inference.held_by([parameter], None)
    form = form_of(values)
    if form is Form.PLAIN and _is_declared_array(parameter):
        return Form.ARRAY
    may_be_unseen = form is Form.PLAIN and module_of(parameter).index.keras == 3 and Kind.OPEN in values
    return Form.UNSEEN if may_be_unseen and _is_used_as_layer(parameter) else form


def may_be_object(parameter: ast.arg) -> bool:
    """Whether an argument that can't be followed back is used as no plain data is."""
    return bool(_members_used(parameter) - _OF_PLAIN_DATA)


def may_have_weights(parameter: ast.arg) -> bool:
    """Whether Keras would track the argument, if it were stored on `self`."""
    values = constructors.values_of(parameter)
    if kinds.has_weights(values) or sort_among(values) is Sort.METRIC or form_of_parameter(parameter) is Form.UNSEEN:
        return True
    return not _members_used(parameter).isdisjoint(_OF_LAYERS)


def _members_used(parameter: ast.arg) -> set[str]:
    values = constructors.values_of(parameter)
    is_unseen = any(value in (Kind.OPEN, Kind.UNKNOWN) or getattr(value, "callee", None) == "" for value in values)
    if not is_unseen or form_of(values) is not Form.PLAIN:
        return set()
    ends = [use.node for use in uses.follow_binding(parameter, through_self=True) if not use.nesting]
    found = {above.attr for above in map(parent, ends) if isinstance(above, ast.Attribute)}
    is_applied = any(map(call_of, ends)) and not _is_function(parameter)
    return found | {"__call__"} if is_applied else found


def _is_declared_array(parameter: ast.arg) -> bool:
    declared = list(_alternatives(parameter.annotation))
    return bool(declared) and all(
        inference.imported_name(each) in ("numpy.array", "numpy.ndarray") for each in declared
    )


def _alternatives(annotation: ast.expr | None) -> list[ast.expr]:
    """The types that an annotation allows besides None, without what they hold."""
    match annotation:
        case ast.BinOp(left, ast.BitOr(), right):
            return _alternatives(left) + _alternatives(right)
        case ast.Subscript(generic, given) if last_name(generic) in ("Optional", "Union"):
            return [each for part in getattr(given, "elts", [given]) for each in _alternatives(part)]
        case ast.Subscript(generic):
            return [generic]
    return [] if annotation is None or literal(annotation) is None else [annotation]


def _is_function(parameter: ast.arg) -> bool:
    """Whether it is one of Keras's own settings that take a function, or is handed to Keras as one."""
    ends = (use.node for use in uses.follow_binding(parameter, through_self=True) if use.role is Role.USED)
    for end in ends:
        called = inference.callee(call) if (call := signatures.call_passing(end)) else ""
        if called.startswith(_FUNCTION_MODULES) or is_function_setting(getattr(parent(end), "arg", None) or ""):
            return True
    return is_function_setting(parameter.arg)


def _is_used_as_layer(parameter: ast.arg) -> bool:
    """Whether it is applied to something or, as the items of a container, they are."""
    if literal(constructors.default_of(parameter)) not in (..., None) or _is_function(parameter):
        return False
    is_container = any(last_name(each) in _CONTAINER_TYPES for each in _alternatives(parameter.annotation))
    ends = uses.follow_binding(parameter, through_self=True, nesting=(None,) if is_container else ())
    calls = (call_of(use.node) for use in ends if use.role is Role.USED and not use.nesting)
    return any(call and getattr(classes.method_around(call), "name", None) == "call" for call in calls)


def sort_among(values: Values) -> Sort | None:
    return next(filter(None, map(objects.sort_of_value, values)), None)


def may_be_none(values: Values) -> bool:
    return any(map(is_none, values))


def _is_projects_own_word(value: Value) -> bool:
    """A name that the constructor turns into a function itself, and that `activations.get` would refuse."""
    word = literal(value.node) if isinstance(value, Written) else None
    return isinstance(word, str) and ">" not in word and word not in KNOWN_ACTIVATIONS


def _is_data(value: Value) -> bool:
    return isinstance(value, Written) and literal(value.node) not in (..., None)


def _form(value: Value, depth: int = _MAX_DEPTH) -> Form:
    if not depth:
        return Form.PLAIN  # a list that is made from its own items
    if containers.is_container(value):
        inner = {_form(item, depth - 1) for item in containers.item(frozenset({value}), None)} - {Form.PLAIN}
        is_list = not containers.is_mapping(value)
        return Form.PLAIN if not inner else Form.LAYERS if inner == {Form.LAYER} and is_list else Form.OTHER
    if sort := objects.sort_of_value(value):
        return Form.LAYER if sort.is_layer else Form.OBJECT
    match value:
        case Closure():
            return Form.FUNCTION if value.receiver is None and hasattr(value.node, "name") else Form.OTHER
        case Class():
            return Form.LAYER_CLASS if objects.sort_of(value.node) is Sort.LAYER else Form.OTHER
        case Instance():
            return Form.OTHER
        case External():
            return _external(value.name)
        case Written(node=ast.BinOp(left=left, right=right)):
            operands = {
                _form(part) for part in inference.values_of_any([left, right], value.frame) if isinstance(part, Result)
            }
            return next((form for form in (Form.TENSOR, Form.ARRAY) if form in operands), Form.PLAIN)
        case Result():
            return _made(value)
    return Form.PLAIN


def _external(name: str) -> Form:
    package, _, last = name.rpartition(".")
    if frameworks.is_layer_class(name):
        return Form.LAYER_CLASS if package == "keras.layers" else Form.OTHER
    if package == "keras.activations":
        return Form.FUNCTION
    if package in ("tensorflow", "tensorflow.nn", "tensorflow.math") and last in NAMED_ACTIVATIONS:
        return Form.TENSORFLOW_FUNCTION
    is_dtype = last[-1:].isdigit() or last in ("bool", "string")
    return Form.OTHER if frameworks.is_op(name) and not is_dtype else Form.PLAIN


def _made(result: Result) -> Form:
    name, last = result.callee, result.callee.rpartition(".")[2]
    if name in ("keras.activations.get", "keras.activations.deserialize"):
        return Form.FUNCTION
    call = result.call
    has_axis = call is not None and (signatures.argument(call, 1 if name else 0, "axis") is not None)
    method = last_name(call.func) if call and not name else None
    if (
        (name.startswith("numpy.") and (last not in _SCALAR_MAKERS or (has_axis and last in _REDUCTIONS)))
        or method in ("astype", "to_numpy")
        or (method in _REDUCTIONS and has_axis)
    ):
        return Form.ARRAY
    if name in ("builtins.range", "builtins.set", "builtins.slice"):
        return Form.OTHER
    if kinds.is_variable(result) or name == "functools.partial" or name.startswith("argparse."):
        return Form.OTHER
    return Form.TENSOR if _makes_tensor(name) else Form.PLAIN


def _makes_tensor(name: str) -> bool:
    module, _, last = name.rpartition(".")
    if module == "keras.backend":
        return last in BACKEND_OPS
    is_setting = last in GIVE_SETTINGS or last.endswith("initializer") or name == "keras.ops.shape"
    return module in OP_MODULES and last[:1].islower() and not is_setting
