"""Changes the program's weights for a check, and puts everything back."""

from __future__ import annotations

import contextlib
import hashlib
import io
import random
import warnings
from typing import Any, Callable, Iterable, Iterator

import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context

from .. import kinds, origins
from . import objects, reads

CHECK_SEED = 1_618_033
MUTABLE_TABLES = ("MutableHashTable", "DenseHashTable")


class Snapshot:
    """The values of all variables and mutable tables. TensorFlow shares each buffer until it is written."""

    def __init__(self) -> None:
        self._values: dict[int, tuple[Any, Any]] = {}
        for variable in origins.alive("BaseResourceVariable"):
            if hasattr(vars(variable).get("_handle"), "numpy"):  # not a variable of a graph
                with contextlib.suppress(tf.errors.OpError):  # uninitialised
                    self._values[id(variable)] = (variable, variable.read_value())
        self._tables = [(table, *table.export()) for table in origins.alive(*MUTABLE_TABLES)]

    def restore(self, variables: Iterable[Any]) -> None:
        for variable in variables:
            for replica in _replicas(variable):
                if id(replica) in self._values:
                    replica.assign(self._values[id(replica)][1])
        for table, keys, values in self._tables:
            _refill(table, keys, values)

    def variables(self) -> list[Any]:
        return [variable for variable, _ in self._values.values()]


def value_of(variable: Any) -> Any:
    return np.asarray(variable.read_value().numpy())


def assign(variable: Any, value: Any) -> None:
    for replica in _replicas(variable):
        replica.assign(tf.convert_to_tensor(value, replica.dtype))


def fingerprint(value: Any) -> str:
    array = np.asarray(value)
    content = repr(array.tolist()).encode() if array.dtype.kind in "OS" else array.tobytes()
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def perturb(variables: Iterable[Any]) -> None:
    """Move each float away from any initial value, keeping its sign: a variance must stay positive."""
    generator = np.random.default_rng(0)
    for variable in variables:
        if variable.dtype.is_floating:
            value = value_of(variable)
            noise = generator.random(value.shape, dtype=np.float32)
            factor = 1 + np.where(noise < 0.5, -0.02 - 0.16 * noise, 0.16 * noise - 0.06)
            assign(variable, np.where(value == 0, 0.01 + 0.04 * noise, value * factor).astype(value.dtype))


def scramble(variable: Any) -> None:
    """Give the variable a value that it doesn't have, as a new process would."""
    value = variable.read_value()
    if variable.dtype == tf.string:
        assign(variable, tf.strings.join([value, "?"]))
    elif variable.dtype == tf.bool:
        assign(variable, tf.logical_not(value))
    else:
        array = np.asarray(value.numpy())
        assign(variable, np.where(array == 7, 3, 7).astype(array.dtype))


@contextlib.contextmanager
def leaving_no_trace(root: Any) -> Iterator[None]:
    """Undo what the block does to variables, tables, layers' attributes and random generators."""
    snapshot = Snapshot()
    undo = [_remember_attributes(step.value) for step in objects.walk(root) if kinds.is_module(step.value)]
    undo_random = _set_random_state_aside()
    with contextlib.ExitStack() as stack:
        made = stack.enter_context(origins.collecting())
        usage = stack.enter_context(reads.watching())
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        try:
            yield
        finally:
            snapshot.restore(list(usage.touched.values()))
            undo_random()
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


def _set_random_state_aside() -> Callable[[], None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    # TensorFlow keeps a counter for each pair of seeds, which can't be turned back. So use other seeds.
    eager = context.context()
    seeds = {name: getattr(eager, name, None) for name in ("_seed", "_rng")}
    vars(eager).update(_seed=CHECK_SEED, _rng=random.Random())

    def restore() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        vars(eager).update(seeds)

    return restore
