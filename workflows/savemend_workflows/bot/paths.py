"""Which files the bot may change."""

from pathlib import PurePosixPath

from savemend.sources.reading import SUFFIXES
from savemend_workflows.bot.git import Tree

_LINK = "120000"
_FILES = ("100644", "100755")


def objection(name: str, tree: Tree) -> str | None:
    """Why `name` is out of bounds, if it is."""
    path, parts = PurePosixPath(name), name.casefold().replace("\\", "/").split("/")
    if {"", ".", "..", ".git"}.intersection(parts):
        return "it is outside the repository"
    if parts[0] == ".github":
        return "it is under .github/"
    if any(tree[step].mode == _LINK for step in map(str, (path, *path.parents)) if step in tree):
        return "it is, or lies behind, a symbolic link"
    if path.suffix not in SUFFIXES:
        return "it is neither a Python file nor a notebook"
    if name not in tree or tree[name].mode not in _FILES:
        return "it is not a file of the head commit"
    return None
