"""The layers and weights of the new model, and the old weights that are to fill them."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, NamedTuple

import keras

from ..core import kinds, patching

_serials = itertools.count()
_automatic: dict[str, int] = {}  # when each automatic name was given


class Stored(NamedTuple):
    key: str  # its own in the file
    name: str  # Keras 2's, with the layers around it, if the file has that
    shape: tuple[int, ...]
    read: Callable[[], Any]


class Slot(NamedTuple):
    weight: Any
    owners: tuple[Any, ...]  # the layers around it, the outermost first

    def __str__(self) -> str:
        return "/".join([*(each.name for each in self.owners[1:]), self.weight.name]) + f" {tuple(self.weight.shape)}"


@dataclass
class Match:
    pairs: dict[int, Stored] = field(default_factory=dict)  # by the new weight's id
    stored: list[Stored] = field(default_factory=list)  # all the model's weights in the file
    optimizer: list[Stored] = field(default_factory=list)
    vocabularies: list[tuple[Any, list[Any]]] = field(default_factory=list)  # each with its layer
    part: str = ""  # where a checkpoint holds the model
    notes: list[str] = field(default_factory=list)

    @property
    def unplaced(self) -> list[Stored]:
        placed = {each.key for each in self.pairs.values()}
        return [each for each in self.stored if each.key not in placed]


def watch_names() -> None:
    """A subclass counts its names apart from its base, so only the time of naming ranks the two together."""
    patching.wrap(keras.Operation, "__init__", _note_name)


def _note_name(initialize: patching.Function, layer: Any, /, *args: Any, **kwargs: Any) -> None:
    initialize(layer, *args, **kwargs)
    if not (args or kwargs.get("name")):
        _automatic[layer.name] = next(_serials)


def serial_of(name: str) -> int | None:
    return _automatic.get(name)


def layers_of(layer: Any) -> list[Any]:
    return list(filter(kinds.is_layer, layer._flatten_layers()))


def own_weights(layer: Any) -> list[Any]:
    found = (*layer._trainable_variables, *layer._non_trainable_variables)
    return [each for each in found if not each.name.startswith(("rnn_state", "seed_generator_state"))]


def slots_of(model: Any) -> list[Slot]:
    found: dict[int, Slot] = {}
    for owners in _chains((model,)):
        for weight in own_weights(owners[-1]):
            found.setdefault(id(weight), Slot(weight, owners))
    return list(found.values())


def _chains(owners: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for layer in owners[-1]._flatten_layers(include_self=False, recursive=False):
        if kinds.is_layer(layer) and all(layer is not each for each in owners):
            yield from _chains((*owners, layer))
    yield owners


def lookups_of(model: Any) -> list[Any]:
    """Without those that a `TextVectorization` has inside."""
    found = [each for each in layers_of(model) if kinds.inherits(each, "IndexLookup", "TextVectorization")]
    inner = {id(getattr(each, "_lookup_layer", None)) for each in found}
    return [each for each in found if id(each) not in inner]


def is_graph(layer: Any) -> bool:
    return kinds.inherits(layer, "Functional", "Sequential")


def has_sure_order(model: Any, layers: list[Any]) -> bool:
    """Whether each of these layers feeds the next, so that no release and no rewrite would list them otherwise."""
    return kinds.inherits(model, "Sequential") or all(_feeds(a, b, model) for a, b in zip(layers, layers[1:]))


def _feeds(earlier: Any, later: Any, model: Any) -> bool:
    nodes = [node for level in model._nodes_by_depth.values() for node in level]
    above = [node for node in nodes if node.operation is later]
    if len(above) > 1 or sum(node.operation is earlier for node in nodes) > 1:
        return False
    seen = set(above)
    for node in above:
        new = [each for each in node.parent_nodes if each not in seen]
        seen.update(new)
        above += new
    return any(node.operation is earlier for node in above)


def may_be_reordered(model: Any, layers: list[Any]) -> bool:
    """Layers are listed by depth, and an op or a layer of the project's may stand for several ops of the old code."""
    is_stock = all(
        kinds.is_layer(each) and kinds.is_framework(type(each)) and not kinds.inherits(each, "Lambda")
        for each in getattr(model, "operations", ())
        if not getattr(each, "weights", None)
    )
    alike: dict[Any, list[Any]] = {}
    for layer in layers:
        alike.setdefault(tuple(sorted(tuple(each.shape) for each in layer.weights)), []).append(layer)
    return not is_stock and not all(has_sure_order(model, each) for key, each in alike.items() if key)
