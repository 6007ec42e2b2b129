"""A subclass of a built-in layer returns several outputs, and Keras 3's base class describes only one.

In a functional model, Keras 3 doesn't run `call` to learn what a layer returns. `Embedding`, `Flatten`, `Reshape` and
`Permute` take whatever `compute_output_shape` gives for the shape of one tensor, and raise on a list of shapes.

Before:

    class Lookup(keras.layers.Embedding):
        def compute_output_shape(self, input_shape):
            return [super().compute_output_shape(input_shape), (self.input_dim, self.output_dim)]

After:

    class Lookup(keras.layers.Embedding):
        def compute_output_shape(self, input_shape):
            return [super().compute_output_shape(input_shape), (self.input_dim, self.output_dim)]

        def compute_output_spec(self, *args, **kwargs):
            return keras.layers.Layer.compute_output_spec(self, *args, **kwargs)

The same goes for a subclass whose `call` takes more arguments than its base's. The fix is safe, and Keras 2 never
calls the new method.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import classes, invocation, signatures
from savemend.analysis.class_graph import class_graph
from savemend.analysis.index import Index, summary
from savemend.analysis.module import Module
from savemend.analysis.tree import Def, last_name
from savemend.editing import fragments, layout, members, spelling, statements
from savemend.editing.editor import Editor
from savemend.rules import Fault

ONE_TENSOR = ("Embedding", "Flatten", "Permute", "Reshape")
_BY_HAND = "Give the class a `compute_output_spec`."


def may_apply(index: Index, path: Path) -> bool:
    return path in _files(index)


@summary
def _files(index: Index) -> set[Path]:
    return set[Path]().union(*map(class_graph(index).heir_files, ONE_TENSOR))


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        bases = {base.name.removeprefix("keras.layers.") for base in classes.external_bases(cls)} & {*ONE_TENSOR}
        if not bases or classes.find_method(cls, "compute_output_spec"):
            continue
        shapes, forward = classes.own_method(cls, "compute_output_shape"), classes.own_method(cls, "call")
        if shapes and any(map(_is_several_shapes, invocation.return_expressions(shapes))):
            message = f"Keras 3's `{min(bases)}` takes these shapes for one, so a functional model can't be built."
            yield Fault(shapes, message, _BY_HAND, partial(_fix, cls, shapes))
        elif forward and _takes_more(forward):
            message = f"In a functional model, Keras 3's `{min(bases)}` refuses the other arguments of this `call`."
            yield Fault(forward, message, _BY_HAND, partial(_fix, cls, shapes or forward))


def _is_several_shapes(result: ast.expr) -> bool:
    items = result.elts if isinstance(result, ast.List | ast.Tuple) else []
    return any(
        isinstance(item, ast.List | ast.Tuple) or (last_name(getattr(item, "func", item)) or "").endswith("shape")
        for item in items
    )


def _takes_more(forward: Def) -> bool:
    """Keras passes `mask` by itself, and `training` only if it is given."""
    names = {parameter.arg for parameter in signatures.named(forward)[2:]}
    return bool(names - {"training"})


def _fix(cls: ast.ClassDef, after: Def, editor: Editor) -> str:
    layer = spelling.spell(editor, "keras.layers.Layer", after, classes.external_bases(cls))
    line = f"return {layer}.compute_output_spec(self, *args, **kwargs)"
    body = [layout.wrapped(line, statements.indent_of(after.body[0]), after)]
    members.add_method(editor, after, fragments.block("def compute_output_spec(self, *args, **kwargs):", body, after))
    return "Has Keras's plain `Layer` describe the outputs."
