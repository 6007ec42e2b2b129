"""Summary writers that the functions in a save would capture."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.inference import callers, classes, containers, kinds
from savemend.inference.values import NOTHING, Closure, Frame, Instance, Result, Values
from savemend.project.imports import file_of, locate
from savemend.rules.exports import _graph_saves
from savemend.rules.exports._graph_saves import Format, Part, Save
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import Def, ancestors, dotted, inside, is_within, last_name, literal, module_of, place

CREATE = "tensorflow.summary.create_file_writer"
NOOP = "tensorflow.summary.create_noop_writer"
RECORD_IF = "tensorflow.summary.record_if"
_SET_STEP = "tensorflow.summary.experimental.set_step"
_WRITES = frozenset(f"tensorflow.summary.{name}" for name in ("audio", "histogram", "image", "scalar", "text", "write"))


class Logging(NamedTuple):
    """One use of a writer by an exported function."""

    site: ast.Call
    writer: ast.expr | None  # None for the default writer
    makers: list[ast.Call]  # the calls of `create_file_writer` that it can come from
    holder: Part | None  # if it is an attribute of a part of the saved object
    forces_recording: bool  # whether the function has a `record_if` of its own
    has_loose_step: bool  # whether its step is a variable that the saved object doesn't hold
    attribute: str = ""  # as in ".writer", if `writer` is a plain object that has the writer


def captured_writers(save: Save) -> list[Logging]:
    """The writers that would be "untracked resources" in this save."""
    parts = _graph_saves.parts(save)
    found, seen = [], set[ast.AST]()
    for function in exported(save, parts):
        calls = list(calls_reached(function, None, save, seen)) if function.node not in seen else []
        forces = any(inference.callee(call) == RECORD_IF for call, _, _ in calls)
        steps = (_step(call, frame) for call, frame, _ in calls if inference.callee(call) in _WRITES)
        loose = any(_is_loose(step, save) for step in steps)
        for call, frame, has_writer in calls:
            if isinstance(call.func, ast.Attribute) and call.func.attr in ("as_default", "set_as_default", "flush"):
                if makers := _makers(inference.values_of(call.func.value, frame)):
                    writer, attribute = _outside_logger(call.func.value, frame)
                    found.append(Logging(call, writer, makers, _holder(writer, parts), forces, loose, attribute))
            elif inference.callee(call) in _WRITES and not has_writer and (default := default_writer(save, call)):
                found.append(Logging(call, None, _makers(inference.values_of(default)), None, forces, loose))
    unique = {(logging.site, logging.writer): logging for logging in found if not _is_handled(logging, save)}
    return list(unique.values())


def default_writer(save: Save, logging: ast.Call) -> ast.expr | None:
    """The writer that is the default during the save, which traces the functions anew."""
    for writer in _entered(save.call, "as_default"):
        return writer if _may_be_file_writer(writer) else None
    home = module_of(save.call)
    imported = (locate(home, s.module or "", s.level) for s in home.all(ast.ImportFrom))
    plain = (locate(home, alias.name) for s in home.all(ast.Import) for alias in s.names)
    files = filter(None, (file_of(home.index, location) for location in (*imported, *plain) if location))
    setting = set(home.index.mentioning("set_as_default"))
    for module in (home, *home.index.modules(path for path in (module_of(logging).path, *files) if path in setting)):
        for setter in reversed(module.attributes("set_as_default")):
            is_beside = module is home and function_of(setter) is function_of(save.call)
            if not (is_beside and place(setter) > place(save.call)):
                return setter.value if _may_be_file_writer(setter.value) else None
    return None


def is_trackable(maker: ast.Call) -> bool:
    return literal(signatures.argument(maker, 5, "experimental_trackable")) is True


def has_concrete_signatures(save: Save) -> bool:
    """A concrete function is saved as it was traced, whatever is changed for the save."""
    values = containers.contents(inference.values_of(save.signatures)) if save.signatures else ()
    return any(not isinstance(value, Closure) for value in values)


def is_traced_for_good(logging: Logging) -> bool:
    """Whether Keras 3's `export` could leave the program a trace of this function that no longer logs."""
    cls = classes.class_around(logging.site)
    return cls is not None and any(map(_has_input_signature, classes.methods(cls)))


def exported(save: Save, parts: list[Part]) -> Iterator[Closure]:
    for part in parts:
        cls = part.instance.cls
        if classes.is_layer(cls) and (forward := classes.find_method(cls, "call")):
            yield Closure(forward, None, part.instance)
        for method in (m for member in classes.lineage(cls) for m in classes.methods(member)):
            is_saved = save.format is not Format.EXPORT and classes.find_method(cls, method.name) is method
            if is_saved and _is_traced(method):
                yield Closure(method, None, part.instance)
        for _, held in _graph_saves.attributes_of(part.instance) if save.format is not Format.EXPORT else ():
            yield from (v for v in held if isinstance(v, Closure) and _is_wrapped_in_function(v, cls))
    for given in signatures.arguments(save.call)[1:]:
        for value in containers.contents(inference.values_of(given)):
            concrete = value.call.func if isinstance(value, Result) and value.call else None
            origins = inference.values_of(concrete.value) if isinstance(concrete, ast.Attribute) else {value}
            yield from (origin for origin in origins if isinstance(origin, Closure))


def _is_traced(method: Def) -> bool:
    """Only a `tf.function` that has a signature, or that has been called, has a graph to save."""
    if not _function_decorators(method):
        return False
    return _has_input_signature(method) or method.name == "__call__" or bool(callers.references(method).nodes)


def _is_wrapped_in_function(value: Closure, cls: ast.ClassDef) -> bool:
    wrappers = (c for member in classes.lineage(cls) for c in inside(member, ast.Call))
    return any(
        inference.callee(c) == "tensorflow.function"
        and c.args
        and any(getattr(v, "node", None) is value.node for v in inference.values_of(c.args[0]))
        for c in wrappers
    )


def _function_decorators(method: Def) -> list[ast.expr]:
    return [
        d for d in method.decorator_list if "tensorflow.function" in inference.external_names(getattr(d, "func", d))
    ]


def _has_input_signature(method: Def) -> bool:
    decorators = (node for node in _function_decorators(method) if isinstance(node, ast.Call))
    return any(signatures.argument(decorator, None, "input_signature") for decorator in decorators)


def calls_reached(
    function: Closure, frame: Frame | None, save: Save, seen: set[ast.AST], has_writer: bool = False
) -> Iterator[tuple[ast.Call, Frame | None, bool]]:
    """Each call that tracing `function` makes, and whether the code has chosen a writer around it."""
    seen.add(function.node)
    calls = [call for call in inside(function.node, ast.Call) if not _is_skipped_in_trace(call, function, save)]
    has_writer = has_writer or any(last_name(call.func) == "set_as_default" for call in calls)
    for call in calls:
        chosen = has_writer or any(True for _ in _entered(call, "as_default", function.node))
        yield call, frame, chosen
        for value in () if inference.callee(call) else inference.values_of(call.func, frame):
            forward = classes.forward_method(value.cls) if isinstance(value, Instance) else None
            inner = Closure(forward, None, value) if forward and isinstance(value, Instance) else value
            is_new = isinstance(inner, Closure) and inner.node not in seen and not is_within(inner.node, function.node)
            if isinstance(inner, Closure) and is_new and (entered := inference.enter(inner, call, frame)):
                yield from calls_reached(inner, entered, save, seen, chosen)


def _is_skipped_in_trace(call: ast.Call, function: Closure, save: Save) -> bool:
    child: ast.AST = call
    for above in ancestors(call, function.node):
        if isinstance(above, ast.If) and child in above.body:
            tests = above.test.values if isinstance(above.test, ast.BoolOp) else [above.test]
            if any(isinstance(test, ast.Call) and _is_named(test.func, "executing_eagerly") for test in tests):
                return True
            # Keras passes `training` by that name.
            if save.format is Format.EXPORT and "training" in map(dotted, tests):
                return True
        elif isinstance(above, Def) and any(_is_named(taker, "py_function") for taker in _takers(above)):
            return True
        child = above
    return False


def _takers(function: Def) -> list[ast.expr]:
    """What decorates the function, or is given it."""
    calls = (signatures.call_passing(reference) for reference in callers.references(function).nodes)
    return [getattr(node, "func", node) for node in (*function.decorator_list, *filter(None, calls))]


def _is_named(function: ast.expr, name: str) -> bool:
    return any(found.endswith(f".{name}") for found in inference.external_names(function))


def _entered(node: ast.AST, method: str, below: ast.AST | None = None) -> Iterator[ast.expr]:
    """Each `x` of a `with x.method():` around `node`, innermost first."""
    for above in ancestors(node, below):
        for item in reversed(above.items) if isinstance(above, ast.With) else ():
            entered = item.context_expr
            if (
                isinstance(entered, ast.Call)
                and isinstance(entered.func, ast.Attribute)
                and entered.func.attr == method
            ):
                yield entered.func.value


def _makers(values: Values) -> list[ast.Call]:
    calls = (value.call for value in values if isinstance(value, Result) and value.callee == CREATE)
    return sorted(set(filter(None, calls)), key=place)


def _may_be_file_writer(writer: ast.expr) -> bool:
    return not all(isinstance(value, Result) and value.callee == NOOP for value in inference.values_of(writer))


def _outside_logger(writer: ast.expr, frame: Frame | None) -> tuple[ast.expr, str]:
    """For `self.writer` in a plain class: the code by which the caller knows that object, and the attribute."""
    cls = classes.class_around(writer) if classes.is_self_attribute(writer) else None
    while cls and not classes.is_trackable(cls) and frame and isinstance(frame.call.func, ast.Attribute):
        if classes.class_around(frame.call) not in classes.family(cls):
            return frame.call.func.value, f".{last_name(writer)}"
        frame = frame.caller
    return writer, ""


def _step(write: ast.Call, frame: Frame | None) -> Values:
    if given := signatures.argument(write, 2, "step"):
        return inference.values_of(given, frame)
    setters = inference.calls_in_project(module_of(write).index, _SET_STEP)
    return inference.values_of_any(given for setter in setters for given in signatures.arguments(setter))


def _is_loose(step: Values, save: Save) -> bool:
    variables = {value.call for value in step if isinstance(value, Result) and kinds.is_variable(value)}
    return bool(variables and variables - {getattr(value, "call", None) for value in _held_by(save)})


def _held_by(save: Save) -> Values:
    attached = (
        inference.assigned(t, None) for t in _graph_saves.assignments_before(save) if isinstance(t, ast.Attribute)
    )
    own = (values for part in _graph_saves.parts(save) for _, values in _graph_saves.attributes_of(part.instance))
    return containers.contents(NOTHING.union(*attached, *own))


def _holder(writer: ast.expr, parts: list[Part]) -> Part | None:
    owner = writer.value if isinstance(writer, ast.Subscript) else writer
    cls = classes.class_around(owner) if classes.is_self_attribute(owner) else None
    holders = [part for part in parts if cls in classes.lineage(part.instance.cls)]
    return holders[0]._replace(path=holders[0].path if len(holders) == 1 else None) if holders else None


def _is_handled(logging: Logging, save: Save) -> bool:
    earlier = _graph_saves.assignments_before(save)
    if all(map(is_trackable, logging.makers)) and set(_makers(_held_by(save))) & set(logging.makers):
        return True
    blocks = (item.context_expr for above in ancestors(save.call) for item in getattr(above, "items", ()))
    is_off = any(inference.callee(b) == RECORD_IF and b.args and literal(b.args[0]) is False for b in blocks)
    if logging.writer is None:
        return is_off
    swaps = [target for target in earlier if last_name(target) == (logging.attribute[1:] or last_name(logging.writer))]
    last = max(swaps, key=place, default=None)
    return last is not None and not _makers(inference.assigned(last, None))
