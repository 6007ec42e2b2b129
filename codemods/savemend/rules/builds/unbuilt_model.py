"""A model is loaded into, restored, built or exported before its first call, when it has no weights yet.

Keras 2 filled each variable from a checkpoint as it was made, and its `build` traced the model. On Keras 3 such a load
raises, a restore does nothing, and `build` makes no weights. On both, an export then has no function to call.

Before:

    model = Ranker()
    model.load_weights("ranker.weights.h5")

After:

    model = Ranker()
    model(tf.zeros((1, 16)))
    model.load_weights("ranker.weights.h5")

This rule needs a run, which shows the model's inputs. The fix is unsafe: it writes the sizes that the run saw. There is
none if no run got as far as a call of such a model.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import fragments, spelling
from savemend.editing.editor import FIRST, Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.evidence.values import EarlyUse, Seen
from savemend.inference import classes, containers
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import block_of, dotted, inside, literal, module_of, parent, place, statement_of

GROUP = "tracking"
_MESSAGES = {
    "build": "On Keras 3, `build` makes none of this model's weights.",
    "load": "This model has not been called, so it has no weights to load into.",
    "restore": "This model has not been called, so on Keras 3 the restore leaves its weights random.",
    "save": "This model has not been called, so there is nothing to save.",
}
_BY_HAND = "Call the model on a batch first."
_NOT_TRACED = "'_UserObject' object is not callable"


def check(module: Module) -> Iterator[Fault]:
    # Of what is known of one use, the model's own later call counts most.
    uses = sorted(lookup.early_uses_in(module), key=lambda pair: (bool(pair[1].inputs), pair[1].is_called_later))
    for (node, _), use in {(node, use.model): use for node, use in uses}.items():
        if _matters(node, use, module) and not _is_called_before(node, use):
            fix = partial(_trace if use.use == "build" else _call_first, node, use)
            yield Fault(node, _MESSAGES[use.use], _BY_HAND, fix)


def _matters(node: ast.AST, use: EarlyUse, module: Module) -> bool:
    if use.use == "build":
        return module.index.keras == 3 and _has_default_build(use, module)
    if any(
        statement_of(hit.node) is statement_of(node) for hit in lookup.failures_in(module, "buil|creat|called|shape")
    ):
        return True
    if use.use == "save":
        return lookup.has_failure(module.index, _NOT_TRACED)
    return module.index.keras == 3 and (use.use == "load" or use.is_called_later)


def _has_default_build(use: EarlyUse, module: Module) -> bool:
    homes = module.index.modules(filter(None, [use.model.path]))
    found = [cls for home in homes for cls in home.all(ast.ClassDef) if cls.name == use.model.name]
    is_plain = frameworks.canonical(use.model.public) == frameworks.MODEL
    return is_plain and bool(found) and not any(classes.find_method(cls, "build") for cls in found)


def _is_called_before(node: ast.AST, use: EarlyUse) -> bool:
    statement = statement_of(node)
    earlier = (each for each in block_of(statement) if isinstance(each, ast.Expr) and place(each) < place(statement))
    for each in reversed(list(earlier)[-len(module_of(node).index.evidence.early_uses) :]):
        if isinstance(each.value, ast.Call) and dotted(each.value.func) in use.names:
            return True
    return False


def _trace(node: ast.AST, use: EarlyUse, editor: Editor) -> str:
    shape = signatures.argument(node, 0, "input_shape") if isinstance(node, ast.Call) else None
    method = getattr(node, "func", None)
    if not (
        shape and isinstance(method, ast.Attribute) and method.attr == "build" and isinstance(parent(node), ast.Expr)
    ):
        raise NoFix("build-is-indirect", "it is no plain call of `build`")
    maker = spelling.spell(editor, frameworks.INPUT, node)

    def placeholder(one: ast.expr) -> str:
        match one:
            case ast.Tuple(elts=[first, *rest]) | ast.List(elts=[first, *rest]) if literal(first) is None:
                return f"{maker}(({', '.join(map(fragments.fragment, rest))}{',' * (len(rest) == 1)}))"
        return f"{maker}(batch_shape={fragments.fragment(one)})"

    items = shape.elts if isinstance(shape, ast.List | ast.Tuple) else []
    is_several = bool(items) and all(any(map(containers.is_container, inference.values_of(each))) for each in items)
    inputs = f"[{', '.join(map(placeholder, items))}]" if is_several else placeholder(shape)
    editor.replace(node, f"{fragments.operand(method.value)}({inputs})")
    editor.safety = "unsafe"
    return "Traces the model on a placeholder of that shape, as Keras 2 did."


def _call_first(node: ast.AST, use: EarlyUse, editor: Editor) -> str:
    inputs = use.inputs or _given_to_the_export(module_of(node))
    mentioned = set(map(dotted, ast.walk(statement_of(node))))
    name = min(use.names, key=lambda each: each not in mentioned, default=None)
    if not (inputs and name):
        raise NoFix("first-call-not-seen", "no run showed what the model is called with, or how to reach it from here")
    written = [_zeros(each, node, editor) for each in inputs.items]
    names = [""] * (len(written) - len(inputs.keys)) + [f"{key}=" for key in inputs.keys]
    arguments = [keyword + value for keyword, value in zip(names, written, strict=True)]
    editor.insert_before(statement_of(node), fragments.call(name, arguments, node), FIRST)
    editor.safety = "unsafe"
    return "Calls it first, on zeros of the sizes that the run saw. A model of other sizes needs other numbers there."


def _given_to_the_export(module: Module) -> Seen | None:
    for hit in lookup.failures_in(module, _NOT_TRACED):
        for call in inside(hit.node, ast.Call):
            given = [seen for argument in call.args for seen in lookup.held_by(argument)[:1]]
            if given and len(given) == len(signatures.arguments(call)):
                return Seen("tuple", items=tuple(given))
    return None


def _zeros(seen: Seen, at: ast.AST, editor: Editor) -> str:
    items, string = [_zeros(each, at, editor) for each in seen.items], style_of(at).string
    if seen.kind == "dict":
        return f"{{{', '.join(f'{string(key)}: {item}' for key, item in zip(seen.keys, items, strict=False))}}}"
    if seen.kind in ("list", "tuple"):
        return f"[{', '.join(items)}]" if seen.kind == "list" else f"({', '.join(items)}{',' * (len(items) == 1)})"
    if seen.shape is None or None in seen.shape[1:]:
        raise NoFix("first-call-has-no-shape", "one of the model's inputs is no tensor of a known shape")
    # A stateful model, say, needs the very batch size.
    batch = seen.shape[:1] if lookup.attempt(module_of(at).index) and None not in seen.shape else (1,)
    shape = (*batch, *seen.shape[1:]) if seen.shape else ()
    dtype = "string" if seen.dtype.startswith(("str", "bytes", "object")) else seen.dtype
    stated = "" if dtype.startswith("float") else f", dtype={string(dtype)}"
    return f"{spelling.spell(editor, 'tensorflow.zeros', at)}({shape}{stated})"
