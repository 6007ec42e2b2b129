"""Makes the old code's calls again, on the new model."""

from __future__ import annotations

from typing import Any, Iterator

import tensorflow as tf

from ..checks import inputs, outputs
from ..checks.forwards import Forward
from ..checks.state import Snapshot
from ..core import examples
from ..core.examples import Call
from .baseline import OldPass


class Replay:
    def __init__(self, old: OldPass, forward: Forward, tolerance: float) -> None:
        self.old, self.forward, self.tolerance = old, forward, tolerance
        self.calls = list(_ways_to_call(old, forward))  # the first is the one that last worked

    def run(self) -> list[Any]:
        snapshot, errors = Snapshot(), []
        for position, call in enumerate(self.calls):
            try:
                result = self.forward.run(snapshot, call)
            except Exception as error:
                errors.append(error)
            else:
                self.calls.insert(0, self.calls.pop(position))
                return result
        raise errors[0]

    def difference(self) -> str | None:
        """Only an output that is no float can have been steady by chance, as a sampled class can."""
        if all(array.dtype.kind == "f" for array in self.old.expected.arrays):
            result = self.run()
            return outputs.lasting_difference(self.old.expected, lambda: result, self.tolerance)
        return outputs.lasting_difference(self.old.expected, self.run, self.tolerance)


def pair(passes: list[OldPass], forwards: list[Forward], tolerance: float) -> list[Replay]:
    """By address, or else by class: a model that was saved itself may now be a part of an export."""
    free = {forward.address: forward for forward in forwards}
    found = {old.address: free.pop(old.address) for old in passes if old.address in free}
    for old in passes:
        namesakes = [other for other in passes if other.callee == old.callee and other.address not in found]
        alike = [address for address, forward in free.items() if type(forward.function).__name__ == old.callee]
        if old.address not in found and old.address.kind == "module" and len(alike) == len(namesakes) == 1:
            found[old.address] = free.pop(alike[0])
    replays = [Replay(old, found[old.address], tolerance) for old in passes if old.address in found]
    return [replay for replay in replays if replay.calls]


def _ways_to_call(old: OldPass, forward: Forward) -> Iterator[Call]:
    """As the old code did, and else as the new code does: Keras 3 takes `training` only by name, for one."""
    if old.call is not None:
        yield old.call
    if len(old.tensors) == len(inputs.tensors(forward.call)):
        given = iter(old.tensors)
        yield tf.nest.map_structure(lambda x: _like(x, next(given)) if examples.is_tensor(x) else x, forward.call)


def _like(model: Any, tensor: Any) -> Any:
    """Keras 2 casts inputs, and gives a column its second axis, more readily than Keras 3."""
    if not (isinstance(model, tf.Tensor) and isinstance(tensor, tf.Tensor)):
        return tensor
    if model.dtype.is_floating and tensor.dtype != tf.string:
        tensor = tf.cast(tensor, model.dtype)
    if model.shape.rank == tensor.shape.rank + 1 and model.shape[-1] == 1:
        return tensor[..., None]
    if tensor.shape.rank == model.shape.rank + 1 and tensor.shape[-1] == 1:
        return tensor[..., 0]
    return tensor
