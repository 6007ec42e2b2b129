"""Where a project's scripts and configuration files, which savemend doesn't edit, name a path."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index, summary
from savemend.analysis.keras3 import path_matching
from savemend.analysis.keras3.path_text import ANY, NUMBER

_SCRIPTS = re.compile(
    r"(?i)(Dockerfile|Containerfile|Makefile|Procfile).*|.*\.(sh|bash|bat|ps1|slurm|sbatch|dockerfile)"
)
_SETTINGS = re.compile(r"(?i).*\.(ya?ml|json|toml|cfg|ini|conf|config|gin|env|pbtxt)")
_SERVING = re.compile(r"(?i)serving|model_server|saved.model_cli|tflite|tf2onnx|tensorflowjs|base_path")
_COMMAND = re.compile(r"\s*[!%](?!\s*(?:ls|mkdir|echo)\b)")
_SKIPPED = frozenset({".git", ".tox", "node_modules", "site-packages", "__pycache__"})
_LARGEST = 200_000
_MAX_FOLDERS = 2000


class Mention(NamedTuple):
    where: str
    needs_saved_model: bool


@summary
def outside_python(index: Index, text: str) -> list[Mention]:
    if path_matching.is_vague(text):
        return []
    pattern, found = re.compile(path_matching.as_regex(text)), []
    is_plain_word = not re.search(r"[./]", text.strip("./"))
    for path, content in _other_files(index):
        for number, line in enumerate(content.splitlines(), 1):
            match = pattern.search(line.partition(" #")[0]) if not line.lstrip().startswith("#") else None
            if match and (not is_plain_word or _reads_as_path(path, line, match)):
                name = path.relative_to(index.project.root).as_posix()
                found.append(Mention(f"{name}:{number}", bool(_SERVING.search(content))))
                break
    for where, line in _notebook_commands(index):
        found += [Mention(where, bool(_SERVING.search(line)))] if pattern.search(line) else []
    return found


def on_disk(index: Index, script: Path, text: str) -> Path | None:
    """A file or folder of the project that has this path."""
    known = text.rpartition(f"{ANY}/")[2].lstrip("/")
    if ANY in known or path_matching.is_vague(text):
        return None
    pattern = re.sub(r"[*?\[]", r"[\g<0>]", known).replace(NUMBER, "[0-9]*").rstrip("/")
    with suppress(OSError, ValueError):
        return next((found for base in (script.parent, index.project.root) for found in base.glob(pattern)), None)
    return None


def _reads_as_path(path: Path, line: str, match: re.Match[str]) -> bool:
    """A word such as `model` is also a key, an option and a part of a sentence."""
    before, after = line[: match.start()], line[match.end() :]
    if before.endswith("/") or after.startswith("/"):
        return True
    if _SCRIPTS.fullmatch(path.name):
        return "echo" not in before and not after.startswith(("=", ":"))
    return bool(re.search(r"(?i)(path|dir|file|checkpoint|weights)\W+$", before))


@summary
def _notebook_commands(index: Index) -> list[tuple[str, str]]:
    found = []
    for source in (index.source(path) for path, text in index.texts if text and path.suffix == ".ipynb"):
        for number, start in enumerate(source.line_starts, 1):
            if _COMMAND.match(line := source.shown_line(number)):
                row, _, cell = source.position(start)
                found.append((f"{source.path.name}:cell {cell}:{row}", line))
    return found


@summary
def _other_files(index: Index) -> list[tuple[Path, str]]:
    found = []
    for count, (folder, folders, names) in enumerate(os.walk(index.project.root)):
        is_done = index.project.loose or count > _MAX_FOLDERS or "pyvenv.cfg" in names
        folders[:] = [] if is_done else sorted(set(folders) - _SKIPPED)
        for path in (Path(folder, n) for n in sorted(names) if _SCRIPTS.fullmatch(n) or _SETTINGS.fullmatch(n)):
            with suppress(OSError):
                if path.is_file() and path.stat().st_size <= _LARGEST:
                    found.append((path, path.read_text("utf-8", "replace")))
    return found
