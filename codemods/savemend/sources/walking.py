"""Which files lie under a folder, as git and a Python programmer would count them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from savemend.sources.reading import SUFFIXES

NEVER_SOURCE = frozenset(
    {
        *(".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".venv", ".direnv", ".ipynb_checkpoints"),
        *("__pycache__", "__pypackages__", "node_modules", "site-packages", "dist-packages"),
    }
)
_MOUNT_POINT = 0xA0000003
_BUILD_OUTPUT = frozenset({"build", "_build", "dist"})


@dataclass(frozen=True)
class Patterns:
    """Patterns in the syntax of `.gitignore`, relative to `base`."""

    base: Path
    spec: GitIgnoreSpec

    @classmethod
    def of(cls, base: Path, lines: Iterable[str]) -> "Patterns":
        return cls(base, GitIgnoreSpec.from_lines(lines))

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if `path` matches, False if a `!` pattern takes it back, None if no pattern speaks of it."""
        prefix = os.path.join(self.base, "")
        if not os.path.normcase(path).startswith(os.path.normcase(prefix)):
            return None
        return self.spec.check_file(path[len(prefix) :].replace(os.sep, "/") + "/" * is_folder).include


def walk(folder: Path, on_error: Callable[[Path, str], None] = lambda path, reason: None) -> Iterator[Path]:
    """The source files under `folder`, in order. Links to folders are not followed, so loops can't occur."""
    pending = [(str(folder), _inherited_ignores(folder))]
    while pending:
        current, ignores = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            on_error(Path(current), error.strerror or str(error))
            continue
        names = {entry.name for entry in entries}
        if current != str(folder) and _is_generated(os.path.basename(current), names):
            continue
        if ".gitignore" in names:
            ignores = [*ignores, *_read_ignores(Path(current), ".gitignore")]
        folders = []
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if (
                    entry.name not in NEVER_SOURCE
                    and not _is_junction(entry)
                    and not _is_ignored(entry.path, True, ignores)
                ):
                    folders.append((entry.path, ignores))
            elif entry.name.lower().endswith(SUFFIXES) and not _is_ignored(entry.path, False, ignores):
                yield Path(os.path.realpath(entry.path) if entry.is_symlink() else entry.path)
        pending += reversed(folders)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows's other link to a folder, which counts as a folder."""
    return os.name == "nt" and getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _MOUNT_POINT


def is_environment(contents: set[str]) -> bool:
    return "pyvenv.cfg" in contents or "conda-meta" in contents


def _is_generated(name: str, contents: set[str]) -> bool:
    return is_environment(contents) or (name in _BUILD_OUTPUT and "__init__.py" not in contents)


def _is_ignored(path: str, is_folder: bool, ignores: list[Patterns]) -> bool:
    for patterns in reversed(ignores):
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _inherited_ignores(folder: Path) -> list[Patterns]:
    lineage = [folder, *folder.parents]
    top = next((index for index, above in enumerate(lineage) if os.path.exists(above / ".git")), None)
    if top is None:
        return []
    ignores = _read_ignores(lineage[top], ".git/info/exclude")
    for above in reversed(lineage[1 : top + 1]):
        ignores += _read_ignores(above, ".gitignore")
    # Whoever names an ignored folder wants what is in it.
    return [patterns for patterns in ignores if not patterns.verdict(str(folder), True)]


def _read_ignores(base: Path, name: str) -> list[Patterns]:
    try:
        lines = (base / name).read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return []
    return [Patterns.of(base, filter(is_valid_pattern, lines))]


def is_valid_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
