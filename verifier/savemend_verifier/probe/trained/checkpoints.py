"""Matches a TensorFlow checkpoint, alone or in a SavedModel, by the attribute paths of its object graph."""

from __future__ import annotations

import contextlib
import functools
from typing import Any, Iterator, Mapping

import keras
import tensorflow as tf
from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

from ..core import kinds
from . import names, parts
from .files import Refusal
from .parts import Match, Stored

_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
_IN_A_GRAPH = "layer_with_weights-"
# These lead to no weight, or only to those that have a path of their own.
_ASIDE = {"keras_api", "signatures", "save_counter", "_random_generator", "states", "_states", "metrics"}
_ASIDE |= {"variables", "trainable_variables", "non_trainable_variables", "regularization_losses", "layer_metrics"}
MOST_DEPTH = 3  # at which a checkpoint may hold the model


class Checkpoint:
    def __init__(self, prefix: str) -> None:
        self._reader = tf.train.load_checkpoint(prefix)
        self._shapes = self._reader.get_variable_to_shape_map()
        if _GRAPH_KEY not in self._shapes:
            raise Refusal("it is a checkpoint of TensorFlow 1, which doesn't say what its variables belong to")
        self._nodes = TrackableObjectGraph.FromString(self._reader.get_tensor(_GRAPH_KEY)).nodes

    def match(self, model: Any, part: str | None) -> Match:
        slots = parts.slots_of(model)
        places = [(path, node) for path, node in self._places(0, ()) if part is None or path == part]
        if not places:
            raise Refusal(f"it has no part {part!r}, but has {', '.join(path for path, _ in self._places(0, ()))}")
        matches = [self._match_at(path, node, model, slots) for path, node in places if self._may_be(node, slots)]
        whole = [each for each in matches if len(each.pairs) == len(slots) and not each.unplaced]
        # A holder of nothing but the model gives the same pairs. The model itself comes after it.
        different = {frozenset(each.key for each in match.stored): match for match in whole}
        if len(different) > 1:
            choice = ", ".join(each.part for each in different.values())
            raise Refusal(f"several of its parts fit the model: choose with --part from among {choice}")
        tried = [*different.values()] or matches or [self._match_at(*places[0], model, slots)]
        best = max(tried, key=lambda each: (len(each.pairs), -len(each.unplaced)))
        own = {each.key for each in best.stored}
        if others := sorted({each.key.partition("/")[0] for each in self._under(0) if each.key not in own}):
            best.notes.append(f"Left out, as no part of the model: {', '.join(others)}.")
        best.optimizer = list(self._optimizer_state(own))
        return best

    def _may_be(self, node: int, slots: list[parts.Slot]) -> bool:
        return len(self._under(node)) == len(slots)

    def _places(self, node: int, path: tuple[str, ...]) -> Iterator[tuple[str, int]]:
        if self._variable(node) is None and self._under(node):
            yield "/".join(path), node
            for name, child in self._children(node).items() if len(path) < MOST_DEPTH else ():
                yield from (
                    ()
                    if child == node or name.startswith(("layer-", _IN_A_GRAPH))
                    else self._places(child, (*path, name))
                )

    def _match_at(self, path: str, node: int, model: Any, slots: list[parts.Slot]) -> Match:
        found = Match(stored=self._under(node), part=path)
        self._pair(node, model, found.pairs, set())
        # A fix may have renamed an attribute, or moved a layer to another.
        left = [each for each in slots if id(each.weight) not in found.pairs]
        found.pairs.update(names.pair_weights(found.unplaced, left))
        return found

    def _children(self, node: int) -> dict[str, int]:
        children = {each.local_name: each.node_id for each in self._nodes[node].children}
        return {name: each for name, each in children.items() if name not in _ASIDE and not self._trains(each)}

    def _trains(self, node: int) -> bool:
        """Whether it is an optimizer or a metric."""
        names = {each.local_name for each in self._nodes[node].children} - _ASIDE - {"_init_input_shape"}
        is_optimizer = bool(self._nodes[node].slot_variables or names & {"_iterations", "iter", "base_optimizer"})
        return is_optimizer or names == {"total", "count"} or bool(names & {"true_positives", "total_cm"})

    def _variable(self, node: int) -> Stored | None:
        for each in self._nodes[node].attributes:
            if each.name == "VARIABLE_VALUE":
                key, read = each.checkpoint_key, functools.partial(self._reader.get_tensor, each.checkpoint_key)
                return Stored(key.partition("/.ATTRIBUTES")[0], each.full_name, tuple(self._shapes[key]), read)
        return None

    def _under(self, node: int) -> list[Stored]:
        nodes, seen = [node], {node}
        for each in nodes:
            new = [child for child in dict.fromkeys(self._children(each).values()) if child not in seen]
            seen.update(new)
            nodes += new
        return list(filter(None, map(self._variable, nodes)))

    def _pair(self, node: int, value: Any, pairs: dict[int, Stored], seen: set[int]) -> None:
        if value is None or node in seen:
            return
        seen.add(node)
        stored, children = self._variable(node), self._children(node)
        if stored and isinstance(value, keras.Variable) and tuple(value.shape) == stored.shape:
            pairs.setdefault(id(value), stored)
        for name, child in children.items():
            self._pair(child, _member(value, name), pairs, seen)
        if parts.is_graph(value):
            listed = sorted((int(name[len(_IN_A_GRAPH) :]), n) for name, n in children.items() if _IN_A_GRAPH in name)
            for child, layer in self._graph_layers([n for _, n in listed if self._under(n)], value):
                self._pair(child, layer, pairs, seen)

    def _graph_layers(self, nodes: list[int], model: Any) -> list[tuple[int, Any]]:
        """Their position is all that the graph gives, so it counts only where names are lacking, or it can't change."""
        slots = [(layer, parts.slots_of(layer)) for layer in model.layers]
        layers = [layer for layer, own in slots if own]
        if len(nodes) == len(layers) and parts.has_sure_order(model, layers):
            return list(zip(nodes, layers))
        homes = {each.key: node for node in reversed(nodes) for each in self._under(node)}
        stored = list({each.key: each for node in nodes for each in self._under(node)}.values())
        pairs = names.pair_weights(stored, parts.slots_of(model))
        votes = {
            id(layer): {homes[pairs[id(s.weight)].key] for s in own if id(s.weight) in pairs} for layer, own in slots
        }
        found = [(min(votes[id(layer)]), layer) for layer in layers if len(votes[id(layer)]) == 1]
        nameless = [layer for layer in layers if not votes[id(layer)]]
        others = [node for node in nodes if not any(node in each for each in votes.values())]
        is_sure = len(others) == len(nameless) and not parts.may_be_reordered(model, nameless)
        return found + list(zip(others, nameless)) if is_sure else found

    def _optimizer_state(self, own: set[str]) -> Iterator[Stored]:
        """Under the names that a legacy `.h5` gives them."""
        optimizers = [node for node in self._nodes if {"_iterations", "iter"} & {c.local_name for c in node.children}]
        for node in optimizers if len(optimizers) == 1 else ():
            for child in node.children:
                nodes = [each.node_id for each in self._nodes[child.node_id].children] or [child.node_id]
                yield from filter(None, map(self._variable, nodes))
            for slot in node.slot_variables:
                weight, value = map(self._variable, (slot.original_variable_node_id, slot.slot_variable_node_id))
                if weight and value and weight.key in own:
                    yield value._replace(name=f"{value.name.partition('/')[0]}/{weight.name}/{slot.slot_name}")


def _member(value: Any, name: str) -> Any:
    if isinstance(value, Mapping):
        return value.get(name)
    if isinstance(value, (list, tuple)) and name.isdigit():
        return value[int(name)] if int(name) < len(value) else None
    if name == "depthwise_kernel" and kinds.inherits(value, "BaseDepthwiseConv"):
        return value.kernel
    if kinds.inherits(value, "Normalization"):
        name = {"mean": "adapt_mean", "variance": "adapt_variance"}.get(name, name)
    with contextlib.suppress(Exception):  # a property may raise anything
        return None if name.startswith("__") or not kinds.is_module(value) else getattr(value, name)
    return None
