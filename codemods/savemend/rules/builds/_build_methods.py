"""What a `build` leaves undone, which matters at load, where it runs before any `call`."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.facts import objects, phases
from savemend.facts.saving import fate
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Instance, Result, Value
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, reads_of
from savemend.syntax.tree import (
    Def,
    call_of,
    inside,
    is_stored,
    last_name,
    method_call_on,
    module_of,
    parent,
    per_file,
    place,
    statement_of,
)

_SIMPLE_LAYERS = "keras.layers."
_NEEDS_IDS = re.compile("one_hot|gather|lookup|strings|Lookup|Vectorization")  # in a canonical name


class Link(NamedTuple):
    """A sublayer, and the one whose output it is applied to. None stands for the input."""

    attribute: str
    source: "Link | None"


def made_in_build(build: Def, cls: ast.ClassDef) -> list[ast.Call]:
    """The calls by which `build`, or a helper of it, makes a weight or a layer that has some."""
    calls = (call for method in _methods_run(build, cls) for call in inside(method, ast.Call))
    return [call for call in calls if last_name(call.func) == "add_weight" or _makes_layer(call)]


def doubles_at_load(build: Def, cls: ast.ClassDef) -> bool:
    """Keras 2 runs `build` at load, and again at the first call unless it is marked as done."""
    if any(map(phases.marks_built, _methods_run(build, cls))):
        return False
    made = made_in_build(build, cls)
    if objects.sort_of(cls) is objects.Sort.MODEL:
        return bool(made)
    return any(use.role is Role.STORED and use.nesting for call in made for use in uses.follow(call))


def unbuilt(build: Def | None, cls: ast.ClassDef) -> list[str]:
    """The attributes with sublayers that `call` applies, and that `build` doesn't build."""
    run = _methods_run(build, cls) if build else []
    calls = [call for method in run for call in inside(method, ast.Call)]
    if any(
        classes.is_self(call.func) or last_name(call.func) in ("call", "__call__", "compute_output_spec")
        for call in calls
    ):
        return []
    found = []
    built = {
        last_name(call.func.value)
        for call in calls
        if isinstance(call.func, ast.Attribute) and call.func.attr == "build"
    }
    for name in (name for name in _made_attributes(cls) if name not in built and _is_called_or_walked(cls, name)):
        layers = filter(_is_unbuilt_at_first, containers.contents(inference.of_instance(Instance(cls), name)))
        makers = filter(None, (getattr(layer, "call", None) for layer in layers))
        ends = (use.node for maker in makers for use in uses.follow(maker, through_self=True))
        early = [node for node in ends if phases.during_construction(node)]
        if (
            early
            and not any(call_of(node) or method_call_on(node, "build") for node in early)
            and _is_applied(cls, name)
        ):
            found.append(name)
    return found + [name for name in _made_attributes(cls) if name in built and _stays_unbuilt_within(cls, name)]


def _stays_unbuilt_within(cls: ast.ClassDef, name: str) -> bool:
    """Whether the `build` of this sublayer, called by hand, leaves sublayers of its own to its `call`."""
    memo, key = module_of(cls).index.memo, (_stays_unbuilt_within, cls, name)
    if key not in memo:
        memo[key] = False  # what a layer that holds its own kind sees
        inner = filter(classes.is_layer, kinds.classes_of(inference.of_instance(Instance(cls), name)))
        layers = (layer for layer in inner if not objects.is_graph_model(layer) and not objects.concrete_base(layer))
        memo[key] = any(unbuilt(classes.find_method(layer, "build"), layer) for layer in layers)
    return bool(memo[key])


def links(cls: ast.ClassDef, wanted: list[str]) -> list[Link] | None:
    """How the shapes flow to these sublayers, if `call` only passes its input from one of Keras's layers to another."""
    forward = classes.find_method(cls, "call")
    found = []
    for name in wanted:
        applications = [call for use in classes.references(cls, name) if (call := call_of(use))]
        link = _link(applications[0], cls, forward) if forward and len(applications) == 1 else None
        if link is None:
            return None
        found.append(link)
    return found


def takes_one_float_tensor(cls: ast.ClassDef) -> bool:
    forward = classes.find_method(cls, "call")
    parameters = signatures.positional(forward)[1:] if forward else []
    if not forward or not parameters or any(p not in signatures.defaults(forward) for p in parameters[1:]):
        return False
    for use in uses.follow_binding(parameters[0]):
        above = parent(use.node)
        is_picked = isinstance(above, ast.Subscript) and isinstance(above.slice, ast.Constant)
        call = signatures.call_passing(use.node)
        called = (
            (getattr(v, "name", "") or getattr(v, "callee", "") for v in inference.values_of(call.func)) if call else ()
        )
        needs_ids = any(map(_NEEDS_IDS.search, called))
        if use.role is Role.LOST or needs_ids or (is_picked and classes.method_around(use.node) is forward):
            return False
    return True


def _link(application: ast.Call, cls: ast.ClassDef, forward: Def) -> Link | None:
    name = last_name(application.func)
    if not (name and classes.is_self_attribute(application.func) and len(application.args) == 1):
        return None
    held = inference.of_instance(Instance(cls), name)
    is_simple = all(isinstance(value, Result) and value.callee.startswith(_SIMPLE_LAYERS) for value in held)
    stores = [use for use in classes.references(cls, name) if is_stored(use)]
    is_certain = all(isinstance(parent(statement_of(node)), Def) for node in (application, *stores))
    if not (is_simple and is_certain and classes.method_around(application) is forward):
        return None
    given = application.args[0]
    bindings = bindings_of(given) if isinstance(given, ast.Name) else []
    if bindings == signatures.positional(forward)[1:2]:
        return Link(name, None)
    statement = parent(bindings[0]) if len(bindings) == 1 else None
    earlier = statement.value if isinstance(statement, ast.Assign) else given
    source = _link(earlier, cls, forward) if isinstance(earlier, ast.Call) else None
    return source and Link(name, source)


def _made_attributes(cls: ast.ClassDef) -> list[str]:
    """The attributes that are given more than a name or a constant."""
    return list(dict.fromkeys(name for member in classes.lineage(cls) for name in _made_by(member)))


@per_file
def _made_by(cls: ast.ClassDef) -> list[str]:
    stores = (use for use in inside(cls, ast.Attribute) if is_stored(use) and classes.is_self(use.value))
    given = (
        (use.attr, s.value)
        for use in stores
        if isinstance(s := statement_of(use), ast.Assign | ast.AnnAssign) and s.value
    )
    return [name for name, v in given if isinstance(v, containers.Display) or inside(v, ast.Call) or _is_local(v)]


def _is_called_or_walked(cls: ast.ClassDef, name: str) -> bool:
    """By syntax alone, which spares working out what every setting holds."""
    reads = (
        use for member in classes.lineage(cls) for use in classes.self_attributes(member, name) if not is_stored(use)
    )
    passed_to = ((use, getattr(parent(use), "func", None)) for use in reads)
    return any(
        called is use
        or objects.word_called(parent(use)) in ("enumerate", "reversed", "zip")
        or isinstance(parent(use), ast.For | ast.comprehension | ast.Subscript)
        or method_call_on(use, "items", "values")
        for use, called in passed_to
    )


def _is_local(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and all(isinstance(binding, ast.Name) for binding in bindings_of(node))


def _is_applied(cls: ast.ClassDef, name: str) -> bool:
    reads = (
        use for member in classes.lineage(cls) for use in classes.self_attributes(member, name) if not is_stored(use)
    )
    return any(entry.method.name == "call" for read in reads for entry in phases.entries(read))


def _is_unbuilt_at_first(value: Value) -> bool:
    call = getattr(value, "call", None)
    if not (call and kinds.is_weighted_layer(value) and classes.class_around(call)):
        return False
    if isinstance(value, Instance):
        return not objects.is_graph_model(value.cls)
    is_stack = isinstance(value, Result) and value.callee == "keras.Sequential"
    return inference.callee(call).startswith(_SIMPLE_LAYERS) or (is_stack and not _states_its_input(call))


def _states_its_input(stack: ast.Call) -> bool:
    has_input = any(objects.word_called(call) in ("Input", "InputLayer") for call in inside(stack, ast.Call))
    return has_input or any(
        k.arg in ("batch_input_shape", "input_dim", "input_shape") for k in inside(stack, ast.keyword)
    )


def _makes_layer(call: ast.Call) -> bool:
    return any(kinds.is_weighted_layer(v) and getattr(v, "call", None) is call for v in inference.values_of(call))


def _methods_run(build: Def, cls: ast.ClassDef) -> list[Def]:
    run = [build]
    for method in run:
        called = (call.func for call in inside(method, ast.Call) if classes.is_self_attribute(call.func))
        helpers = (classes.find_method(cls, str(last_name(name))) for name in called if last_name(name) != "call")
        run += [helper for helper in dict.fromkeys(helpers) if helper and helper not in run]
    return run


def before_load_weights(module: Module) -> Iterator[tuple[ast.Call, ast.ClassDef]]:
    """Each `model.build(shape)` that is all that prepares a subclassed model for `load_weights`."""
    for method in module.attributes("build"):
        call = call_of(method)
        if call is None or not isinstance(method.value, ast.Name) or classes.is_self(method.value):
            continue
        later = (
            read for binding in bindings_of(method.value) for read in reads_of(binding) if place(read) > place(call)
        )
        following = next(
            (read for read in later if read is not method.value and not method_call_on(read, "compile", "summary")),
            None,
        )
        is_loaded = following and method_call_on(following, "load_weights")
        found = kinds.classes_of(inference.values_of(method.value)) if is_loaded else set()
        if len(found) != 1:
            continue
        [cls] = found
        if objects.sort_of(cls) is objects.Sort.MODEL and not objects.is_graph_model(cls):
            build = classes.find_method(cls, "build")
            if unbuilt(build, cls) and not (build and links(cls, unbuilt(build, cls)) and fate.is_deserialised(cls)):
                yield call, cls


def shape_only_uses(build: Def) -> Iterator[ast.expr]:
    """Where `build` treats its input's shape as a list can't be treated: `shape + (n,)`, `shape.as_list()`."""
    parameters = signatures.positional(build)
    names: list[ast.expr] = [n for s in build.body for n in (*inside(s, ast.Name), *inside(s, ast.Attribute))]
    is_aware = any(inference.imported_name(name).endswith(".TensorShape") for name in names)
    pending: list[ast.expr] = list(reads_of(parameters[1])) if len(parameters) == 2 and not is_aware else []
    for node in pending:
        above = parent(node)
        if isinstance(above, ast.Subscript) and above.value is node and isinstance(above.slice, ast.Slice):
            pending.append(above)
        elif isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Name):
            pending += [read for read in reads_of(above.targets[0]) if read not in pending]
        elif isinstance(above, ast.BinOp) and isinstance(above.op, ast.Add):
            has_tuple = any(isinstance(side, ast.Tuple) for side in (above.left, above.right))
            yield from [node] if has_tuple and not isinstance(node, ast.BinOp) else []
            pending += [above] if above not in pending else []
        elif method_call_on(node, "as_list") or getattr(above, "attr", None) in ("ndims", "rank"):
            yield node
