"""A model's config as plain data, whichever format and release wrote it."""

from __future__ import annotations

import json
from typing import Any, Iterator

GRAPHS = ("Functional", "Model", "Sequential")
OPS = ("TFOpLambda", "SlicingOpLambda", "InstanceProperty", "InstanceMethod", "ClassMethod", "TensorFlowOpLayer")
_HOLDERS = ("layers", "layer", "backward_layer", "cell", "cells")


def parse(text: str | bytes) -> Any:
    return json.loads(text, object_hook=_plain)


def _plain(value: dict[str, Any]) -> Any:
    """Drops the names of modules, so that nothing can import them."""
    if value.get("class_name") in ("__tuple__", "TensorShape"):
        items = value.get("items", value.get("config"))
        return items and tuple(items["value"] if isinstance(items, dict) else items)
    if value.get("class_name") == "__ellipsis__":
        return ...
    if value.get("class_name") == "function" and value.get("module") == "builtins":
        return value["config"]
    if "class_name" in value and "config" in value:
        name = value.get("registered_name") or ""
        value = {key: each for key, each in value.items() if key not in ("module", "registered_name")}
        return {**value, "class_name": name} if ">" in name else value
    return value


def layers_in(config: Any) -> Iterator[dict[str, Any]]:
    """At any depth, the model itself included."""
    if isinstance(config, (list, tuple)):
        for each in config:
            yield from layers_in(each)
    elif isinstance(config, dict) and "class_name" in config:
        yield config
        inner = config.get("config") or {}
        yield from layers_in([inner.get(key) for key in _HOLDERS] if isinstance(inner, dict) else inner)


def graph_layers(config: dict[str, Any]) -> list[dict[str, Any]]:
    inner = config["config"]
    return list(inner["layers"] if isinstance(inner, dict) else inner)  # a list, before Keras 2.2.3
