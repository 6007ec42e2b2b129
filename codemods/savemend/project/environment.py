"""Code that must run before TensorFlow or Keras is first imported."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from savemend.errors import NoFix
from savemend.project import commands, imports, reach, search
from savemend.project.index import Index, per_run, per_source
from savemend.sources.source import Command
from savemend.syntax.module import Module
from savemend.syntax.scopes import bound_name, function_of
from savemend.syntax.summary import summarise
from savemend.syntax.tree import dotted, inside, module_of, place, statement_in, statement_of, where

FRAMEWORK = re.compile("tensorflow|keras")
_SETTING = r"(?:TF|KERAS|CUDA|XLA)_[A-Z]"
_PACKAGES = ("tensorflow", "keras", "tf_keras")
_MAGIC_SETS = re.compile(rf"env\s+{_SETTING}|%tensorflow_version|(?:pip3?|conda) .*install .*(?:tensorflow|keras)")


def setup_before(top: ast.stmt) -> list[ast.stmt]:
    """The top-level statements that a file's first import of Keras must follow. Raises if `top` comes too soon."""
    module = module_of(top)
    if any(_imports_keras_indirectly(each) for each in module.tree.body if place(each) < place(top)):
        return []
    setup = _setup(module)
    if late := _first_after(top, setup) or _after_import_of(module):
        raise NoFix("import-would-precede-setup", f"it would import Keras before {where(late)} sets up its environment")
    return [statement_in(module.tree, node) for node in setup]


def adds_first_import(module: Module, new_code: str) -> bool:
    """Whether these new lines make a file import TensorFlow or Keras, which it didn't."""
    is_imported = any(each.is_certain and each.package in _PACKAGES for each in summarise(new_code).imports)
    return is_imported and not _surely_imports_keras(module.index, module.path)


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
    index = module.index
    setting = (command for command in module.source.commands if _is_setting_magic(index, module.path, command))
    magics = (commands.statement_for(module, command) for command in setting)
    helpers = _bringing_in(module, _preparing_when_called(index))
    names = {bound_name(alias) for statement in helpers for alias in getattr(statement, "names", ())}
    # A star import and `%run` bring in names that can't be told from the file's own.
    is_any_name = "*" in names or any(not hasattr(statement, "names") for statement in helpers)
    calls = (call for call in module.all(ast.Call) if call.lineno <= _last_row(index, module.path))
    called = [
        statement_of(call) for call in calls if is_any_name or (dotted(call.func) or "").partition(".")[0] in names
    ]
    return [*_settings(module), *filter(None, magics), *_bringing_in(module, _preparing(index)), *called]


def _bringing_in(module: Module, paths: set[Path]) -> list[ast.stmt]:
    """The imports and `%run`s, before the file's own import of Keras, that may name one of these files."""
    names = set(map(reach.name_of, paths - {module.path}))
    lines = {each.line for each in module.index.summary(module.path).imports if not names.isdisjoint(each.words)}
    found: list[ast.stmt] = [s for s in (*module.all(ast.Import), *module.all(ast.ImportFrom)) if s.lineno in lines]
    runs = (command for command, path in commands.files_run(module) if path in paths)
    found += filter(None, (commands.statement_for(module, command) for command in runs))
    return [statement for statement in found if statement.lineno <= _last_row(module.index, module.path)]


@per_run
def _preparing(index: Index) -> set[Path]:
    """The files that may set up the environment."""
    notebooks = (path for path, command in commands.in_project(index) if _is_setting_magic(index, path, command))
    return _with_importers(index, [*(module_of(each).path for each in _all_settings(index)), *notebooks])


@per_run
def _preparing_when_called(index: Index) -> set[Path]:
    return _with_importers(index, (module_of(each).path for each in _all_settings(index) if function_of(each)))


def _all_settings(index: Index) -> Iterator[ast.stmt]:
    return (each for module in search.modules(index, "environ", "putenv", "load_dotenv") for each in _settings(module))


def _settings(module: Module) -> list[ast.stmt]:
    """The statements, before the file's own import of Keras, that may set a variable which Keras reads."""
    mentions = (node for word in ("environ", "putenv") for node in (*module.names(word), *module.attributes(word)))
    found = [
        each for each in map(statement_of, mentions) if isinstance(each, ast.Assign | ast.Expr) and _names_setting(each)
    ]
    last_row = _last_row(module.index, module.path)
    return [
        each for each in (*found, *map(statement_of, search.calls_in(module, "load_dotenv"))) if each.lineno <= last_row
    ]


def _names_setting(statement: ast.stmt) -> bool:
    names = [
        *(node.value for node in inside(statement, ast.Constant)),
        *(k.arg for k in inside(statement, ast.keyword)),
    ]
    return any(isinstance(name, str) and re.match(_SETTING, name) for name in names)


def _with_importers(index: Index, paths: Iterable[Path]) -> set[Path]:
    """`paths`, and each file that may bring one in before it imports Keras."""
    found = set(paths)
    pending = list(found)
    for path in pending:
        name = reach.name_of(path)
        users = {user for user in index.mentioning(name) if _imports_early(index, user, name)}
        users.update(user for user, command in commands.in_project(index) if name in commands.name_run(command))
        pending += users - found
        found |= users
    return found


def _is_setting_magic(index: Index, notebook: Path, command: Command) -> bool:
    return 0 < (command.row or 0) <= _last_row(index, notebook) and bool(_MAGIC_SETS.search(command.text))


def _imports_early(index: Index, path: Path, word: str) -> bool:
    return any(word in each.words and each.line < _last_row(index, path) for each in index.summary(path).imports)


def _surely_imports_keras(index: Index, path: Path) -> bool:
    return _last_row(index, path) < sys.maxsize


@per_source
def _last_row(index: Index, path: Path) -> int:
    """The line on which a file surely imports Keras. What follows that comes too late to matter."""
    rows = (each.line for each in index.summary(path).imports if each.is_certain and each.package in _PACKAGES)
    return min(rows, default=sys.maxsize)
