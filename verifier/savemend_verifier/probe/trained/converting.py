"""Makes the new file on Keras 3, and reads it back."""

from __future__ import annotations

import gc
import zlib
from typing import Any, Callable, Collection, Iterator

import h5py
import keras
import numpy as np
from keras.src.saving import saving_lib

from ..core import kinds
from . import configs, parts, placing, proving, rebuilding, stock_layers
from .files import File, Refusal

Say = Callable[[str], None]


def convert(
    file: File, new: str, factory: Callable[[], Any] | None, part: str | None, added: Collection[str], say: Say
) -> dict[str, Any]:
    say("building the model")
    parts.watch_names()
    # Keras would hold another copy of a .keras file's weights in memory, as it writes and as it reads.
    saving_lib.is_memory_sufficient = lambda model: False
    model, example = factory() if factory else (_rebuilt(file), None)
    say(f"placing {model.count_params():,} numbers")
    match = placing.fill(model, file, part, added)
    notes, doubts = _settled(model, file, match, new, is_rebuilt=not factory)
    words = [word for _, vocabulary in match.vocabularies for word in vocabulary]
    result = {"weights": len(match.pairs), "part": match.part, "notes": notes, "doubts": doubts}
    say("writing the new file, and reading it back")
    sums = _sums(model)
    write(model, new)
    if factory:
        for slot in parts.slots_of(model):
            slot.weight.assign(keras.ops.zeros_like(slot.weight))
        model.load_weights(new)
        placing.finalize(model)
    else:
        del model, match
        gc.collect()
        model = keras.saving.load_model(new, safe_mode=True)
    if _sums(model) != sums:
        raise Refusal("the new file would lose weights of this model: `savemend verify --model` says which")
    return {**result, "trials": proving.trials(model, example, words), "tolerance": proving.tolerance_of(model)}


def carry(file: File, new: str, model: Any, trials: list[tuple[Any, list[Any]]]) -> dict[str, Any]:
    """Within a run of the new code, with the old code's outputs at hand."""
    is_rebuilt = model is None
    model = _rebuilt(file) if is_rebuilt else model
    match = placing.fill(model, file)
    notes, doubts = _settled(model, file, match, new, is_rebuilt=is_rebuilt)
    errors = [proving.error_of(old, proving.outputs_of(model, inputs)) for inputs, old in trials]
    why_not = "the old code never called this model"
    proof = proving.verdict(errors, proving.tolerance_of(model), "the old code's", why_not, doubts)
    write(model, new)
    return {"weights": len(match.pairs), "notes": notes, **proof}


def _settled(model: Any, file: File, match: parts.Match, new: str, *, is_rebuilt: bool) -> tuple[list[str], list[str]]:
    """Mends what it can. Returns the notes, and the doubts that only a comparison can end."""
    if match.vocabularies and not new.endswith(".keras"):
        raise Refusal("a .weights.h5 can't hold its vocabulary: convert it to .keras")
    mended = [each for each in parts.layers_of(model) if is_rebuilt and stock_layers.mend_hard_sigmoid(each)]
    notes = match.notes + ["The weights before each hard sigmoid are scaled, which keeps its old slope."] * bool(mended)
    return notes, list(_doubts(model, mended)) if file.keras != 3 else []


def write(model: Any, path: str) -> None:
    (model.save if path.endswith(".keras") else model.save_weights)(path)


def _rebuilt(file: File) -> Any:
    if file.config is None:
        raise Refusal("it doesn't describe its model: give the migrated code with --model")
    if file.keras == 3:
        raise Refusal("Keras 3 wrote it, and loads it as it is. To carry it across a fix, give the code with --model")
    training = file.config.get("training_config")
    if file.format == "h5":
        with h5py.File(file.path, "r") as root:
            training = configs.parse(root.attrs.get("training_config", "null"))
    return rebuilding.rebuild(file.config, training)


def _sums(model: Any) -> list[int]:
    return sorted(zlib.crc32(np.ascontiguousarray(each.weight.numpy()).view("uint8")) for each in parts.slots_of(model))


def _doubts(model: Any, mended: Collection[Any]) -> Iterator[str]:
    """Where Keras 3 is known to compute something else."""
    layers = parts.layers_of(model)
    has_mask = any(kinds.inherits(each, "Masking") or getattr(each, "mask_zero", False) for each in layers)
    for layer in layers:
        if stock_layers.has_hard_sigmoid(layer) and layer not in mended and not kinds.inherits(layer, "RNN"):
            yield f"{layer.name!r} has a hard sigmoid, which is another function on Keras 3"
        if has_mask and getattr(layer, "return_sequences", False) and not layer.supports_masking:
            yield f"{layer.name!r} doesn't pass its mask on in Keras 3"
        if has_mask and kinds.inherits(layer, "Merge") and kinds.is_framework(type(layer)):
            yield f"{layer.name!r} may merge masks otherwise in Keras 3"
