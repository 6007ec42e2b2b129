"""Has Keras 3 trace a layer's `call` where it would only ask `compute_output_shape`."""

import ast
import re

from savemend.analysis import classes
from savemend.analysis.tree import Def, code, module_of
from savemend.editing import fragments, layout, members, spelling, statements
from savemend.editing.editor import Editor, span_of
from savemend.errors import NoFix

_UNTRACEABLE = re.compile(r"numpy_function|py_func|\.numpy\(|dynamic\W+True")
_UNROLLS_AXIS = re.compile(r"unstack\(|(?<![\w.])range\(.*\.shape\[")
_OPEN_AXIS = r"Input\(\s*(?:shape=)?[(\[][^)\]]*\bNone\b"


def trace_call(editor: Editor, cls: ast.ClassDef, after: Def, *, keeps_shapes: bool) -> None:
    """Add a `compute_output_spec` below the method `after`. With `keeps_shapes`, the declared shapes still hold."""
    written = "\n".join(map(code, classes.lineage(cls)))
    if _UNTRACEABLE.search(written):
        raise NoFix("call-runs-python-on-values", "its `call` runs Python on the values, which tracing can't follow")
    if _UNROLLS_AXIS.search(written) and module_of(cls).index.containing("Input", _OPEN_AXIS):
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
