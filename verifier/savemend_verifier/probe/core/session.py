"""The run that this process belongs to: its settings, and the events sent back to the verifier."""

from __future__ import annotations

import functools
import json
import os
import sys
import time
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

PACKAGE = "savemend_probe"  # the name of the probe's copy in the user's Python
VARIABLE = "SAVEMEND_RUN"
SETTINGS = "settings.json"
EVENTS = "events.jsonl"
WAIT_TO_BE_ENDED_SECONDS = 10

# Bound now, so that neither the probe's redirection nor a test's mocks come between it and the verifier.
_open, _write, _close = os.open, os.write, os.close
FOLDER = os.environ.get(VARIABLE, "")
BOOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))  # the folder that holds the probe's copy


class Loader(NamedTuple):
    """A call of `load_model` in the project's source."""

    path: str
    line: int | None  # None in a notebook
    file: str | None  # the name of the file that it loads, if the source gives it
    options: dict[str, bool]  # what it turns off
    passed: list[str] | None  # the keys of its `custom_objects`; None if they can't be read
    defined: list[str] | None  # the project's classes and functions that its program imports; None if unknown


@dataclass(frozen=True)
class Settings:
    root: str
    mirror: str
    allowed: list[str]  # where writes are not redirected
    device: str
    full_training: bool
    stop_after_save: bool
    traced: list[str]
    leaves_baseline: bool
    baseline: str | None  # the folder of the old code's run
    is_across: bool  # whether the old code has an environment of its own
    loaders: list[Any]  # the fields of each `Loader`
    default_load_options: dict[str, bool]
    is_factory: bool  # whether the probe makes the saves, for `--model`
    sends_sights: bool
    checks_unsaved: bool
    forces_keras_2: bool
    visible_gpus: str | None  # CUDA_VISIBLE_DEVICES, as the command was started with it


@functools.lru_cache(maxsize=None)
def settings() -> Settings:
    with open(os.path.join(FOLDER, SETTINGS), encoding="utf-8") as file:
        return Settings(**json.load(file))


def with_probe(env: Any) -> dict[str, str]:
    """`env`, with what a new Python needs to join this run."""
    merged = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
    others = [entry for entry in merged.get("PYTHONPATH", "").split(os.pathsep) if entry and entry != BOOT]
    merged.update(PYTHONPATH=os.pathsep.join([BOOT, *others]), PYTHONDONTWRITEBYTECODE="1")
    merged[VARIABLE] = FOLDER
    return merged


def append_line(name: str, value: Any) -> None:
    """One write in append mode, so that lines from several processes don't mix."""
    descriptor = _open(os.path.join(FOLDER, name), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        _write(descriptor, json.dumps(value).encode() + b"\n")
    finally:
        _close(descriptor)


def emit(event: str, **fields: Any) -> None:
    append_line(EVENTS, {"event": event, **fields})


def end_run(event: str, **fields: Any) -> NoReturn:
    """Have the verifier end the whole process group. Exiting here would let a shell start its next command."""
    for stream in (sys.stdout, sys.stderr):
        if stream and not stream.closed:
            stream.flush()
    emit(event, **fields)
    time.sleep(WAIT_TO_BE_ENDED_SECONDS)
    os._exit(1)
