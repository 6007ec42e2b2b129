"""Edits to the calls that write and read a model's file. They nest: a literal, in a path, in a call."""

import ast
from collections.abc import Collection, Iterable, Sequence

from savemend import inference
from savemend.editing import argument_lists, fragments, naming, saves, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts.paths import path_matching, path_text
from savemend.facts.paths.path_text import ANY, NUMBER
from savemend.facts.saving.accesses import Access
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import (
    block_of,
    inside,
    is_lookup,
    is_within,
    last_name,
    literal,
    module_of,
    place,
    statement_of,
)

# Every writer of a file makes the same fix, whose edits merge only if their ranks agree.
RANK = 0
_CLOSINGS = [quote + bracket for quote in ('"""', "'''", '"', "'") for bracket in ("", ")")]
_MAKERS = frozenset({"makedirs", "mkdir", "mkdtemp", "TemporaryDirectory"})
_PURE_CALLS = frozenset({"join", "format", "str", "Path", "joinpath", "dirname", "abspath", "expanduser"})


class Changes:
    """Make the inner changes first."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self._new: dict[ast.AST, str] = {}
        self._making: dict[str, ast.stmt] = {}

    def code(self, node: ast.AST) -> str:
        return self._new.get(node) or fragments.fragment(node, self._within(node))

    def put(self, node: ast.AST, text: str) -> None:
        for inner in self._within(node):
            del self._new[inner]
        self._new[node] = text

    def change_ending(self, string: ast.expr, old: str, new: str) -> None:
        text, closing = self._opened(string)
        if not (closing and text.endswith(old)):
            raise NoFix("suffix-written-in-pieces", f"the `{old}` of its name is not written in one piece")
        self.put(string, text.removesuffix(old) + new + closing)

    def change_arguments(self, call: ast.Call, dropped: Iterable[ast.expr], added: Sequence[str] = ()) -> None:
        gone: dict[ast.expr, str | None] = dict.fromkeys(dropped)
        if gone or added:
            changed = {a: self.code(a) for a in signatures.arguments(call) if self._within(a)}
            self.put(call, argument_lists.changed_call(call, {**changed, **gone}, added))

    def with_suffix(self, path: ast.expr, suffix: str) -> str:
        if _is_string(path):
            return suffix.join(self._opened(path))
        if isinstance(path, ast.Name | ast.Attribute):
            return style_of(path).string(f"{{{self.code(path)}}}{suffix}", "f")
        return f"{self._as_string(path)} + {style_of(path).string(suffix)}"

    def with_file(self, folder: ast.expr, name: str) -> str:
        if _is_string(folder):
            text, closing = self._opened(folder)
            return f"{text.removesuffix('/')}/{name}{closing}"
        file = style_of(folder).string(name)
        if path_text.is_pathlib(folder):
            return f"{self.code(folder)} / {file}"
        if isinstance(folder, ast.Call) and inference.callee(folder) == "os.path.join" and not self._within(folder):
            return argument_lists.changed_call(folder, {}, [file])
        return f"{spelling.spell(self.editor, 'os.path.join', folder)}({self.code(folder)}, {file})"

    def make_folder(self, writer: Access, texts: Collection[str], *, is_parent: bool) -> None:
        """A SavedModel and a checkpoint made their own folders. This makes the path itself, or the folder above."""
        folders, path = set(map(path_text.folder_of, texts) if is_parent else texts), writer.path
        if writer.is_callback or path_text.is_temporary_folder(path) or any("://" in text for text in texts):
            return
        if all(not path_matching.parts_of(folder) or _is_made(folder, writer) for folder in folders):
            return
        statement = saves.statement_saving(writer.call)
        if not self._is_first_to_make(statement, folders):
            return
        if path_text.is_pathlib(path) and not (is_parent and path in self._new):
            making = f"{self.named(path)}{'.parent' * is_parent}.mkdir(parents=True, exist_ok=True)"
        else:
            folder = self._parent_of(writer) if is_parent else self.kept(path)
            making = f"{spelling.spell(self.editor, 'os.makedirs', path)}({folder}, exist_ok=True)"
        self.editor.insert_before(statement, making, RANK + 1)

    def kept(self, path: ast.expr) -> str:
        """Code for `path` that can be repeated. One that may differ each time is first given a name."""
        return self.code(path) if _is_pure(path) else self.named(path)

    def named(self, path: ast.expr) -> str:
        if not (is_lookup(path) and path not in self._new) and not self.code(path).isidentifier():
            name = naming.local(path, "path", "model_path")
            self.editor.insert_before(statement_of(path), f"{name} = {self.code(path)}", RANK)
            self.put(path, name)
        return self.code(path)

    def finish(self) -> None:
        for node, text in self._new.items():
            self.editor.replace(node, text)

    def _is_first_to_make(self, statement: ast.stmt, folders: set[str]) -> bool:
        """One `makedirs` serves the rest of its block. Another fix waits a round, and then finds it there."""
        if len(folders) > 1 or any(ANY in folder or NUMBER in folder for folder in folders):
            return True
        block = f"{module_of(statement).path}:{block_of(statement)[0].lineno}:makedirs:{min(folders)}"
        earlier = self._making.setdefault(block, statement)
        self.editor.claims.add((block, str(earlier.lineno)))
        return place(statement) <= place(earlier) or _may_be_removed(earlier, statement)

    def _opened(self, string: ast.expr) -> tuple[str, str]:
        """A string's code up to its closing quote, and the rest."""
        code = self.code(string)
        closing = next(filter(code.endswith, _CLOSINGS), "")
        return code.removesuffix(closing), closing

    def _within(self, node: ast.AST) -> dict[ast.AST, str]:
        return {inner: text for inner, text in self._new.items() if is_within(inner, node)}

    def _as_string(self, path: ast.expr) -> str:
        is_text = isinstance(path, ast.Call) and last_name(path.func) in ("format", "join", "str")
        is_sum = isinstance(path, ast.BinOp) and isinstance(path.op, ast.Add | ast.Mod)
        return self.code(path) if is_text or is_sum else f"str({self.code(path)})"

    def _parent_of(self, writer: Access) -> str:
        path, found = writer.path, writer.spellings
        folder = path_text.folder_of(found[0].text)
        pieces = inside(path, ast.Constant) if _is_string(path) and len(found) == 1 else []
        if any(str(piece.value).startswith(f"{folder}/") for piece in pieces):
            return style_of(path).string(folder)
        if isinstance(path, ast.Call) and inference.callee(path) == "os.path.join" and len(path.args) == 2:
            head, name = path.args
            if _is_pure(head) and not any("/" in each.text for each in path_text.spellings(name)):
                return fragments.fragment(head)
        may_be_bare = any(each.is_default or "/" not in each.text for each in found)
        code = f"{spelling.spell(self.editor, 'os.path.dirname', path)}({self.named(path)})"
        return f"{code} or {style_of(path).string('.')}" if may_be_bare else code


def _is_string(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(literal(node), str)


def _is_pure(node: ast.expr) -> bool:
    return all(last_name(call.func) in _PURE_CALLS for call in inside(node, ast.Call))


def _may_be_removed(made: ast.AST, needed: ast.AST) -> bool:
    removals = (call for call in module_of(made).all(ast.Call) if last_name(call.func) in ("rmtree", "rmdir"))
    return any(place(made) < place(call) < place(needed) for call in removals)


def _is_made(folder: str, writer: Access) -> bool:
    """Whether the writer's function, or the top of its file, has made the folder by then."""
    for call in module_of(writer.call).all(ast.Call):
        is_earlier = function_of(call) in (None, function_of(writer.call)) and place(call) < place(writer.call)
        if is_earlier and last_name(call.func) in _MAKERS and not _may_be_removed(call, writer.call):
            made = call.args[0] if call.args else getattr(call.func, "value", call)
            if folder == ANY:
                names = {name.id for name in inside(writer.path, ast.Name)} - {"os"}
                if str(last_name(call.func)).lower().count("temp") or last_name(made) in names:
                    return True
            elif any(
                path_matching.parts_of(s.text) == path_matching.parts_of(folder) for s in path_text.spellings(made)
            ):
                return True
    return False
