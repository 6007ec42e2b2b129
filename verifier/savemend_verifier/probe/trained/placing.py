"""Fills a model from a file: completely and one to one, or not at all."""

from __future__ import annotations

import contextlib
import os
import tempfile
import zipfile
from typing import Any, Collection, Iterator, Sequence

import h5py

from ..core import kinds
from . import attributes, files, legacy, moments, parts, saved_models
from .checkpoints import Checkpoint
from .files import File, Refusal
from .parts import Match

MOST_LISTED = 8


def fill(model: Any, file: File, part: str | None = None, added: Collection[str] = ()) -> Match:
    with _matched(model, file, part, added) as match:
        slots = parts.slots_of(model)
        empty = [each for each in slots if id(each.weight) not in match.pairs]
        # Only a layer of the project's can have gained a weight by a fix, and only Keras 3 was losing any.
        new = [each for each in empty if each.weight.name in added or (file.keras == 3 and _is_projects(each))]
        is_one_to_one = len({each.key for each in match.pairs.values()}) == len(match.pairs)
        if match.unplaced or len(empty) > len(new) or not is_one_to_one or not match.pairs:
            old = [f"{each.key} {each.shape}" for each in match.unplaced]
            raise Refusal(
                f"its weights and the model's don't pair up one to one.\n  Only in the file: {_listed(old)}\n"
                f"  Only in the model: {_listed(empty)}"
            )
        for slot in (each for each in slots if id(each.weight) in match.pairs):
            slot.weight.assign(match.pairs[id(slot.weight)].read())
        match.notes += [f"{each} is not in the file, and keeps its initial value." for each in new]
        match.notes += filter(None, [moments.place(match, model)])
    _fill_vocabularies(model, match)
    finalize(model)
    return match


def finalize(model: Any) -> None:
    for layer in parts.layers_of(model):
        if kinds.inherits(layer, "Normalization"):
            layer.finalize_state()


def _is_projects(slot: parts.Slot) -> bool:
    return not all(kinds.is_framework(type(each)) for each in slot.owners)


def _listed(things: Sequence[Any]) -> str:
    more = f", and {len(things) - MOST_LISTED} more" if len(things) > MOST_LISTED else ""
    return ", ".join(map(str, things[:MOST_LISTED])) + more or "none"


@contextlib.contextmanager
def _matched(model: Any, file: File, part: str | None, added: Collection[str]) -> Iterator[Match]:
    if file.format == "checkpoint":
        yield Checkpoint(file.path).match(model, part)
    elif file.format == "saved-model":
        match = Checkpoint(os.path.join(file.path, "variables", "variables")).match(model, part)
        match.vocabularies = saved_models.vocabularies(file, model)
        yield match
    elif file.format == "keras":
        with zipfile.ZipFile(file.path) as archive, tempfile.TemporaryDirectory() as folder:
            # HDF5 seeks back and forth, which is slow within an archive.
            path, held = archive.extract(files.WEIGHTS_MEMBER, folder), set(archive.namelist())
            with h5py.File(path, "r") as root:
                files.require_contained(root, os.path.getsize(path))
                walk = attributes.Walk(file, lambda name: archive.read(name) if name in held else None, added)
                yield walk.match(root, model)
    else:
        with h5py.File(file.path, "r") as root:
            walk = attributes.Walk(file, lambda name: None, added)
            yield legacy.match(root, model) if file.format == "h5" else walk.match(root, model)


def _has_already(layer: Any, words: list[Any]) -> bool:
    is_given = getattr(layer, "_lookup_layer", layer)._has_input_vocabulary
    return bool(is_given) and words in (layer.get_vocabulary(), layer.get_vocabulary(include_special_tokens=False))


def _fill_vocabularies(model: Any, match: Match) -> None:
    match.vocabularies = [(layer, words) for layer, words in match.vocabularies if not _has_already(layer, words)]
    found = {id(layer): words for layer, words in match.vocabularies}
    for layer in parts.lookups_of(model):
        lookup = getattr(layer, "_lookup_layer", layer)
        if lookup._has_input_vocabulary and id(layer) not in found:
            match.notes.append(f"The vocabulary of {layer.name!r} is the one that it was made with.")
        elif id(layer) not in found:
            raise Refusal(f"it lacks the vocabulary of {layer.name!r}: give the layer its `vocabulary` in --model")
        elif lookup.output_mode == "tf_idf":
            raise Refusal(f"the TF-IDF weights of {layer.name!r} can't be carried over")
        else:
            layer.set_vocabulary(found[id(layer)])
