"""Makes the checks of one save, in the process that made it."""

from __future__ import annotations

import dataclasses
import sys
import tempfile
import threading
import traceback
from typing import Any, Callable, Optional

import tensorflow as tf

from ..core import devices, examples, frames, kinds, origins, session
from ..core.frames import Place
from ..core.report import Report, new_report
from ..core.save_call import IN_MEMORY, SaveCall
from . import blueprints, branches, configs, definitions, load_records, outside, pickling, restoring, serving, state
from .blame import Culprit, Routes, subject_of
from .forwards import Forward
from .jobs import Job, MakeJob, NewModel, Trial
from .sample import RANDOM, Sample

CHECKED_FORMATS = ("saved-model", "keras", "h5", "weights-h5", "checkpoint")
# What is done with the sample after the checks. It is also given the checks' own file, unless the save failed.
Sequel = Callable[[Report, SaveCall, Sample, Optional[str], MakeJob], None]

_first_saves: dict[Any, Report] = {}
_one_at_a_time = threading.RLock()


def inspect(save: SaveCall, place: Place | None, sequel: Sequel) -> None:
    with _one_at_a_time:
        routes = Routes(save.subject)
        parts = [value for value in routes.values() if kinds.is_module(value) or kinds.inherits(value, "Variable")]
        # A part that has been called since the last save can be checked further.
        shape = frozenset((origins.serial_of(part), examples.was_called(part)) for part in parts)
        key = (place, save.call, save.format, bool(save.error), tuple(save.signatures), shape)
        if key in _first_saves:
            session.emit("repeat", save=_first_saves[key].save)
            return
        report = _first_saves[key] = new_report(save.subject, save.target_name, place)
        report.announce(save.call, save.format, save.target_name)
        _Inspection(save, report, routes, sequel).run()


class _Inspection:
    def __init__(self, save: SaveCall, report: Report, routes: Routes, sequel: Sequel) -> None:
        self._save, self._report, self._routes, self._sequel = save, report, routes, sequel
        self._round_trip = "restore" if save.is_weights_only else "reload"
        self._open = ["variables", self._round_trip, *([serving.CHECK] if save.format == "saved-model" else [])]
        self._is_real = save.call != IN_MEMORY
        self._open = self._open if self._is_real else ["variables"]
        self._failure_reported = False

    def run(self) -> None:
        save, report = self._save, self._report
        if save.error is not None:
            report.not_made("save", "the process ended during the check")
        elif self._is_real:
            report.passed("save")
        obstacle = self._obstacle()
        self._leave_open(obstacle or "the process ended during the check")
        try:
            if obstacle is None:
                with state.leaving_no_trace(save.subject) as before, devices.full_precision():
                    self._check(Sample(save, self._routes, before))
        except Exception as error:
            traceback.print_exc(file=sys.__stderr__)
            self._leave_open(f"the check itself raised {frames.describe(error)}")
        if save.error is not None:
            self._report_failure([])

    def _obstacle(self) -> str | None:
        subject = self._save.subject
        if self._save.format not in CHECKED_FORMATS:
            return f"savemend can't load the {self._save.format} format"
        if not tf.executing_eagerly():
            return "the save was made in graph mode or inside a tf.function"
        if kinds.is_keras3(subject) and sys.modules["keras"].backend.backend() != "tensorflow":
            return "Keras is running on another backend than TensorFlow"
        return None

    def _leave_open(self, reason: str) -> None:
        for check in self._open:
            self._report.not_made(check, reason)

    def _check(self, sample: Sample) -> None:
        save = self._save
        self._report_device(sample)
        file = None
        if not self._is_real:
            self._check_in_memory(sample)
        elif save.error is None:
            file = save.save_again(tempfile.mkdtemp(prefix="file-", dir=session.FOLDER))
            self._check_file(sample, file)
            sample.reset()
        else:
            self._report_failure(sample.variables)
        self._sequel(self._report, save, sample, file, self._job)

    def _check_in_memory(self, sample: Sample) -> None:
        """With no file to restore, what counts is that Keras knows each variable, and so trains it."""
        outside = self._routes.outside_keras_weights(sample.variables)
        self._check_variables(sample, sample.forwards, [variable for variable in outside if variable.trainable])

    def _report_device(self, sample: Sample) -> None:
        layer = next(filter(kinds.is_layer, self._routes.values()), None)
        variables = [value for value in self._routes.values() if isinstance(value, tf.Variable)]
        device = sample.device if sample.forwards else devices.device_of(variables)
        devices.report(device, None if layer is None else kinds.keras_package(layer))
        if any(variable.dtype.is_floating for variable in sample.variables):
            devices.require_gpu(device, f"the model saved to {self._report.name}")

    def _report_failure(self, read: list[Any]) -> None:
        save, report = self._save, self._report
        if self._failure_reported or save.error is None:
            return
        self._failure_reported = True
        self._leave_open("the save failed")
        self._open = []
        culprits = []
        try:
            known = origins.by_handle()
            untracked = [known[id(handle)] for handle in save.untracked_captures if id(handle) in known]
            if save.tracked_handles is not None:
                untracked += [variable for variable in read if id(variable.handle) not in save.tracked_handles]
            culprits = self._routes.culprits(untracked, keras_format=False)
        except Exception:  # the failure must be reported even if it can't be explained
            traceback.print_exc(file=sys.__stderr__)
        for culprit in culprits:
            report.problem("untracked-resource", culprit.sentence(f"stops the save to {report.name}"), culprit.place)
        if culprits:
            cause, place = "an exported function uses something that the saved object doesn't track", None
        else:
            cause = frames.describe(save.error)
            place = frames.error_place(save.error)
        report.failed("save", "save-failed", f"{save.call} to {report.name} failed: {cause}", place)

    def _check_file(self, sample: Sample, file: str) -> None:
        save = self._save
        endpoints = [f for f in sample.forwards if f.address.kind != "module" and save.format == "saved-model"]
        # An export is what its functions compute, whatever else the object can do.
        forwards = endpoints if endpoints and save.scope == "export" else sample.forwards
        variables = sample.variables if sample.is_plain_data else sample.variables_of(forwards)
        saved = restoring.fingerprints(variables)
        if save.format == "saved-model":
            in_file = restoring.values_in_saved_model(file)
            intact = [value in in_file for value in saved]
            # TensorFlow itself refuses to export a function without the variables that it captures.
            unsure = [] if endpoints else variables + sample.unread(variables)
            lost = [v for v, value in zip(unsure, restoring.fingerprints(unsure)) if value not in in_file]
        else:
            fault = restoring.fault_in_programs_file(save, variables)
            sample.reset()
            try:
                lost = restoring.restore_scrambled(save, file, variables + sample.unread(variables))
            except Exception as error:
                self._on_restore_error(sample, file, error)
                return
            if isinstance(fault, Exception):
                self._on_unusable_first_file(fault)
                return
            lost += fault
            intact = [before == after for before, after in zip(saved, restoring.fingerprints(variables))]

        read = set(map(id, variables))
        read.update(map(id, branches.read_on_any(sample, forwards, [v for v in lost if id(v) not in read])))
        if not self._check_variables(sample, forwards, [variable for variable in lost if id(variable) in read]):
            return
        self._mention_unused(lost)
        kept = [(variable, value) for variable, value, is_intact in zip(variables, saved, intact) if is_intact]
        if save.is_weights_only:
            self._check_restored_outputs(sample, file, kept)
        else:
            in_place = save.is_keras_format and not (sample.why_not_comparable(forwards) or sample.difference_now())
            sample.reset()
            self._submit_reloads(sample, file, endpoints, kept, in_place)
        self._open = []

    def _on_restore_error(self, sample: Sample, file: str, error: Exception) -> None:
        report = self._report
        untracked = self._routes.outside_keras_weights(sample.variables)
        if untracked and not self._check_variables(sample, sample.forwards, untracked):
            return
        report.not_made("variables", f"the weights can't be read back: {frames.describe(error)}")
        if self._save.is_weights_only:
            message = f"{report.name} does not load into the model that saved it: {frames.describe(error)}"
            report.failed("restore", "reload-failed", message, frames.error_place(error))
        else:
            sample.reset()
            self._submit_reloads(sample, file, [], [], in_place=False)
        self._open = []

    def _on_unusable_first_file(self, error: Exception) -> None:
        cause = frames.describe(error)
        named = (layer for layer in self._routes.values() if kinds.is_layer(layer) and repr(layer.name) in cause)
        message = f"{self._report.name} lacks weights that a second save would hold: {cause}"
        self._leave_open("weights are missing from the save")
        self._report.failed("variables", "weight-not-saved", message, next(map(origins.place_of, named), None))
        self._open = []

    def _check_variables(self, sample: Sample, forwards: list[Forward], lost: list[Any]) -> bool:
        report = self._report
        self._open.remove("variables")
        culprits = self._routes.culprits(lost, self._save.is_keras_format) + [
            Culprit(subject_of(layer, named=False), "it is made anew on every call", origins.place_of(layer))
            for forward in forwards
            for layer in forward.made_each_call
        ]
        for culprit in culprits:
            lack = f"is missing from {report.name}" if self._is_real else "is not among its model's weights"
            report.failed("variables", "weight-not-saved", culprit.sentence(lack), culprit.place)
        if culprits:
            self._leave_open("weights are missing from the save")
            self._open = []
        elif not forwards and not sample.is_plain_data:
            report.not_made("variables", sample.obstacle)
        else:
            report.passed("variables", f"only in part: {sample.skipped[0]}" if sample.skipped else None)
        return not culprits

    def _mention_unused(self, lost: list[Any]) -> None:
        """A hidden weight that inference doesn't read may be a critic's, or a teacher's that is left out on purpose."""
        own = [variable for variable in lost if variable.trainable and not self._routes.is_global(variable)]
        for culprit in self._routes.culprits(own, self._save.is_keras_format):
            message = culprit.sentence(f"is not in {self._report.name}")
            self._report.note(f"{message}. The forward pass did not use it, so this is no failure", culprit.place)

    def _check_restored_outputs(self, sample: Sample, file: str, kept: list[tuple[Any, str]]) -> None:
        """In the live model first, which needs no second process to show a difference."""
        report = self._report
        if sample.is_plain_data and len(kept) < len(sample.variables):
            report.failed("restore", "outputs-differ", f"{report.name} gives its variables other values")
        elif sample.is_plain_data and not outside.state_of(self._routes):
            report.passed("restore", "by its variables alone: there is nothing to call")
        elif not sample.is_plain_data and (obstacle := sample.why_not_comparable(sample.forwards)):
            report.not_made("restore", obstacle)
        elif found := sample.difference_now():
            report.failed("restore", "outputs-differ", f"{report.name} gives other outputs once restored: {found}")
        else:
            trials = [Trial(f.address, pickling.dumps(f.call), sample.expected[f.address]) for f in sample.forwards]
            job = self._job("restore", sample, file, trials)
            job.weights = {value: self._routes.owner_of(variable) for variable, value in kept}
            job.new_model = self._new_model(sample)
            job.submit()

    def _new_model(self, sample: Sample) -> NewModel:
        routes, doubt = self._routes, None
        if self._save.scope == "checkpoint" and (stray := routes.only_under_optimizer(sample.variables)):
            doubt = f"the checkpoint reaches {routes.owner_of(stray[0]).subject} only through an optimizer"
        return NewModel(blueprints.of(self._save.subject, routes), outside.state_of(routes), doubt)

    def _submit_reloads(
        self, sample: Sample, file: str, endpoints: list[Forward], kept: list[tuple[Any, str]], in_place: bool
    ) -> None:
        save = self._save
        # A model that is used through its parts, as a GAN is, gets them back from its config.
        modules = [f for f in sample.forwards if f.function is save.subject or save.is_keras_format]
        forwards = (modules if save.scope == "model" else []) + endpoints
        trials = [Trial(f.address, pickling.dumps(f.call), sample.expected[f.address]) for f in forwards]
        job = self._job("reload", sample, file, trials)
        job.obstacle = sample.why_not_comparable(forwards)
        if in_place and not session.settings().loaders:  # the project may take only the weights from this file
            job.new_model = self._new_model(sample)
        job.weights = {value: self._routes.owner_of(variable) for variable, value in kept}
        if sample.is_plain_data or (save.scope == "export" and sample.forwards and not (endpoints or sample.skipped)):
            job.needs_no_outputs = "the file has nothing to call"
        elif save.format == "saved-model" and job.obstacle == RANDOM:
            job.needs_no_outputs = "its graphs load and run, and draw noise that no seed fixes"
        if save.format == "saved-model":
            job.trials = trials + serving.other_batch_trials(save, sample, endpoints, self._report)
        job.submit()
        if sample.device == "GPU":
            unseeded = [dataclasses.replace(trial, expected=trial.expected.unseeded()) for trial in trials]
            layout = job.layout._replace(gpus=[])
            dataclasses.replace(job, check="cpu-reload", trials=unseeded, layout=layout, device_scope="").submit()

    def _job(self, check: str, sample: Sample, file: str, trials: list[Trial]) -> Job:
        save = self._save
        needs_python = save.scope != "export"
        return Job(
            check=check,
            report=self._report,
            path=file,
            is_saved_model=save.format == "saved-model",
            tolerance=sample.tolerance,
            trials=trials,
            definitions=definitions.gather(save.subject) if needs_python else None,
            load_record=load_records.name_for(save.target_name),
            device_scope=sample.scope,
            layers=configs.settings_of(save.subject) if needs_python else [],
        )
