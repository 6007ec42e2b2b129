"""Has Keras 3 trace a layer's `call` where it would only ask `compute_output_shape`."""

import ast

from savemend import inference
from savemend.editing import fragments, layout, members, spelling, statements
from savemend.editing.editor import Editor, span_of
from savemend.errors import NoFix
from savemend.facts import objects
from savemend.inference import classes
from savemend.inference.values import Kind
from savemend.project import search
from savemend.syntax import signatures
from savemend.syntax.tree import Def, inside, literal, module_of

_UNTRACEABLE = ("numpy", "numpy_function", "py_func", "py_function")


def trace_call(editor: Editor, cls: ast.ClassDef, after: Def, *, keeps_shapes: bool) -> None:
    """Add a `compute_output_spec` below the method `after`. With `keeps_shapes`, the declared shapes still hold."""
    calls = [call for member in classes.lineage(cls) for call in inside(member, ast.Call)]
    if any(map(_runs_python, calls)):
        raise NoFix("call-runs-python-on-values", "its `call` runs Python on the values, which tracing can't follow")
    if any(map(_unrolls_axis, calls)) and any(map(_has_open_axis, search.calls(module_of(cls).index, "Input"))):
        raise NoFix(
            "call-loops-over-open-axis",
            "it loops over an axis, which tracing can't do where an `Input` leaves the length open",
        )
    # Keras 2 has no `Operation`, so that name can't be imported.
    keras = spelling.spell(editor, "keras", after, classes.external_bases(cls))
    tracing = f"{keras}.Operation.compute_output_spec(self, *args, **kwargs)"
    lines = [tracing, "return super().compute_output_spec(*args, **kwargs)"] if keeps_shapes else [f"return {tracing}"]
    body = ["# Has Keras 3 trace `call`, as Keras 2 does."]
    body += [layout.wrapped(line, statements.indent_of(after.body[0]), after) for line in lines]
    members.add_method(editor, after, fragments.block("def compute_output_spec(self, *args, **kwargs):", body, after))
    editor.witness = span_of(after)._replace(start=span_of(after).end)


def _runs_python(call: ast.Call) -> bool:
    return objects.word_called(call) in _UNTRACEABLE or literal(signatures.argument(call, None, "dynamic")) is True


def _unrolls_axis(call: ast.Call) -> bool:
    if inference.callee(call) == "builtins.range":
        return any(Kind.SHAPE in inference.values_of(item.value) for item in inside(call, ast.Subscript))
    return objects.word_called(call) == "unstack"


def _has_open_axis(call: ast.Call) -> bool:
    sizes = getattr(signatures.argument(call, 0, "shape"), "elts", ())
    return any(literal(size) is None for size in sizes)
