"""A reload for the verifier to run in a new process, once the command has ended."""

from __future__ import annotations

import os
import pickle
import sys
import uuid
from dataclasses import dataclass, field
from typing import Callable, List

from ..core import devices, session
from ..core.report import Report
from .blame import Culprit
from .blueprints import Blueprint
from .configs import LayerSettings
from .definitions import Definitions
from .forwards import Address
from .outputs import Expected
from .outside import Held
from .sample import Sample


@dataclass
class Trial:
    """A call to repeat on the loaded object."""

    address: Address
    call: bytes  # pickled, since unpickling a tensor starts TensorFlow
    expected: Expected
    check: str = "reload"


@dataclass
class NewModel:
    """What it takes to restore a file of weights as its user will."""

    blueprint: Blueprint
    outside: list[Held]
    only_under_optimizer: str | None  # says which weights a checkpoint holds only there


@dataclass
class Job:
    check: str  # reload, restore, cpu-reload or old-files-load
    report: Report
    path: str
    is_saved_model: bool
    tolerance: float
    trials: list[Trial]
    definitions: Definitions | None  # None for an export, which needs no Python
    load_record: str = ""
    obstacle: str | None = None  # why there are no trials
    restores_in_place: bool = False  # whether `load_weights` gave the live model its outputs back
    weights: dict[str, Culprit] = field(default_factory=dict)  # by the fingerprint of the value that was saved
    layers: list[LayerSettings] = field(default_factory=list)
    old_name: str | None = None  # of a file from another environment
    new_model: NewModel | None = None
    needs_no_outputs: str | None = None  # why the weights' coming back is proof enough
    device_scope: str = ""
    layout: devices.Layout = field(default_factory=devices.layout)
    cwd: str = field(default_factory=os.getcwd)

    @property
    def blind_spot(self) -> str | None:
        """Why the trials leave some outputs uncompared."""
        is_noisy = not all(all(trial.expected.stable) for trial in self.trials)
        return "some outputs draw noise that no seed fixes" if is_noisy else None

    def submit(self) -> None:
        on_cpu = self.check == "cpu-reload"
        file = os.path.join(session.FOLDER, f"job-{uuid.uuid4().hex}.pickle")
        with open(file, "wb") as output:
            pickle.dump(self, output)
        for check in dict.fromkeys([self.check, *(trial.check for trial in self.trials if self.check == "reload")]):
            self.not_made("the new process ended without an answer; see the log", check)
        session.emit("reload-job", file=file, python=sys.executable, env=session.with_probe(os.environ), on_cpu=on_cpu)

    def not_made(self, reason: str, check: str | None = None) -> None:
        if self.check == "old-files-load":
            self.report.compared(self.check, "not-made", reason)
        else:
            self.report.not_made(check or self.check, reason)


MakeJob = Callable[[str, Sample, str, List[Trial]], Job]  # from the check's name, the sample and the file
