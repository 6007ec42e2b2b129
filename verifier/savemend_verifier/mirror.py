"""A scratch stand-in for the project, which the command may change as it likes.

The mirror repeats the project's absolute path under a scratch folder. Code and small files are copies.
Large data, environments and the project's neighbours are links, so `../data` still resolves.
"""

import contextlib
import os
import re
import shutil
from collections import deque
from collections.abc import Mapping
from pathlib import Path

from savemend_verifier.errors import CannotVerify
from savemend_verifier.probe.links import link_entries, own_parents

LARGE_FILE_BYTES = 8 * 2**20
COPY_BUDGET_BYTES = 256 * 2**20
COPY_BUDGET_FILES = 10_000
LARGE_FOLDER_ENTRIES = 1000
# Linking a whole folder is the last resort, since os.walk and rglob don't enter one.
LINK_BUDGET_FILES = 50_000
# Python resolves a linked script to its real folder, and the shell redirects output into logs.
SOURCES = (".py", ".ipynb")
ALWAYS_COPIED = (*SOURCES, ".log", ".out")
LINKED_FOLDERS = frozenset({".git", ".hg", ".svn", ".tox", ".nox", "node_modules"})
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


class Mirror:
    def __init__(self, root: Path, base: Path, scratch: Path) -> None:
        self.root = root
        self.real_root = root.resolve()
        self.base = base
        self.tree = base / self.real_root.relative_to("/")
        self.sources: list[Path] = []
        self._scratch = scratch
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._folders: dict[Path, set[str]] = {}
        self._copied_bytes = self._planned_entries = 0
        spellings = "|".join(re.escape(str(path)) for path in {root, self.real_root})
        self._root_pattern = re.compile(rf"""(?<![\w./~}})-])(?:{spellings})(?=$|[/\s"':;,&|)])""")

    def build(self, rewritten: Mapping[Path, bytes]) -> None:
        try:
            self.tree.mkdir(parents=True)
            pending = deque([self.real_root])
            while pending:
                pending.extend(self._fill(pending.popleft()))
            for parent in self.real_root.parents:
                link_entries(str(parent), str(self.base / parent.relative_to("/")))
            for path, content in rewritten.items():
                self._rewrite(self.inside(path), content)
        except OSError as error:
            raise CannotVerify(f"could not make a scratch copy of {self.root}: {error}") from error

    def inside(self, path: Path) -> Path:
        return self.tree / path.relative_to(self.root)

    def original(self, name: str) -> Path:
        """The user's own path for one that the command saw."""
        path = Path(name.removeprefix(str(self.base)))
        return self.root / path.relative_to(self.real_root) if path.is_relative_to(self.real_root) else path

    def redirect(self, text: str) -> str:
        """Point the project's absolute paths in a command or a variable at the mirror."""
        return self._root_pattern.sub(lambda _: str(self.tree), text)

    def changed_originals(self) -> list[Path]:
        changed = [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]
        for folder, names in self._folders.items():
            with contextlib.suppress(OSError):
                changed += [folder / name for name in set(os.listdir(folder)) - names]
        return sorted(self.original(str(path)) for path in changed)

    def _fill(self, folder: Path) -> list[Path]:
        """Mirror one folder's entries, and return the subfolders that are still to fill."""
        subfolders = []
        names = self._folders[folder] = set(os.listdir(folder))
        for name in sorted(names - {"__pycache__"}):
            source = folder / name
            copy = self.tree / source.relative_to(self.real_root)
            if source == self._scratch:
                continue
            if source.is_symlink():
                target = Path(os.path.realpath(source))
                inside = target.is_relative_to(self.real_root)
                copy.symlink_to(self.tree / target.relative_to(self.real_root) if inside else target)
            elif not source.is_dir():
                self._add_file(source, copy, is_data=len(names) > LARGE_FOLDER_ENTRIES)
            elif self._stays_linked(source):
                copy.symlink_to(source)
            else:
                copy.mkdir()
                subfolders.append(source)
        return subfolders

    def _add_file(self, source: Path, copy: Path, is_data: bool) -> None:
        stamp = self._stamps[source] = _stamp(source)
        if stamp is None:
            return
        size = stamp[0]
        within_budget = self._copied_bytes <= COPY_BUDGET_BYTES and len(self._stamps) <= COPY_BUDGET_FILES
        small = size <= LARGE_FILE_BYTES and within_budget and not is_data
        if (small or source.suffix in ALWAYS_COPIED) and source.is_file() and os.access(source, os.R_OK):
            shutil.copy2(source, copy)
            self._copied_bytes += size
            if source.suffix in SOURCES:
                self.sources.append(copy)
        else:
            copy.symlink_to(source)

    def _stays_linked(self, folder: Path) -> bool:
        """Decide whether to link a whole folder. If not, its entries count against the budget."""
        if folder.name in LINKED_FOLDERS or not os.access(folder, os.R_OK | os.X_OK):
            return True
        names = os.listdir(folder)
        if ENVIRONMENT_MARKS.intersection(names):
            return True
        if self._planned_entries + len(names) > LINK_BUDGET_FILES and not any(n.endswith(".py") for n in names):
            return True
        self._planned_entries += len(names)
        return False

    def _rewrite(self, copy: Path, content: bytes) -> None:
        own_parents(str(copy), str(self.base))
        if copy.resolve().is_relative_to(self.base):
            copy = copy.resolve()
        mode = copy.stat().st_mode if copy.exists() else 0o644
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        copy.write_bytes(content)
        copy.chmod(mode)
        if copy not in self.sources:
            self.sources.append(copy)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
