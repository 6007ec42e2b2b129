"""What the old code leaves at each save, for the new code to be held against."""

from __future__ import annotations

import functools
import os
import pickle
from typing import Any, NamedTuple

from ..checks import inputs, state
from ..checks.forwards import Address, Forward
from ..checks.outputs import Expected
from ..checks.sample import Sample
from ..core import session
from ..core.examples import Call
from ..core.report import Report
from ..core.save_call import SaveCall
from . import activations, adapted, counterparts, portable
from .activations import Activation
from .adapted import Adapted
from .weights import Inventory, Weight


class OldPass(NamedTuple):
    address: Address
    callee: str  # its class
    call: Call | None
    tensors: list[Any]  # of the call
    expected: Expected
    read: list[int]  # the numbers of weights
    activations: dict[int, Activation]


class Baseline(NamedTuple):
    weights: list[Weight]
    values: list[Any]
    adapted: Adapted
    passes: list[OldPass]
    obstacle: str | None  # why the outputs can't be compared
    skipped: list[str]  # why parts have no pass
    tolerance: float
    target: str
    scope: str
    format: str
    file: str | None  # saved with these weights, unless the save failed


def leave(report: Report, save: SaveCall, sample: Sample, file: str | None) -> None:
    has_own_signatures = save.arguments.get("signatures") is not None
    forwards = sample.forwards if has_own_signatures else own_forwards(sample)
    inventory = Inventory(sample, forwards)
    passes = [
        OldPass(
            address=forward.address,
            callee=type(forward.function).__name__,
            call=portable.plain_call(forward.call),
            tensors=list(filter(portable.is_carried, inputs.tensors(forward.call))),
            expected=sample.expected[forward.address].unseeded(),
            read=inventory.read_by(forward),
            activations=activations.record_steady(
                functools.partial(forward.run, sample.snapshot), inventory.owners, sample.tolerance
            ),
        )
        for forward in forwards
    ]
    baseline = Baseline(
        weights=inventory.weights,
        values=[state.value_of(variable) for variable in inventory.variables],
        adapted=adapted.gather(sample),
        passes=passes,
        obstacle=sample.why_not_comparable(forwards) or _noise(passes),
        skipped=[cause for cause in sample.skipped if has_own_signatures or not cause.startswith("the signature")],
        tolerance=sample.tolerance,
        target=save.target_name,
        scope=save.scope,
        format=save.format,
        file=file,
    )
    content = portable.dumps(baseline)
    with open(os.path.join(session.FOLDER, f"model-{report.save}.pickle"), "wb") as output:
        output.write(content)
    counterparts.announce(report, save)


def _noise(passes: list[OldPass]) -> str | None:
    is_random = not any(each.expected.is_comparable for each in passes)
    return "the outputs are random even outside training" if is_random else None


def load(save: str) -> Baseline:
    with open(os.path.join(session.settings().baseline or "", f"model-{save}.pickle"), "rb") as source:
        baseline: Baseline = pickle.load(source)
    return baseline


def own_forwards(sample: Sample) -> list[Forward]:
    """A signature that Keras made serves only if it is all there is: each generation names its parts differently."""
    return [forward for forward in sample.forwards if forward.address.kind != "signature"] or sample.forwards
