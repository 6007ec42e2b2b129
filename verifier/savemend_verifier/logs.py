"""Each run's full output, kept in the user's cache folder."""

import contextlib
import os
import sys
import tempfile
import time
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


def remove_text(log: Path, text: str) -> None:
    cleaned = log.with_suffix(".part")
    with log.open("rb") as source, cleaned.open("wb") as target:
        cleaned.chmod(0o600)
        target.writelines(line.replace(os.fsencode(text), b"") for line in source)
    cleaned.replace(log)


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
