"""Walks the Python objects that a model refers to, tracked by Keras or not."""

from __future__ import annotations

import contextlib
import functools
import inspect
import types
import weakref
from collections import deque
from typing import Any, Callable, Iterator, NamedTuple

from ..core import frames, kinds

MOST_OBJECTS = 200_000
LONGEST_CONTAINER = 2000
ATOMS = (str, bytes, int, float, complex, type(None), types.ModuleType)
# Bookkeeping that leads to graphs and to other models.
OPAQUE = ("Node", "KerasTensor", "KerasHistory", "Tracker", "Callback", "InputSpec", "DatasetV2", "EpochIterator")


class Step(NamedTuple):
    """How a value was reached."""

    value: Any
    how: str  # root, attribute, class-attribute, item, set-member, closure, global or method
    name: str
    parent: Step | None

    def route(self) -> list[Step]:
        steps: list[Step] = []
        step: Step | None = self
        while step is not None:
            steps.insert(0, step)
            step = step.parent
        return steps


def walk(root: Any, enters: Callable[[Step], bool] = lambda _: True) -> Iterator[Step]:
    """Breadth first, so that each value is reached by its shortest route.

    Optimizers and metrics come last. They refer to the model's weights, which must not seem to be theirs.
    """
    pending = deque([Step(root, "root", type(root).__name__, None)])
    seen = {id(root): root}
    last: deque[Step] = deque()
    while (pending or last) and len(seen) < MOST_OBJECTS:
        step = (pending or last).popleft()
        yield step
        if not enters(step):
            continue
        with contextlib.suppress(Exception):  # proxies and lazy objects can raise anything
            for how, name, value in _references(step.value):
                if not issubclass(type(value), ATOMS) and id(value) not in seen:
                    seen[id(value)] = value
                    (last if kinds.is_training_state(value) else pending).append(Step(value, how, name, step))


def is_container(value: Any) -> bool:
    return isinstance(value, (list, tuple, dict, set, frozenset, deque, weakref.ref))


@functools.lru_cache(maxsize=4096)
def is_users_class(cls: type) -> bool:
    if kinds.is_framework(cls):
        return False
    try:
        return frames.is_users(inspect.getfile(cls))
    except (TypeError, OSError):
        return cls.__module__ == "__main__"


def global_names(code: types.CodeType) -> set[str]:
    nested = (global_names(constant) for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*nested)


def _references(value: Any) -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, weakref.ref):
        yield "item", "", value()
    elif is_container(value):
        if len(value) <= LONGEST_CONTAINER:
            how = "set-member" if isinstance(value, (set, frozenset)) else "item"
            items = value.items() if isinstance(value, dict) else enumerate(value)
            yield from ((how, f"[{key!r}]", item) for key, item in list(items))
    elif isinstance(value, types.FunctionType):
        yield from _captured(value)
    elif isinstance(value, types.MethodType):
        yield from (("closure", "", value.__self__), ("method", "", value.__func__))
    elif isinstance(value, functools.partial):
        yield from (("closure", "", part) for part in (value.func, *value.args, *value.keywords.values()))
    elif kinds.is_tf_function(value):
        yield "method", "", value.python_function
    elif _has_relevant_attributes(value):
        # The user's own names first: they make the best explanations.
        attributes = sorted(vars(value).items(), key=lambda item: str(item[0]).startswith("_"))
        yield from (("attribute", name, attribute) for name, attribute in attributes)
        for cls in filter(is_users_class, type(value).__mro__):
            for name, attribute in vars(cls).items():
                is_method = isinstance(attribute, types.FunctionType) or kinds.is_tf_function(attribute)
                yield "method" if is_method else "class-attribute", name, attribute


def _has_relevant_attributes(value: Any) -> bool:
    if isinstance(value, type) or kinds.inherits(value, *OPAQUE):
        return False
    cls: Any = type(value)
    return (
        kinds.inherits(value, "AutoTrackable")
        or any(base.__module__.startswith(("keras.", "tf_keras.")) for base in cls.__mro__)
        or cls is types.SimpleNamespace
        or is_users_class(cls)
    )


def _captured(function: types.FunctionType) -> Iterator[tuple[str, str, Any]]:
    if not frames.is_users(function.__code__.co_filename):
        if hasattr(function, "__wrapped__"):
            yield "method", "", function.__wrapped__
        return
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # an empty cell
            yield "closure", name, cell.cell_contents
    for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
        yield "closure", "", default
    for name in sorted(global_names(function.__code__) & function.__globals__.keys()):
        yield "global", name, function.__globals__[name]
