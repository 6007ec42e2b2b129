"""Wraps functions of modules as they are imported, before anything can re-export them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
from collections import defaultdict
from types import ModuleType
from typing import Any, Callable

Function = Callable[..., Any]

# Keras's modules have had four homes. Hooks name them all as `keras.<module>`.
KERAS_HOME = re.compile(r"(tf_keras|keras|tensorflow\.python\.keras)(\.src)?(?=\.)")

_hooks: defaultdict[str, list[Callable[[ModuleType], None]]] = defaultdict(list)


def after_import(module: str, hook: Callable[[ModuleType], None]) -> None:
    _hooks[module].append(hook)


def hooks_for(module: str) -> list[Callable[[ModuleType], None]]:
    home = KERAS_HOME.match(module)
    return _hooks.get("keras" + module[home.end() :] if home else module, [])


def wrap_on_import(modules: str | tuple[str, ...], name: str, around: Function) -> None:
    """Have `around(original, *args, **kwargs)` stand in for `name`, in those of the modules that define it."""

    def hook(module: ModuleType) -> None:
        owner_name, _, attribute = name.rpartition(".")
        owner = vars(module).get(owner_name) if owner_name else module
        if owner is not None and callable(vars(owner).get(attribute)):
            with contextlib.suppress(TypeError):  # a compiled class may be immutable
                wrap(owner, attribute, around)

    for module in (modules,) if isinstance(modules, str) else modules:
        after_import(module, hook)


def wrap(owner: Any, attribute: str, around: Function) -> None:
    original = vars(owner)[attribute]
    # AutoGraph would otherwise rewrite the probe's own code along with the program's.
    setattr(getattr(around, "func", around), "autograph_info__", None)  # noqa: B010

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(original, *args, **kwargs)

    _replace(owner, attribute, original, wrapper)


def wrap_for_autograph(owner: type, attribute: str, observe: Function) -> None:
    """Have `observe(self, args, kwargs)` see each call of the user's method, which AutoGraph must still convert."""
    original = vars(owner)[attribute]
    setattr(observe, "autograph_info__", None)  # noqa: B010

    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        observe(self, args, kwargs)
        return original(self, *args, **kwargs)

    _replace(owner, attribute, original, functools.update_wrapper(wrapper, original))


def _replace(owner: Any, attribute: str, original: Function, wrapper: Function) -> None:
    with contextlib.suppress(TypeError, ValueError):
        # Keras reads signatures with getfullargspec, which ignores __wrapped__.
        wrapper.__signature__ = inspect.signature(original)  # type: ignore[attr-defined]
    setattr(owner, attribute, staticmethod(wrapper) if isinstance(original, staticmethod) else wrapper)


class Arguments:
    """A call's arguments, reachable by name however they were passed."""

    def __init__(self, function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._function = function
        parameters = inspect.signature(function).parameters.values()
        self.names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        self._args, self._kwargs = args, kwargs

    def get(self, name: str, default: Any = None) -> Any:
        if name in self.names[: len(self._args)]:
            return self._args[self.names.index(name)]
        return self._kwargs.get(name, default)

    def call(self, /, **replaced: Any) -> Any:
        args, kwargs = list(self._args), dict(self._kwargs)
        for name, value in replaced.items():
            if name in self.names[: len(args)]:
                args[self.names.index(name)] = value
            else:
                kwargs[name] = value
        return self._function(*args, **kwargs)
