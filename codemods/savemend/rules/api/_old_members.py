"""The methods and attributes that the objects of Keras 3 no longer have."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.catalog.successors import CallChange, Successor
from savemend.facts import shapes, version_guards
from savemend.facts.saving import saved_objects
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Result
from savemend.project import vintage
from savemend.rules.api import _patches, _receivers
from savemend.rules.api._receivers import Sort
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, inside, is_stored, last_name, literal, module_of

WORKER_OPTIONS = words("max_queue_size use_multiprocessing workers")
_QUEUE = ("max_queue_size", "workers", "use_multiprocessing")
_FIT = ("steps_per_epoch", "epochs", "verbose", "callbacks", "validation_data", "validation_steps", "validation_freq")
WORKERS_CAVEAT = "The data is read by one worker, unless it is a `PyDataset` that is given `workers`."
SETS_THE_RATE = ("LearningRateScheduler", "ReduceLROnPlateau")
LOGGED_RATE = re.compile(r"""\[['"]lr['"]\](?:(?<=history.{6})|(?<=logs.{6}))""")
# The project logs a rate by that name itself, or tests whether there is one.
_OWN_RATE = (
    r"""(?:logs|history)(?:\[.lr.\]\s*=[^=]|\.(?:setdefault|update)\(.*\blr\b)|['"]lr['"] (?:not )?in |def lr\("""
    r"""|name(?:__)?\s*=\s*['"]lr['"]|return \{[^}]*['"]lr['"]"""
)
_ONE_NODE = "Use `input` or `output`, or keep the tensor that each call of the layer returns."
_SHAPE = "It needs the layer to have been called once, in a functional model, and fails on a list of tensors."


def _without_generator(name: str, parameters: tuple[str, ...], **added: str) -> Successor:
    change = CallChange(("generator", *parameters), 1, added, {"generator": "x"}, WORKER_OPTIONS)
    return Successor(name, f"Call `{name}`.", call=change)


def _advice(names: str, advice: str) -> dict[str, Successor]:
    return dict.fromkeys(names.split(), Successor(advice=advice))


_OF_LAYERS_AND_MODELS = {
    "add_metric": Successor(advice="Make a `keras.metrics.Mean` in `__init__`, and call its `update_state` here."),
    "add_update": Successor(advice="Call `assign` on the weight directly."),
    "add_variable": Successor("add_weight"),
    "_compute_dtype": Successor("compute_dtype"),
    "_name": Successor("name", caveat="Keras 3 ignores `_name`, and only Keras 3 lets `name` be assigned."),
    **_advice(
        "_non_trainable_weights _trainable_weights", "Make weights with `add_weight`, and set their `trainable`."
    ),
    **_advice("get_input_at get_input_shape_at get_output_at get_output_shape_at", _ONE_NODE),
    **_advice("get_input_mask_at get_output_mask_at input_mask output_mask", "Call `compute_mask`."),
    **_advice("compute_output_signature", "Call `compute_output_spec`."),
    **_advice("dynamic", "Do without it: `compile(run_eagerly=True)` runs every layer eagerly."),
    **_advice("inbound_nodes outbound_nodes", "Follow the tensors from `input` and `output` instead."),
    **_advice("name_scope with_name_scope", "Use `keras.name_scope`."),
    **_advice("submodules", "Walk `layers` instead."),
    **_advice("updates", "Do without it: updates run when the layer is called."),
}
MEMBERS = {
    Sort.LAYER: {
        **_OF_LAYERS_AND_MODELS,
        "input_shape": Successor("input.shape", "Use the `shape` of each tensor in `input`.", _SHAPE),
        "output_shape": Successor("output.shape", "Use the `shape` of each tensor in `output`.", _SHAPE),
    },
    Sort.MODEL: {
        **_OF_LAYERS_AND_MODELS,
        "add_loss": Successor(advice="Call `self.add_loss` in the `call` of a layer that takes these tensors."),
        "evaluate_generator": _without_generator("evaluate", ("steps", "callbacks", *_QUEUE, "verbose"), verbose="0"),
        "fit_generator": _without_generator("fit", (*_FIT, "class_weight", *_QUEUE, "shuffle", "initial_epoch")),
        "predict_generator": _without_generator("predict", ("steps", "callbacks", *_QUEUE, "verbose"), verbose="0"),
        "predict_classes": Successor(
            advice='Use `predict(x).argmax(axis=-1)`, or `(predict(x) > 0.5).astype("int32")` for one output unit.'
        ),
        "predict_proba": Successor("predict"),
        "reset_states": Successor(advice="Call `reset_states()` on each stateful layer."),
        **_advice("_make_predict_function", "Delete the call."),
        **_advice("autotune_steps_per_execution state_updates", "Do without it."),
        **_advice("get_weight_paths", "Use the `path` of each of its `weights`."),
        **_advice("input_names", "Use the `name` of each of its `inputs`."),
        **_advice("save_spec", "Give `export` an `input_signature`."),
        **_advice("to_yaml", "Use `to_json`."),
    },
    Sort.METRIC: {
        "reset_states": Successor("reset_state"),
        **_advice("merge_state", "Add up the metrics' `variables` with `assign_add`."),
    },
    Sort.OPTIMIZER: {
        "lr": Successor("learning_rate"),
        "variables": Successor("variables"),
        **_advice("_decayed_lr", "Read `learning_rate`, which is the current value of a schedule."),
        **_advice("aggregate_gradients", "Do without it: `apply_gradients` aggregates them."),
        **_advice(
            "compute_gradients get_gradients get_updates minimize", "Use a `GradientTape` and `apply_gradients`."
        ),
        **_advice("get_scaled_loss", "Call `scale_loss`."),
        **_advice("get_unscaled_gradients", "Do without it: `apply_gradients` unscales them."),
        **_advice("get_weights", "Read its `variables`."),
    },
}
# Few libraries besides Keras have methods of these names, so the object need not be known.
TELLING = {
    **dict.fromkeys(words("evaluate_generator fit_generator predict_generator predict_classes"), Sort.MODEL),
    **dict.fromkeys(words("get_input_at get_input_shape_at get_output_at get_output_shape_at"), Sort.LAYER),
}
_LOOK_ALIKES = words("deepchem poutyne torch torchbearer")
# Keras 3 has these, but not for the use that `_is_old_use` tests.
PARTLY_KEPT = words("add_loss add_metric add_variable variables")
NAMES = frozenset(name for members in MEMBERS.values() for name in members)


class Member(NamedTuple):
    node: ast.Attribute
    sort: Sort
    successor: Successor

    @property
    def is_guessed(self) -> bool:
        """Whether only a name says that the object is Keras's."""
        owner = self.node.value
        return _receivers.sort_of(owner, guess=False) is not self.sort and not saved_objects.is_model(owner)


def in_module(module: Module) -> Iterator[Member]:
    for node in (node for name in sorted(NAMES) for node in module.attributes(name) if _is_old_use(node)):
        sort = sort_of_owner(node)
        successor = MEMBERS.get(sort, {}).get(node.attr)
        if successor and _is_keras_member(node, sort) and not version_guards.is_provided_for(node):
            yield from () if _patches.restores_member(node, sort) else [Member(node, sort, successor)]


def sort_of_owner(node: ast.Attribute) -> Sort:
    sort = _receivers.sort_of(node.value)
    if sort is not Sort.UNKNOWN:
        return sort
    if _receivers.is_defined_anywhere(node, node.attr):
        return sort
    if node.attr in ("reset_states", "_make_predict_function"):
        names = {Sort.MODEL: _receivers.MODEL_NAME, Sort.METRIC: r"\w*(metric|loss|acc|accuracy|tracker)"}
        return next((each for each, name in names.items() if _receivers.is_named_like(node.value, name)), sort)
    return sort if _is_of_another_framework(module_of(node)) else TELLING.get(node.attr, sort)


def _is_of_another_framework(module: Module) -> bool:
    origins = [*(alias.name for alias in module.all(ast.alias)), *(s.module or "" for s in module.all(ast.ImportFrom))]
    packages = {origin.partition(".")[0] for origin in origins}
    return bool(packages & _LOOK_ALIKES) and not packages & {"keras", "tensorflow"}


def old_resets(module: Module) -> Iterator[ast.FunctionDef]:
    """The `reset_states` of metrics that have no `reset_state`, which is the one that Keras 3 calls."""
    for cls in module.all(ast.ClassDef):
        method = classes.own_method(cls, "reset_states")
        if isinstance(method, ast.FunctionDef) and _receivers.sort_of_class(cls) is Sort.METRIC:
            yield from () if classes.find_method(cls, "reset_state") or _zeroes_all(method, cls) else [method]


def _zeroes_all(reset: ast.FunctionDef, cls: ast.ClassDef) -> bool:
    """Whether `reset` does just what Keras 3 does in its place."""
    zeroed: set[ast.Call | None] = set()
    for statement in reset.body[ast.get_docstring(reset) is not None :]:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(weight, "assign"), [value])) if _is_zero(value):
                zeroed |= {getattr(each, "call", None) for each in inference.values_of(weight)}
            case _:
                return False
    calls = (call for member in classes.family(cls) for call in inside(member, ast.Call))
    made = {call for call in calls if last_name(call.func) in ("add_weight", "add_variable")}
    return zeroed == made and {base.name for base in classes.external_bases(cls)} == {"keras.metrics.Metric"}


def _is_zero(value: ast.expr) -> bool:
    return literal(value) == 0 or inference.callee(value).rpartition(".")[2] in ("zeros", "zeros_like")


def demands_for_lr(module: Module) -> Iterator[ast.expr]:
    """The `"lr"` of each `if not hasattr(optimizer, "lr"): raise ...`."""
    for branch in module.all(ast.If):
        match branch:
            case ast.If(
                test=ast.UnaryOp(ast.Not(), ast.Call(ast.Name("hasattr"), [owner, ast.Constant("lr") as name])),
                body=[ast.Raise()],
            ) if _receivers.sort_of(owner) is Sort.OPTIMIZER:
                yield name


def logged_rates(module: Module) -> Iterator[ast.expr]:
    """The `"lr"` of each `history.history["lr"]` and `logs["lr"]` that only Keras's callbacks can have filled in."""
    if not LOGGED_RATE.search(module.source.text) or module.index.mentioning("lr", _OWN_RATE):
        return
    for item in module.all(ast.Subscript):
        is_read = getattr(item.slice, "value", None) == "lr" and not is_stored(item)
        if is_read and _holds_logs(item.value) and not version_guards.is_provided_for(item):
            yield from [item.slice] if any(map(module.index.mentioning, SETS_THE_RATE)) else []


def _holds_logs(node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute) and node.attr == "history":
        makers = [getattr(getattr(value, "call", None), "func", None) for value in inference.values_of(node.value)]
        return any(isinstance(m, ast.Attribute) and m.attr in ("fit", "fit_generator") for m in makers)
    cls = classes.class_around(node) if isinstance(node, ast.Name) and node.id == "logs" else None
    return cls is not None and _receivers.sort_of_class(cls) is Sort.CALLBACK


def assignments_by_backend(module: Module) -> Iterator[ast.Call]:
    """The calls of `backend.set_value` on a variable of Keras's own, whose dtype it can't read on Keras 3."""
    for call in inference.calls_of(module, "keras.backend.set_value") if "set_value" in module.source.text else ():
        target = call.args[0] if len(call.args) == 2 else None
        if target and _is_keras_variable(target) and not version_guards.is_provided_for(call):
            yield call


def batch_assignments(module: Module) -> Iterator[ast.Call]:
    """`backend.batch_set_value` fails in the same way, unless the variables are seen to be TensorFlow's."""
    is_used = "batch_set_value" in module.source.text and not vintage.has_keras_3_code(module.index)
    calls = inference.calls_of(module, "keras.backend.batch_set_value") if is_used else []
    for call in calls:
        if len(call.args) == 1 and not _holds_tensorflow_variables(call.args[0]):
            yield from () if version_guards.is_provided_for(call) else [call]


def _holds_tensorflow_variables(pairs: ast.expr) -> bool:
    variables = containers.contents(containers.item(containers.iterated(inference.values_of(pairs)), 0))
    known = [value for value in variables if not containers.is_container(value)]
    return bool(known) and all(map(kinds.is_variable, known))


def weight_keys(module: Module) -> Iterator[ast.Attribute]:
    """Each `weight.name` that is made a dict's key. It has lost its layer's name, and so is no longer unique."""
    for mapping in module.all(ast.DictComp) if vintage.is_for_keras_2(module.index) else ():
        names = (name for name in inside(mapping.key, ast.Attribute) if name.attr == "name")
        yield from (name for name in names if isinstance(name.value, ast.Name) and shapes.is_weight(name.value))


def _is_keras_variable(node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute) and node.attr in ("learning_rate", "iterations"):
        return _receivers.sort_of(node.value) is Sort.OPTIMIZER
    makers = [
        value.call.func if isinstance(value, Result) and value.call else None for value in inference.values_of(node)
    ]
    return bool(makers) and all(getattr(maker, "attr", "") == "add_weight" for maker in makers)


def _is_old_use(node: ast.Attribute) -> bool:
    """As far as the syntax tells."""
    call = call_of(node)
    if node.attr == "add_variable" and call and not signatures.has_splat(call):
        is_named_first = bool(call.args) and isinstance(call.args[0], ast.JoinedStr | ast.Constant)
        is_named_first = is_named_first and not isinstance(literal(call.args[0]), int)
        return is_named_first or signatures.argument(call, 1, "initializer") is None
    if node.attr in PARTLY_KEPT:
        return call is not None and node.attr != "add_variable"
    if node.attr == "_name":
        return not classes.is_self(node.value)
    return node.attr == "lr" or not is_stored(node)


def _is_keras_member(node: ast.Attribute, sort: Sort) -> bool:
    values = inference.values_of(node.value)
    made_by = {value.callee for value in values if isinstance(value, Result)}
    if node.attr == "add_loss":
        return bool(made_by) and made_by <= {"keras.Model", "keras.Sequential"}
    is_any_layer = sort is Sort.LAYER and node.attr != "_name" and _receivers.picked_from(node.value)
    if is_any_layer and _receivers.is_defined_anywhere(node, node.attr):
        return False
    if node.attr in ("input_shape", "output_shape") and _is_nested_model(node.value):
        return False
    # This layer has an argument of that name.
    if node.attr == "output_shape" and made_by & {"keras.layers.MultiHeadAttention"}:
        return False
    return not _receivers.defines(node.value, node.attr)


def _is_nested_model(node: ast.expr) -> bool:
    """Whether this is a `get_layer` of the name that the file gives to a model."""
    wanted = signatures.argument(node, 0, "name") if isinstance(node, ast.Call) else None
    if not isinstance(name := literal(wanted), str):
        return False
    calls = (signatures.call_passing(each) for each in module_of(node).all(ast.Constant) if each.value == name)
    return any(_receivers.sort_of(call) is Sort.MODEL for call in calls if call)
