"""What a branch has changed, by git."""

import difflib
import os
import subprocess
from functools import cache
from pathlib import Path

from savemend.errors import Unreadable, UsageError
from savemend.sources import reading
from savemend.sources.source import Source


class Branch:
    """The work tree, against the commit at which it left `ref`. Files that git doesn't track count as new."""

    def __init__(self, ref: str, folder: Path) -> None:
        self._top = folder
        self._top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()
        commit = self._git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}", cause=_unknown(ref))
        self._base = self._git("merge-base", commit.decode().strip(), "HEAD", cause=_unrelated(ref)).decode().strip()
        fields = self._git("diff", "--name-status", "-z", "-M", "--diff-filter=R", self._base, "--").split(b"\0")
        self._old_names = dict(zip(map(os.fsdecode, fields[2::3]), map(os.fsdecode, fields[1::3]), strict=False))
        self.changed_lines = cache(self._changed_lines)

    def _changed_lines(self, source: Source) -> set[int]:
        """The lines that are new, and those on either side of a removal."""
        old, new = self._old_text(source.path).split("\n"), source.text.split("\n")
        lines: set[int] = set()
        for kind, _, _, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
            lines.update(() if kind == "equal" else range(first + 1, last + 1) or (first, first + 1))
        return lines

    def _old_text(self, path: Path) -> str:
        try:
            name = path.relative_to(self._top).as_posix()
            return reading.from_bytes(
                path, self._git("cat-file", "blob", f"{self._base}:{self._old_names.get(name, name)}")
            ).text
        except (ValueError, UsageError, Unreadable):
            return ""

    def _git(self, *arguments: str, cause: str = "") -> bytes:
        try:
            result = subprocess.run(["git", *arguments], cwd=self._top, capture_output=True, stdin=subprocess.DEVNULL)
        except OSError as error:
            raise UsageError(f"--changed-since needs git: {error.strerror}") from None
        if result.returncode:
            raise UsageError(f"--changed-since: {cause or result.stderr.decode(errors='replace').strip()}")
        return result.stdout


def _unknown(ref: str) -> str:
    return f"git knows no commit {ref!r}. In CI, fetch that branch first."


def _unrelated(ref: str) -> str:
    return f"{ref!r} and HEAD share no history here. In a shallow clone, fetch more of it."
