"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from savemend.errors import UsageError
from savemend.sources.changes import relative


class GitFailed(UsageError):
    def __init__(self, command: str, cause: str) -> None:
        super().__init__(f"git {command} failed: {cause}")
        self.cause = cause


class TreeEntry(NamedTuple):
    mode: str
    blob: str


Tree = Mapping[str, TreeEntry]


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str]

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            result = subprocess.run(
                ["git", *arguments], cwd=self.folder, env=self.environment, input=stdin, capture_output=True
            )
        except OSError as error:
            raise UsageError(f"the bot needs git: {error.strerror}") from None
        if result.returncode:
            raise GitFailed(arguments[0], " ".join(result.stderr.decode(errors="replace").split()))
        return result.stdout

    def line(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).removesuffix("\n")

    def tree(self, revision: str) -> Tree:
        rows = (row.split("\t", 1) for row in self.line("ls-tree", "-r", "-z", revision).split("\0") if row)
        return {name: TreeEntry(details.split()[0], details.split()[2]) for details, name in rows}

    def blob(self, entry: TreeEntry) -> bytes:
        return self.run("cat-file", "blob", entry.blob)

    def name(self, path: Path) -> str:
        return relative(path, self.folder)
