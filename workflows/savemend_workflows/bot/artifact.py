"""What the first job hands to the second. Fields may be added, with a default; none may go. See docs/ci.md."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from savemend.errors import Unreadable, UsageError
from savemend.sources.source import MEGABYTE, read_bytes
from savemend_workflows.bot.decoding import decode
from savemend_workflows.bot.errors import Refused
from savemend_workflows.reports.account import Account

VERSION = 1
MANIFEST = "savemend.json"
PATCH = "savemend.patch"
LOG = "savemend.log"  # for people only, so `publish` never reads it
_MAX_SIZE = 64 * MEGABYTE


@dataclass(frozen=True)
class Extent:
    """Lines of the head commit, counted from 0, with `end` excluded."""

    path: str
    start: int
    end: int


@dataclass(frozen=True)
class Manifest:
    head: str
    report: Account
    extents: tuple[tuple[Extent, ...], ...]  # for each fix of the report, the blocks of the patch that it needs


@dataclass(frozen=True)
class Artifact:
    manifest: Manifest
    patch: bytes


def write(artifact: Artifact, folder: Path, log: str = "") -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MANIFEST).write_text(json.dumps({"version": VERSION, **asdict(artifact.manifest)}, indent=2) + "\n")
        (folder / PATCH).write_bytes(artifact.patch)
        (folder / LOG).unlink(missing_ok=True)
        if log:
            (folder / LOG).write_text(log, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: {error.strerror}") from None


def read(folder: Path) -> Artifact:
    """The repository's code ran beside whatever wrote this, so it may hold anything."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder. It should hold what `savemend bot prepare` wrote.")
    manifest, patch = _manifest(_read(folder / MANIFEST)), _read(folder / PATCH)
    report = manifest.report
    if len(manifest.extents) != len(report.fixes):
        raise Refused(f"{MANIFEST}: extents must have one item for each fix")
    if not report.has_failed and bool(patch) != bool(report.fixes):
        raise Refused(f"{PATCH} doesn't match the fixes that {MANIFEST} lists")
    return Artifact(manifest, patch)


def _read(file: Path) -> bytes:
    if file.is_symlink():
        raise Refused(f"{file.name}: it is a symbolic link")
    try:
        return read_bytes(file, _MAX_SIZE)
    except Unreadable as error:
        raise Refused(f"{file.name}: {error}") from None


def _manifest(data: bytes) -> Manifest:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Refused(f"{MANIFEST}: not valid JSON: {error}") from None
    if isinstance(fields, dict) and fields.get("version") != VERSION:
        raise Refused(f"{MANIFEST}: its version is not {VERSION}. Use the same savemend in both jobs.")
    try:
        return decode(Manifest, fields)
    except ValueError as error:
        raise Refused(f"{MANIFEST}: {error}") from None
