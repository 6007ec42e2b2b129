"""Pickles a model as the calls that make it, so that unpickling gives a newly built one, with none of its state."""

from __future__ import annotations

import contextlib
import io
import pickle
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from ..core import frames, kinds, origins, recipes
from . import objects, pickling
from .blame import Routes


class Outline(NamedTuple):
    """What two models have in common if one is a new build of the other."""

    layers: list[tuple[str, str]]  # the class and the precision of each
    weights: Counter[tuple[Any, ...]]


class Blueprint(NamedTuple):
    pickled: bytes
    obstacle: str | None
    outline: Outline
    trainable: list[bool]  # of each layer. Keras 2 orders the weights in an .h5 file by it.
    is_whole: bool  # False if the program changed an inner layer, which its owner's constructor makes unchanged
    given: set[int]  # the ids, in the program's process, of the arrays that the calls are given

    def build(self) -> Any:
        if self.obstacle:
            raise pickling.NotCarried(self.obstacle)
        return pickle.loads(self.pickled)

    def freeze(self, model: Any) -> None:
        layers = _layers(Routes(model))
        if len(layers) == len(self.trainable):
            for layer, trainable in zip(layers, self.trainable):
                if layer.trainable != trainable:
                    layer.trainable = trainable


def of(model: Any, routes: Routes) -> Blueprint:
    file = io.BytesIO()
    modules = [value for value in routes.values() if kinds.is_module(value)]
    pickler = _Pickler(file, {origins.serial_of(module) for module in modules})
    obstacle = None
    try:
        pickler.dump(model)
    except Exception as error:  # the program's objects can raise anything
        obstacle = f"its arguments can't be carried into a new process: {frames.describe(error)}"
    is_whole = all(id(module) in pickler.made or not pickler.assignments(module) for module in modules)
    trainable = [layer.trainable for layer in _layers(routes)]
    return Blueprint(file.getvalue(), obstacle, outline(routes), trainable, is_whole, pickler.arrays)


def outline(routes: Routes) -> Outline:
    weights = [v for v in routes.values() if isinstance(v, tf.Variable) and routes.is_own_state(v)]
    return Outline(
        [(type(layer).__name__, str(layer.compute_dtype)) for layer in _layers(routes)],
        Counter(tuple(weight.shape) for weight in weights),
    )


def _layers(routes: Routes) -> list[Any]:
    """Each before its parts."""
    outermost = [
        value
        for value in routes.values()
        if kinds.is_layer(value)
        and not routes.is_global(value)
        and not any(kinds.is_layer(s.value) or kinds.is_training_state(s.value) for s in routes.route(value)[:-1])
    ]
    every = (layer for model in outermost for layer in model._flatten_layers())
    return [layer for layer in every if kinds.is_layer(layer) and not kinds.inherits(layer, "InputLayer")]


class _Pickler(pickling.Pickler):
    def __init__(self, file: io.BytesIO, parts: set[int]) -> None:
        super().__init__(file, pickling.PROTOCOL)
        self.made: set[int] = set()
        self.arrays: set[int] = set()
        self._parts = parts
        self._listed: set[int] = set()

    def assignments(self, module: Any) -> dict[str, Any]:
        """Those that no constructor of the model's own parts will repeat."""
        names = (name for name, makers in recipes.of(module).assigned.items() if makers.isdisjoint(self._parts))
        return {name: getattr(module, name) for name in names if hasattr(module, name)}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) or kinds.inherits(value, "EagerTensor"):
            self.arrays.add(id(value))
        elif kinds.inherits(value, "KerasTensor"):
            operation, node, position = value._keras_history
            return _output, (self._in_order(operation._inbound_nodes[node]), position)
        elif kinds.inherits(value, "Node"):
            return _reduce_node(value)
        elif kinds.inherits(value, "Variable", "KerasVariable"):
            cls = tf.Variable if isinstance(value, tf.Variable) else type(value)
            return _variable, (cls, tuple(value.shape), tf.as_dtype(value.dtype).name, value.trainable)
        elif kinds.inherits(value, "StaticHashTable"):
            return _table, (*value.export(), value.default_value)
        elif kinds.inherits(value, "ListWrapper", "TrackedList"):
            return list, (list(value),)
        elif kinds.inherits(value, "_DictWrapper", "TrackedDict"):
            return dict, (dict(value),)
        elif kinds.is_training_state(value) or kinds.inherits(value, "SeedGenerator", "TFOpLambda"):
            with contextlib.suppress(NotImplementedError):
                return type(value).from_config, (value.get_config(),)
        elif _has_recipe(value):
            self.made.add(id(value))
            state = (self.assignments(value), _given_vocabulary(value))
            return _construct, (type(value), *_arguments(value)), state, None, None, _finish
        return super().reducer_override(value)

    def _in_order(self, last: Any) -> list[Any]:
        """The node after those that it needs. Reached by recursion, a deep graph would overflow the stack."""
        ordered, pending = [], [(parent, False) for parent in last.parent_nodes]
        while pending:
            node, is_ready = pending.pop()
            if is_ready:
                ordered.append(node)
            elif id(node) not in self._listed:
                self._listed.add(id(node))
                pending += [(node, True), *((parent, False) for parent in node.parent_nodes)]
        return [*ordered, last]


def _has_recipe(value: Any) -> bool:
    is_plain = type(value).__name__ == "AutoTrackable"
    return is_plain or kinds.is_module(value) or kinds.inherits(value, "Operation", "Checkpoint")


def _arguments(made: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    recipe = recipes.of(made)
    if kinds.inherits(made, "Sequential") and kinds.is_framework(type(made)):  # it grows by `add`
        layers = [layer for layer in made.layers if not kinds.inherits(layer, "InputLayer")]
        inputs = [layer for layer in made._flatten_layers(recursive=False) if kinds.inherits(layer, "InputLayer")]
        return ([*inputs[:1], *layers],), {"name": made.name}
    if kinds.inherits(made, "Checkpoint"):
        # Whoever loads a model to use it has no optimizer and no iterator.
        return recipe.args, {name: part for name, part in recipe.kwargs.items() if _holds_weights(part)}
    return recipe.args, recipe.kwargs


def _holds_weights(part: Any) -> bool:
    steps = objects.walk(part, lambda step: not kinds.is_training_state(step.value))
    return any(kinds.is_module(step.value) or kinds.inherits(step.value, "Variable", "KerasVariable") for step in steps)


def _given_vocabulary(layer: Any) -> list[Any]:
    """One that `set_vocabulary` or a load gave, and so comes from outside the run."""
    recipe = recipes.of(layer)
    if not kinds.inherits(layer, "IndexLookup", "TextVectorization") or recipe.is_adapted:
        return []
    return [] if recipe.kwargs.get("vocabulary") is not None else layer.get_vocabulary(include_special_tokens=False)


def _reduce_node(node: Any) -> Any:
    if hasattr(node, "operation"):
        operation, args, kwargs = node.operation, node.arguments.args, node.arguments.kwargs
    else:
        operation, args, kwargs = node.layer, node.call_args, node.call_kwargs
    return (_input, (operation,)) if node.is_input else (_apply, (operation, args, kwargs))


def _construct(cls: type, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return cls(*args, **kwargs)


def _finish(made: Any, state: tuple[dict[str, Any], list[Any]]) -> None:
    assigned, vocabulary = state
    for name, value in assigned.items():
        setattr(made, name, value)
    if vocabulary:
        made.set_vocabulary(vocabulary)


def _input(layer: Any) -> list[Any]:
    return [layer.output]


def _apply(operation: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return tf.nest.flatten(operation(*args, **kwargs))


def _output(results: list[list[Any]], position: int) -> Any:
    return results[-1][position]


def _variable(cls: Any, shape: tuple[int, ...], dtype: str, trainable: bool) -> Any:
    return cls(tf.zeros(shape, dtype), dtype=dtype, trainable=trainable)


def _table(keys: Any, values: Any, default: Any) -> Any:
    return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(keys, values), default)
