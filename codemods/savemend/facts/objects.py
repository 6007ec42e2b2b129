"""The kinds of class that Keras saves by their name and their config."""

import ast
import re
from enum import Enum

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import classes, kinds
from savemend.inference.values import Result, Value
from savemend.syntax.scopes import bindings_of, reads_of
from savemend.syntax.tree import last_name, parent, per_project


class Sort(Enum):
    """Each has its module in Keras, its abstract base class, and the keys that the base puts in a config."""

    LAYER = "layers", "Layer", ("name", "trainable", "dtype")
    MODEL = "models", "Model", ("name", "trainable", "dtype")
    LOSS = "losses", "Loss", ("name", "reduction")
    METRIC = "metrics", "Metric", ("name", "dtype")
    SCHEDULE = "optimizers.schedules", "LearningRateSchedule", ()
    INITIALIZER = "initializers", "Initializer", ()
    CONSTRAINT = "constraints", "Constraint", ()
    REGULARIZER = "regularizers", "Regularizer", ()

    def __init__(self, module: str, root: str, keys: tuple[str, ...]) -> None:
        self.module, self.root, self.keys = f"keras.{module}", root, keys

    @property
    def is_layer(self) -> bool:
        return self in (Sort.LAYER, Sort.MODEL)

    @property
    def is_compiled_in(self) -> bool:
        return self in (Sort.LOSS, Sort.METRIC, Sort.SCHEDULE)


_NEUTRAL = frozenset({"builtins.object", "abc.ABC", "typing.Generic"})
_MODELS = re.compile(r"keras\.(Model|Sequential|applications\..*)|tensorflow_recommenders\.Model|transformers\..*Model")


def sort_of_name(name: str) -> Sort | None:
    if frameworks.is_layer_class(name):
        return Sort.MODEL if _MODELS.fullmatch(name) else Sort.LAYER
    is_class = name.rpartition(".")[2][:1].isupper()
    return next((sort for sort in Sort if is_class and name.startswith(f"{sort.module}.")), None)


@per_project
def sort_of(cls: ast.ClassDef) -> Sort | None:
    found = {sort_of_name(base.name) for base in classes.external_bases(cls)}
    return next((sort for sort in reversed(Sort) if sort in found), Sort.LAYER if classes.is_layer(cls) else None)


def sort_of_value(value: Value) -> Sort | None:
    if isinstance(value, Result):
        return sort_of_name(value.callee) or (Sort.MODEL if kinds.is_layer(value) else None)
    return next(map(sort_of, kinds.classes_of(frozenset({value}))), None)


def members_used(node: ast.expr) -> set[str]:
    """The attributes that the code takes from this variable, or this attribute of `self`, here or elsewhere."""
    mentions: list[ast.expr] = [node]
    if isinstance(node, ast.Name):
        mentions += [read for binding in bindings_of(node) for read in reads_of(binding)]
    elif isinstance(node, ast.Attribute) and classes.is_self(node.value) and (cls := classes.class_around(node)):
        mentions += classes.references(cls, node.attr)
    return {above.attr for above in map(parent, mentions) if isinstance(above, ast.Attribute)}


def word_called(call: ast.AST | None) -> str:
    """The last word of the name of the function or the method, through any alias."""
    if not isinstance(call, ast.Call):
        return ""
    return inference.callee(call).rpartition(".")[2] or last_name(call.func) or ""


def is_cell(cls: ast.ClassDef) -> bool:
    """Whether a recurrent layer can run it, one step at a time."""
    is_stock = any(base.name.endswith("Cell") for base in classes.external_bases(cls))
    return is_stock or classes.has_attribute(cls, "state_size")


def concrete_base(cls: ast.ClassDef) -> str | None:
    """The outside class that `cls` extends, unless that is only the abstract one, which has no settings."""
    roots = {sort.root for sort in Sort}
    names = sorted(base.name for base in classes.external_bases(cls) if base.name not in _NEUTRAL)
    return next((name for name in names if name.rpartition(".")[2] not in roots), None)


def is_graph_model(cls: ast.ClassDef) -> bool:
    """A subclass that builds a functional or sequential model. Each Keras treats its config in its own way."""
    if any(base.name == "keras.Sequential" for base in classes.external_bases(cls)):
        return True
    constructors = filter(None, (classes.own_method(member, "__init__") for member in classes.lineage(cls)))
    calls = (call for constructor in constructors for call in classes.super_calls(constructor))
    is_wired = any(
        "outputs" in {k.arg for k in call.keywords} or (_positional(call) > 1 and _is_last(call)) for call in calls
    )
    return sort_of(cls) is Sort.MODEL and is_wired


def _positional(call: ast.Call) -> int:
    return sum(not classes.is_self(given) for given in call.args)


def _is_last(call: ast.Call) -> bool:
    """Whether this call of a base's `__init__` leaves the project."""
    cls = classes.class_around(call)
    return cls is not None and not any(classes.own_method(above, "__init__") for above in classes.lineage(cls)[1:])
