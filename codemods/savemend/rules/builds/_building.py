"""Makes sure that a model's sublayers have their weights before a file is read into them."""

import ast

from savemend.editing import fragments, layout, members, naming, spelling, statements
from savemend.editing.editor import LAST, Editor, span_of
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.rules.builds._build_methods import Link
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in
from savemend.syntax.tree import Def, inside, literal, module_of


def build_in_order(editor: Editor, cls: ast.ClassDef, build: Def, links: list[Link]) -> None:
    this, parameters = classes.self_name(build), signatures.positional(build)
    if len(parameters) != 2 or len(bindings_in(build, parameters[1].arg)) > 1:
        raise NoFix("build-drops-input-shape", "`build` doesn't keep the input's shape")
    lines: list[str] = []
    shapes: dict[Link | None, str] = {None: parameters[1].arg}

    def output_of(link: Link | None) -> str:
        if link is not None and link not in shapes:
            given = output_of(link.source)
            lines.extend([_building(editor, build, f"{this}.{link.attribute}", given)] if link in links else [])
            shapes[link] = f"{this}.{link.attribute}.compute_output_shape({given})"
            if any(other.source and link in _way_to(other.source.source) for other in links):
                name = naming.local(build.body[0], f"{link.attribute.strip('_')}_shape")
                lines.append(layout.wrapped(f"{name} = {shapes[link]}", statements.indent_of(build.body[0]), build))
                shapes[link] = name
        return shapes[link]

    for link in links:
        output_of(link)
    text = "\n".join(lines)
    last = build.body[-1]
    is_marking = any(use.attr == "built" for use in inside(last, ast.Attribute))
    if is_marking or any(call in ast.walk(last) for call in classes.super_calls(build)):
        editor.insert_before(last, text, LAST - 2)
    else:
        members.add_at_end(editor, build, text)
    members.mark_built(editor, cls)


def _building(editor: Editor, build: Def, layer: str, shape: str) -> str:
    line, indent = f"{layer}.build({shape})", statements.indent_of(build.body[0])
    if module_of(build).index.keras == 3:
        return layout.wrapped(line, indent, build)
    # Keras 2 opens the scope only in a call, and without it two kernels get one name, which `.h5` refuses.
    header = f"with {spelling.spell(editor, 'tensorflow.name_scope', build)}({layer}.name):"
    return fragments.block(header, [layout.wrapped(line, indent + style_of(build).indent, build)], build)


def run_at_load(editor: Editor, cls: ast.ClassDef, build: Def, dtype: str | None = None) -> None:
    """The new method follows `build`, which may be any method."""
    typed = f", dtype={style_of(build).string(dtype)}" if dtype else ""
    zeros, key = spelling.spell(editor, "tensorflow.zeros", build), style_of(build).string("input_shape")
    body = [
        "# Sublayers get their weights at their first call.",
        f"self({zeros}([size or 1 for size in config[{key}]]{typed}))",
    ]
    members.add_method(editor, build, fragments.block("def build_from_config(self, config):", body, build))
    editor.witness = span_of(build)._replace(start=span_of(build).end)


def call_on_zeros(editor: Editor, call: ast.Call) -> None:
    shape = signatures.argument(call, 0, "input_shape")
    sizes = shape.elts if isinstance(shape, ast.Tuple | ast.List) else []
    if not (shape and sizes) or any(
        literal(size) is None or isinstance(size, ast.Tuple | ast.List) for size in sizes[1:]
    ):
        raise NoFix("shape-not-spelled-out", "the shape is not spelled out, or has an open size besides the batch's")
    assert isinstance(call.func, ast.Attribute)
    text = fragments.fragment(shape, {sizes[0]: "1"} if literal(sizes[0]) is None else {})
    editor.replace(
        call, f"{fragments.operand(call.func.value)}({spelling.spell(editor, 'tensorflow.zeros', call)}({text}))"
    )


def _way_to(link: Link | None) -> list[Link]:
    return [link, *_way_to(link.source)] if link else []
