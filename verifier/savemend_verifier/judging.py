"""Turns the probe's events into a run's status, problems and notes."""

import contextlib
import os
import re
import shlex
import signal
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from savemend_verifier import logs
from savemend_verifier.causes import cause_of
from savemend_verifier.errors import CannotVerify
from savemend_verifier.events import Event, Events
from savemend_verifier.mirror import Mirror
from savemend_verifier.probe.core import secrets
from savemend_verifier.processes import Ending
from savemend_verifier.request import ArgvCommand, Request, ShellCommand
from savemend_verifier.results import Check, Problem, Run, Runtime, Save, Status

TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
SCRATCH_SAVE = re.compile(r"/[^\s='\"]*/savemend-\w+/before/file-\w+/")  # the folder of a file that the old code left
LONGEST_MESSAGE = 700
RAISED = ("save-failed", "reload-failed", "command-failed")


class ComparisonKey(NamedTuple):
    save: str
    name: str


class Judge:
    def __init__(self, request: Request, mirror: Mirror, events: Events, log: Path) -> None:
        self._request = request
        self._mirror = mirror
        self._events = events
        self._log = log
        self._given_secrets = secrets.in_environment([*os.environ.items(), *_assignments(request)])

    def run(self, label: str, ending: Ending, reloaded_in_time: bool, rewritten: list[Path]) -> Run:
        runtime = self._runtime()
        if self._request.device == "gpu" and runtime is None and ending.exit_code == 0:
            raise CannotVerify("--device gpu: the command never imported TensorFlow")
        if (hidden := self._events.of("gpu-hidden")) and not self._saw_gpu:
            raise CannotVerify(self.clean(hidden[0]["message"]))
        status = self._status(ending, reloaded_in_time)
        problems = [self._problem(event["kind"], event) for event in self._events.of("problem")]
        problems += self._ending_problems(ending, reloaded_in_time)
        if status == "inconclusive" and not problems:
            problems += self._unchecked
        executed = {path: self._executed(path) for path in rewritten}
        return Run(
            label=label,
            status=status,
            runtime=runtime,
            exit_code=ending.exit_code,
            saves=tuple(self.saves.values()),
            problems=tuple(dict.fromkeys(problems)),
            notes=tuple(dict.fromkeys(self._notes(status, ending))),
            log=self._log,
            executed={path: frozenset(n for cell, n in ran if not cell) for path, ran in executed.items()},
            executed_in_cells={path: ran for path, ran in executed.items() if path.suffix == ".ipynb"},
            sights=tuple(map(self._sight, self._events.of("sight"))),
        )

    @property
    def saves(self) -> dict[str, Save]:
        checks = {(event["save"], event["name"]): self._check(event) for event in self._events.of("check")}
        repeats = Counter(event["save"] for event in self._events.of("repeat"))
        return {
            event["save"]: Save(
                call=event["call"],
                format=event["format"],
                target=self.clean(event["target"]),
                checks=tuple(check for (save, _), check in checks.items() if save == event["save"]),
                path=self._path(event),
                line=event["line"],
                cell=event["cell"],
                repeats=repeats[event["save"]],
            )
            for event in self._events.of("save")
        }

    @property
    def comparisons(self) -> dict[ComparisonKey, Check]:
        saves, void = self.saves, self._mispaired
        return {
            ComparisonKey(event["save"], event["name"]): self._check(event, saves[event["save"]].target)
            for event in self._events.of("comparison")
            if event["save"] not in void
        }

    @property
    def places(self) -> dict[ComparisonKey, tuple[Path | None, int | None, int | None]]:
        """The file, line and cell that a comparison blames, if it blames any."""
        return {
            ComparisonKey(event["save"], event["name"]): (path, event["line"], event["cell"])
            for event in self._events.of("comparison")
            if (path := self._path(event))
        }

    @property
    def trainings(self) -> dict[str, tuple[Check, Problem]]:
        """Each comparison of a training step, with the problem that it is if it failed."""
        found = {}
        for event in self._events.of("training"):
            check = self._check({**event, "name": "same-training"}, event["target"])
            message = f"after the rewrite, the {event['target']} differs: {check.reason}"
            found[event["key"]] = (
                check,
                Problem("training-changed", message, self._path(event), event["line"], event["cell"]),
            )
        return found

    @property
    def counterparts(self) -> dict[str, tuple[str, bool]]:
        """For each save, the old code's that it was compared with, and whether more than their order pairs them."""
        events, void = self._events.of("counterpart"), self._mispaired
        return {event["save"]: (event["old"], event["is_sure"]) for event in events if event["save"] not in void}

    @property
    def faults(self) -> dict[str, set[str]]:
        """For each save, the kinds of problem with its file."""
        found = defaultdict(set)
        for event in self._events.of("fault"):
            found[event["save"]].add(event["kind"])
        return dict(found)

    @property
    def old_file_fates(self) -> dict[str, str]:
        """For each save whose counterpart's file does not load right, what becomes of that file."""
        void = self._mispaired
        return {event["save"]: event["fate"] for event in self._events.of("old-file") if event["save"] not in void}

    @property
    def _saw_gpu(self) -> bool:
        return any(event["device"] == "GPU" for event in self._events.of("runtime"))

    @property
    def _mispaired(self) -> set[str]:
        return {event["save"] for event in self._events.of("not-counterpart")}

    @property
    def _unchecked(self) -> list[Problem]:
        found = []
        for save in self.saves.values():
            if save.gap:
                message = f"the contents of {save.target!r} could not be checked: {save.gap.reason}"
                found.append(Problem("not-checked", message, save.path, save.line, save.cell))
        return found

    def for_log(self, text: str) -> str:
        """Without secrets, and without the scratch folder's name."""
        seen = (value for event in self._events.of("secrets") for value in event["values"])
        return secrets.masked(text, self._given_secrets.union(seen)).replace(str(self._mirror.base), "")

    def clean(self, text: str) -> str:
        """One printable line that names the user's own files, relative to the working directory."""
        mirror, cwd = self._mirror, self._request.cwd
        text = SCRATCH_SAVE.sub("", self.for_log(text))
        for folder in (cwd, mirror.root):
            real = mirror.real_root / folder.relative_to(mirror.root)
            relative = "" if folder == cwd else f"{os.path.relpath(folder, cwd)}/"
            text = re.sub(rf"(?<![\w./-]){re.escape(str(real))}/", relative, text)
        text = " ".join(TERMINAL_CODES.sub("", text).split())
        text = text.encode(errors="replace").decode()
        return text if len(text) <= LONGEST_MESSAGE else text[:LONGEST_MESSAGE] + "..."

    def _status(self, ending: Ending, reloaded_in_time: bool) -> Status:
        if self._events.of("problem"):
            return "failed"
        if ending.timed_out or not reloaded_in_time:
            return "inconclusive"
        if ending.exit_code:
            return "inconclusive" if self._events.of("cut") else "failed"
        if not self._events.of("save"):
            return "not-exercised"
        return "inconclusive" if self._unchecked else "passed"

    def _ending_problems(self, ending: Ending, reloaded_in_time: bool) -> list[Problem]:
        if ending.timed_out or not reloaded_in_time:
            what = "the command" if ending.timed_out else "the reload"
            return [Problem("timed-out", f"{what} did not finish in {self._request.timeout:g} s; raise --timeout")]
        if not ending.exit_code:
            return []
        if crashes := self._events.of("crash"):
            # A parent's complaint about its failed child comes after the child's own error.
            return [] if crashes[0]["reported"] else [self._problem("command-failed", crashes[0])]
        if ending.exit_code < 0:
            how = f"was ended by signal {-ending.exit_code} ({signal.strsignal(-ending.exit_code)})"
        else:
            how = f"exited with status {ending.exit_code}"
        last = self.clean(logs.last_line(self._log))
        return [Problem("command-failed", f"the command {how}" + (f"; its last output: {last}" if last else ""))]

    def _notes(self, status: Status, ending: Ending) -> list[str]:
        notes = [self.clean(_place(event) + event["message"]) for event in self._events.of("note")]
        if self._events.of("cut"):
            note = "training was cut short"
            if status == "inconclusive" and ending.exit_code:
                note += ", which may be why the command failed; --full-training runs all of it"
            elif status == "not-exercised":
                note += ", which may be why nothing was saved; --full-training runs all of it"
            notes.append(note)
        if self._events.of("stopped"):
            notes.append("the command was stopped after its first save")
        elif ending.timed_out and self._events.of("save"):
            notes.append("--stop-after-save ends the command at its first save")
        if not self._events.of("process"):
            notes.append(
                "no Python 3.8 or later was seen to start; saves can't be seen in a container, "
                "under python -I, -E or -S, or where a script replaces PYTHONPATH"
            )
        return notes

    def _runtime(self) -> Runtime | None:
        """The last word on the runtime, from a process that saved if there is one, and not from a helper on the CPU."""
        events = sorted(self._events.of("runtime"), key=lambda event: (event["saved"], event["device"] == "GPU"))
        if not events:
            return None
        last = events[-1]
        packages = {name: v for event in self._events.of("packages") for name, v in event["versions"].items()}
        return Runtime(last["tensorflow"], last["keras"], last["device"], last["cuda_build"], packages)

    def _executed(self, path: Path) -> frozenset[tuple[int, int]]:
        """The cell and the line of what ran. Outside a notebook the cell is 0."""
        name = str(self._mirror.inside(path).resolve())
        return frozenset((e["cell"] or 0, e["line"]) for e in self._events.of("line") if e["path"] == name)

    def _check(self, event: Event, target: str | None = None) -> Check:
        return Check(event["name"], event["outcome"], event["reason"] and self.clean(event["reason"]), target)

    def _problem(self, kind: str, event: Event) -> Problem:
        message = self.clean(event["message"])
        cause = cause_of(message, at_load=event.get("at_load", True)) if kind in RAISED else None
        if cause:
            message = f"{message if message.endswith('.') else message + '.'} Cause: {cause.explanation}"
        return Problem(kind, message, self._path(event), event["line"], event["cell"], cause and cause.name)

    def _sight(self, part: Any, key: str = "") -> Any:
        if isinstance(part, dict):
            return {name: self._sight(value, name) for name, value in part.items()}
        if isinstance(part, list):
            return list(map(self._sight, part))
        if key == "path" and part:
            return str(self._mirror.original(part))
        return self.clean(part) if key == "message" and isinstance(part, str) else part

    def _path(self, event: Event) -> Path | None:
        return self._mirror.original(event["path"]) if event["path"] else None


def _assignments(request: Request) -> list[tuple[str, str]]:
    """What the command itself sets, as in `TOKEN=... ./train.sh`."""
    words: list[str] = []
    match request.subject:
        case ArgvCommand(argv):
            words = list(argv)
        case ShellCommand(text):
            with contextlib.suppress(ValueError):  # the shell reports an open quote
                lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
                lexer.whitespace_split = True
                words = list(lexer)
    return [(name.replace("-", "_"), value) for name, _, value in (word.partition("=") for word in words)]


def _place(event: Event) -> str:
    if not event.get("path"):
        return ""
    cell = f":cell {event['cell']}" if event["cell"] else ""
    return f"{event['path']}{cell}:{event['line']}: "
