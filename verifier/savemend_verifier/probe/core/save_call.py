"""One save that the program made, with the means to make it again and to read it back."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass, field
from typing import Any

from . import kinds, seeds
from .patching import Arguments

IN_MEMORY = "no save"  # the `call` of a check of a model that the program only trains or runs
FILE_NAMES = {"keras": "model.keras", "h5": "model.h5", "weights-h5": "model.weights.h5"}


@dataclass
class SaveCall:
    call: str
    scope: str  # model, weights, export or checkpoint
    format: str
    subject: Any
    target: Any
    arguments: Arguments
    error: Exception | None = None
    signatures: dict[str, Any] = field(default_factory=dict)
    untracked_captures: list[Any] = field(default_factory=list)
    tracked_handles: set[int] | None = None  # the ids of what a SavedModel did hold, when it failed for the rest

    @property
    def is_weights_only(self) -> bool:
        return self.scope in ("weights", "checkpoint")

    @property
    def is_keras_format(self) -> bool:
        return self.format in FILE_NAMES

    @property
    def target_name(self) -> str:
        is_path = isinstance(self.target, (str, bytes, os.PathLike))
        return os.fsdecode(self.target) if is_path else f"<{type(self.target).__name__}>"

    def save_again(self, folder: str) -> str:
        """Make the same save, of the weights as they are now, into another folder."""
        name = os.path.basename(self.target_name.rstrip("/"))
        if name in ("", ".", "..") or name.startswith("<") or self.call == IN_MEMORY:
            name = FILE_NAMES.get(self.format, "model")
        path = os.path.join(folder, name)
        if self.scope == "checkpoint":
            self.subject.write(path)
        else:
            with seeds.numbered():
                self.arguments.call(**{self.arguments.names[1]: path})
        return path

    def restore(self, path: str) -> None:
        restore(self.subject, path)


def restore(subject: Any, path: str) -> None:
    """With the framework's own loader, as in `save_again`: an override may want a folder, or files of its own."""
    import tensorflow as tf

    if os.path.isfile(unzipped := os.path.join(path, FILE_NAMES["weights-h5"])):  # load_weights takes no folder
        path = unzipped
    load = kinds.frameworks_own(subject, "load_weights" if kinds.is_layer(subject) else "read")
    # Keras 2 can load into distributed variables only within their strategy's scope.
    strategy = None if tf.distribute.has_strategy() else getattr(subject, "_distribution_strategy", None)
    with strategy.scope() if strategy else contextlib.nullcontext():
        status = load(subject, path)
    if hasattr(status, "expect_partial"):
        status.expect_partial()
