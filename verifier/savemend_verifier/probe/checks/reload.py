"""In a new process: loads a save twice, and compares it with what the program's own model gave."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import traceback
from typing import Any

from ..core import devices, frames, kinds, origins, session
from ..core.report import Fate
from . import configs, load_records, loaders, rebuilding, trials
from .jobs import Job, Trial
from .pickling import NotCarried
from .trials import Failure


def run(file: str) -> None:
    with open(file, "rb") as source:
        job: Job = pickle.load(source)
    with contextlib.suppress(OSError):
        os.chdir(job.cwd)
    try:
        job.layout.apply()
        with devices.full_precision(), devices.within(job.device_scope):
            if job.check == "restore" and job.new_model:
                rebuilding.run(job, job.new_model)
            else:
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
        self._ways = loaders.ways(job)
        self._compared: set[str] = set()
        self._changes: list[configs.Change] = []
        self._check = job.check

    def run(self) -> None:
        job = self._job
        where = "on the CPU" if job.check == "cpu-reload" else "in a new process"
        try:
            self._load_and_compare(f"when loaded {where}")
            if job.check == "reload":
                gc.collect()  # frees the first model's weights
                self._load_and_compare("when loaded a second time in one process")
        except Failure as failure:
            if job.check == "old-files-load":
                self._report_old_file(failure)
                return
            if job.new_model and self._project_loads_only_weights():
                preface = f"with load_weights, as the project does; with load_model, it {failure}"
                rebuilding.run(job, job.new_model, preface)
                return
            if job.check == "cpu-reload" and failure.kind == "reload-failed":
                job.not_made("the file loads only on a GPU")
                job.report.note(f"{job.report.name} needs a GPU: it {failure}", job.report.place)
                return
            _abandon(job, f"the {self._check} check failed first")
            job.report.failed(self._check, failure.kind, f"{job.report.name} {failure}", failure.place)
            return
        if job.check == "old-files-load":
            self._report_old_file(None)
            return
        cause = job.obstacle or "the loaded object has no function for the program's inputs"
        _abandon(job, f"it loads, but its outputs were not compared: {cause}")
        remarks = filter(None, (job.blind_spot and f"only in part: {job.blind_spot}", self._ways[0].remark))
        remark = "; ".join(remarks) or None
        for check in self._compared:
            job.report.passed(check, remark)
        if job.needs_no_outputs and job.check not in self._compared:
            job.report.passed(job.check, f"by its weights alone: {job.needs_no_outputs}")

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
        record, settings = self._job.load_record, session.settings()
        uses_load_model = settings.loaders or settings.is_factory or load_records.last_model_load(record)
        return load_records.has_weight_load(record) and not uses_load_model

    def _load(self, when: str) -> Any:
        while True:
            try:
                return self._ways[0].load()
            except Exception as error:
                if len(self._ways) == 1:
                    traceback.print_exc()
                    place = frames.error_place(error) or configs.place_named_in(error, self._job.layers)
                    message = f"fails {when}{self._ways[0].source}: {frames.describe(error)}"
                    raise Failure("reload-failed", message, place) from error
                del self._ways[0]

    def _load_and_compare(self, when: str) -> None:
        job = self._job
        self._check = job.check
        with origins.collecting() as made:
            loaded = self._load(when)
            restored = trials.fingerprints(made)
            # Before any call: a layer may keep its latest activations or count its calls.
            self._changes = list(configs.changes(job.layers, loaded))
            for trial in job.trials:
                self._check = trial.check if job.check == "reload" else job.check
                self._compare(loaded, trial, made, restored, when)
        self._check = job.check
        if job.trials or job.needs_no_outputs:  # a layer may take its weights only when it is first called
            trials.require_weights(job, restored | trials.fingerprints(made), when)
        if job.check == "reload":
            self._require_settings(when)

    def _compare(self, loaded: Any, trial: Trial, made: list[Any], restored: set[str], when: str) -> None:
        job = self._job
        function = trials.find(loaded, trial.address)
        if function is None or (trial.address.kind == "module" and not kinds.is_layer(loaded)):
            return
        try:
            # Between devices, rounding may tip an argmax or a ranking.
            found = trials.difference(function, trial, job.tolerance, floats_only=job.check == "cpu-reload")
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
            trials.require_weights(job, restored | trials.fingerprints(made), when)
        cause = f"{found}; {change.message}" if change else found
        raise Failure("outputs-differ", f"gives other outputs {when}: {cause}", change.place if change else None)

    def _require_settings(self, when: str) -> None:
        """A limit or a rate may matter only for other inputs, and random outputs hide any change."""
        for change in self._changes:
            if change.is_omitted and (change.is_number or self._job.blind_spot or "reload" not in self._compared):
                message = f"loses a setting {when}: {change.message}, because get_config leaves it out"
                raise Failure("setting-not-saved", message, change.place)
