"""Changes the program's weights for a check, and puts everything back."""

from __future__ import annotations

import contextlib
import hashlib
import io
import random
import tempfile
import warnings
import weakref
from typing import Any, Callable, Iterable, Iterator, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

from ..core import kinds, origins, session
from . import objects, reads

CHECK_SEED = 2_718_281
LARGE_BYTES = 2**16
PIECE = 2**16
MUTABLE_TABLES = ("MutableHashTable", "DenseHashTable")


class Snapshot:
    """The values of all variables and mutable tables.

    Large values go to a scratch file. TensorFlow would share a buffer only until it is written, and not at all for an
    embedding table, and a device that the model fills has no room for copies.
    """

    def __init__(self) -> None:
        self._values: dict[int, tuple[Any, Any]] = {}
        self._file = tempfile.TemporaryFile(dir=session.FOLDER)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for variable in filter(is_eager, origins.alive("BaseResourceVariable")):
            with contextlib.suppress(tf.errors.OpError):  # uninitialised
                self._values[id(variable)] = (variable, self._keep(variable.read_value()))
        self._tables = [(table, *table.export()) for table in origins.alive(*MUTABLE_TABLES)]

    def restore(self, variables: Iterable[Any]) -> None:
        for variable in variables:
            for replica in _replicas(variable):
                if id(replica) in self._values:
                    replica.assign(self._fetch(self._values[id(replica)][1]))
        for table, keys, values in self._tables:
            _refill(table, keys, values)

    def variables(self) -> list[Any]:
        return [variable for variable, _ in self._values.values()]

    def _keep(self, tensor: Any) -> Any:
        is_numeric = tensor.dtype.is_floating or tensor.dtype.is_integer
        if not is_numeric or tensor.shape.num_elements() * tensor.dtype.size < LARGE_BYTES:
            return tensor
        place = _InFile(self._file.tell(), tuple(tensor.shape), tensor.dtype)
        self._file.write(_bytes(tensor._numpy()))
        return place

    def _fetch(self, kept: Any) -> Any:
        if not isinstance(kept, _InFile):
            return kept
        array = np.empty(kept.shape, kept.dtype.as_numpy_dtype)
        self._file.seek(kept.offset)
        self._file.readinto(_bytes(array))
        return tf.convert_to_tensor(array)


class _InFile(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    dtype: Any


def is_eager(variable: Any) -> bool:
    return hasattr(vars(variable).get("_handle"), "numpy")


def value_of(variable: Any) -> Any:
    """Not to be written to: it may be the tensor's own memory."""
    return np.asarray(variable.read_value()._numpy())


def assign(variable: Any, value: Any) -> None:
    tensor = tf.convert_to_tensor(value, variable.dtype)
    del value  # often the only reference to a large array
    for replica in _replicas(variable):
        replica.assign(tensor)


def fingerprint(value: Any) -> str:
    array = np.asarray(value)
    content = repr(array.tolist()).encode() if array.dtype.kind in "OS" else _bytes(array)
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def perturb(variables: Iterable[Any]) -> None:
    """Move each float away from any initial value, keeping its sign: a variance must stay positive.

    An untrained model survives a round trip even when it loses its weights.
    """
    generator = np.random.default_rng(0)

    def moved(values: Any) -> Any:
        noise = generator.random(values.shape, dtype=np.float32)
        factor = 1 + np.where(noise < 0.5, -0.02 - 0.16 * noise, 0.16 * noise - 0.06)
        return np.where(values == 0, 0.01 + 0.04 * noise, values * factor)

    for variable in variables:
        if variable.dtype.is_floating:
            assign(variable, _mapped(moved, variable))


def scramble(variable: Any) -> None:
    """Give the variable a value that it doesn't have, as a new process would."""
    if variable.dtype == tf.string:
        assign(variable, tf.strings.join([variable.read_value(), "?"]))
    elif variable.dtype == tf.bool:
        assign(variable, tf.logical_not(variable.read_value()))
    else:
        assign(variable, _mapped(lambda values: np.where(values == 7, 3, 7), variable))


def _mapped(function: Callable[[Any], Any], variable: Any) -> Any:
    """In pieces, so that NumPy's temporaries stay small."""
    array = np.array(value_of(variable), order="C")
    flat = array.reshape(-1)
    for start in range(0, flat.size, PIECE):
        flat[start : start + PIECE] = function(flat[start : start + PIECE]).astype(array.dtype)
    return array


def _bytes(array: Any) -> Any:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


@contextlib.contextmanager
def leaving_no_trace(root: Any) -> Iterator[Snapshot]:
    """Undo what the block does to variables, tables, layers' attributes and random generators."""
    snapshot = Snapshot()
    undo = [_remember_attributes(step.value) for step in objects.walk(root) if kinds.is_module(step.value)]
    with contextlib.ExitStack() as stack:
        made = stack.enter_context(origins.collecting())
        usage = stack.enter_context(reads.watching())
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings())
        stack.enter_context(random_state_aside())
        warnings.simplefilter("ignore")
        try:
            yield snapshot
        finally:
            snapshot.restore(list(usage.touched.values()))
            # A layer that was built only now must keep the attributes that it got.
            new = {id(thing) for thing in made if kinds.inherits(thing, "BaseResourceVariable")}
            if not new or all(id(step.value) not in new for step in objects.walk(root)):
                for restore in undo:
                    restore()


def _replicas(variable: Any) -> list[Any]:
    container = kinds.distributed_container(variable)
    return [variable] if container is None else list(container.values)


def _refill(table: Any, keys: Any, values: Any) -> None:
    with tf.device(table.resource_handle.device):
        tf.raw_ops.LookupTableImportV2(table_handle=table.resource_handle, keys=keys, values=values)


def _remember_attributes(module: Any) -> Callable[[], None]:
    attributes = dict(vars(module))
    stores = [getattr(value, "_storage", value) for value in attributes.values() if isinstance(value, list)]
    lists = [(store, list(store)) for store in stores]
    dicts = [(value, dict(value)) for value in attributes.values() if type(value) is dict]

    def restore() -> None:
        for name in vars(module).keys() - attributes.keys():
            del vars(module)[name]
        vars(module).update(attributes)
        for store, items in lists:
            if list(map(id, store)) != list(map(id, items)):
                list.__setitem__(store, slice(None), items)
                for wrapper in attributes.values():
                    if isinstance(wrapper, list) and getattr(wrapper, "_storage", None) is store:
                        wrapper._update_snapshot()  # type: ignore[attr-defined]
        for mapping, content in dicts:
            mapping.clear()
            mapping.update(content)

    return restore


@contextlib.contextmanager
def random_state_aside() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    # TensorFlow keeps a counter for each pair of seeds, which can't be turned back. So use other seeds.
    eager = context.context()
    before = {name: getattr(eager, name, None) for name in ("_seed", "_rng")}
    vars(eager).update(_seed=CHECK_SEED, _rng=random.Random())
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        vars(eager).update(before)
