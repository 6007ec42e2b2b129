"""How the project's source loads models, for saves that the run itself never loaded."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from savemend_verifier.probe.core.notebooks import code_cells
from savemend_verifier.probe.core.session import Loader

POSITIONS = {"filepath": 0, "custom_objects": 1, "compile": 2, "safe_mode": 3}
MAGIC = re.compile(r"(?m)^([ \t]*)[%!].*")
SCOPES = ("custom_object_scope", "CustomObjectScope")
# After one of these, the source doesn't show which classes Keras knows.
DYNAMIC = ("get_custom_objects", "import_module", "__import__", "run_path", "exec")
UNSAFE = "enable_unsafe_deserialization"


@dataclass(frozen=True)
class ProjectLoads:
    loaders: list[Loader]
    default_options: dict[str, bool]  # for a file that none of them loads


def find_project_loads(sources: Iterable[Path]) -> ProjectLoads:
    project = _Project(sources)
    is_unsafe = any(_name(call) == UNSAFE for source in project.mentioning(UNSAFE) for call in project.calls(source))
    default = {"safe_mode": False} if is_unsafe else {}
    loaders = [
        project.loader(source, call, default)
        for source in project.mentioning("load_model")
        for call in project.calls(source)
        if _is_keras_load(call)
    ]
    return ProjectLoads(loaders, default)


class _Project:
    def __init__(self, sources: Iterable[Path]) -> None:
        self._contents = {source: source.read_bytes() for source in sources}
        self._nodes = cache(lambda source: _nodes_in(source, self._contents[source]))
        self._imported = cache(self._read_imports)
        self._program = cache(self._find_program)
        self._importers = cache(self._find_importers)
        self.calls = cache(self._find_calls)
        self._by_name = defaultdict(list)
        for file in (file for file in self._contents if file.suffix == ".py"):
            self._by_name[_module_name(file)].append(file)

    def mentioning(self, word: str) -> list[Path]:
        encoded = word.encode(errors="replace")
        return [source for source, content in self._contents.items() if encoded in content]

    def _find_calls(self, source: Path) -> list[ast.Call]:
        nodes = self._nodes(source)
        # A bare call of the file's own `load_model` helper says nothing about Keras's.
        helpers = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        return [
            node
            for node in nodes
            if isinstance(node, ast.Call) and not (isinstance(node.func, ast.Name) and node.func.id in helpers)
        ]

    def loader(self, source: Path, call: ast.Call, default: dict[str, bool]) -> Loader:
        program = self._program(source)
        calls = [(file, other) for file in program for other in self.calls(file)]
        is_dynamic = any(_name(other) in DYNAMIC for _, other in calls) or b"%run" in self._contents[source]
        tables = [(source, _argument(call, "custom_objects"))]
        tables += [(file, table) for file, other in calls if _name(other) in SCOPES for table in _arguments(other)]
        keys = [self._keys(file, table) for file, table in tables]
        is_open = None in keys or any(keyword.arg is None for keyword in call.keywords)
        is_open |= any(_name(other) == "get_custom_objects" for _, other in calls)
        definitions = (
            n for file in program for n in self._nodes(file) if isinstance(n, ast.ClassDef | ast.FunctionDef)
        )
        path = self._value(source, _argument(call, "filepath"))
        return Loader(
            path=str(source),
            line=call.lineno if source.suffix == ".py" else None,
            file=PurePosixPath(path.value).name if isinstance(path, ast.Constant) and type(path.value) is str else None,
            options=default | {name: False for name in ("compile", "safe_mode") if _turns_off(call, name)},
            passed=None if is_open else sorted({key for each in keys for key in each or ()}),
            defined=None if is_dynamic else sorted({node.name for node in definitions}),
        )

    def _keys(self, source: Path, table: ast.expr | None) -> list[str] | None:
        """None if they can't be read."""
        match self._value(source, table):
            case None | ast.Constant(None):
                return []
            case ast.Dict(keys) if all(isinstance(key, ast.Constant) for key in keys):
                return [str(key.value) for key in keys if isinstance(key, ast.Constant)]
            case ast.Call(ast.Name("dict"), [], keywords) if all(keyword.arg for keyword in keywords):
                return [str(keyword.arg) for keyword in keywords]
        return None

    def _value(self, source: Path, node: ast.expr | None) -> ast.expr | None:
        """What a name stands for, if the file binds it once and never changes it."""
        if not isinstance(node, ast.Name):
            return node
        values: list[ast.expr] = []
        bindings = 0
        for other in self._nodes(source):
            match other:
                case ast.Assign([ast.Name(name)], value) if name == node.id:
                    values.append(value)
                case (
                    ast.Name(name, ast.Store())
                    | ast.arg(name)
                    | ast.Attribute(ast.Name(name))
                    | ast.Subscript(ast.Name(name))
                ) if name == node.id:
                    bindings += 1
        return values[0] if len(values) == bindings == 1 else node

    def _find_program(self, source: Path) -> set[Path]:
        """The files that may have run when `source` does: those that import it, and all that any of them import."""
        return _closure(_closure({source}, self._importers), self._imported)

    def _find_importers(self, file: Path) -> list[Path]:
        return [other for other in self.mentioning(_module_name(file)) if file in self._imported(other)]

    def _read_imports(self, source: Path) -> set[Path]:
        """By the modules' last names alone. A file too many only lets a load pass."""
        names = {source.parent.name}
        for node in self._nodes(source):
            if isinstance(node, ast.Import | ast.ImportFrom):
                dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                names.update(part for name in dotted for part in name.split("."))
        return {file for name in names for file in self._by_name.get(name, ())}


def _module_name(file: Path) -> str:
    return file.parent.name if file.stem == "__init__" else file.stem


def _closure(files: set[Path], neighbours: Callable[[Path], Iterable[Path]]) -> set[Path]:
    found, pending = set(files), list(files)
    while pending:
        new = set(neighbours(pending.pop())) - found
        found |= new
        pending += new
    return found


def _nodes_in(source: Path, content: bytes) -> list[ast.AST]:
    if source.suffix != ".ipynb":
        return _nodes(content)
    try:
        cells = code_cells(content).values()
    except (ValueError, LookupError, TypeError):
        return []
    return [node for cell in cells for node in _nodes(MAGIC.sub(r"\1pass", cell))]


def _nodes(code: str | bytes) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _name(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _is_keras_load(call: ast.Call) -> bool:
    if _name(call) != "load_model":
        return False
    return not isinstance(call.func, ast.Attribute) or ast.unparse(call.func.value).endswith(("models", "saving"))


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _argument(call: ast.Call, name: str) -> ast.expr | None:
    values = [keyword.value for keyword in call.keywords if keyword.arg == name]
    return next(iter(values or call.args[POSITIONS[name] :]), None)


def _turns_off(call: ast.Call, option: str) -> bool:
    value = _argument(call, option)
    return isinstance(value, ast.Constant) and value.value is False
