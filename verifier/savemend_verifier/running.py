"""One run: the command in a mirror of the project, then the reload of its saves in new processes."""

import json
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from savemend_verifier import denials, launch, logs
from savemend_verifier.confinement.sandbox import Sandbox
from savemend_verifier.errors import CannotVerify, NoKeras2
from savemend_verifier.events import Event, Events
from savemend_verifier.judging import ComparisonKey, Judge
from savemend_verifier.mirror import Mirror
from savemend_verifier.probe.core import presence
from savemend_verifier.probe.core.save_call import IN_MEMORY
from savemend_verifier.probe.core.session import EVENTS, PACKAGE, SETTINGS, Settings
from savemend_verifier.processes import Ending, run_group
from savemend_verifier.project_loads import find_project_loads
from savemend_verifier.request import ModelFactory, Request, ShellCommand
from savemend_verifier.results import Check, Conversion, Problem, Run, Save

HEARTBEAT_SECONDS = 30
RUNTIME_VARIABLES = ("CUDA_", "TF_", "KERAS_")
SHELL_CANNOT_RUN = (126, 127)
PROGRESS_PREFIXES = {"current": "", "before": "old code: ", "after": "new code: ", "control": "old code again: "}


@dataclass(frozen=True)
class Outcome:
    run: Run
    folder: Path
    comparisons: Mapping[ComparisonKey, Check]
    saves_by_key: Mapping[str, Save]
    places: Mapping[ComparisonKey, tuple[Path | None, int | None, int | None]]
    counterparts: Mapping[str, tuple[str, bool]]
    faults: Mapping[str, set[str]]
    old_file_fates: Mapping[str, str]
    trainings: Mapping[str, tuple[Check, Problem]]

    @property
    def changed_outputs(self) -> list[ComparisonKey]:
        return [k for k, check in self.comparisons.items() if k.name == "same-outputs" and check.outcome == "failed"]


class Runner:
    def __init__(self, request: Request, scratch: Path, progress: Callable[[str], None], sends_sights: bool) -> None:
        self._request = request
        self._sends_sights = sends_sights
        self._scratch = scratch
        self._progress = progress
        self._boot = scratch / "boot"
        launch.install_probe(self._boot)

    def run(
        self,
        label: str,
        rewritten: Mapping[Path, bytes] | None = None,
        baseline: Outcome | None = None,
        leaves_baseline: bool = False,
    ) -> Outcome:
        request, rewritten = self._request, rewritten or {}
        runs_baseline = False
        if request.baseline and label != "after":
            request, runs_baseline = replace(request, subject=request.baseline), True
        folder = self._scratch / label
        if folder.exists():  # from an earlier round, of which only the results are kept
            shutil.rmtree(folder.rename(tempfile.mkdtemp(dir=self._scratch)), ignore_errors=True)
        mirror = Mirror(request.root, folder / "mirror", self._scratch, request.allow_write)
        argv = launch.command(request, mirror, self._boot)

        def say(text: str) -> None:
            self._progress(PROGRESS_PREFIXES[label] + text)

        say("running in a scratch copy of the project")
        mirror.build(rewritten)
        loads = find_project_loads(mirror.sources)
        settings = Settings(
            root=str(mirror.real_root),
            mirror=str(mirror.base),
            allowed=mirror.allowed,
            device=request.device,
            full_training=request.full_training,
            stop_after_save=request.stop_after_save and not isinstance(request.subject, ModelFactory),
            traced=[str(mirror.inside(path).resolve()) for path in rewritten],
            leaves_baseline=leaves_baseline,
            baseline=str(baseline.folder) if baseline else None,
            is_across=request.baseline is not None,
            loaders=loads.loaders,
            default_load_options=loads.default_options,
            is_factory=isinstance(request.subject, ModelFactory),
            sends_sights=self._sends_sights,
            checks_unsaved=request.checks_unsaved,
            forces_keras_2=runs_baseline and request.baseline_on_tf_keras,
            visible_gpus=os.environ.get("CUDA_VISIBLE_DEVICES"),
        )
        (folder / SETTINGS).write_text(json.dumps(asdict(settings)))
        (folder / presence.FOLDER).mkdir()

        events = Events(folder / EVENTS)
        log = logs.new_log(label, request.root)
        judge = Judge(request, mirror, events, log)
        output, sandbox = logs.Transcript(folder / "output", log, judge.for_log), Sandbox(request, mirror.overlay)
        watch = _Watch(request, folder, events, judge, output, sandbox, say)
        env = launch.environment(request, mirror, folder, self._boot)
        ending = watch.run(argv, mirror.inside(request.cwd), env)
        if isinstance(request.subject, ShellCommand) and ending.exit_code in SHELL_CANNOT_RUN and not judge.saves:
            which = "the baseline command" if runs_baseline else "the command"
            raise CannotVerify(f"the shell could not run {which}: {judge.clean(logs.last_line(log))}")
        reloaded_in_time = watch.reload_saves(mirror.tree)
        run = judge.run(label, ending, reloaded_in_time, list(rewritten))
        run = denials.judge(run, sandbox, mirror.overlay, judge.clean)
        run = replace(run, conversions=dict(self._conversions(events, folder, mirror)))
        return Outcome(
            run,
            folder,
            judge.comparisons,
            judge.saves,
            judge.places,
            judge.counterparts,
            judge.faults,
            judge.old_file_fates,
            judge.trainings,
        )

    def _conversions(self, events: Events, folder: Path, mirror: Mirror) -> Iterator[tuple[Conversion, Path]]:
        """Those within the project. Their files are moved aside, since the next round clears the folder."""
        for event in events.of("carried"):
            old, new, made = mirror.original(event["old"]), mirror.original(event["new"]), folder / event["made"]
            if new.resolve().is_relative_to(mirror.real_root) and made.parent == folder and made.is_file():
                proof = event["proof"] | {"notes": tuple(event["proof"]["notes"])}
                yield Conversion(old, new, **proof), made.rename(Path(tempfile.mkdtemp(dir=self._scratch), "made"))


class _Watch:
    """Runs processes while following their events."""

    def __init__(
        self,
        request: Request,
        folder: Path,
        events: Events,
        judge: Judge,
        output: logs.Transcript,
        sandbox: Sandbox,
        say: Callable[[str], None],
    ) -> None:
        self._timeout = request.timeout
        self._descendants = partial(presence.living, str(folder))
        self._events = events
        self._judge = judge
        self._output = output
        self._sandbox = sandbox
        self._say = say
        self._unread: list[Event] = []
        self._started = self._last_heartbeat = time.monotonic()

    def run(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Ending:
        try:
            ending = run_group(
                argv, cwd, env, self._output.raw, self._sandbox, self._timeout, self._follow, self._descendants
            )
        except OSError as error:
            raise CannotVerify(f"cannot run {self._judge.clean(argv[0])!r}: {error.strerror}") from error
        finally:
            self._unread += self._catch_up(is_final=True)
        self._follow()
        return ending

    def reload_saves(self, cwd: Path) -> bool:
        """Start one Python for each environment that saved. Says whether all of them finished in time."""
        batches = defaultdict(list)
        for job in self._events.of("reload-job"):
            read_at_import = frozenset(pair for pair in job["env"].items() if pair[0].startswith(RUNTIME_VARIABLES))
            batches[job["python"], job["on_cpu"], read_at_import].append(job)
        in_time = True
        for (python, on_cpu, _), jobs in batches.items():
            self._say("reloading in a new process" + (", on the CPU" if on_cpu else ""))
            env = jobs[0]["env"] | ({"CUDA_VISIBLE_DEVICES": "-1"} if on_cpu else {})
            argv = [python, "-m", f"{PACKAGE}.hooks.reloading", *(job["file"] for job in jobs)]
            in_time &= not self.run(argv, cwd, env).timed_out
        return in_time

    def _catch_up(self, *, is_final: bool = False) -> list[Event]:
        written = self._output.size()  # first, so that the events name each secret that the output so far can hold
        events = self._events.read_new()
        self._output.copy(written, is_final=is_final)
        return events

    def _follow(self) -> bool:
        """Report what happened since the last look, and say whether the command should be ended."""
        stop = False
        events, self._unread = self._unread + self._catch_up(), []
        for event in events:
            if event["event"] == "refusal":
                raise CannotVerify(self._judge.clean(event["message"]))
            if event["event"] == "no-keras-2":
                raise NoKeras2(event["python"], event["tensorflow"])
            if event["event"] == "save" and event["call"] == IN_MEMORY:
                self._say(self._judge.clean(f"checking the model {event['target']}"))
            elif event["event"] == "save":
                self._say(self._judge.clean(f"checking {event['call']} to {event['target']}"))
            stop |= event["event"] == "stopped"
        if (now := time.monotonic()) - self._last_heartbeat > HEARTBEAT_SECONDS:
            self._last_heartbeat = now
            self._say(f"still running after {now - self._started:.0f} s; its output is in {self._output.log}")
        return stop
