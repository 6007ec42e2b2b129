"""Groups a file's stale names as they are reported: one finding for an import statement, and one for a chain."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from savemend.catalog.old_paths import BARE, PUBLIC, is_below
from savemend.editing.editor import Editor
from savemend.rules.api import _successions
from savemend.rules.api._stale_names import Import, Stale, verdict_on
from savemend.syntax.tree import statement_of


class Group(NamedTuple):
    node: ast.AST
    members: list[Stale]

    @property
    def paths(self) -> list[str]:
        """What Keras 3 lacks. For a module that it still has, that is the first name that is missing from it."""
        return [s.uses[0].path if isinstance(s, Import) and not verdict_on(s.node) else s.path for s in self.members]

    @property
    def advice(self) -> str:
        successor = self.members[0].verdict.successor
        is_bare = is_below(self.members[0].path, BARE)
        if is_bare and is_below(successor.name, f"{PUBLIC}.backend"):
            return f"Use `keras.ops`, or `{successor.name}`."
        return f"Use `{successor.name}`." if successor.name else successor.advice

    def fix(self, editor: Editor) -> str:
        return " ".join([_summary(self.members), *_successions.rewrite(self.members, editor)])


def grouped(found: Iterable[Stale]) -> list[Group]:
    """A name that can't be rewritten stands alone, so that it doesn't hold up the others in its statement."""
    groups: dict[ast.AST, Group] = {}
    for stale in found:
        joins = isinstance(stale, Import) and not _successions.refusal(stale)
        key = statement_of(stale.node) if joins else stale.node
        groups.setdefault(key, Group(stale.node, [])).members.append(stale)
    return list(groups.values())


def _summary(members: Sequence[Stale]) -> str:
    uses = [use for stale in members for use in getattr(stale, "uses", None) or [stale]]
    new = sorted({use.verdict.successor.name for use in uses if not _successions.is_dropped(use)} - {""})
    if len(new) > 1:
        modules = sorted({name.rpartition(".")[0] for name in new})
        return f"Takes the names from {', '.join(f'`{module}`' for module in modules)}."
    return f"Uses `{new[0]}`." if new else "Removes the import, which nothing uses."
