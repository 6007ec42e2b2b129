"""A saved object with its weights perturbed, and the outputs that it then gives."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np
import tensorflow as tf

from ..core import devices, examples, kinds
from ..core.save_call import SaveCall
from . import outputs, state
from .blame import Routes
from .forwards import Address, Finder, Forward
from .outputs import Expected

RANDOM = "the outputs are random even outside training, in a way that no seed fixes"


class Sample:
    """Changes the live weights: make one only inside `state.leaving_no_trace`."""

    def __init__(self, save: SaveCall, routes: Routes, unperturbed: state.Snapshot) -> None:
        self.routes = routes
        self.scope = self._device_scope()
        finder = Finder(routes.values(), unperturbed, self.scope, is_export=save.format == "saved-model")
        finder.add_parts(save.subject)
        if save.error is None:
            finder.add_signatures(save.signatures)
        self.forwards = finder.forwards
        self.obstacle = (finder.obstacles or ["the saved object has nothing to call"])[0]
        self.skipped = finder.obstacles if finder.forwards else []
        # Such an object is no more than its variables.
        self.is_plain_data = finder.has_nothing_to_call
        self.variables = self.own_variables() if self.is_plain_data else self.variables_of(self.forwards)
        self.device = "GPU" if any(forward.device == "GPU" for forward in self.forwards) else "CPU"
        self.tolerance = outputs.tolerance_for(self._dtypes())

        for forward in self.forwards:
            for variable in filter(routes.is_recurrent_state, forward.read):
                state.assign(variable, np.zeros_like(state.value_of(variable)))
        self.expected: dict[Address, Expected] = {}
        # A frozen float may be an index or a size in disguise.
        trainable = [variable for variable in self.variables if variable.trainable]
        for variables in (self.variables, trainable, []):
            unperturbed.restore(self.variables)
            state.perturb(variables)
            self.snapshot = state.Snapshot()
            with contextlib.suppress(*([Exception] if variables else [])):
                self.expected = {f.address: f.expect(self.snapshot, self.tolerance) for f in self.forwards}
                if not variables or all(outputs.is_finite(expected.arrays) for expected in self.expected.values()):
                    break
                if variables is not trainable and any(e.is_comparable for e in self.expected.values()):
                    break  # such as a mask's -inf

    def variables_of(self, forwards: list[Forward]) -> list[Any]:
        """What these passes read and a save must keep, in the order of first use."""
        read = {id(variable): variable for forward in forwards for variable in forward.read}
        return [variable for variable in read.values() if not self.routes.is_transient(variable)]

    def own_variables(self) -> list[Any]:
        """Read or not. A distributed one stands for its replicas."""
        variables = [v for v in self.routes.values() if isinstance(v, tf.Variable) and self.routes.is_own_state(v)]
        return [getattr(variable, "_primary", variable) for variable in variables]

    def unread(self, variables: list[Any]) -> list[Any]:
        """The weights that the saved object refers to, other than `variables`."""
        others = {id(value) for value in self.routes.values()} - set(map(id, variables))
        return [
            variable
            for variable in self.snapshot.variables()
            if id(variable) in others and variable.dtype.is_floating and not self.routes.is_transient(variable)
        ]

    def reset(self) -> None:
        touched = (*self.variables, *(variable for forward in self.forwards for variable in forward.touched))
        self.snapshot.restore({id(variable): variable for variable in touched}.values())

    def difference_now(self) -> str | None:
        """How the outputs, with the weights as they are now, differ from the expected ones."""
        now = state.Snapshot()
        for forward in self.forwards:
            expected = self.expected[forward.address]
            compute = functools.partial(forward.run, now, None, expected.is_seeded)
            found = outputs.lasting_difference(expected, compute, self.tolerance)
            if found:
                return found
        return None

    def why_not_comparable(self, forwards: list[Forward]) -> str | None:
        expected = [self.expected[forward.address] for forward in forwards]
        if not expected:
            return self.obstacle if not self.forwards or self.skipped else "the saved object itself can't be called"
        if any(one.is_comparable for one in expected):
            return None
        if not all(all(one.stable) for one in expected):
            return RANDOM
        return "the forward pass returns no finite numbers"

    def _device_scope(self) -> str:
        """Where the program computed with the model or, if it never did, where it put the weights."""
        values = self.routes.values()
        scopes = (examples.seen(value).device_scope for value in values if examples.was_called(value))
        scope = next((scope for scope in scopes if scope is not None), None)
        if scope is not None:
            return scope
        weights = [value for value in values if isinstance(value, tf.Variable) and value.dtype.is_floating]
        return weights[0].device if weights and devices.device_of(weights) == "CPU" else devices.current_scope()

    def _dtypes(self) -> set[str]:
        computed = [layer.compute_dtype for layer in self.routes.values() if kinds.is_layer(layer)]
        return {*map(str, computed), *(variable.dtype.name for variable in self.variables)}
