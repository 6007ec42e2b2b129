"""Whether a project computes in half precision, under which Keras casts a weight each time that it is read."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.inference import classes, kinds
from savemend.project import search
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.tree import literal, module_of, where

_POLICIES = ("mixed_float16", "mixed_bfloat16")
_SETTERS = ("set_global_policy", "set_dtype_policy", "set_policy")


def mixed_precision_at(cls: ast.ClassDef) -> str | None:
    """A place in the project that may turn on mixed precision for instances of `cls`."""
    return None if _has_fixed_dtype(cls) else _first_evidence(module_of(cls).index)


@per_run
def _first_evidence(index: Index) -> str | None:
    return next(map(where, _evidence(index)), None)


def _evidence(index: Index) -> Iterator[ast.AST]:
    yield from search.strings(index, _POLICIES.__contains__)
    for call in search.calls(index, *_SETTERS):
        policies = kinds.constants(call.args[0]) if call.args else None
        if inference.callee(call).startswith("keras.") and (not policies or "mixed" in str(policies)):
            yield call


def _has_fixed_dtype(cls: ast.ClassDef) -> bool:
    constructor = classes.find_method(cls, "__init__")
    dtypes = (
        [signatures.argument(call, None, "dtype") for call in classes.super_calls(constructor)] if constructor else []
    )
    return bool(dtypes) and all(
        dtype and ("float32" in ast.unparse(dtype) or literal(dtype) == "float64") for dtype in dtypes
    )
