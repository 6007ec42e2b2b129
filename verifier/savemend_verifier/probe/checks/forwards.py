"""Finds the forward passes of a saved object, each with inputs that it accepts."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any, Iterable, Iterator, NamedTuple

import tensorflow as tf

from ..core import devices, examples, frames, kinds, origins, seeds
from ..core.examples import Call
from . import encoded, inputs, noise, objects, outputs, reads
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

    source: Any = None  # the `tf.function` that it was traced from, if a new model is to run that
    scope: str = ""  # the `tf.device` that the program computed under
    can_be_seeded: bool = True  # whether the loaded model will draw its noise as this does

    def run(self, snapshot: Snapshot, call: Call | None = None, is_seeded: bool = False) -> list[Any]:
        """The outputs from the snapshot's state. Random generators move on, so that noise shows as noise."""
        function = self.source if is_seeded and self.source is not None else self.function
        with reads.watching() as usage:
            try:
                with noise.fixed(function, is_seeded), devices.within(self.scope):
                    return outputs.arrays_in(evaluate(function, call or self.call))
            finally:
                snapshot.restore([variable for variable in usage.written.values() if not is_random_state(variable)])

    def expect(self, snapshot: Snapshot, tolerance: float, call: Call | None = None) -> Expected:
        free = self._repeat(snapshot, tolerance, call, is_seeded=False)
        if self.can_be_seeded and not all(free.stable):
            with contextlib.suppress(Exception):  # it runs only as a graph
                arrays, stable, _ = self._repeat(snapshot, tolerance, call, is_seeded=True)
                if seeded := tuple(i for i, (was, now) in enumerate(zip(free.stable, stable)) if now and not was):
                    return Expected(arrays, stable, seeded)
        return free

    def _repeat(self, snapshot: Snapshot, tolerance: float, call: Call | None, is_seeded: bool) -> Expected:
        first, *others = [self.run(snapshot, call, is_seeded) for _ in range(REPEATS)]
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
    def __init__(self, reachable: Iterable[Any], snapshot: Snapshot, scope: str, is_export: bool) -> None:
        self.forwards: list[Forward] = []
        self._obstacles: dict[Address, str] = {}
        self._snapshot, self._scope, self._is_export = snapshot, scope, is_export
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

    @property
    def has_nothing_to_call(self) -> bool:
        return not self.forwards and all(cause == NOT_BUILT for cause in self._obstacles.values())

    def add_parts(self, root: Any) -> None:
        """The root itself if it can be called, or else the outermost of its parts that can."""
        covered: set[int] = set()

        def enters(step: Step) -> bool:
            value = step.value
            is_part = step.parent is None or kinds.inherits(value, "AutoTrackable") or kinds.is_module(value)
            is_wanted = id(value) not in covered and not kinds.is_training_state(value)
            return is_wanted and (is_part or objects.is_container(value))

        for step in objects.walk(root, enters):
            part = step.value
            if not enters(step) or objects.is_container(part):
                continue
            path = tuple(hop.name for hop in step.route()[1:] if hop.name)
            functions = dict(_traced_functions(part))
            is_called = kinds.is_module(part) and "__call__" not in functions and self._add_module(path, part)
            if is_called:
                covered.update(id(inner.value) for inner in objects.walk(part, enters))
            if kinds.is_layer(part):
                functions.pop("call", None)
            if not self._is_export:
                # Beside a forward pass, the other functions train and evaluate, often with other models' weights.
                if is_called or kinds.is_layer(part):
                    continue
                functions = {"__call__": functions["__call__"]} if "__call__" in functions else functions
            for name, function in functions.items():
                self._add_function(Address("function", (*path, name)), function)

    def add_signatures(self, signatures: dict[str, Any]) -> None:
        known = [forward.call for forward in self.forwards]
        for name, function in signatures.items():
            self._add_concrete(Address("signature", (name,)), function, known)

    def _add_module(self, path: tuple[str, ...], module: Any) -> bool:
        if not callable(module):
            return False
        if not getattr(module, "built", True) and not examples.was_called(module):
            self._obstacles[Address("module", path)] = NOT_BUILT
            return False
        return self._add(Address("module", path), module, inputs.for_module(module, self._words))

    def _add_function(self, address: Address, function: Any) -> None:
        known = [call for call in [examples.seen(function).call] if call]
        with contextlib.suppress(Exception):  # it can't be traced, which the save itself reports
            with seeds.numbered():
                traces = function._list_all_concrete_functions_for_serialization()
            for concrete in traces:
                is_wanted = self._is_export or not _computes_gradients(concrete)
                if is_wanted and self._add_concrete(address, concrete, known):
                    self.forwards[-1].source = None if self._is_export else function
                    break

    def _add_concrete(self, address: Address, function: Any, known: list[Call]) -> bool:
        graphs = _nodes(function)
        irreversible = next((n.op for nodes in graphs for n in nodes if n.op.startswith(IRREVERSIBLE_OPS)), None)
        if irreversible:
            self._obstacles[address] = f"was not called, because its {irreversible} can't be undone"
            return False
        args, kwargs = function.structured_input_signature
        specs = Call(tuple(args), dict(kwargs))
        words = encoded.strings_for(graphs, self._words)
        return self._add(address, function, inputs.for_signature(specs, known, words), specs)

    def _add(self, address: Address, function: Any, calls: Iterable[Call], specs: Call | None = None) -> bool:
        found, errors = None, []
        for call in calls:
            try:
                forward, is_finite = self._try(address, function, call, specs)
            except NotImplementedError:  # a model with a training step and no `call`
                break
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
                with devices.within(self._scope):
                    result = evaluate(function, call)
                arrays = outputs.arrays_in(result)
            finally:
                read, touched = list(usage.read.values()), list(usage.touched.values())
                self._snapshot.restore(list(usage.written.values()))
        # Strings and indices are computed on the CPU even by a model that runs on a GPU.
        floats = [tensor for tensor in outputs.tensors_in(result) if tensor.dtype.is_floating]
        device = devices.device_of(floats or read)
        forward = Forward(address, function, call, read, touched, device, specs, scope=self._scope)
        # A save traces its graphs anew. They draw otherwise than Python does, or than the program's earlier traces.
        forward.can_be_seeded = not self._is_export or (address.kind != "module" and _is_seeded_as_saved(function))
        return forward, outputs.is_finite(arrays)


def _traced_functions(owner: Any) -> Iterator[tuple[str, Any]]:
    names = [
        name for holder in (owner, *type(owner).__mro__) for name, v in vars(holder).items() if kinds.is_tf_function(v)
    ]
    return ((name, getattr(owner, name)) for name in dict.fromkeys(names) if name not in KERAS_LOOPS)


def _computes_gradients(function: Any) -> bool:
    return any("gradient" in operation.name for operation in function.graph.get_operations())


def _nodes(function: Any) -> list[Iterable[Any]]:
    graph = function.graph.as_graph_def()
    return [graph.node, *(called.node_def for called in graph.library.function)]


def _is_seeded_as_saved(function: Any) -> bool:
    return all(node.attr["seed"].i == seeds.SEED for nodes in _nodes(function) for node in nodes if "seed" in node.attr)


def _vocabulary(reachable: Iterable[Any]) -> list[Any]:
    """Some words that the model knows: unknown ones all take the same path through it."""
    words: list[Any] = []
    for value in reachable:
        with contextlib.suppress(Exception):  # not adapted or initialised yet
            if kinds.inherits(value, "IndexLookup"):
                words += value.get_vocabulary()[-VOCABULARY_WORDS:]
            elif kinds.inherits(value, "StaticHashTable"):
                words += sorted(value.export()[0].numpy()[:VOCABULARY_WORDS])
    return [word for word in (*words, *inputs.WORDS) if isinstance(word, (str, bytes))]
