"""In a new process: loads a save twice, and compares it with what the program's own model gave."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import pickle
import traceback
from typing import Any, Callable

import tensorflow as tf

from .. import frames, kinds, origins, session
from ..frames import Place
from ..loads import WEIGHTS_ONLY, Load
from ..report import Fate
from . import configs, outputs, state
from .blame import is_random_state
from .definitions import keras_api
from .forwards import Address, evaluate
from .jobs import Job, Trial
from .pickling import NotCarried


class Failure(Exception):
    def __init__(self, kind: str, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.kind, self.place = kind, place


def run(file: str) -> None:
    with open(file, "rb") as source:
        job: Job = pickle.load(source)
    with contextlib.suppress(OSError):
        os.chdir(job.cwd)
    try:
        _Reload(job).run()
    except NotCarried as obstacle:
        _abandon(job, str(obstacle))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        _abandon(job, f"the project's definitions could not be set up in a new process: {frames.describe(error)}")


def _abandon(job: Job, reason: str) -> None:
    for check in {job.check, *(trial.check for trial in job.trials if job.check == "reload")}:
        job.not_made(reason, check)


class _Reload:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._loaders = self._ways_to_load()
        self._compared: set[str] = set()
        self._changes: list[configs.Change] = []
        self._check = job.check

    def run(self) -> None:
        job = self._job
        where = "on the CPU" if job.check == "cpu-reload" else "in a new process"
        try:
            self._load_and_compare(f"when loaded {where}")
            if job.check == "reload":
                self._load_and_compare("when loaded a second time in one process")
        except Failure as failure:
            if job.check == "old-files-load":
                self._report_old_file(failure)
                return
            if job.restores_in_place and self._project_loads_only_weights():
                job.report.passed(job.check, f"with load_weights, as the project does; with load_model, it {failure}")
                return
            _abandon(job, f"the {self._check} check failed first")
            job.report.failed(self._check, failure.kind, f"{job.report.name} {failure}", failure.place)
            return
        if job.check == "old-files-load":
            self._report_old_file(None)
            return
        cause = job.obstacle or "the loaded object has no function for the program's inputs"
        _abandon(job, f"it loads, but its outputs were not compared: {cause}")
        for check in self._compared:
            job.report.passed(check)

    def _report_old_file(self, failure: Failure | None) -> None:
        job = self._job
        if failure and job.restores_in_place and self._project_loads_only_weights():
            job.report.compared(job.check, "passed", "with load_weights, as the project does")
        elif failure:
            way_on = ". Its weights do load into the new model, with load_weights" if job.restores_in_place else ""
            reason = f"{job.old_name or 'a file that the old code saved'} {failure}"
            fate: Fate = "refused" if failure.kind == "reload-failed" else "different"
            job.report.old_file_failed(fate, reason.rstrip(".") + way_on)
        elif job.old_name and job.definitions is None:
            job.report.compared(job.check, "passed", "it loads with tf.saved_model.load, which gives no Keras model")
        else:
            remark = None if self._compared else "it loads; its outputs were not compared"
            job.report.compared(job.check, "passed", remark)

    def _project_loads_only_weights(self) -> bool:
        record = self._job.load_record
        uses_load_model = session.settings().uses_load_model or os.path.exists(record)
        return os.path.exists(record + WEIGHTS_ONLY) and not uses_load_model

    def _ways_to_load(self) -> list[Callable[[], Any]]:
        """In order: the first that works is the one that the project would use."""
        job, settings = self._job, session.settings()
        serve = functools.partial(tf.saved_model.load, job.path)
        if job.definitions is None:
            return [serve]
        at_hand = job.definitions.install()
        options, given = settings.load_options, {}
        if os.path.exists(job.load_record):
            with open(job.load_record, "rb") as file:
                record: Load = pickle.load(file)
            options, given = record.options, pickle.loads(record.custom_objects)
        load_model = keras_api(job.definitions.keras).models.load_model
        accepted = inspect.signature(load_model).parameters
        load = functools.partial(load_model, job.path, **{k: v for k, v in options.items() if k in accepted})
        with_classes = functools.partial(load, custom_objects={**at_hand, **given})
        if not job.is_saved_model:
            return [with_classes]
        # Keras 2 rebuilds a SavedModel from its traces when it isn't given the classes.
        return [
            functools.partial(load, custom_objects=given),
            with_classes,
            *([] if settings.uses_load_model or job.old_name else [serve]),
        ]

    def _load(self, when: str) -> Any:
        while True:
            try:
                return self._loaders[0]()
            except Exception as error:
                traceback.print_exc()
                if len(self._loaders) == 1:
                    place = frames.error_place(error) or configs.place_named_in(error, self._job.layers)
                    raise Failure("reload-failed", f"fails {when}: {frames.describe(error)}", place) from error
                del self._loaders[0]

    def _load_and_compare(self, when: str) -> None:
        job = self._job
        self._check = job.check
        with origins.collecting() as made:
            loaded = self._load(when)
            restored = _fingerprints(made)
            # Before any call: a layer may keep its latest activations or count its calls.
            self._changes = list(configs.changes(job.layers, loaded))
            for trial in job.trials:
                self._check = trial.check if job.check == "reload" else job.check
                self._compare(loaded, trial, made, restored, when)
        self._check = job.check
        if job.trials:  # a layer may take its weights only when it is first called
            self._require_weights(restored | _fingerprints(made), when)
        if job.check == "reload":
            self._require_settings(when)

    def _compare(self, loaded: Any, trial: Trial, made: list[Any], restored: set[str], when: str) -> None:
        job = self._job
        function, call = _find(loaded, trial.address), pickle.loads(trial.call)
        if function is None:
            return
        snapshot = state.Snapshot()

        def compute() -> list[Any]:
            try:
                return outputs.arrays_in(evaluate(function, call))
            finally:
                snapshot.restore(variable for variable in snapshot.variables() if not is_random_state(variable))

        try:
            # Between devices, rounding may tip an argmax or a ranking.
            found = outputs.lasting_difference(trial.expected, compute, job.tolerance, job.check == "cpu-reload")
        except Exception as error:
            if job.is_saved_model and trial.address.kind != "signature" and "Could not find matching" in str(error):
                return  # the program called it with other arguments than it was traced for
            traceback.print_exc()
            message = f"can't run {trial.address} {when}: {frames.describe(error)}"
            raise Failure("reload-failed", message, frames.error_place(error)) from error
        if found is None:
            if trial.expected.is_comparable:
                self._compared.add(self._check)
            return
        change = max(self._changes, key=lambda change: change.is_argument, default=None)
        if change is None or not change.is_argument:
            self._require_weights(restored | _fingerprints(made), when)
        cause = f"{found}; {change.message}" if change else found
        raise Failure("outputs-differ", f"gives other outputs {when}: {cause}", change.place if change else None)

    def _require_settings(self, when: str) -> None:
        """A limit or a rate may matter only for other inputs, and random outputs hide any change."""
        for change in self._changes:
            if change.is_omitted and (change.is_number or "reload" not in self._compared):
                message = f"loses a setting {when}: {change.message}, because get_config leaves it out"
                raise Failure("setting-not-saved", message, change.place)

    def _require_weights(self, restored: set[str], when: str) -> None:
        for fingerprint, culprit in self._job.weights.items():
            if fingerprint not in restored:
                message = f"holds the weights of {culprit.subject}, but they don't come back {when}"
                raise Failure("weight-not-restored", message, culprit.place)


def _fingerprints(made: list[Any]) -> set[str]:
    found = set()
    for thing in made:
        if kinds.inherits(thing, "BaseResourceVariable"):
            with contextlib.suppress(Exception):  # a graph's variable, or an uninitialised one
                found.add(state.fingerprint(state.value_of(thing)))
    return found


def _find(loaded: Any, address: Address) -> Any:
    if address.kind == "signature":
        return getattr(loaded, "signatures", {}).get(address.path[0])
    if address.kind == "module" and not kinds.is_layer(loaded):
        return None
    return functools.reduce(lambda owner, name: getattr(owner, name, None), address.path, loaded)
