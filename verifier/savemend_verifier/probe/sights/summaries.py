"""Describes a value without its contents."""

from __future__ import annotations

import inspect
from typing import Any, Dict

from ..core import frames, kinds

Summary = Dict[str, Any]

MOST_ITEMS = 8
PLAIN = (bool, int, float, str, bytes, type(None))
# The first that fits counts.
KINDS = (
    ("symbolic", ("KerasTensor",)),
    ("weight", ("KerasVariable",)),
    ("variable", ("BaseResourceVariable", "DistributedVariable")),
    ("shape", ("TensorShape",)),
    ("tensor", ("Tensor", "EagerTensor", "RaggedTensor", "SparseTensor", "TensorSpec")),
)


def of(value: Any, levels: int = 2) -> Summary:
    cls = type(value)
    if cls in PLAIN:
        return {"kind": cls.__name__}
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        return _container(value, levels)
    if inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value):
        return {"kind": "code"}
    kind = kind_of(value)
    if kind in ("layer", "object"):
        return {"kind": kind, "made_by": of_class(cls)}
    if kind == "shape":
        return {"kind": kind}
    dtype = getattr(value.dtype, "name", value.dtype)
    shape = None if getattr(value.shape, "rank", 0) is None else [getattr(size, "value", size) for size in value.shape]
    return {"kind": kind, "shape": shape, "dtype": str(dtype)}


def kind_of(value: Any) -> str:
    if type(value).__module__ == "numpy" and hasattr(value, "shape"):
        return "array"
    # TensorFlow has a class of that name too.
    if any(base.__name__ == "Variable" and base.__module__.startswith("keras.") for base in type(value).__mro__):
        return "weight"
    found = next((kind for kind, names in KINDS if kinds.inherits(value, *names)), None)
    return found or ("layer" if kinds.is_layer(value) else "object")


def of_class(cls: type) -> Summary:
    """The project's class, if it is one, and the public name of the nearest of Keras's or TensorFlow's."""
    public = next(filter(None, map(_public_name, cls.__mro__)), "")
    places = (frames.definition_place(inspect.unwrap(member)) for member in vars(cls).values() if callable(member))
    place = None if kinds.is_framework(cls) else next(filter(None, places), None)
    return {"name": cls.__name__, "path": place and place.path, "public": public}


def _public_name(cls: type) -> str | None:
    if not kinds.is_framework(cls):
        return None
    own = vars(cls)
    names = own.get("_api_export_path") or own.get("_keras_api_names")
    names = names or [f"tensorflow.{name}" for name in own.get("_tf_api_names", ())]
    return names if isinstance(names, str) else next(iter(names), None)


def _container(value: Any, levels: int) -> Summary:
    kind = next(cls.__name__ for cls in (list, tuple, dict, set, frozenset) if isinstance(value, cls))
    items = value.values() if isinstance(value, dict) else value
    first = [item for item, _ in zip(items, range(MOST_ITEMS if levels else 0))]
    return {"kind": kind, "length": len(value), "items": [of(item, levels - 1) for item in first]}
