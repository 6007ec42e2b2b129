"""Matches a `.weights.h5`, alone or in a `.keras`. It has no names, so the walk that wrote it is made again."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from typing import Any, Callable, Collection, Iterator, Mapping

import h5py
import keras
import numpy as np

from ..core import kinds
from . import configs, names, parts
from .files import File, Refusal
from .parts import Match, Stored

_LAYER_LISTS = ("layers", "_layer_checkpoint_dependencies", "_operations", "operations")
_OF_TRAINING = ("optimizer", "metrics", "_metrics", "compiled_metrics", "compiled_loss")
Assets = Callable[[str], "bytes | None"]


class Walk:
    def __init__(self, file: File, assets: Assets, added: Collection[str]) -> None:
        self._file, self._assets, self._added = file, assets, added

    def match(self, root: Any, model: Any) -> Match:
        # A layer is filed where the walk first meets it. Keras 2.15 walks backwards, and the others forwards.
        for is_backwards in (True, False):
            self._match, self._is_backwards = Match(), is_backwards
            self._visited: set[int] = set()
            self._layer(root, model, self._file.config)
            if not self._match.unplaced and len(self._match.pairs) == len(self._match.stored):
                break
        if "optimizer" in root and len(root["optimizer"].get("vars", ())) > 2:
            self._match.notes.append("The optimizer's state is left out, since this format doesn't say whose it is.")
        return self._match

    def _layer(self, group: Any, layer: Any, config: Any) -> None:
        self._visited.add(id(layer))
        self._own_weights(group, layer)
        self._vocabulary(group, layer)
        for name, inner in sorted(group.items(), reverse=self._is_backwards):
            value = getattr(layer, name, None)
            if name in _LAYER_LISTS and isinstance(layer, keras.Model):
                self._layer_list(inner, layer, config)
            elif name != "vars" and name not in _OF_TRAINING:
                self._value(inner, value, _config_of(value, name, config))

    def _value(self, group: Any, value: Any, config: Any = None) -> None:
        if kinds.is_layer(value):
            self._layer(group, value, config)
        elif isinstance(value, (list, tuple, Mapping)):
            items = value.values() if isinstance(value, Mapping) else value
            self._container(group, [(_word(each), each, None) for each in items])
        elif not (kinds.is_training_state(value) or kinds.inherits(value, "SeedGenerator")):
            self._match.stored += _all_under(group)

    def _container(self, group: Any, items: list[tuple[str, Any, Any]]) -> None:
        """Its entries are named by class, and numbered in order."""
        entries = {(word, max(number, 0)): group[name] for name in group for word, number in [names.step_of(name)]}
        counts: Counter[str] = Counter()
        for word, item, config in items:
            if self._file.keras == 3 or id(item) not in self._visited:
                word = "model" if word == "functional" else word
                if (word, counts[word]) in entries:
                    self._value(entries.pop((word, counts[word])), item, config)
                counts[word] += 1
        self._match.stored += [each for entry in entries.values() for each in _all_under(entry)]

    def _layer_list(self, group: Any, model: Any, config: Any) -> None:
        if parts.is_graph(model) and config and config["class_name"] in configs.GRAPHS:
            return self._container(group, _as_in_config(model, config))
        layers = model.layers if parts.is_graph(model) or self._file.keras == 3 else _as_keras_2_lists(model)
        if parts.is_graph(model) and self._file.keras == 2 and parts.may_be_reordered(model, layers):
            raise Refusal(
                f"the file has no names, and {model.name!r} has parallel layers of one shape, whose order a rewrite "
                "may have changed. Use a file of another format"
            )
        return self._container(group, [(names.class_word(each), each, None) for each in layers])

    def _own_weights(self, group: Any, layer: Any) -> None:
        entries = group.get("vars", {})
        stored = [_stored(entries[key]) for key in sorted(entries, key=lambda key: (len(key), key))]
        weights = [each for each in parts.own_weights(layer) if each.name not in self._added]
        if kinds.inherits(layer, "RNN"):
            stored = stored[: len(weights)]  # the rest is the state between batches
        self._match.stored += stored
        # After a fix, a layer may have weights that its file lacks. Only one choice of them may fit.
        choices = itertools.islice(itertools.combinations(weights, len(stored)), 10_000)
        fitting = [each for each in choices if [tuple(w.shape) for w in each] == [s.shape for s in stored]]
        if len(fitting) == 1:
            self._match.pairs.update(zip(map(id, fitting[0]), stored))
        elif fitting:
            choice = ", ".join(each.name for each in weights)
            raise Refusal(f"the file lacks some weight of {layer.name!r}: name it with --added, from among {choice}")

    def _vocabulary(self, group: Any, layer: Any) -> None:
        content = self._assets(f"assets{group.name}/vocabulary.txt")
        if content and kinds.inherits(layer, "IndexLookup", "TextVectorization") and "_lookup" not in group.name:
            words = content.decode().split("\n")
            is_numbers = kinds.inherits(layer, "IntegerLookup")
            self._match.vocabularies.append((layer, list(map(int, words)) if is_numbers else words))


def _word(item: Any) -> str:
    return "container" if isinstance(item, (list, tuple, Mapping)) else names.class_word(item)


def _config_of(value: Any, name: str, config: Any) -> Any:
    found = config["config"].get(name) if config and isinstance(config.get("config"), dict) else None
    return found if parts.is_graph(value) and isinstance(found, dict) and "class_name" in found else None


def _as_in_config(model: Any, config: Any) -> list[tuple[str, Any, Any]]:
    entries = configs.graph_layers(config)
    words = [each["class_name"].rpartition(">")[2].lower().replace("_", "") for each in entries]
    old = [(n, each.get("name") or each["config"].get("name", ""), words[n]) for n, each in enumerate(entries)]
    layers = dict(names.pair_layers(old, [(each, names.class_word(each)) for each in model.layers]))
    return [(words[number], layers.get(number), each) for number, each in enumerate(entries)]


def _as_keras_2_lists(model: Any) -> list[Any]:
    """By attribute, with lists flattened and dicts sorted. Keras 3 goes by the time of tracking."""
    kerass = vars(keras.Model())
    own = [value for name, value in vars(model).items() if name not in kerass and not name.startswith("_self_")]
    return list({id(each): each for each in _flattened(own)}.values())


def _flattened(value: Any) -> Iterator[Any]:
    if kinds.is_layer(value):
        yield value
    elif isinstance(value, (list, tuple, Mapping)):
        for each in [value[key] for key in sorted(value, key=str)] if isinstance(value, Mapping) else value:
            yield from _flattened(each)


def _stored(data: Any) -> Stored:
    return Stored(data.name.lstrip("/"), "", data.shape, functools.partial(np.asarray, data))


def _all_under(item: Any) -> list[Stored]:
    return (
        [_stored(item)] if isinstance(item, h5py.Dataset) else [s for each in item.values() for s in _all_under(each)]
    )
