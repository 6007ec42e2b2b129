"""Code that must run before TensorFlow or Keras is first imported."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from savemend.analysis import commands, imports
from savemend.analysis.index import Index, file_summary, summary
from savemend.analysis.module import Module
from savemend.analysis.scopes import bound_name, function_of
from savemend.analysis.tree import code, module_of, place, statement_in, statement_of, where
from savemend.errors import NoFix
from savemend.sources.source import Command

FRAMEWORK = re.compile("tensorflow|keras")
_SETTING = r"(?:TF|KERAS|CUDA|XLA)_[A-Z]"
_SETS = re.compile(rf"(?m)^[^#\n]*(?:(?:environ|putenv)[\w.]*[\[(][\s{{'\"]*{_SETTING}|load_dotenv\()")
_MAGIC_SETS = re.compile(rf"env\s+{_SETTING}|%tensorflow_version|(?:pip3?|conda) .*install .*(?:tensorflow|keras)")
_IMPORT = re.compile(r"\n[ \t]*+(?:import|from) [^(\n]*(?:\([^)]*)?")
_IMPORTS_FRAMEWORK = re.compile(r"(?m)^(?:import|from) (?:tensorflow|keras|tf_keras)\b")


def setup_before(top: ast.stmt) -> list[ast.stmt]:
    """The top-level statements that a file's first import of Keras must follow. Raises if `top` comes too soon."""
    module = module_of(top)
    if any(_imports_keras_indirectly(each) for each in module.tree.body if place(each) < place(top)):
        return []
    setup = _setup(module)
    if late := _first_after(top, setup) or _after_import_of(module):
        raise NoFix("import-would-precede-setup", f"it would import Keras before {where(late)} sets up its environment")
    return [statement_in(module.tree, node) for node in setup]


def _imports_keras_indirectly(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.ImportFrom):
        return False
    module = module_of(statement)
    location = imports.locate(module, statement.module or "", statement.level)
    file = location and imports.file_of(module.index, location)
    return bool(file and _surely_imports_keras(module.index, file))


def _first_after(statement: ast.stmt, setup: list[ast.stmt]) -> ast.stmt | None:
    return next((node for node in setup if function_of(node) or place(node) > place(statement)), None)


def _after_import_of(module: Module) -> ast.stmt | None:
    """Setup in a file that has by then imported this module, itself or through others, and not yet Keras."""
    index = module.index
    if _surely_imports_keras(index, module.path) or not _preparing(index):
        return None
    leading_here = _with_importers(index, [module.path])
    for importer in index.modules(sorted(leading_here & _preparing(index) - {module.path})):
        for statement in _bringing_in(importer, leading_here):
            if late := _first_after(statement, _setup(importer)):
                return late
    return None


def _setup(module: Module) -> list[ast.stmt]:
    """What sets up the environment before the file imports Keras: directly, by an import, or by a call."""
    index, head = module.index, _head(module.index, module.path)
    rows = [module.source.line_at(found.start()) for found in _SETS.finditer(head)]
    kinds = (ast.Assign, ast.Expr)
    written: list[ast.stmt] = [node for row in rows for kind in kinds for node in module.between(kind, row, row)]
    setting = (command for command in module.source.commands if _is_setting_magic(index, module.path, command))
    magics = (commands.statement_for(module, command) for command in setting)
    helpers = _bringing_in(module, _preparing_when_called(index))
    names = {bound_name(alias) for statement in helpers for alias in getattr(statement, "names", ())}
    # A star import and `%run` bring in names that can't be told from the file's own.
    is_any_name = "*" in names or any(not hasattr(statement, "names") for statement in helpers)
    calls = (call for call in module.all(ast.Call) if call.lineno <= _last_row(index, module.path))
    called = [statement_of(call) for call in calls if is_any_name or code(call.func).partition(".")[0] in names]
    return [*written, *filter(None, magics), *_bringing_in(module, _preparing(index)), *called]


def _bringing_in(module: Module, paths: set[Path]) -> list[ast.stmt]:
    """The imports and `%run`s, before the file's own import of Keras, that may name one of these files."""
    names = set(map(_name_of, paths - {module.path}))
    every: list[ast.stmt] = [*module.all(ast.Import), *module.all(ast.ImportFrom)]
    found = [statement for statement in every if not names.isdisjoint(re.findall(r"\w+", code(statement)))]
    runs = (command for command, path in commands.files_run(module) if path in paths)
    found += filter(None, (commands.statement_for(module, command) for command in runs))
    return [statement for statement in found if statement.lineno <= _last_row(module.index, module.path)]


@summary
def _preparing(index: Index) -> set[Path]:
    """By the text alone, the files that may set up the environment."""
    notebooks = (path for path, command in commands.in_project(index) if _is_setting_magic(index, path, command))
    return _with_importers(index, [*(path for path, _ in _setting_lines(index)), *notebooks])


@summary
def _preparing_when_called(index: Index) -> set[Path]:
    return _with_importers(index, (path for path, line in _setting_lines(index) if line[0].isspace()))


def _setting_lines(index: Index) -> Iterator[tuple[Path, str]]:
    suspects = {path for word in ("environ", "putenv", "load_dotenv") for path in index.containing(word)}
    return ((path, found[0]) for path in suspects for found in _SETS.finditer(_head(index, path)))


def _with_importers(index: Index, paths: Iterable[Path]) -> set[Path]:
    """`paths`, and by the text alone each file that may bring one in before it imports Keras."""
    found = set(paths)
    pending = list(found)
    for path in pending:
        name = _name_of(path)
        users = {user for user in index.mentioning(name) if name in _words_in_imports(index, user)}
        users.update(user for user, command in commands.in_project(index) if name in commands.name_run(command))
        pending += users - found
        found |= users
    return found


def _is_setting_magic(index: Index, notebook: Path, command: Command) -> bool:
    return 0 < (command.row or 0) <= _last_row(index, notebook) and bool(_MAGIC_SETS.search(command.text))


@file_summary
def _words_in_imports(index: Index, path: Path) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(f"\n{_head(index, path)}"))))


def _surely_imports_keras(index: Index, path: Path) -> bool:
    return len(_head(index, path)) < len(index.text(path))


@file_summary
def _head(index: Index, path: Path) -> str:
    """A file's text up to where it surely imports Keras. What follows that comes too late to matter."""
    text = index.text(path)
    first = _IMPORTS_FRAMEWORK.search(text)
    return text[: first.start()] if first else text


@file_summary
def _last_row(index: Index, path: Path) -> int:
    return _head(index, path).count("\n") + 1


def _name_of(path: Path) -> str:
    return path.parent.name if path.stem == "__init__" else path.stem
