"""Pickles classes and functions that a new process can't import: local ones, and those of a script.

Importing an unguarded script would run it again, so its definitions travel by value, with the globals that they use.
"""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import importlib
import io
import marshal
import pickle
import sys
import types
from typing import Any, Callable, NoReturn

import tensorflow as tf

from ..core import kinds, scripts
from .objects import global_names

PROTOCOL = 4
MADE_WITH_THE_CLASS = ("__dict__", "__weakref__", "__slots__", "_abc_impl", "__orig_bases__", "__parameters__")
FUNCTION_ATTRIBUTES = (
    "__defaults__",
    "__kwdefaults__",
    "__dict__",
    "__name__",
    "__qualname__",
    "__module__",
    "__doc__",
)
MODULE_ATTRIBUTES = ("__name__", "__package__", "__file__")


class NotCarried(BaseException):
    """The new process needs something that couldn't be pickled. Not an Exception, which Keras would rewrap."""


class Placeholder:
    """Stands for an object that couldn't be pickled, and objects only if it is used."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotCarried(f"the project's code uses a {self._kind}, which can't be carried into a new process")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    __call__ = __iter__ = __getitem__ = __enter__ = __exit__ = _refuse


def dumps(value: Any) -> bytes:
    file = io.BytesIO()
    Pickler(file, PROTOCOL).dump(value)
    return file.getvalue()


class Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        if issubclass(cls, types.ModuleType):
            getattr(value, "__file__", None)  # a lazy module takes its real name when it is first used
            return (stand_in if scripts.is_script(value.__name__) else _module, (value.__name__,))
        if issubclass(cls, type):
            is_builtin = value.__module__ == "builtins"
            return NotImplemented if is_builtin or _is_importable(value) else _reduce_class(value)
        if cls is types.FunctionType:
            return NotImplemented if _is_importable(value) else _reduce_function(value)
        return _reduce_instance(value)


def _is_importable(definition: Any) -> bool:
    module = sys.modules.get(definition.__module__)
    if module is None or scripts.is_script(definition.__module__):
        return False
    try:
        return functools.reduce(getattr, definition.__qualname__.split("."), module) is definition
    except AttributeError:
        return False


def _reduce_instance(value: Any) -> Any:
    cls = type(value)
    if cls is types.CodeType:
        return marshal.loads, (marshal.dumps(value),)
    if cls is types.MethodType:
        return _bind, (value.__func__, value.__self__)
    if cls is property:
        return property, (value.fget, value.fset, value.fdel)
    if cls in (staticmethod, classmethod):
        return cls, (value.__func__,)
    if cls is functools.cached_property:
        return cls, (value.func,), {"attrname": value.attrname}
    if cls is types.MappingProxyType:
        return dict, (dict(value),)
    if cls.__module__ == "dataclasses" and cls.__name__ in ("_FIELD_BASE", "_MISSING_TYPE"):
        return getattr, (dataclasses, getattr(value, "name", "MISSING"))
    if cls.__name__ == "FlagValues":  # absl's, which a new process has not parsed
        return types.SimpleNamespace, (), value.flag_values_dict()
    if cls.__name__ == "_lru_cache_wrapper" and not _is_importable(value):
        return _cached, (value.__wrapped__,)
    if kinds.is_tf_function(value):
        return _traced, (value.python_function, value.input_signature)
    try:
        if kinds.is_layer(value) and kinds.is_framework(cls) and not value.weights:
            return cls.from_config, (value.get_config(),)
        if not (
            kinds.is_module(value) or kinds.inherits(value, "CapturableResource", "DatasetV2", "SummaryWriter", "Graph")
        ):
            reduced = value.__reduce_ex__(PROTOCOL)
            return NotImplemented if isinstance(reduced, str) else reduced
    except Exception:
        with contextlib.suppress(Exception):  # copyreg knows some more, such as patterns and ufuncs
            return pickle.loads, (pickle.dumps(value, PROTOCOL),)
    return Placeholder, (cls.__name__,)


def _reduce_function(function: types.FunctionType) -> Any:
    namespace = function.__globals__
    name = namespace.get("__name__", "")
    module = sys.modules.get(name)
    is_imported = module is not None and vars(module) is namespace and not scripts.is_script(name)
    used = set() if is_imported else global_names(function.__code__)
    carried = {key: namespace[key] for key in sorted(used.union(MODULE_ATTRIBUTES) & namespace.keys())}
    cells = {}
    for position, cell in enumerate(function.__closure__ or ()):
        with contextlib.suppress(ValueError):  # an empty cell
            cells[position] = cell.cell_contents
    # `scipy.signal.resample` needs scipy.signal to have been imported.
    packages = [value.__name__ for value in carried.values() if type(value) is types.ModuleType]
    submodules = [f"{package}.{key}" for package in packages for key in used if f"{package}.{key}" in sys.modules]
    attributes = {key: getattr(function, key) for key in FUNCTION_ATTRIBUTES}
    home = module if is_imported or (module is not None and scripts.is_script(name)) else None
    state = ({} if is_imported else carried, cells, attributes, submodules)
    return _empty_function, (function.__code__, home), state, None, None, _fill_function


def _empty_function(code: types.CodeType, home: types.ModuleType | None) -> types.FunctionType:
    namespace = vars(home) if home else {}
    namespace.setdefault("__builtins__", __builtins__)
    return types.FunctionType(code, namespace, closure=tuple(types.CellType() for _ in code.co_freevars))


def _fill_function(function: types.FunctionType, state: Any) -> None:
    carried, cells, attributes, submodules = state
    function.__globals__.update(carried)
    for position, content in cells.items():
        (function.__closure__ or ())[position].cell_contents = content
    for key, value in attributes.items():
        setattr(function, key, value)
    for name in submodules:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    _publish(function)


def _reduce_class(cls: Any) -> Any:
    header = {key: getattr(cls, key) for key in ("__module__", "__qualname__")}
    if "__slots__" in vars(cls):
        header["__slots__"] = cls.__slots__
    body = {
        key: value
        for key, value in vars(cls).items()
        if key not in MADE_WITH_THE_CLASS and not isinstance(value, types.MemberDescriptorType)
    }
    if issubclass(cls, enum.Enum):
        header.update((name, member.value) for name, member in cls.__members__.items())
        body = {key: value for key, value in body.items() if isinstance(value, (types.FunctionType, property))}
    is_generic = any(base.__name__ == "Generic" for base in cls.__bases__)
    bases = cls.__orig_bases__ if is_generic else cls.__bases__
    return _empty_class, (id(cls), cls.__name__, bases, type(cls), header), body, None, None, _fill_class


_classes: dict[tuple[int, str], type] = {}


def _empty_class(identity: int, name: str, bases: Any, metaclass: type, header: dict[str, Any]) -> type:
    def begin(namespace: dict[str, Any]) -> None:
        for key, value in header.items():  # an enum's namespace must see each assignment
            namespace[key] = value

    # Two pickles from one process must give one class.
    if (identity, name) not in _classes:
        _classes[identity, name] = types.new_class(name, bases, {"metaclass": metaclass}, begin)
    return _classes[identity, name]


def is_carried(cls: type) -> bool:
    return cls in _classes.values()


def _fill_class(cls: type, body: dict[str, Any]) -> None:
    for key, value in body.items():
        setattr(cls, key, value)
    _publish(cls)


_stand_ins: dict[str, types.ModuleType] = {}
_replaced_modules: list[Any] = []


def stand_in(name: str) -> types.ModuleType:
    """An empty module under a script's name, so that nothing imports the script itself."""
    if name not in _stand_ins:
        _replaced_modules.append(sys.modules.get(name))
        sys.modules[name] = _stand_ins[name] = types.ModuleType(name)
    return _stand_ins[name]


def hide_from_imports(is_hidden: Callable[[str], bool]) -> None:
    """Another program's `__main__` doesn't have the classes of the script that saved. Their own globals stay."""
    for name, module in _stand_ins.items():
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update({key: value for key, value in vars(module).items() if not is_hidden(key)})


def _publish(definition: Any) -> None:
    """Keras looks for an unregistered name in the module that the config gives."""
    if definition.__module__ in _stand_ins and "." not in definition.__qualname__:
        vars(_stand_ins[definition.__module__]).setdefault(definition.__name__, definition)


def _module(name: str) -> types.ModuleType:
    return importlib.import_module(name)


def _bind(function: Any, instance: Any) -> types.MethodType:
    return types.MethodType(function, instance)


def _cached(function: Any) -> Any:
    return functools.lru_cache(maxsize=None)(function)


def _traced(function: Any, input_signature: Any) -> Any:
    return tf.function(function, input_signature=input_signature)
