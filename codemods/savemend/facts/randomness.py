"""Which values are drawn at random, and so differ each time that a model is made."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.inference import origins
from savemend.inference.values import NOTHING, Result, Value, Values, is_none
from savemend.syntax import signatures

_FIXED_INITIALIZERS = words(
    "Constant Identity Ones Zeros constant constant_initializer identity ones ones_initializer zeros zeros_initializer"
)
_BACKEND_DRAWS = words("random_bernoulli random_normal random_uniform truncated_normal")
# Their first argument is the seed.
_GENERATORS = words("Random RandomState SeedGenerator default_rng from_seed")
_ONLY_READ_SHAPE = words("len ones_like shape zeros_like")


def draws(node: ast.expr) -> Iterator[Result]:
    """The calls from whose random numbers `node` may be computed."""
    found = origins.walk(inference.values_of(node), _contributing)
    return (value for value in found if isinstance(value, Result) and is_draw(value))


def is_seeded(draw: Result) -> bool:
    """Whether it has a seed of its own. A global seed gives other numbers in a program that draws in another order."""
    if draw.call is None or "stateless" in draw.callee:
        return True
    seed = signatures.argument(draw.call, 0 if _name(draw) in _GENERATORS else None, "seed")
    return signatures.has_splat(draw.call) or not all(
        map(is_none, inference.values_of(seed, draw.frame) if seed else ())
    )


def _name(result: Result) -> str:
    return result.callee.rpartition(".")[2]


def _contributing(value: Value) -> Values:
    return NOTHING if isinstance(value, Result) and _name(value) in _ONLY_READ_SHAPE else origins.operands(value)


def is_draw(value: Value) -> bool:
    *packages, name = (value.callee if isinstance(value, Result) else "").split(".")
    if "initializers" in packages or name.endswith("_initializer"):
        return name not in _FIXED_INITIALIZERS
    return "random" in packages or name in _BACKEND_DRAWS
