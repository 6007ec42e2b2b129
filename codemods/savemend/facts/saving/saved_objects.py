"""Whether what a call saves or loads is a Keras model, and of which sort. Much else has a `save` method."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import classes, kinds
from savemend.inference.values import NOTHING, Class, Closure, Instance, Kind, Result, Super, Value, is_none
from savemend.syntax.tree import (
    block_of,
    call_of,
    code,
    dotted,
    inside,
    last_name,
    method_call_on,
    module_of,
    parent,
    per_project,
    place,
    statement_of,
)

_BUILDS_ITSELF = re.compile(
    r"outputs\s*=[^=\n]*[,)]|__init__\(\s*inputs|\bInput\(|\.built\b|self(\.build|\.predict)?\(|__new__"
)
_ONLY_KERAS = {
    "compile": {"loss", "optimizer"},
    "fit": {"epochs", "callbacks", "validation_data", "validation_split", "steps_per_epoch"},
}


def is_unseen(node: ast.expr) -> bool:
    """Whether nothing is known of it, not even which library made it."""
    values = (value for value in inference.values_of(node) if not is_none(value))
    return all(isinstance(value, Kind) or getattr(value, "callee", None) == "" for value in values)


def is_graph_model(model: ast.expr) -> bool:
    """Whether it is a `Sequential` or a functional model, whose config Keras makes by itself."""
    values = kinds.known(inference.values_of(model))
    return bool(values) and all(
        isinstance(v, Result) and v.call and re.match(r"keras\.(Model|Sequential|applications)", v.callee)
        for v in values
    )


def is_unbuilt(model: ast.expr) -> bool:
    """Whether this subclassed model was made just before, and has had no reason to make its weights."""
    name = dotted(model)
    for earlier in _run_before(statement_of(model)):
        if name and isinstance(earlier, ast.Assign) and list(map(dotted, earlier.targets)) == [name]:
            made = inference.values_of(earlier.value.func) if isinstance(earlier.value, ast.Call) else NOTHING
            return bool(made) and all(isinstance(v, Class) and _builds_when_called(v.node) for v in made)
        mentions = [node for node in ast.walk(earlier) if dotted(node) == name]
        # A function may reach a global or an attribute without being given it.
        calls_own = any(isinstance(v, Closure) for c in inside(earlier, ast.Call) for v in inference.values_of(c.func))
        if calls_own or not all(method_call_on(node, "compile") for node in mentions):
            return False
    return False


def _run_before(statement: ast.stmt) -> Iterator[ast.AST]:
    """Latest first, and on through the tests of the `if` statements around it."""
    yield from reversed([s for s in block_of(statement) if place(s) < place(statement)])
    if isinstance(branch := parent(statement), ast.If):
        yield branch.test
        yield from _run_before(branch)


def _builds_when_called(cls: ast.ClassDef) -> bool:
    if {base.name for base in classes.external_bases(cls)} != {frameworks.MODEL}:
        return False
    return not any(_BUILDS_ITSELF.search(code(member)) for member in classes.lineage(cls))


@per_project
def is_model(node: ast.expr) -> bool:
    values = [value for value in inference.values_of(node) if not is_none(value)]
    if any(map(is_something_else, values)):
        return False
    return any(map(_is_keras, values)) or _is_callbacks_model(node) or _is_trained_like_keras(node)


def _is_keras(value: Value) -> bool:
    value = value.instance if isinstance(value, Super) else value
    if isinstance(value, Result):
        return frameworks.returns_layer(value.callee) and value.callee.startswith("keras")
    return kinds.is_layer(value)


def is_something_else(value: Value) -> bool:
    if isinstance(value, Instance | Super):
        return not _is_keras(value)
    is_other_framework = isinstance(value, Result) and re.match(
        r"(torch|PIL|mlx|transformers|tensorflow)\b", value.callee
    )
    return bool(is_other_framework) and not _is_keras(value)


def _is_callbacks_model(node: ast.expr) -> bool:
    cls = classes.class_around(node) if last_name(node) == "model" and classes.is_self_attribute(node) else None
    return bool(cls and any(base.name.startswith("keras.callbacks.") for base in classes.external_bases(cls)))


def _is_trained_like_keras(node: ast.expr) -> bool:
    """A model from a library or from a caller shows what it is by how it is compiled or fitted."""
    module, name, values = module_of(node), dotted(node), inference.values_of(node)
    if not (name and re.search("keras|tensorflow", module.source.text)):
        return False
    for word, keywords in _ONLY_KERAS.items():
        for method in module.attributes(word):
            call = call_of(method)
            if call and dotted(method.value) == name and keywords & {keyword.arg for keyword in call.keywords}:
                is_same = inference.values_of(method.value) == values
                # Wrappers, such as AutoKeras's and scikit-learn's, have a `fit` of this kind and no `compile`.
                if is_same and (word == "compile" or all(isinstance(value, Kind) for value in values)):
                    return True
    return False
