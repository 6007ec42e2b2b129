"""Applies the artifact's patch to the head commit, and judges what came of it, whatever the patch claims."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from savemend.errors import Unreadable
from savemend.sources import reading
from savemend.sources.changes import Change, ChangeSet
from savemend_workflows.bot import paths
from savemend_workflows.bot.artifact import PATCH
from savemend_workflows.bot.blocks import blocks, lines
from savemend_workflows.bot.errors import Refused
from savemend_workflows.bot.git import Git, GitFailed, Tree


@dataclass(frozen=True)
class Vetted:
    tree: str
    changes: ChangeSet  # with paths relative to the top of the repository

    @property
    def digest(self) -> str:
        """The same for the same edits, wherever in their files they now lie."""
        edits = []
        for change in self.changes:
            old = lines(change.old.data)
            edits += [(str(change.path), old[b.start : b.end], b.new) for b in blocks(change.old.data, change.new.data)]
        return hashlib.sha256(ascii(edits).encode()).hexdigest()[:32]


def vet(patch: bytes, head: str, git: Git) -> Vetted:
    old = git.tree(head)
    try:
        for row in filter(None, git.line("apply", "--numstat", "-z", stdin=patch).split("\0")):
            added, _, name = row.split("\t", 2)
            _require(name, paths.objection(name, old) or ("the patch to it is binary" if added == "-" else None))
        git.run("read-tree", head)
        git.run("apply", "--cached", "--whitespace=nowarn", stdin=patch)
    except GitFailed as error:
        raise Refused(f"{PATCH} doesn't apply to the head commit: {error.cause}") from None
    tree = git.line("write-tree")
    new = git.tree(tree)
    changed = sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    if not changed:
        raise Refused(f"{PATCH} changes nothing")
    return Vetted(tree, tuple(_change(name, old, new, git) for name in changed))


def _change(name: str, old: Tree, new: Tree, git: Git) -> Change:
    _require(name, paths.objection(name, old))
    if name not in new or new[name].mode != old[name].mode:
        _require(name, "the patch would remove it, or change its type or mode")
    try:
        return Change(*(reading.from_bytes(Path(name), git.blob(tree[name])) for tree in (old, new)))
    except Unreadable as error:
        raise Refused(f"{PATCH} may not change {name}: {error}") from None


def _require(name: str, objection: str | None) -> None:
    if objection:
        raise Refused(f"{PATCH} may not change {name}: {objection}")
