"""Remembers what the program passes to its models, so that checks can use real inputs."""

from __future__ import annotations

import contextlib
import inspect
import sys
import threading
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Callable, Iterator, NamedTuple

from . import activity, devices, frames, kinds, patching
from .homes import LAYERS, TF_MODULE
from .sidetable import SideTable

FUNCTIONS = (
    "tensorflow.python.eager.polymorphic_function.polymorphic_function",
    "tensorflow.python.eager.def_function",
)
TRAINERS = [
    ("keras.engine.training", "Model"),
    ("keras.backend.tensorflow.trainer", "TensorFlowTrainer"),
    ("keras.backend.tensorflow.trainer", "Trainer"),
]
MOST_MODES = 8


class Call(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


@dataclass
class Seen:
    call: Call | None = None  # the latest call with real values
    specs: Call | None = None  # the first call, with each tensor replaced by its spec
    modes: dict[tuple[Any, ...], Call] = field(default_factory=dict)  # specs, for each set of plain arguments
    data: Any = None  # the `x` of the latest fit, evaluate or predict
    batch: Any = None  # the first element that a generator gave
    device_scope: str | None = None  # the `tf.device` around the latest computation; None if there was none


listeners: list[Callable[[Any, Any], None]] = []  # each is given the callee and the result of every call
_seen: SideTable[Seen] = SideTable()
_thread = threading.local()


def install() -> None:
    patching.wrap_on_import(LAYERS, "Layer.__call__", _on_call)
    patching.wrap_on_import(FUNCTIONS, "Function.__call__", _on_call)
    patching.after_import(TF_MODULE, _watch_modules)
    for method in ("evaluate", "predict", "predict_on_batch", "train_on_batch"):
        for module, trainer in TRAINERS:
            patching.wrap_on_import(module, f"{trainer}.{method}", _on_data)


def seen(callee: Any) -> Seen:
    found = _seen.get(callee)
    if found is None:
        found = Seen()
        _seen.set(callee, found)
    return found


def is_in_a_call() -> bool:
    """Of a layer. A `tf.function` around it doesn't count."""
    return bool(getattr(_thread, "layers", 0))


def was_called(callee: Any) -> bool:
    return (_seen.get(callee) or Seen()).specs is not None


def remember_data(model: Any, data: Any) -> Any:
    """Returns what to pass on in place of `data`: a generator can only be watched, not read twice."""
    seen(model).device_scope = devices.current_scope()
    if inspect.isgenerator(data):
        return _watched(data, seen(model))
    if not isinstance(data, Iterator):
        seen(model).data = data
    return data


def is_tensor(value: Any) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype") and not isinstance(value, type)


def spec_of(value: Any) -> Any:
    tf = sys.modules["tensorflow"]
    if not is_tensor(value) or isinstance(value, tf.TypeSpec):
        return value
    if isinstance(getattr(value, "type_spec", None), tf.TypeSpec):  # Keras 2's symbolic tensor
        return value.type_spec
    if isinstance(value, (tf.RaggedTensor, tf.SparseTensor)):
        return tf.type_spec_from_value(value)
    dtype = tf.string if getattr(value.dtype, "kind", "") in ("O", "S", "U") else tf.as_dtype(value.dtype)
    if getattr(value, "ragged", False):
        return tf.RaggedTensorSpec(value.shape, dtype)
    return (tf.SparseTensorSpec if getattr(value, "sparse", False) else tf.TensorSpec)(value.shape, dtype)


def _watched(batches: Iterator[Any], record: Seen) -> Iterator[Any]:
    for batch in batches:
        if record.batch is None:
            record.batch = batch
        yield batch


def _on_data(method: patching.Function, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(method, (model, *args), kwargs)
    data = arguments.get("x")
    # Keras tells its own validation data by identity.
    if data is None or kwargs.get("_use_cached_eval_dataset") or not activity.is_programs_own():
        return arguments.call()
    return arguments.call(x=remember_data(model, data))


def _on_call(call: patching.Function, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
    nested = getattr(_thread, "nested", False)
    if activity.is_programs_own():
        with contextlib.suppress(Exception):  # arguments that can't be described are no reason to stop the program
            _remember_call(callee, Call(args, dict(kwargs)), nested)
    layers = getattr(_thread, "layers", 0)
    _thread.nested, _thread.layers = True, layers + kinds.is_layer(callee)
    try:
        result = call(callee, *args, **kwargs)
    finally:
        _thread.nested, _thread.layers = nested, layers
    for listener in listeners:
        listener(callee, result)
    return result


def _remember_call(callee: Any, call: Call, nested: bool) -> None:
    record = seen(callee)
    # Keeping the inputs of every inner layer would keep all the activations alive.
    keeps_values = not nested or kinds.inherits(callee, "Model")
    if record.specs is not None and not keeps_values:
        return
    tf = sys.modules["tensorflow"]
    leaves = tf.nest.flatten(call)
    if any(kinds.inherits(leaf, "IteratorBase", "DistributedIteratorInterface", "DatasetV2") for leaf in leaves):
        return
    if record.specs is None:
        record.specs = tf.nest.map_structure(spec_of, call)
    mode = tuple(leaf if type(leaf) in (bool, int, str) else leaf is None for leaf in leaves)
    if keeps_values and mode not in record.modes and len(record.modes) < MOST_MODES:
        record.modes[mode] = tf.nest.map_structure(spec_of, call)
    if keeps_values and tf.executing_eagerly() and not any(kinds.inherits(leaf, "KerasTensor") for leaf in leaves):
        record.call, record.device_scope = call, devices.current_scope()


def _watch_modules(home: ModuleType) -> None:
    """A plain `tf.Module` has no base `__call__` to hook, and many never call the base's `__init__`."""

    def on_subclass(cls: type, /, **kwargs: Any) -> None:
        super(home.Module, cls).__init_subclass__(**kwargs)
        owner = next((base for base in cls.__mro__ if "__call__" in vars(base)), None)
        if owner and not any(base.__name__ == "Layer" and kinds.is_framework(base) for base in cls.__mro__):
            method = vars(owner)["__call__"]
            if inspect.isfunction(method) and frames.is_users(method.__code__.co_filename):
                patching.wrap_for_autograph(owner, "__call__", _on_module_call)

    home.Module.__init_subclass__ = classmethod(on_subclass)


def _on_module_call(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    if activity.is_programs_own():
        with contextlib.suppress(Exception):
            _remember_call(module, Call(args, dict(kwargs)), getattr(_thread, "nested", False))
