"""Builds a Keras 3 model from a Keras 2 config, of stock layers only."""

from __future__ import annotations

import contextlib
from typing import Any

import keras

from . import configs, stock_layers, tensor_ops
from .files import Refusal

_CONSTANT = "_CONSTANT_VALUE"


class Builder:
    def __init__(self) -> None:
        self._shared: dict[Any, Any] = {}

    def layer(self, entry: dict[str, Any]) -> Any:
        key = entry.get("shared_object_id") or object()
        if key not in self._shared:
            if entry["class_name"] == "Sequential":
                self._shared[key] = self._sequential(entry)
            elif entry["class_name"] in configs.GRAPHS and "input_layers" in entry.get("config", ()):
                self._shared[key] = _Graph(entry["config"], self).model()
            else:
                self._shared[key] = stock_layers.make({"config": {}, **entry}, self.layer)
        return self._shared[key]

    def _sequential(self, entry: dict[str, Any]) -> Any:
        entries = configs.graph_layers(entry)
        own = entry["config"] if isinstance(entry["config"], dict) else {}
        first = {"batch_input_shape": own.get("build_input_shape"), **entries[0]["config"], "name": None}
        layers = [self.layer(each) for each in entries if each["class_name"] != "InputLayer"]
        start = [_input(first)] if first["batch_input_shape"] else []
        return keras.Sequential([*start, *layers], name=own.get("name", "sequential").replace("/", "_"))


def _input(config: dict[str, Any]) -> Any:
    if config.get("ragged"):
        raise Refusal("it takes a ragged input: give the migrated code with --model")
    name, dtype = config["name"] and config["name"].replace("/", "_"), config.get("dtype")
    return keras.Input(batch_shape=config["batch_input_shape"], dtype=dtype, sparse=config.get("sparse"), name=name)


class _NotYet(Exception):
    """A call needs a tensor that a later one makes."""


class _Graph:
    def __init__(self, config: dict[str, Any], builder: Builder) -> None:
        self._config, self._builder = config, builder
        self._entries = {each["name"]: each for each in config["layers"]}
        self._layers: dict[str, Any] = {}
        self._results: dict[str, list[Any]] = {name: [] for name in self._entries}

    def model(self) -> Any:
        waiting = {}
        for name, entry in self._entries.items():
            if entry["class_name"] == "InputLayer":
                self._results[name].append(_input(entry["config"]))
            elif entry["class_name"] not in configs.OPS:
                self._layers[name] = self._builder.layer(entry)
            waiting[name] = list(entry["inbound_nodes"])
        while left := sum(map(len, waiting.values())):
            for name, calls in waiting.items():
                with contextlib.suppress(_NotYet):
                    while calls:
                        self._results[name].append(self._call(name, calls[0]))
                        del calls[0]
            if left == sum(map(len, waiting.values())):
                raise Refusal("its config is damaged: some layers have no inputs")
        inputs, outputs = (_single(self._resolved(self._config[key])) for key in ("input_layers", "output_layers"))
        return keras.Model(inputs, outputs, name=self._config["name"].replace("/", "_"))

    def _call(self, name: str, node: Any) -> Any:
        entry, links = self._entries[name], self._links(node)
        keywords = {key: self._resolved(value) for key, value in (links[0][3] if len(links[0]) > 3 else {}).items()}
        given = self._resolved(node)
        if entry["class_name"] in configs.OPS:
            return tensor_ops.apply(entry["config"].get("function", name), given, keywords)
        layer, given = self._layers[name], _single(given)
        if isinstance(layer, (keras.layers.RNN, keras.layers.Bidirectional)) and isinstance(given, list):
            given, keywords["initial_state"] = given[0], given[1:]
        return layer(given, **keywords)

    def _is_link(self, value: Any) -> bool:
        is_shaped = isinstance(value, (list, tuple)) and len(value) in (3, 4) and isinstance(value[0], str)
        return is_shaped and (value[0] in self._entries or value[0] == _CONSTANT)

    def _links(self, value: Any) -> list[Any]:
        inner = value.values() if isinstance(value, dict) else value
        return [value] if self._is_link(value) else [link for each in inner for link in self._links(each)]

    def _resolved(self, value: Any) -> Any:
        if self._is_link(value):
            return value[2] if value[0] == _CONSTANT else self._tensor(*value[:3])
        if isinstance(value, dict):
            return {key: self._resolved(each) for key, each in value.items()}
        return list(map(self._resolved, value)) if isinstance(value, (list, tuple)) else value

    def _tensor(self, name: str, call: int, position: int) -> Any:
        entry = self._entries[name]
        # Keras 2 counts an inner model's own graph as its first call, if it had one when it was made.
        call -= entry["class_name"] in configs.GRAPHS and self._counts_from_one(name)
        if call >= len(self._results[name]):
            raise _NotYet
        return keras.tree.flatten(self._results[name][call])[position]

    def _counts_from_one(self, name: str) -> bool:
        entry = self._entries[name]
        first = configs.graph_layers(entry)[0]
        return bool(entry["class_name"] != "Sequential" or "batch_input_shape" in first["config"])


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def rebuild(config: dict[str, Any], training: Any) -> Any:
    model = Builder().layer(config)
    if not isinstance(model, keras.Model) or not model.built:
        raise Refusal("it doesn't give the shape of its inputs: give the migrated code with --model")
    _compile(model, training or {})
    return model


def _compile(model: Any, training: dict[str, Any]) -> None:
    """Only what needs no class of the project's, and can't mean something else now."""
    loss, old = training.get("loss"), training.get("optimizer_config") or {}
    name, settings = old.get("class_name", "").rpartition(">")[2], old.get("config", {})
    is_plain = (
        isinstance(loss, str) and loss in (*vars(keras.losses), "mae", "mse") and not training.get("loss_weights")
    )
    if is_plain and name in ("Adam", "AdamW", "RMSprop", "SGD") and not settings.get("decay"):
        cls = getattr(keras.optimizers, name)
        known = cls().get_config()
        if "learning_rate" in settings and not any(isinstance(each, dict) for each in settings.values()):
            model.compile(cls(**{key: value for key, value in settings.items() if key in known}), loss)
