"""Each run's full output, kept in the user's cache folder."""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

KEPT = 50
RECENT_SECONDS = 24 * 3600  # a log this young may belong to a run in progress
TAIL_BYTES = 8192


def new_log(label: str, root: Path) -> Path:
    for folder in (_cache_folder() / "savemend" / "logs", Path(tempfile.gettempdir()) / f"savemend-logs-{os.getuid()}"):
        if folder.resolve().is_relative_to(root.resolve()):
            continue
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            _prune(folder)
            return _create(label, folder)
    return _create(label, None)


class Transcript:
    """Copies a run's raw output to its log, through `clean`. So a secret never rests outside the scratch folder."""

    def __init__(self, raw: Path, log: Path, clean: Callable[[str], str]) -> None:
        raw.touch()
        self.raw, self.log = raw, log
        self._clean = clean
        self._copied = 0

    def size(self) -> int:
        return self.raw.stat().st_size

    def copy(self, up_to: int, *, is_final: bool = False) -> None:
        """Only whole lines until the end, since a secret may have been written in part."""
        with self.raw.open("rb") as source, self.log.open("ab") as target:
            source.seek(self._copied)
            content = source.read(up_to - self._copied)
            if not is_final:
                content = content[: max(content.rfind(b"\n"), content.rfind(b"\r")) + 1]
            target.write(os.fsencode(self._clean(os.fsdecode(content))))
        self._copied += len(content)


def last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - TAIL_BYTES))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2]


def _cache_folder() -> Path:
    if configured := os.environ.get("XDG_CACHE_HOME"):
        return Path(configured).absolute()
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")


def _create(label: str, folder: Path | None) -> Path:
    descriptor, name = tempfile.mkstemp(prefix=f"{time.strftime('%Y%m%d-%H%M%S')}-{label}-", suffix=".log", dir=folder)
    os.close(descriptor)
    return Path(name)


def _prune(folder: Path) -> None:
    for log in sorted(folder.glob("*.log"))[:-KEPT]:
        with contextlib.suppress(FileNotFoundError):
            if log.stat().st_mtime < time.time() - RECENT_SECONDS:
                log.unlink()
