"""Gives the new model the old one's weights and inputs, and compares the two."""

from __future__ import annotations

from typing import NamedTuple

from ..checks import state
from ..checks.sample import Sample
from ..core import frames, origins
from ..core.frames import Place
from . import activations, baseline, replays, weights
from .baseline import Baseline
from .replays import Replay
from .weights import Inventory, Pairing, Weight


class Result(NamedTuple):
    outcome: str
    reason: str | None = None
    place: Place | None = None


class _Mismatch(NamedTuple):
    agreeing_layers: int
    result: Result


class Comparison:
    """Changes the live weights: make one only inside `state.leaving_no_trace`."""

    def __init__(self, old: Baseline, sample: Sample) -> None:
        self._old, self._sample = old, sample
        # A new model that computes less precisely gets no allowance for that.
        self.replays = replays.pair(old.passes, sample.forwards, old.tolerance)
        self.inventory = Inventory(sample, [replay.forward for replay in self.replays] or baseline.own_forwards(sample))
        self.pairing: Pairing | None = None  # the one under which the outputs agree

    def make(self) -> tuple[Result, Result]:
        """The results for the weights and for the outputs."""
        old, new = self._old.weights, self.inventory.weights
        old_read = [old[number] for number in sorted({n for replay in self.replays for n in replay.old.read})]
        new_read = [new[n] for n in sorted({n for r in self.replays for n in self.inventory.read_by(r.forward)})]
        in_all, in_read = weights.list_difference(old, new), weights.list_difference(old_read, new_read)
        if in_all and not self.replays:
            return Result("not-made", f"no forward pass shows which weights matter, and {in_all}"), self._no_pass()
        if in_all and in_read:
            extra = weights.surplus(new_read, old_read)
            failure = Result("failed", f"has other weights: {in_read}", self._place(extra[0]) if extra else None)
            return failure, Result("not-made", "the old weights don't fit the new model")

        # Unread weights can be paired wrongly and so displace others. Read ones may depend on the inputs.
        pairings = [] if in_read else list(weights.pairings(old_read, new_read))
        if not in_all and (in_read or len(old_read) < len(old)):
            pairings = [*weights.pairings(old, new), *pairings]
        same_outputs = self._same_outputs(pairings)
        # Without outputs to tell which pairing is right, any that fits may be.
        changes = [weights.training_change(pairing) for pairing in ([self.pairing] if self.pairing else pairings)]
        if all(changes) and changes[0]:
            weight, change = changes[0]
            return Result("failed", f"trains other weights: {change}", self._place(weight)), same_outputs
        if in_all and len(self.replays) == len(self._old.passes) and weights.dropped(old, new):
            return Result("failed", f"has other weights: {weights.dropped(old, new)}"), same_outputs
        if in_all:
            return Result("not-made", f"the weights that inference reads are alike, but {in_all}"), same_outputs
        return Result("passed"), same_outputs

    def _no_pass(self) -> Result:
        if self._old.obstacle:
            return Result("not-made", f"in the old code, {self._old.obstacle}")
        if not self._sample.forwards:
            return Result("not-made", f"in the new code, {self._sample.obstacle}")
        return Result("not-made", "the old and the new code have no forward pass in common")

    def _same_outputs(self, pairings: list[Pairing]) -> Result:
        # The generations draw different noise, so a noisy model is compared up to the layer that the noise reaches.
        if not any(replay.old.expected.is_comparable or replay.old.activations for replay in self.replays):
            return self._no_pass()
        mismatches = []
        for pairing in pairings:
            self._assign(pairing)
            mismatch = next(filter(None, (self._mismatch(replay, pairing) for replay in self.replays)), None)
            if mismatch is None:
                self.pairing = pairing
                gap = self._gap()
                return Result("passed", gap and f"only in part: {gap}")
            mismatches.append(mismatch)
        return max(mismatches, key=lambda mismatch: mismatch.agreeing_layers).result

    def _gap(self) -> str | None:
        replayed = {replay.old.address for replay in self.replays}
        for old in self._old.passes:
            if old.address not in replayed:
                return f"the new code has no pass for {old.address}"
            if not all(old.expected.stable):
                return f"some outputs of {old.address} are random, so the layers before the noise stand for them"
        return f"in the old code, {self._old.skipped[0]}" if self._old.skipped else None

    def _assign(self, pairing: Pairing) -> None:
        for old, new in pairing:
            variable = self.inventory.variables[new.number]
            state.assign(variable, self._old.values[old.number].astype(variable.dtype.as_numpy_dtype))

    def _mismatch(self, replay: Replay, pairing: Pairing) -> _Mismatch | None:
        try:
            found = replay.difference()
        except Exception as error:
            reason = f"fails on the old code's inputs: {frames.describe(error)}"
            return _Mismatch(-1, Result("failed", reason, frames.error_place(error)))
        for agreeing, weight in self._differing_layers(replay, pairing):
            if found:
                reason = f"gives other outputs for the same weights: {found}; it first shows at {weight.owner}"
            elif self._reaches_outputs(weight, replay, pairing):
                return None  # so the difference is harmless, as at positions that a mask hides
            else:
                hidden = "too faintly to show in these outputs" if all(replay.old.expected.stable) else "under noise"
                reason = f"computes something else at or before {weight.owner}, {hidden}"
            return _Mismatch(agreeing, Result("failed", reason, self._place(weight)))
        reason = f"gives other outputs for the same weights: {found}"
        return _Mismatch(len(pairing), Result("failed", reason)) if found else None

    def _differing_layers(self, replay: Replay, pairing: Pairing) -> list[tuple[int, Weight]]:
        """A new weight of each layer that returns something else, with the layer's turn in the pass."""
        if not replay.old.activations:
            return []
        now = activations.record(replay.run, self.inventory.owners)
        partners = {old.owner_serial: new for old, new in pairing}
        return [
            (turn, partners[serial])
            for turn, (serial, before) in enumerate(replay.old.activations.items())
            if serial in partners and before.differs_from(now.get(partners[serial].owner_serial), replay.tolerance)
        ]

    def _reaches_outputs(self, weight: Weight, replay: Replay, pairing: Pairing) -> bool:
        own = [(old, new) for old, new in pairing if new.owner_serial == weight.owner_serial]
        state.perturb(self.inventory.variables[new.number] for _, new in own)
        try:
            return replay.difference() is not None
        except Exception:
            return True
        finally:
            self._assign(own)

    def _place(self, weight: Weight) -> Place | None:
        return origins.place_of(self.inventory.owners[weight.number])
