"""A scratch copy of the project, which the command may change as it likes.

The mirror repeats the project's absolute path under a scratch folder. Code and small files are copies.
Large data, environments and the project's neighbours are stand-ins, so `../data` still resolves.
"""

import os
import re
import shutil
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path

from savemend_verifier.errors import CannotVerify
from savemend_verifier.probe.mirror.links import add_stand_in
from savemend_verifier.probe.mirror.overlay import Overlay, Use
from savemend_verifier.repositories import is_repository, mirror_repository

LARGE_FILE_BYTES = 8 * 2**20
COPY_BUDGET_BYTES = 256 * 2**20
COPY_BUDGET_FILES = 10_000
LARGE_FOLDER_ENTRIES = 1000
# Linking a whole folder is the last resort, since programs such as `find` don't enter one.
LINK_BUDGET_FILES = 50_000
SOURCES = (".py", ".ipynb")  # always copied: Python resolves a linked script to its real folder
LINKED_FOLDERS = frozenset({".hg", ".svn", ".tox", ".nox", "node_modules"})
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


class Mirror:
    def __init__(self, root: Path, base: Path, scratch: Path, allowed: Iterable[Path] = ()) -> None:
        self.root = root
        self.real_root = root.resolve()
        self.base = base
        self.tree = base / self.real_root.relative_to("/")
        self.sources: list[Path] = []
        self.allowed = [str(path.resolve()) for path in allowed]
        self.overlay = Overlay(str(base), str(self.real_root), str(scratch), self.allowed)
        self._scratch = scratch
        self._copied_bytes = self._copied_files = self._planned_entries = 0
        spellings = "|".join(re.escape(str(path)) for path in {root, self.real_root})
        self._root_pattern = re.compile(rf"""(?<![\w./~}})-])(?:{spellings})(?=$|[/\s"':;,&|)])""")

    def build(self, rewritten: Mapping[Path, bytes]) -> None:
        try:
            self.tree.mkdir(parents=True)
            os.mkdir(self.overlay.workshop)
            pending = deque([self.real_root])
            while pending:
                pending.extend(self._fill(pending.popleft()))
            for parent in self.real_root.parents:
                copy = self.base / parent.relative_to("/")
                if is_repository(parent / ".git"):
                    mirror_repository(parent / ".git", copy / ".git", self.base)
                self.overlay.link_entries(str(parent), str(parent), str(copy))
            for path, content in rewritten.items():
                self._rewrite(path, content)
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

    def _fill(self, folder: Path) -> list[Path]:
        """Mirror one folder's entries, and return the subfolders that are still to fill."""
        subfolders = []
        names = set(os.listdir(folder))
        for name in sorted(names - {"__pycache__"}):
            source = folder / name
            copy = self.tree / source.relative_to(self.real_root)
            if source == self._scratch:
                continue
            if source.is_symlink() or str(source) in self.allowed:
                self._link(source, copy)
            elif not source.is_dir():
                self._add_file(source, copy, is_data=len(names) > LARGE_FOLDER_ENTRIES)
            elif is_repository(source):
                mirror_repository(source, copy, self.base)
            # A project's root can be an environment itself.
            elif (name == "lib" and ENVIRONMENT_MARKS.intersection(names)) or self._stays_linked(source):
                self._link(source, copy)
            else:
                copy.mkdir()
                subfolders.append(source)
        return subfolders

    def _link(self, source: Path, copy: Path) -> None:
        add_stand_in(str(source), str(copy), str(self.base))

    def _add_file(self, source: Path, copy: Path, is_data: bool) -> None:
        within_budget = self._copied_bytes <= COPY_BUDGET_BYTES and self._copied_files <= COPY_BUDGET_FILES
        is_source = source.suffix in SOURCES
        if (is_source or (within_budget and not is_data)) and source.is_file() and os.access(source, os.R_OK):
            size = source.stat().st_size
            if is_source or size <= LARGE_FILE_BYTES:
                shutil.copy2(source, copy)
                self._copied_bytes += size
                self._copied_files += 1
                self.sources += [copy] if is_source else []
                return
        self._link(source, copy)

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

    def _rewrite(self, path: Path, content: bytes) -> None:
        copy = Path(self.overlay.redirect(str(self.inside(path)), Use.OVERWRITE)).resolve()
        if not copy.is_relative_to(self.base):
            raise CannotVerify(f"--allow-write covers {path}, so its rewrite can't be tried on a copy")
        mode = copy.stat().st_mode if copy.exists() else 0o644
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)
        copy.write_bytes(content)
        copy.chmod(mode)
        if copy not in self.sources:
            self.sources.append(copy)
