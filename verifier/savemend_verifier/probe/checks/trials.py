"""In a new process: repeats the program's calls on a loaded model."""

from __future__ import annotations

import ast
import contextlib
import pickle
import weakref
from typing import Any, Iterable

from ..core import kinds
from ..core.frames import Place
from . import noise, outputs, reads, state
from .blame import is_random_state
from .forwards import Address, evaluate
from .jobs import Job, Trial


class Failure(Exception):
    def __init__(self, kind: str, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.kind, self.place = kind, place


def find(loaded: Any, address: Address) -> Any:
    """None if the loaded object has no such part."""
    if address.kind == "signature":
        return getattr(loaded, "signatures", {}).get(address.path[0])
    part = loaded
    for name in address.path:
        try:
            part = part[ast.literal_eval(name[1:-1])] if name.startswith("[") else getattr(part, name)
        except (AttributeError, LookupError, TypeError, ValueError, SyntaxError):
            return None
        part = part() if isinstance(part, weakref.ref) else part
    return part


def difference(function: Any, trial: Trial, tolerance: float, floats_only: bool = False) -> str | None:
    call, snapshot = pickle.loads(trial.call), state.Snapshot()

    def compute() -> list[Any]:
        with reads.watching() as usage:
            try:
                with noise.fixed(function, trial.expected.is_seeded):
                    return outputs.arrays_in(evaluate(function, call))
            finally:
                snapshot.restore([variable for variable in usage.written.values() if not is_random_state(variable)])

    return outputs.lasting_difference(trial.expected, compute, tolerance, floats_only)


def require_weights(job: Job, restored: set[str], when: str) -> None:
    for fingerprint, culprit in job.weights.items():
        if fingerprint not in restored:
            message = f"holds the weights of {culprit.subject}, but they don't come back {when}"
            raise Failure("weight-not-restored", message, culprit.place)


def fingerprints(things: Iterable[Any]) -> set[str]:
    found = set()
    for thing in things:
        if kinds.inherits(thing, "BaseResourceVariable"):
            with contextlib.suppress(Exception):  # a graph's variable, or an uninitialised one
                found.add(state.fingerprint(state.value_of(thing)))
    return found
