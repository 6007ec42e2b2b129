"""Whether what a call saves or loads is a Keras model. Much else has a `save` method."""

import ast
import re

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import classes, kinds
from savemend.inference.values import Instance, Kind, Result, Super, Value, is_none
from savemend.syntax.module import Module
from savemend.syntax.tree import (
    call_of,
    dotted,
    last_name,
    module_of,
    per_project,
)

_ONLY_KERAS = {
    "compile": {"loss", "optimizer"},
    "fit": {"epochs", "callbacks", "validation_data", "validation_split", "steps_per_epoch"},
}


def is_made_by(node: ast.expr, *makers: str) -> bool:
    return any(isinstance(value, Result) and value.callee in makers for value in inference.values_of(node))


def is_unseen(node: ast.expr) -> bool:
    """Whether nothing is known of it, not even which library made it."""
    return all(_is_untold(value) for value in inference.values_of(node) if not is_none(value))


def may_be_unseen(node: ast.expr) -> bool:
    return any(map(_is_untold, inference.values_of(node)))


def _is_untold(value: Value) -> bool:
    return isinstance(value, Kind) or getattr(value, "callee", None) == ""


def may_be_layer(node: ast.expr) -> bool:
    return any(kinds.is_layer(v.instance if isinstance(v, Super) else v) for v in inference.values_of(node))


def has_own_save(model: ast.expr) -> bool:
    return any(classes.find_method(cls, "save") for cls in kinds.classes_of(inference.values_of(model)))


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
    if not (name and _may_use_keras(module)):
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


def _may_use_keras(module: Module) -> bool:
    """Itself, or through a library such as `keras_cv`."""
    summary = module.index.summary(module.path)
    return "keras" in summary.read or any("keras" in i.name or "tensorflow" in i.name for i in summary.imports)
