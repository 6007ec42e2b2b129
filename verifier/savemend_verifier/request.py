"""What to verify, and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class ShellCommand:
    text: str


@dataclass(frozen=True)
class ArgvCommand:
    argv: tuple[str, ...]


@dataclass(frozen=True)
class ModelFactory:
    references: tuple[str, ...]  # each is package.module:factory
    python: str | None = None


Subject = ShellCommand | ArgvCommand | ModelFactory


@dataclass(frozen=True)
class Request:
    subject: Subject
    root: Path  # the project's absolute root
    cwd: Path  # where the command runs: the root, or a folder below it
    device: Literal["auto", "gpu", "cpu"] = "auto"
    timeout: float | None = None  # seconds for each run
    full_training: bool = False
    stop_after_save: bool = False
    baseline: Subject | None = None  # what runs the old code, if that needs an environment of its own
    allow_write: tuple[Path, ...] = ()  # absolute; the command changes these for real
    unconfined: bool = False
    baseline_on_tf_keras: bool = False  # whether the baseline is given tf-keras in place of its own Keras
    checks_unsaved: bool = False  # whether a model that is only trained or run is checked too
