"""Reads which keys a `get_config` returns, in the many ways that people build a dict."""

import ast
from dataclasses import dataclass, field

from savemend import inference
from savemend.inference import classes, containers
from savemend.syntax.scopes import bindings_in, reads_of
from savemend.syntax.tree import Def, is_stored, last_name, literal, method_call_on, parent, place, statement_of


@dataclass
class Keys:
    entries: dict[str, ast.expr] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    inherits: bool = False  # whether it starts from its base's config


class _Opaque(Exception):
    pass


def read(method: Def) -> Keys | None:
    """None if the keys can't be told from the code."""
    reader = _Reader(method)
    try:
        for returned in inference.return_expressions(method):
            reader.add(returned)
    except _Opaque:
        return None
    keys = reader.keys
    keys.removed = {key for key, at in reader.removals.items() if at > place(keys.entries.get(key, method))}
    keys.entries = {key: value for key, value in keys.entries.items() if key not in keys.removed}
    return keys if inference.return_expressions(method) else None


class _Reader:
    def __init__(self, method: Def) -> None:
        self.keys = Keys()
        self.removals: dict[str, tuple[int, int]] = {}
        self._method = method
        self._seen: set[str] = set()

    def add(self, node: ast.expr) -> None:
        match node:
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    self._add_entry(key, value) if key else self.add(value)
            case ast.Name():
                self._add_variable(node.id)
            case ast.BinOp(op=ast.Add() | ast.BitOr()):
                self.add(node.left)
                self.add(node.right)
            case ast.Call() if node in classes.super_calls(self._method):
                self.keys.inherits = True
            case ast.Call(func=ast.Attribute(attr="items" | "copy", value=mapping)):
                self.add(mapping)
            case ast.Call() if inference.callee(node) in containers.MAPPINGS | containers.SAME_ELEMENTS:
                self._add_arguments(node)
            case _:
                raise _Opaque

    def _add_entry(self, key: ast.expr, value: ast.expr) -> None:
        self.keys.entries[_text(key)] = value

    def _remove(self, key: ast.expr, statement: ast.stmt) -> None:
        for text in _texts(key):
            self.removals[text] = max(place(statement), self.removals.get(text, (0, 0)))

    def _add_arguments(self, call: ast.Call) -> None:
        for mapping in (*call.args, *(keyword.value for keyword in call.keywords if not keyword.arg)):
            self.add(mapping)
        self.keys.entries |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}

    def _add_variable(self, name: str) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        bindings = bindings_in(self._method, name)
        for statement in list(map(parent, bindings)) or [None]:
            if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) or statement.value is None:
                raise _Opaque
            self.add(statement.value)
        for use in dict.fromkeys(use for binding in bindings for use in reads_of(binding)):
            self._add_change(use)

    def _add_change(self, use: ast.Name) -> None:
        above = parent(use)
        if call := method_call_on(use, "update"):
            self._add_arguments(call)
        elif (call := method_call_on(use, "pop")) and call.args:
            self._remove(call.args[0], statement_of(use))
        elif (call := method_call_on(use, "setdefault")) and len(call.args) == 2:
            self._add_entry(*call.args)
        elif isinstance(above, ast.Subscript) and isinstance(above.ctx, ast.Del):
            self._remove(above.slice, statement_of(use))
        elif isinstance(above, ast.Subscript) and is_stored(above):
            statement = parent(above)
            self._add_entry(above.slice, statement.value if isinstance(statement, ast.Assign) else above)
        elif isinstance(above, ast.Call) and not inference.callee(above) and last_name(above.func) != "update":
            raise _Opaque  # a helper may change it


def _text(key: ast.expr) -> str:
    if not isinstance(text := literal(key), str):
        raise _Opaque
    return text


def _texts(key: ast.expr) -> list[str]:
    """The key, or each key of a loop over a list of them."""
    return [_text(getattr(value, "node", key)) for value in inference.values_of(key)]
