"""Where a path is named in what savemend doesn't edit: scripts, settings, magics, and code that it can't parse."""

import ast
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from savemend.facts.paths import path_matching, path_text
from savemend.facts.paths.path_text import ANY, NUMBER
from savemend.project import commands
from savemend.project.index import Index, per_run
from savemend.sources.source import Command
from savemend.syntax.scopes import bindings_at
from savemend.syntax.tree import is_stored, last_name, literal, parent

_SCRIPTS = re.compile(
    r"(?i)(Dockerfile|Containerfile|Makefile|Procfile).*|.*\.(sh|bash|bat|ps1|slurm|sbatch|dockerfile)"
)
_SETTINGS = re.compile(r"(?i).*\.(ya?ml|json|toml|cfg|ini|conf|config|gin|env|pbtxt)")
_SERVING = re.compile(r"(?i)serving|model_server|saved.model(?:_cli|\.pb)|tflite|tf2onnx|tensorflowjs|base_path")
_HARMLESS = re.compile(r"[\s!%]*(?:(?:ls|mkdir|echo)\b[^;&]*|#.*)")
_VARIABLE = re.compile(r"\$?\{(\w+)\}|\$(\w+)")
_PARTS_OF_OLD_FORMATS = (".index", ".data-00000-of-00001", "/saved_model.pb")
_SHELL_CELLS = frozenset({"", "bash", "script", "sh", "shell", "sx", "system"})
_PROSE_CELLS = frozenset({"html", "latex", "markdown"})
_SKIPPED = frozenset({".git", ".tox", "node_modules", "site-packages", "__pycache__"})
_LARGEST = 200_000
_MAX_FOLDERS = 2000
_MAX_FILLINGS = 20


class Mention(NamedTuple):
    where: str
    needs_saved_model: bool


@per_run
def outside_python(index: Index, text: str) -> list[Mention]:
    if path_matching.is_vague(text):
        return []
    pattern, found = re.compile(path_matching.as_regex(text)), []
    is_plain_word = not re.search(r"[./]", text.strip("./"))
    for path, content in _other_files(index.whole):
        for number, line in enumerate(content.splitlines(), 1):
            uncommented = "" if line.lstrip().startswith("#") else line.partition(" #")[0]
            match = pattern.search(uncommented)
            is_named = match and (not is_plain_word or _reads_as_path(path, line, match))
            if is_named or _globs_old_name(uncommented, text):
                name = path.relative_to(index.project.root).as_posix()
                found.append(Mention(f"{name}:{number}", bool(_SERVING.search(content))))
                break
    for path, command in _notebook_commands(index):
        is_vague = is_plain_word and command.magic not in _SHELL_CELLS
        lines = _filled_in(index, path, command)
        is_named = any(match and (not is_vague or _is_in_string(match)) for match in map(pattern.search, lines))
        if is_named or any(_globs_old_name(line, text) for line in lines):
            where = f"{path.name}:cell {command.place.cell}:{command.place.line}"
            found.append(Mention(where, bool(_SERVING.search(command.text))))
    for path, summary in index.summaries.items():
        # With no tree to go by, all of a file's text counts as one string.
        if summary.fault and any(_is_in_string(m) for string in summary.strings for m in pattern.finditer(string)):
            found.append(Mention(f"{path.name}, which can't be parsed,", False))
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


def _globs_old_name(line: str, text: str) -> bool:
    """Whether a pattern such as `*.hdf5` or `ckpt/*.index` finds the file, and would miss it under a new name."""
    if "*" not in line:
        return False
    is_one_file = bool(re.search(r"\.(?:h5|hdf5?|keras)$", text))
    old = [text] if is_one_file else [text + part for part in ("", *_PARTS_OF_OLD_FORMATS)]
    new = [path_matching.stem_of(text) + suffix for suffix in (".weights.h5", ".keras")]

    def finds(glob: str, names: list[str]) -> bool:
        return any(path_matching.globs(glob, name) for name in names)

    globs = (_VARIABLE.sub(ANY, word) for word in re.split(r"""[\s'"=;,()]""", line) if "*" in word)
    return any(finds(glob, old) and not finds(glob, new) for glob in globs if re.search(r"\.\w[^/]*$", glob))


def _is_in_string(match: re.Match[str]) -> bool:
    return match.string[: match.start()].endswith(("'", '"', "/"))


@per_run
def _notebook_commands(index: Index) -> list[tuple[Path, Command]]:
    run = ((path, command) for path, command in commands.in_project(index) if command.magic not in _PROSE_CELLS)
    return [(path, command) for path, command in run if not _HARMLESS.fullmatch(command.text)]


@per_run
def _filled_in(index: Index, notebook: Path, command: Command) -> list[str]:
    """The command, and what it becomes when IPython or the shell puts in the values of `$name` and `{name}`."""
    lines = [command.text]
    for module in index.modules([notebook]) if _VARIABLE.search(command.text) else ():
        statement = commands.statement_for(module, command)
        for variable in _VARIABLE.finditer(command.text):
            name = variable[1] or variable[2]
            exported = (
                t for t in module.all(ast.Subscript) if (last_name(t.value), literal(t.slice)) == ("environ", name)
            )
            assigned = map(parent, [*(bindings_at(statement, name) if statement else ()), *filter(is_stored, exported)])
            texts = {each.text for a in assigned if isinstance(a, ast.Assign) for each in path_text.spellings(a.value)}
            lines += [line.replace(variable[0], text) for line in lines for text in sorted(texts)][:_MAX_FILLINGS]
    return lines


@per_run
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
