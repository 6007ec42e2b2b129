"""Finds the forward passes of a saved object, each with inputs that it accepts."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any, Iterable, Iterator, NamedTuple

import tensorflow as tf

from .. import devices, examples, frames, kinds, origins
from ..examples import Call
from . import inputs, objects, outputs, reads
from .blame import is_random_state
from .objects import Step
from .outputs import Expected
from .state import Snapshot

REPEATS = 4
KERAS_LOOPS = ("train_function", "train_tf_function", "test_function", "predict_function")
# Calling a function with one of these would change files or consume the program's data.
IRREVERSIBLE_OPS = ("Save", "MergeV2Checkpoints", "WriteFile", "IteratorGetNext", "QueueEnqueue", "QueueDequeue")
VOCABULARY_WORDS = 6
NOT_BUILT = "has not been built"
NEVER_CALLED = "was never called, and has no input signature"


class Address(NamedTuple):
    """Where a forward pass is found on the loaded object."""

    kind: str  # module, function or signature
    path: tuple[str, ...]

    def __str__(self) -> str:
        if self.kind == "signature":
            return f"the signature {self.path[0]!r}"
        return ".".join(self.path).replace(".[", "[") or "the model"


@dataclass
class Forward:
    address: Address
    function: Any
    call: Call
    read: list[Any]
    touched: list[Any]
    device: str
    specs: Call | None = None  # of a traced function
    made_each_call: list[Any] = field(default_factory=list)

    def run(self, snapshot: Snapshot, call: Call | None = None) -> list[Any]:
        """The outputs from the snapshot's state. Random generators move on, so that noise shows as noise."""
        try:
            return outputs.arrays_in(evaluate(self.function, call or self.call))
        finally:
            snapshot.restore(variable for variable in self.touched if not is_random_state(variable))

    def expect(self, snapshot: Snapshot, tolerance: float, call: Call | None = None) -> Expected:
        first, *others = [self.run(snapshot, call) for _ in range(REPEATS)]
        # Half the tolerance: an output that wavers nearly as much as is allowed proves nothing.
        stable = [
            all(
                len(other) == len(first) and not outputs.array_difference(array, other[i], tolerance / 2)
                for other in others
            )
            for i, array in enumerate(first)
        ]
        return Expected(first, stable)


def evaluate(function: Any, call: Call) -> Any:
    with tf.summary.record_if(False):
        return function(*call.args, **call.kwargs)


class Finder:
    def __init__(self, reachable: Iterable[Any]) -> None:
        self.forwards: list[Forward] = []
        self._obstacles: dict[Address, str] = {}
        self._snapshot = Snapshot()
        self._words = _vocabulary(reachable)

    @property
    def obstacles(self) -> list[str]:
        """Why a part has no forward pass. One that is used only through its own parts needs none."""
        return [
            f"{address} {cause}"
            for address, cause in self._obstacles.items()
            if cause not in (NOT_BUILT, NEVER_CALLED)
            or all(forward.address.path[: len(address.path)] != address.path for forward in self.forwards)
        ]

    def add_parts(self, root: Any) -> None:
        """The root itself if it can be called, or else the outermost of its parts that can."""
        covered: set[int] = set()

        def enters(step: Step) -> bool:
            is_part = step.parent is None or kinds.inherits(step.value, "AutoTrackable") or kinds.is_module(step.value)
            is_training_state = kinds.inherits(step.value, "Metric", "Optimizer", "_BaseOptimizer", "BaseOptimizer")
            return (
                id(step.value) not in covered
                and not is_training_state
                and (is_part or objects.is_container(step.value))
            )

        for step in objects.walk(root, enters):
            if id(step.value) in covered or not enters(step) or objects.is_container(step.value):
                continue
            path = tuple(part.name for part in step.route()[1:] if part.name)
            functions = dict(_traced_functions(step.value))
            if not kinds.is_layer(step.value) or step.parent is None:
                for name, function in functions.items():
                    if not (kinds.is_layer(step.value) and name == "call"):
                        self._add_function(Address("function", (*path, name)), function)
            if kinds.is_module(step.value) and "__call__" not in functions and self._add_module(path, step.value):
                covered.update(id(part.value) for part in objects.walk(step.value, enters))

    def add_signatures(self, signatures: dict[str, Any]) -> None:
        known = [forward.call for forward in self.forwards]
        for name, function in signatures.items():
            self._add_concrete(Address("signature", (name,)), function, known)

    def _add_module(self, path: tuple[str, ...], module: Any) -> bool:
        if not callable(module):
            return False
        if not getattr(module, "built", True) and examples.seen(module).specs is None:
            self._obstacles[Address("module", path)] = NOT_BUILT
            return False
        return self._add(Address("module", path), module, inputs.for_module(module, self._words))

    def _add_function(self, address: Address, function: Any) -> None:
        known = [call for call in [examples.seen(function).call] if call]
        with contextlib.suppress(Exception):  # it can't be traced, which the save itself reports
            for concrete in function._list_all_concrete_functions_for_serialization():
                if self._add_concrete(address, concrete, known):
                    break

    def _add_concrete(self, address: Address, function: Any, known: list[Call]) -> bool:
        irreversible = next((op for op in _operations(function) if op.startswith(IRREVERSIBLE_OPS)), None)
        if irreversible:
            self._obstacles[address] = f"was not called, because its {irreversible} can't be undone"
            return False
        args, kwargs = function.structured_input_signature
        specs = Call(tuple(args), dict(kwargs))
        return self._add(address, function, inputs.for_signature(specs, known, self._words), specs)

    def _add(self, address: Address, function: Any, calls: Iterable[Call], specs: Call | None = None) -> bool:
        found, errors = None, []
        for call in calls:
            try:
                forward, is_finite = self._try(address, function, call, specs)
            except Exception as error:
                errors.append(frames.describe(error))
                continue
            found = forward if is_finite else found or forward
            if is_finite:
                break
        if found is None:
            self._obstacles[address] = f"raised {errors[0]}" if errors else NEVER_CALLED
            return False
        self._obstacles.pop(address, None)
        with origins.collecting() as made:
            found.run(self._snapshot)
        found.made_each_call = [thing for thing in made if kinds.is_layer(thing) and thing.trainable_weights]
        self.forwards.append(found)
        return True

    def _try(self, address: Address, function: Any, call: Call, specs: Call | None) -> tuple[Forward, bool]:
        with reads.watching() as usage:
            try:
                result = evaluate(function, call)
                arrays = outputs.arrays_in(result)
            finally:
                read, touched = list(usage.read.values()), list(usage.touched.values())
                self._snapshot.restore(touched)
        device = devices.device_of(tf.nest.flatten(result, expand_composites=True) + read)
        return Forward(address, function, call, read, touched, device, specs), outputs.is_finite(arrays)


def _traced_functions(owner: Any) -> Iterator[tuple[str, Any]]:
    names = [
        name for holder in (owner, *type(owner).__mro__) for name, v in vars(holder).items() if kinds.is_tf_function(v)
    ]
    return ((name, getattr(owner, name)) for name in dict.fromkeys(names) if name not in KERAS_LOOPS)


def _operations(function: Any) -> set[str]:
    graph = function.graph.as_graph_def()
    return {node.op for nodes in (graph.node, *(f.node_def for f in graph.library.function)) for node in nodes}


def _vocabulary(reachable: Iterable[Any]) -> list[Any]:
    """Some words that the model knows: unknown ones all take the same path through it."""
    words: list[Any] = []
    for value in reachable:
        with contextlib.suppress(Exception):  # not adapted or initialised yet
            if kinds.inherits(value, "IndexLookup"):
                words += value.get_vocabulary()[-VOCABULARY_WORDS:]
            elif kinds.inherits(value, "StaticHashTable"):
                words += sorted(value.export()[0].numpy()[:VOCABULARY_WORDS])
    return [word for word in words if isinstance(word, (str, bytes))]
