"""Sees which variables a computation uses, in order, without tracing it."""

from __future__ import annotations

import contextlib
import itertools
import threading
from typing import Any, Iterator

import tensorflow as tf
from tensorflow.python.framework.auto_control_deps_utils import get_read_only_resource_input_indices_graph
from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable

from ..core import frames, origins

WRITERS = frozenset({"assign", "_lazy_read"})
CALLER_DEPTH = 5


class Usage:
    def __init__(self) -> None:
        self.read: dict[int, Any] = {}
        self.touched: dict[int, Any] = {}  # read or written
        self.written: dict[int, Any] = {}

    def add(self, variable: Any, is_read: bool, is_written: bool) -> None:
        self.touched.setdefault(id(variable), variable)
        if is_written:
            self.written.setdefault(id(variable), variable)
        if is_read:
            self.read.setdefault(id(variable), variable)


_watchers: list[Usage] = []


@contextlib.contextmanager
def watching() -> Iterator[Usage]:
    with contextlib.nullcontext() if _watchers else _hooked():
        _watchers.append(Usage())
        try:
            yield _watchers[-1]
        finally:
            _watchers.pop()


@contextlib.contextmanager
def _hooked() -> Iterator[None]:
    """Every use of a variable, from Python or from TensorFlow's C++ fast path, fetches its `_handle`."""
    thread = threading.get_ident()
    by_handle = origins.by_handle()

    def note(handle: Any, is_read: bool, is_written: bool) -> None:
        variable = by_handle.get(id(handle))
        if threading.get_ident() == thread and isinstance(variable, BaseResourceVariable):
            for usage in _watchers:
                usage.add(variable, is_read, is_written)

    def get_handle(variable: Any) -> Any:
        if "_handle" not in vars(variable):
            raise AttributeError("_handle")
        callers = {frame.f_code.co_name for frame in itertools.islice(frames.stack(), CALLER_DEPTH)}
        is_read = callers.isdisjoint(WRITERS)
        note(vars(variable)["_handle"], is_read, is_written=not is_read)
        return vars(variable)["_handle"]

    def set_handle(variable: Any, handle: Any) -> None:
        vars(variable)["_handle"] = handle

    # A function that was traced earlier has captured the handles already.
    concrete = type(tf.function(lambda: None, autograph=False).get_concrete_function())
    call_flat = concrete._call_flat

    def call_watched(function: Any, *args: Any, **kwargs: Any) -> Any:
        only_read = get_read_only_resource_input_indices_graph(function.graph)
        first = len(function.graph.inputs) - len(function.captured_inputs)
        for position, captured in enumerate(function.captured_inputs, first):
            note(captured, is_read=True, is_written=position not in only_read)
        return call_flat(function, *args, **kwargs)

    BaseResourceVariable._handle = property(get_handle, set_handle)
    concrete._call_flat = call_watched
    try:
        yield
    finally:
        concrete._call_flat = call_flat
        del BaseResourceVariable._handle
