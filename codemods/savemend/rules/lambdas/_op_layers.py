"""Moves an expression of TensorFlow ops into a small, registered layer.

Whatever else the expression uses is passed to the layer's call, so it is still evaluated at the same moment, and
Keras stores it in the model's config whether it is a tensor or a number.
"""

import ast

from savemend import inference
from savemend.catalog import ops
from savemend.catalog.keras_api import LAYERS, words
from savemend.editing import fragments, layout, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.editing.fragments import fragment
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import masks, symbols
from savemend.inference import containers, kinds
from savemend.inference.values import Class, Closure, External, Instance
from savemend.rules.lambdas import _layer_names
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, owner_of
from savemend.syntax.tree import inside, is_within, literal, module_of, parent, place, statement_in

# Keras gives these parameters of `call` a meaning.
_RESERVED = words("inputs kwargs mask name self training")
_OTHER_FLOATS = words("bfloat16 double float16 float64 half mixed_bfloat16 mixed_float16 mixed_precision")


def replace_op(editor: Editor, op: ast.Call) -> str:
    """Returns the name of the new class."""
    leaves = _leaves(op)
    for leaf in leaves:
        _require_storable(leaf)
    first = next((leaf for leaf in leaves if symbols.is_symbolic(leaf)), None)
    if first is None:
        raise NoFix("op-tensors-unknown", "savemend can't tell which of its arguments are tensors")
    taken = _RESERVED | {name.id for name in inside(op, ast.Name) if _is_imported(name)}
    names = {ast.dump(first): "inputs"}
    passed = [fragment(first)]
    for leaf in leaves:
        if ast.dump(leaf) not in names:
            wish = _wish(leaf)
            name = naming.first_free([wish, f"{wish}_value"], lambda name: name in taken or name in names.values())
            names[ast.dump(leaf)] = name
            passed.append(f"{name}={fragment(leaf)}")
    body = _body(op, {leaf: names[ast.dump(leaf)] for leaf in leaves})
    cls = _define(editor, op, list(names.values()), body)
    lead, tail = fragments.surroundings(op)
    editor.replace(op, fragments.call(f"{cls}()", passed, op, lead=lead, tail=tail))
    return cls


def may_reorder_layers(op: ast.Call) -> bool:
    """Keras orders layers by their distance from the outputs, which shrinks when one layer stands for several ops."""
    leaves = _leaves(op)
    steps = (part for part in ast.walk(op) if isinstance(part, ast.Call | ast.BinOp | ast.UnaryOp | ast.Subscript))
    inner = (step for step in steps if step is not op and not any(is_within(step, leaf) for leaf in leaves))
    is_several = symbols.op_name(op) in ops.MADE_OF_SEVERAL or any(map(symbols.is_symbolic, inner))
    if masks.is_in_compute_mask(op) or not is_several:
        return False
    sources = containers.contents(inference.values_of_any(filter(symbols.is_symbolic, leaves)))
    return not all(containers.is_container(each) or getattr(each, "callee", "") == "keras.Input" for each in sources)


def _define(editor: Editor, op: ast.Call, parameters: list[str], body: str) -> str:
    module, indent = module_of(op), style_of(op).indent * 2
    methods = [(f"def call({', '.join(['self', *parameters])}):", f"return {body}")]
    if any(map(module.index.mentioning, sorted(_OTHER_FLOATS))):
        # A layer casts floats to its own type, and an op doesn't.
        methods.insert(0, ("def __init__(self, **kwargs):", "super().__init__(autocast=False, **kwargs)"))
    text = "\n\n".join(fragments.block(header, [layout.wrapped(line, indent, op)], op) for header, line in methods)
    stem = naming.camel_case(symbols.op_name(op).rpartition(".")[2])
    wishes = [name for name in (stem, f"{stem}Op") if name not in LAYERS and not _layer_names.may_clash(name, op)]
    name = naming.lasting(op, *wishes or [f"{stem}Function"], meaning=text)
    like = _keras_in_use(op)
    base = spelling.spell(editor, "keras.layers.Layer", statement_in(module.tree, op), like)
    registration.define(editor, op, name, fragments.block(f"class {name}({base}):", [text], op), like)
    return name


def _keras_in_use(op: ast.Call) -> set[External]:
    makers = (call.func.func for call in module_of(op).all(ast.Call) if isinstance(call.func, ast.Call))
    found = (spelling.externals(maker) for maker in makers)
    return next((each for each in found if any(value.name.startswith("keras.") for value in each)), set())


def _leaves(node: ast.AST) -> list[ast.expr]:
    """The largest parts that are computed outside the layer, in the order in which Python evaluates them."""
    if isinstance(node, ast.Starred) or (isinstance(node, ast.keyword) and node.arg is None):
        raise NoFix("op-has-starred-arguments", "its arguments are not all spelled out")
    if symbols.is_symbolic_op(node):
        assert isinstance(node, ast.Call)
        if not all(map(_is_imported, inside(node.func, ast.Name))):
            raise NoFix("op-imported-locally", f"`{ast.unparse(node.func)}` is not imported at the top of the file")
        given = [*node.args, *(keyword for keyword in node.keywords if keyword.arg != "name")]
        return [leaf for part in sorted(given, key=place) for leaf in _leaves(part)]
    if _is_constant(node):
        return []
    if isinstance(node, ast.expr) and not _must_be_opened(node):
        return [node]
    parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
    return [leaf for part in parts for leaf in _leaves(part)]


def _must_be_opened(node: ast.expr) -> bool:
    """Keras refuses a list that mixes tensors and numbers, and can't store a bare slice."""
    if not symbols.is_part(node):
        return False
    if isinstance(node, ast.Slice) or (isinstance(parent(node), ast.Subscript) and isinstance(node, ast.Tuple)):
        return True
    if any(map(symbols.is_symbolic_op, inside(node, ast.Call))):
        return True
    return isinstance(node, ast.List | ast.Tuple) and len(set(map(symbols.is_symbolic, node.elts))) > 1


def _is_constant(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return (isinstance(node.value, ast.Name) and _is_library(node.value)) or _is_constant(node.value)
    return (isinstance(node, ast.expr) and literal(node) is not ...) or isinstance(node, ast.Constant)


def _is_library(name: ast.Name) -> bool:
    return _is_imported(name) and all(isinstance(value, External) for value in inference.values_of(name))


def _is_imported(name: ast.Name) -> bool:
    tree = module_of(name).tree
    is_global = all(owner_of(b) is tree and place(b) < place(statement_in(tree, name)) for b in bindings_of(name))
    return is_global and any(isinstance(value, External) for value in inference.values_of(name))


def _require_storable(leaf: ast.expr) -> None:
    values = containers.contents(inference.values_of(leaf))
    if kinds.has_weights(values):
        raise NoFix("op-takes-weights", f"`{ast.unparse(leaf)}` holds weights, which the layer would have to own")
    if any(isinstance(value, Closure | Class | Instance) for value in values):
        raise NoFix("op-takes-an-object", f"`{ast.unparse(leaf)}` is nothing that a model's config can hold")
    if isinstance(leaf, ast.GeneratorExp):
        raise NoFix("op-takes-a-generator", "it is given a generator")


def _wish(leaf: ast.expr) -> str:
    above = parent(leaf)
    if isinstance(above, ast.keyword) and above.arg:
        return above.arg
    if isinstance(leaf, ast.List | ast.Tuple):
        return "tensors" if symbols.is_symbolic(leaf) else "dims"
    if isinstance(leaf, ast.Call):
        return "other" if symbols.is_symbolic(leaf) else "value"
    return naming.snake_case(_layer_names.word_for(leaf)) or "value"


def _body(node: ast.AST, substitutes: dict[ast.expr, str]) -> str:
    """The expression over the layer's parameters. Keras 2 ignored an op's `name`, so that is left out."""
    if isinstance(node, ast.expr) and node in substitutes:
        return substitutes[node]
    children = signatures.arguments(node) if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    parts = [part for part in children if isinstance(part, ast.expr) and not _is_constant(part)]
    name = signatures.argument(node, None, "name") if isinstance(node, ast.Call) else None
    changes = {part: _body(part, substitutes) for part in parts if part is not name}
    if isinstance(node, ast.Call):
        given = [changes.get(part) or fragment(part) for part in node.args]
        given += [f"{k.arg}={changes.get(k.value) or fragment(k.value)}" for k in node.keywords if k.value is not name]
        return f"{fragment(node.func)}({', '.join(given)})"
    text = fragment(node, changes)
    is_index = isinstance(node, ast.Tuple) and getattr(parent(node), "slice", None) is node
    return text[1:-1] if is_index else text
