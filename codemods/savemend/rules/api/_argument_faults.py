"""Finds what is wrong, on Keras 3, with the arguments of one call."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend.catalog import old_arguments
from savemend.catalog.old_arguments import STRINGS, matches
from savemend.catalog.old_members import Sort
from savemend.evidence import lookup
from savemend.inference import kinds
from savemend.project import vintage
from savemend.rules.api import _definitions, _keras_calls, _receivers
from savemend.rules.api._keras_calls import KerasCall
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, reads_of, scope_of
from savemend.syntax.tree import Def, literal, module_of, parent


class Trouble(Enum):
    KEYWORD = auto()  # one of `KEYWORDS`
    POSITION = auto()  # the argument is now taken for another parameter
    DEFAULT = auto()  # the call relies on a default that is gone or different
    BARE_INTEGER = auto()  # where a shape is needed
    BARE_METRIC = auto()  # where a list is needed
    LISTED_AXIS = auto()
    WHOLE_NUMBER = auto()  # where a float is needed
    NONE = auto()  # which stood for the default
    TWO_BATCH_SIZES = auto()
    STRING = auto()  # one of `STRINGS`
    AUTO_REDUCTION = auto()
    HARD_SIGMOID = auto()
    INPUT_LENGTH = auto()
    CAPITALS = auto()


class Problem(NamedTuple):
    trouble: Trouble
    parameter: str
    node: ast.expr | None  # the argument's value
    default: str = ""


def problems(call: KerasCall) -> list[Problem]:
    found = [*_keywords(call), *_positions(call), *_defaults(call)]
    if not call.subclass:
        found += [*_of_input(call), *_of_compile(call), *_of_optimizer(call), *_of_layer(call), *_of_loss(call)]
    return found


def _is_old(call: KerasCall) -> bool:
    return vintage.is_for_keras_2(module_of(call.node).index)


def _keywords(call: KerasCall) -> Iterator[Problem]:
    removed = old_arguments.keywords_of(call.name)
    for keyword in call.node.keywords:
        # Keras 3 only warns of a decay, so one of zero does no harm.
        is_harmless = keyword.arg == "decay" and literal(keyword.value) == 0
        if keyword.arg in removed and not is_harmless and not _keras_calls.is_taken_on_the_way(call, keyword.arg):
            yield Problem(Trouble.KEYWORD, keyword.arg, keyword.value)


def _positions(call: KerasCall) -> Iterator[Problem]:
    parameters, same = old_arguments.order_of(call.name)
    moved = list(zip(parameters, call.positional, strict=False))[same:]
    fits = moved and len(call.positional) <= len(parameters)
    if fits and (call.name in old_arguments.ALWAYS_FAILS or _is_old(call)):
        yield from (Problem(Trouble.POSITION, name, node) for name, node in moved)


def _defaults(call: KerasCall) -> Iterator[Problem]:
    if not call.is_whole:
        return
    for needed in old_arguments.lookup(old_arguments.NEEDED, call.name):
        yield from (Problem(Trouble.DEFAULT, n, None, value) for n, value in needed.items() if not call.argument(0, n))
    for defaults in old_arguments.lookup(old_arguments.OLD_DEFAULTS, call.name):
        for name, (position, value) in defaults.items():
            if not call.argument(position, name) and not call.argument(None, "lr") and _is_old(call):
                yield Problem(Trouble.DEFAULT, name, None, value)
    if matches(old_arguments.CONV_LSTM, call.name) and not call.argument(7, "recurrent_activation") and _is_old(call):
        yield Problem(Trouble.HARD_SIGMOID, "recurrent_activation", None)


def _of_input(call: KerasCall) -> Iterator[Problem]:
    if call.name in ("Input", "layers.InputLayer"):
        name = "shape" if call.name == "Input" else "input_shape"
        shape = call.argument(0, name)
        if shape and (kinds.is_integer(shape) or {seen.kind for seen in lookup.held_by(shape)} == {"int"}):
            yield Problem(Trouble.BARE_INTEGER, name, shape)
        whole = call.argument(None, "batch_shape")
        size = call.argument(1, "batch_size")
        if isinstance(whole, ast.Tuple) and size and kinds.is_integer(size):
            yield Problem(Trouble.TWO_BATCH_SIZES, "batch_size", size)


def _of_compile(call: KerasCall) -> Iterator[Problem]:
    if call.name != "Model.compile":
        return
    for name in ("metrics", "weighted_metrics"):
        metrics = call.argument(None, name)
        if metrics and (isinstance(literal(metrics), str) or _receivers.sort_of(metrics) is Sort.METRIC):
            yield Problem(Trouble.BARE_METRIC, name, metrics)
        elif metrics:
            yield from _old_strings(name, metrics)
    if loss := call.argument(1, "loss"):
        yield from _old_strings("loss", loss)
    if (steps := call.argument(None, "steps_per_execution")) and literal(steps) is None:
        yield Problem(Trouble.NONE, "steps_per_execution", steps)


def _old_strings(parameter: str, node: ast.expr) -> Iterator[Problem]:
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        for item in node.values if isinstance(node, ast.Dict) else node.elts:
            yield from _old_strings(parameter, item)
    elif isinstance(text := literal(node), str) and text in STRINGS:
        # The project may have registered a function of its own under that name.
        yield from () if _definitions.is_defined_anywhere(node, text) else [Problem(Trouble.STRING, parameter, node)]


def _of_optimizer(call: KerasCall) -> Iterator[Problem]:
    if not matches(old_arguments.OPTIMIZER, call.name):
        return
    floats = {"learning_rate": call.argument(0, "learning_rate")}
    floats |= {"momentum": call.argument(1, "momentum")} if call.name == "optimizers.SGD" else {}
    yield from (Problem(Trouble.WHOLE_NUMBER, n, node) for n, node in floats.items() if type(literal(node)) is int)
    if (epsilon := call.argument(None, "epsilon")) and literal(epsilon) is None:
        yield Problem(Trouble.NONE, "epsilon", epsilon)


def _of_layer(call: KerasCall) -> Iterator[Problem]:
    if call.name == "activations.hard_sigmoid" and _is_old(call):
        yield Problem(Trouble.HARD_SIGMOID, "", call.node.func)
    if not matches(old_arguments.LAYER, call.name):
        return
    if call.name == "layers.BatchNormalization" and isinstance(axis := call.argument(0, "axis"), ast.List | ast.Tuple):
        yield Problem(Trouble.LISTED_AXIS, "axis", axis)
    for name in ("activation", "recurrent_activation"):
        given = call.argument(0 if (call.name, name) == ("layers.Activation", "activation") else None, name)
        if literal(given) == "hard_sigmoid" and _is_old(call):
            yield Problem(Trouble.HARD_SIGMOID, name, given)
    padding = call.argument(2, "padding") if matches(old_arguments.POOLING, call.name) else None
    if padding and any(isinstance(text, str) and not text.islower() for text in kinds.constants(padding) or ()):
        yield Problem(Trouble.CAPITALS, "padding", padding)
    length = call.argument(None, "input_length") if call.name == "layers.Embedding" else None
    is_shaped = any("input_shape" in (keyword.arg or "input_shape") for keyword in call.node.keywords)
    if length and not is_shaped and _keras_calls.start_of_sequential(call.node) and _is_old(call):
        yield Problem(Trouble.INPUT_LENGTH, "input_length", length)


def _of_loss(call: KerasCall) -> Iterator[Problem]:
    reduction = call.argument(None, "reduction") if matches(r"losses\.[A-Z]\w+", call.name) else None
    if isinstance(reduction, ast.Name) and len(bindings := bindings_of(reduction)) == 1:
        parameter, function = bindings[0], scope_of(bindings[0])
        if isinstance(parameter, ast.arg) and isinstance(function, Def):
            is_sorted_out = any(isinstance(parent(read), ast.Compare | ast.Match) for read in reads_of(parameter))
            reduction = None if is_sorted_out else signatures.defaults(function).get(parameter)
    if literal(reduction) == "auto":
        yield Problem(Trouble.AUTO_REDUCTION, "reduction", reduction)
