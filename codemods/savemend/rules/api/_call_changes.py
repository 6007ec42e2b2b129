"""Changes the name that a call calls, and its arguments."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from savemend.catalog.successors import CallChange
from savemend.editing import argument_lists, fragments
from savemend.editing.argument_lists import has_own_parentheses
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.syntax import signatures
from savemend.syntax.tree import is_within, literal, parent


@dataclass
class CallEdit:
    """Collects the changes to one call. Arguments are known by their value's node."""

    call: ast.Call
    function: str = ""
    names: dict[ast.expr, str] = field(default_factory=dict)
    values: dict[ast.expr, str] = field(default_factory=dict)
    dropped: set[ast.expr] = field(default_factory=set)
    added: dict[str, str] = field(default_factory=dict)
    by_position: ast.expr | None = None  # the first keyword argument, if it loses its keyword

    def apply(self, editor: Editor) -> None:
        becomes_keyword = any(node in self.call.args for node in self.names)
        if self.dropped or self.added or becomes_keyword:
            editor.replace(self.call, self.text())
            return
        # Small edits leave room for other fixes inside the call.
        if self.function:
            editor.replace(self.call.func, self.function)
        if self.by_position:
            editor.replace(parent(self.by_position) or self.by_position, fragments.fragment(self.by_position))
        for node in {*self.names, *self.values}:
            if node in self.names:
                editor.replace(parent(node) or node, self._keyword(node))
            else:
                editor.replace(node, self.values[node])

    def text(self) -> str:
        named = [node for node in signatures.arguments(self.call) if node in self.names and node not in self.dropped]
        changes: dict[Any, str | None] = {node: text for node, text in self.values.items() if node not in named}
        # A keyword can't go inside an argument's own parentheses, so such arguments are written anew at the end.
        moved = [node for node in named if node in self.call.args]
        moved = moved if any(map(has_own_parentheses, moved)) else []
        for node in named:
            whole = node if node in self.call.args else parent(node)
            changes[whole] = None if node in moved else self._keyword(node)
        if self.by_position:
            changes[parent(self.by_position)] = fragments.fragment(self.by_position)
        if self.function:
            changes[self.call.func] = self.function
        added = [*map(self._keyword, moved), *(f"{name}={value}" for name, value in self.added.items())]
        return argument_lists.changed_call(self.call, changes | dict.fromkeys(self.dropped), added)

    def take_in(self, replacements: dict[ast.expr, str]) -> None:
        """Move here those of `replacements` that lie within the arguments."""
        for argument in signatures.arguments(self.call):
            inner = {node: replacements.pop(node) for node in list(replacements) if is_within(node, argument)}
            if inner:
                self.values[argument] = inner.get(argument) or fragments.fragment(argument, inner)

    def _keyword(self, node: ast.expr) -> str:
        return f"{self.names[node]}={self.values.get(node) or fragments.fragment(node)}"


def adapted(call: ast.Call, change: CallChange) -> tuple[CallEdit, Mapping[str, ast.expr]]:
    """The edit that `change` asks for, and the arguments under their old parameters' names."""
    if any(isinstance(argument, ast.Starred) for argument in call.args) or len(call.args) > len(change.parameters):
        raise NoFix("successor-given-starred-arguments", "its positional arguments can't be told apart")
    if signatures.has_splat(call) and (
        change.refused or change.dropped or change.added.keys() & set(change.parameters)
    ):
        raise NoFix("successor-given-hidden-keywords", "`**` hides some of its arguments")
    given = dict(zip(change.parameters, call.args, strict=False)) | {k.arg: k.value for k in call.keywords if k.arg}
    edit = CallEdit(call)
    for name, node in given.items():
        if name in change.refused:
            raise NoFix("successor-lacks-argument", f"its successor has no `{name}` of the same meaning")
        if name in change.dropped:
            edit.dropped.add(node)
        elif node in call.args[change.same_order :] or (name in change.renamed and node not in call.args):
            edit.names[node] = change.renamed.get(name, name)
    for name, value in change.added.items():
        text = literal(ast.parse(value, mode="eval").body)
        edit.added |= {} if name in given else {name: style_of(call).string(text) if isinstance(text, str) else value}
    return edit, given
