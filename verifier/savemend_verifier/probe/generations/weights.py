"""Describes a model's weights in terms that both generations share, and pairs the old with the new.

Neither `model.weights` nor names will do. Keras 3 lists weights in another order, adds seed states, names them
otherwise and refuses `/`, and Keras 2 leaves hidden weights out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Callable, Iterator, NamedTuple, Sequence

from ..checks import objects
from ..checks.blame import subject_of
from ..checks.forwards import Forward
from ..checks.sample import Sample
from ..core import kinds, origins

OWN_LISTS = ("_trainable_variables", "_non_trainable_variables", "_trainable_weights", "_non_trainable_weights")
NAMED = 3


class Weight(NamedTuple):
    number: int  # in the order of first use, and then those that inference doesn't read
    shape: tuple[int, ...]
    dtype: str
    serial: int
    owner: str  # such as "the Dense layer 'gate'"
    owner_serial: int
    position: tuple[tuple[str, int], ...]  # the attribute and the serial of each layer on the way to it
    training: str | None  # trained, frozen or untracked; None outside a Keras model
    is_programs_own: bool  # False if a save or a load made it, as tracing a SavedModel can

    @property
    def kind(self) -> tuple[tuple[int, ...], str]:
        return self.shape, "integer" if "int" in self.dtype else self.dtype

    def __str__(self) -> str:
        return f"{self.dtype} {self.shape} in {self.owner}"


Pairing = Sequence["tuple[Weight, Weight]"]  # the old and the new


class Inventory:
    """The live weights of a saved object, those that inference doesn't read included."""

    def __init__(self, sample: Sample, forwards: list[Forward]) -> None:
        self._routes = routes = sample.routes
        read = sample.variables_of(forwards)
        self.variables = read + [variable for variable in sample.unread(read) if not routes.is_global(variable)]
        self._indices = {id(variable): index for index, variable in enumerate(self.variables)}
        holders = {
            identity: layer
            for layer in filter(kinds.is_layer, routes.values())
            for name in OWN_LISTS
            for weight in vars(layer).get(name, ())
            for identity in _identities(weight)
        }
        self.owners = [self._owner(holders.get(id(variable), variable)) for variable in self.variables]
        self._training = self._training_states(forwards)
        self.weights = [self._describe(index) for index in range(len(self.variables))]

    def read_by(self, forward: Forward) -> list[int]:
        return [self._indices[id(variable)] for variable in forward.read if id(variable) in self._indices]

    def _owner(self, held: Any) -> Any:
        """The innermost layer, but not a recurrent cell, which the generations call in different ways."""
        modules = [step.value for step in self._routes.route(held) if kinds.is_module(step.value)]
        return next((module for module in modules if kinds.inherits(module, "RNN")), modules[-1] if modules else held)

    def _training_states(self, forwards: list[Forward]) -> dict[int, str]:
        states: dict[int, str] = {}
        models = [forward for forward in forwards if kinds.is_layer(forward.function)]
        for forward in models:
            states.update((id(variable), "untracked") for variable in forward.read)
        for state, name in (("frozen", "non_trainable_weights"), ("trained", "trainable_weights")):
            for forward in models:
                states.update((i, state) for weight in getattr(forward.function, name) for i in _identities(weight))
        return states

    def _describe(self, index: int) -> Weight:
        variable, owner = self.variables[index], self.owners[index]
        return Weight(
            number=index,
            shape=tuple(map(int, variable.read_value().shape)),
            dtype=variable.dtype.name,
            serial=origins.serial_of(variable),
            owner=subject_of(owner),
            owner_serial=origins.serial_of(owner),
            position=self._position(owner),
            training=self._training.get(id(variable)) if variable.dtype.is_floating else None,
            is_programs_own=origins.is_programs_own(variable),
        )

    def _position(self, owner: Any) -> tuple[tuple[str, int], ...]:
        """Only the user's own attribute names count: Keras's differ between the generations."""
        position, attribute = [], ""
        for step in self._routes.route(owner)[1:]:
            holder: Any = type(step.parent and step.parent.value)
            if objects.is_users_class(holder) and not step.name.startswith("_"):
                attribute = step.name
            if kinds.is_module(step.value):
                position.append((attribute, origins.serial_of(step.value)))
                attribute = ""
        return tuple(position)


def _identities(weight: Any) -> list[int]:
    """The ids of the TensorFlow variables behind a weight: Keras 3's, an autocast or a distributed one."""
    attributes = getattr(weight, "__dict__", {})
    inner = next((attributes[name] for name in ("_value", "_variable") if name in attributes), weight)
    return [id(inner), *map(id, getattr(inner, "__dict__", {}).get("_values", ()))]


def pairings(old: list[Weight], new: list[Weight]) -> Iterator[Pairing]:
    """The plausible ways to pair two lists that hold the same kinds, likeliest first. Most often there is one."""
    seen = set()
    for old_order, new_order in zip(_orders(old), _orders(new)):
        waiting = defaultdict(list)
        for weight in sorted(new, key=new_order, reverse=True):
            waiting[weight.kind].append(weight)
        pairs = sorted((weight, waiting[weight.kind].pop()) for weight in sorted(old, key=old_order))
        key = tuple(partner.number for _, partner in pairs)
        if key not in seen:
            seen.add(key)
            yield pairs


def _orders(weights: list[Weight]) -> list[Callable[[Weight], Any]]:
    """Within a stock layer, both generations make the weights in one order, but read them in another."""
    first_use: dict[int, int] = {}
    for weight in sorted(weights):
        first_use.setdefault(weight.owner_serial, weight.number)
    return [
        lambda weight: (weight.position, weight.serial),
        lambda weight: weight.serial,
        lambda weight: (weight.owner_serial, weight.serial),
        lambda weight: (first_use[weight.owner_serial], weight.serial),
        lambda weight: weight.number,
    ]


def surplus(weights: list[Weight], others: list[Weight]) -> list[Weight]:
    """Those of `weights` for which `others` has none of the same shape and type."""
    left = Counter(weight.kind for weight in weights) - Counter(weight.kind for weight in others)
    namesakes = {(weight.kind, weight.owner) for weight in others}
    found = []
    for weight in sorted(weights, key=lambda weight: (weight.kind, weight.owner) in namesakes):
        if left[weight.kind] > 0:
            left[weight.kind] -= 1
            found.append(weight)
    return sorted(found)


def list_difference(old: list[Weight], new: list[Weight]) -> str | None:
    sides = (("old", surplus(old, new)), ("new", surplus(new, old)))
    return "; ".join(f"only the {side} model has {_some(extra)}" for side, extra in sides if extra) or None


def dropped(old: list[Weight], new: list[Weight]) -> str | None:
    """Weights that the old program made and trained, such as those of a head that only training uses."""
    lost = [weight for weight in surplus(old, new) if weight.training == "trained" and weight.is_programs_own]
    return f"only the old model has {_some(lost)}" if lost else None


def training_change(pairing: Pairing) -> tuple[Weight, str] | None:
    """A weight that Keras 2 didn't track may start to train: that is the point of a fix."""
    for old, new in pairing:
        if old.training == "trained" and new.training in ("frozen", "untracked"):
            return new, f"{new} was trained, and is now {new.training}"
        if old.training == "frozen" and new.training == "trained":
            return new, f"{new} was frozen, and is now trained"
    return None


def _some(weights: list[Weight]) -> str:
    more = f" and {len(weights) - NAMED} more" if len(weights) > NAMED else ""
    return ", ".join(map(str, weights[:NAMED])) + more
