"""Collects the changes that one fix makes to a file's imports, and spells new paths with the imports that stay."""

import ast
from collections import defaultdict
from typing import NamedTuple

from savemend import inference
from savemend.catalog import old_paths
from savemend.catalog.old_paths import BARE, PUBLIC, is_below
from savemend.editing import fragments, naming
from savemend.editing.editor import FIRST, Editor
from savemend.editing.style import indent_at, style_of
from savemend.project import imports
from savemend.rules.api import _stale_names, _star_imports
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_at, bindings_in, bound_name, is_used_in_file
from savemend.syntax.tree import block_of, inside, module_of, parent, place, statement_in, statement_of

_Statement = ast.Import | ast.ImportFrom


class Line(NamedTuple):
    """One imported name."""

    path: str
    bound: str
    is_from: bool = True
    is_marked: bool = False  # as a re-export, by `name as name`

    @property
    def origin(self) -> str:
        return self.path.rpartition(".")[0] if self.is_from else ""

    @property
    def text(self) -> str:
        name = self.path.rpartition(".")[2] if self.origin else self.path
        return name if self.bound in (name, "") and not self.is_marked else f"{name} as {self.bound}"


class ImportLines:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._changed: dict[ast.alias, list[Line]] = {}
        self._added: dict[ast.stmt, list[Line]] = defaultdict(list)

    def change(self, alias: ast.alias, *lines: Line) -> None:
        """Put `lines` in the place of `alias`."""
        self._changed[alias] = list(lines)

    def add(self, after: ast.stmt, line: Line) -> None:
        self._added[after].append(line)
        # Another fix that needs the same name waits, and finds it imported.
        self._editor.claims.add((f"{module_of(after).path}:{line.bound}", f"{line.path}:{after.lineno}"))

    def is_free(self, at: ast.AST, name: str) -> bool:
        taken = (line.bound for statement, line in self._new_lines() if module_of(statement) is module_of(at))
        is_taken = is_used_in_file(at, name) or inference.held_at(at, name) or name in taken
        return not (is_taken or _would_hide_elsewhere(module_of(at), name))

    def spell(self, path: str, at: ast.AST, after: ast.stmt | None = None, *, any_keras: bool = False) -> str:
        """Code for `path` that works at `at`. An import that it needs goes after `after`, or the file's imports."""
        sibling = BARE + path.removeprefix(PUBLIC)
        wanted = [path, sibling] if any_keras and not old_paths.verdict(sibling) else [path]
        options = [
            name + each.removeprefix(held)
            for name, held in self._usable(at)
            for each in wanted
            if is_below(each, held) and not (held == "tensorflow" and is_below(each, "tensorflow.python"))
        ]
        if options:
            return min(options, key=lambda option: (option.count("."), option))
        module, _, name = path.rpartition(".")
        short = module.rpartition(".")[2]
        after = after or _last_import(at)
        if module == "tensorflow":
            line, rest = Line(module, self._first_free(at, "tf", "tensorflow"), is_from=False), f".{name}"
        elif "." in module and (self.is_free(at, short) or not self.is_free(at, name)):
            line, rest = Line(module, self._first_free(at, short, f"keras_{short}")), f".{name}"
        else:
            line, rest = Line(path, self._first_free(at, name, f"keras_{name}")), ""
        self.add(after, line)
        return line.bound + rest

    def write(self) -> None:
        changed = {statement_of(alias) for alias in self._changed}
        for statement in changed:
            assert isinstance(statement, _Statement)
            lines = [line for alias in statement.names for line in self._changed.get(alias, [_as_it_is(alias)])]
            first, *others = _statements([*lines, *self._added.pop(statement, [])], statement) or [""]
            for rank, text in enumerate(others):
                self._editor.insert_after(statement, text, FIRST - len(others) + rank)
            if first:
                self._editor.replace(statement, first)
                continue
            self._editor.remove(statement)
            # Two fixes that each remove an import could leave the block empty.
            if not isinstance(parent(statement), ast.Module):
                block = f"{module_of(statement).path}:{block_of(statement)[0].lineno}"
                self._editor.claims.add((block, str(statement.lineno)))
                is_emptied = all(s in changed and not self._keeps_a_name(s) for s in block_of(statement))
                if is_emptied and len(block_of(statement)) > 1 and statement is block_of(statement)[0]:
                    self._editor.insert_before(statement, "pass")
        for statement, lines in self._added.items():
            for text in _statements(lines, statement):
                self._editor.insert_after(statement, text, FIRST)

    def _keeps_a_name(self, statement: ast.stmt) -> bool:
        return any(self._changed.get(alias, True) for alias in getattr(statement, "names", ()))

    def _first_free(self, at: ast.AST, *wishes: str) -> str:
        return naming.first_free(list(wishes), lambda name: not self.is_free(at, name))

    def _new_lines(self) -> list[tuple[ast.stmt, Line]]:
        changed = [(statement_of(alias), line) for alias, lines in self._changed.items() for line in lines]
        return changed + [(statement, line) for statement, lines in self._added.items() for line in lines]

    def _usable(self, at: ast.AST) -> list[tuple[str, str]]:
        """The names that will be bound at `at` to something that works, and their paths."""
        usable = []
        for alias in module_of(at).all(ast.alias):
            name = bound_name(alias)
            path = name if _stale_names.binds_root(alias) else old_paths.normal(_stale_names.path_of(alias))
            if not path.startswith(("keras", "tensorflow")) or bindings_at(at, name) != [alias]:
                continue
            if alias in self._changed:
                usable += [(name, line.path) for line in self._changed[alias] if line.bound == name]
            elif not _stale_names.verdict_on(alias) and _precedes(statement_of(alias), at):
                usable.append((name, path))
        new = ((s, line) for s, lines in self._added.items() for line in lines if module_of(s) is module_of(at))
        return usable + [(line.bound, line.path) for statement, line in new if _precedes(statement, at)]


def _would_hide_elsewhere(module: Module, name: str) -> bool:
    """A new top-level name also hides a package's own module, and what a file that imports `*` has by that name."""
    is_package = module.path.stem == "__init__"
    if is_package and imports.submodule(module.index, module.path.parent, name):
        return True
    takers = set(_star_imports.possible_takers(module)).intersection(module.index.mentioning(name))
    return any(bindings_in(taker.tree, name) for taker in module.index.modules(sorted(takers)))


def _precedes(statement: ast.stmt, node: ast.AST) -> bool:
    """Whether `statement` has surely run by the time that `node` does."""
    block = block_of(statement)
    return place(statement) < place(node) and place(node)[0] <= (block[-1].end_lineno or 0)


def _last_import(at: ast.AST) -> ast.stmt:
    tree = module_of(at).tree
    statements = [statement_of(alias) for alias in module_of(at).all(ast.alias)]
    earlier = [s for s in statements if _precedes(s, at)] or [statement_in(tree, s) for s in statements]
    return max(list(filter(_imports_framework, earlier)) or earlier, key=place)


def _imports_framework(statement: ast.stmt) -> bool:
    paths = map(_stale_names.path_of, inside(statement, ast.alias))
    return any("keras" in path or "tensorflow" in path for path in paths)


def _as_it_is(alias: ast.alias) -> Line:
    statement, is_marked = parent(alias), alias.asname == alias.name
    if isinstance(statement, ast.ImportFrom):
        return Line(f"{statement.module}.{alias.name}", alias.asname or alias.name, is_marked=is_marked)
    return Line(alias.name, alias.asname or "", is_from=False, is_marked=is_marked)


def _statements(lines: list[Line], like: ast.stmt) -> list[str]:
    groups: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for line in dict.fromkeys(lines):
        groups[line.origin, line.text == "*"].append(line.text)
    return [_statement(origin, texts, like) for (origin, _), texts in groups.items()]


def _statement(origin: str, texts: list[str], like: ast.stmt) -> str:
    if not origin:
        return f"import {', '.join(texts)}"
    line = f"from {origin} import {', '.join(texts)}"
    if isinstance(like, ast.ImportFrom) and texts == [_as_it_is(alias).text for alias in like.names]:
        return fragments.fragment(like).replace(like.module or "", origin, 1)
    if style_of(like).fits(indent_at(like) + line) or len(texts) == 1:
        return line
    return fragments.block(f"from {origin} import (", [f"{text}," for text in texts], like) + "\n)"
