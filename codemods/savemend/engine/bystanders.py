"""Holds back a fix for the sake of code that its rule could not take into account."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from savemend.editing.fixes import Edit, Fix
from savemend.errors import NoFix
from savemend.facts.paths import path_matching
from savemend.project import anchors, environment, gaps, reach
from savemend.project.class_graph import class_graph
from savemend.project.gaps import Gap
from savemend.project.index import Index
from savemend.syntax.module import Module
from savemend.syntax.scopes import bound_name, function_of, scope_of
from savemend.syntax.tree import Def, ancestors, code, inside, last_name, module_of, span, statement_of

# With these, code depends on what a class holds without naming the class.
_TAKES_WEIGHTS = ("load_model", "load_weights", "restore", "set_weights", "get_layer")
_SETS_UP_KERAS = ("environ", "putenv", "load_dotenv")
_STRING_START = r"""(?<=['"/])"""


def protect(fault: ast.AST, fix: Fix, *, is_port: bool) -> None:
    """Raises `NoFix` if the fix may break a program that stays on Keras 2, or code that can't be read."""
    index = module_of(fault).index
    for path in sorted(fix.paths):
        if index.keras != 2 and path in index.programs and index.programs[path].keras == 2:
            raise NoFix("shared-with-keras-2", f"it would change {path.name}, which has to stay on Keras 2")
    unread = gaps.in_project(index.whole)
    if not unread:
        return
    touched = _Touched()
    touched.add_statement(module_of(fault).path, statement_of(fault))
    for edit in fix.edits:
        touched.add_edit(index.module(edit.path), edit)
    for gap in unread:
        if concern := touched.concern(index.whole, gap) or (is_port and _tie(index, gap)):
            raise NoFix(
                "unread-code-may-matter", f"{gap.place} may {concern}, and savemend can't read it ({gap.cause})"
            )


def _tie(index: Index, gap: Gap) -> str | None:
    is_of_program = gap.path.suffix != ".ipynb" or index.is_tied_to(gap.path)
    return "tie this code to Keras 2" if is_of_program and gap.text and anchors.may_tie(gap.text) else None


@dataclass
class _Touched:
    """What other code may know the changed code by."""

    names: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))  # of definitions and imports
    members: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Words that matter only in another file that runs with this one.
    signs: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))
    strings: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add_edit(self, module: Module, edit: Edit) -> None:
        if environment.adds_first_import(module, edit.text):
            self.signs[edit.path].update(_SETS_UP_KERAS)
        kept = set(re.findall(r"\w+", edit.text))
        for statement in _statements_at(module.tree, edit):
            self.add_statement(edit.path, statement)
            if scope_of(statement) is module.tree and not hasattr(statement, "body"):
                stored = (name for name in inside(statement, ast.Name) if isinstance(name.ctx, ast.Store))
                bindings = (node for node in (*stored, *inside(statement, ast.alias)) if _overlaps(node, edit))
                self.names[edit.path] |= {bound_name(node) or "" for node in bindings} - kept - {"", "*"}
            for string in () if hasattr(statement, "body") else inside(statement, ast.Constant):
                if isinstance(string.value, str) and _overlaps(string, edit) and code(string) not in edit.text:
                    self.strings[edit.path].update(filter(None, [string.value.rstrip("/").rpartition("/")[2]]))

    def add_statement(self, path: Path, statement: ast.stmt) -> None:
        definitions = [node for node in (statement, *ancestors(statement)) if isinstance(node, Def | ast.ClassDef)]
        if not definitions:
            return
        self.names[path].add(definitions[-1].name)
        cls = next((node for node in definitions if isinstance(node, ast.ClassDef)), None)
        if cls is None:
            return
        self.names[path] |= class_graph(module_of(cls).index).heirs(cls.name)
        self.signs[path].update(_TAKES_WEIGHTS)
        self.signs[path].update(f"class {name}" for name in map(last_name, cls.bases) if name)
        if not hasattr(statement, "body"):
            targets = [
                *inside(statement, ast.Attribute),
                *(() if function_of(statement) else inside(statement, ast.Name)),
            ]
            self.members[path].update(last_name(each) or "" for each in targets if isinstance(each.ctx, ast.Store))

    def concern(self, index: Index, gap: Gap) -> str | None:
        for path in sorted({*self.names, *self.signs, *self.strings}):
            strings = sorted(self.strings.get(path, ()))
            # A file's name means the same in every program.
            if file := next((text for text in strings if _names_file(gap, text)), None):
                return f"use `{file}`"
            found = [name for name in sorted(self.names.get(path, ())) if gap.has(rf"\b{name}\b")]
            found += [name for name in sorted(self.members.get(path, ())) if gap.has(_as_member(name))]
            found += [text for text in strings if gap.has(_as_string(text))]
            has_sign = gap.path != path and any(gap.has(rf"\b{sign}\b") for sign in self.signs.get(path, ()))
            if (found or has_sign) and _may_meet(index, gap, path):
                return f"use `{found[0]}`" if found else f"depend on {path.name}"
        return None


def _may_meet(index: Index, gap: Gap, path: Path) -> bool:
    may_import_it = gap.text is None and path.suffix != ".ipynb"
    return may_import_it or reach.run_together(index, gap.path, path)


def _names_file(gap: Gap, text: str) -> bool:
    suffix = path_matching.suffix_of(text)
    if gap.text is None or not suffix:
        return gap.text is None and not re.search(r"\s", text)
    return gap.has(rf"{_as_string(text)}|\*{re.escape(suffix)}\b")


def _as_member(name: str) -> str:
    """Its own `self` is another object, unless the class is a relative, whose name then shows."""
    return rf"""[.'"]{name}\b(?<!\bself\.{name})"""


def _as_string(text: str) -> str:
    return rf"""{_STRING_START}{re.escape(text)}/?\\?['"]"""


def _statements_at(holder: ast.AST, edit: Edit) -> Iterator[ast.stmt]:
    """Those that the edit changes or lies in, outer ones first."""
    for child in ast.iter_child_nodes(holder):
        if isinstance(child, ast.stmt) and _overlaps(child, edit):
            yield child
            yield from _statements_at(child, edit)
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from _statements_at(child, edit)


def _overlaps(node: ast.AST, edit: Edit) -> bool:
    start, end = span(node)
    return start < edit.end and edit.start < end
