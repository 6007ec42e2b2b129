"""What a project's packaging files require of TensorFlow and Keras, in pip's syntax whatever theirs is."""

import ast
import configparser
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from savemend.sources.projects import is_marked

_OF_INTEREST = re.compile(r"\s*(?:tensorflow|keras|tf[-_.]keras)", re.IGNORECASE)
_LISTS = ("*requirements*.txt", "*requirements*.in", "environment*.y*ml", "conda*.y*ml")
_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(?:dev|test|doc|lint|ci\b|extra|optional|example|bench|tutorial)")
_INCLUSION = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_CONDA = re.compile(r"""\s*-\s*["']?(?:[\w/-]+::)?([\w.\[\],-]+)\s*([^"'#]*)""")


class Standing(IntEnum):
    """How surely a requirement holds wherever the project's code runs."""

    NEEDED = 0
    OPTIONAL = 1  # an extra, or for the project's developers
    OF_A_FOLDER = 2


class Declared(NamedTuple):
    text: str
    file: str
    standing: Standing
    extra: str = ""  # its group in the file


_Groups = Iterator[tuple[str, list[str]]]


def declared_in(root: Path, *, of_any_package: bool = False) -> list[Declared]:
    """A file that is malformed declares nothing."""
    found = []
    for path, read, standing in _files(root):
        with suppress(OSError, ValueError, SyntaxError, TypeError, AttributeError, RecursionError, configparser.Error):
            found += [
                Declared(text.strip(), path.relative_to(root).as_posix(), max(standing, Standing(bool(extra))), extra)
                for extra, texts in read(path)
                for text in texts
                if isinstance(text, str) and (of_any_package or _OF_INTEREST.match(text))
            ]
    return found


def files_in(root: Path) -> list[Path]:
    """The packaging files. One that a link leads out of the project to is another's."""
    real = (path.resolve() for path, _, _ in _files(root) if path.is_file())
    return [path for path in dict.fromkeys(real) if path.is_relative_to(root)]


def _files(root: Path) -> Iterator[tuple[Path, Callable[[Path], _Groups], Standing]]:
    readers = {"pyproject.toml": _pyproject, "setup.py": _setup_py, "setup.cfg": _setup_cfg, "Pipfile": _pipfile}
    yield from ((root / name, read, Standing.NEEDED) for name, read in readers.items())
    for pattern in (*_LISTS, "requirements/*.txt", "requirements/*.in", *(f"[!.]*/{each}" for each in _LISTS)):
        for path in sorted(root.glob(pattern)):
            read = _conda if path.suffix in (".yml", ".yaml") else _pip
            is_for_developers = bool(_FOR_DEVELOPERS.search(path.relative_to(root).as_posix().lower()))
            if path.parent in (root, root / "requirements"):
                yield path, read, Standing(is_for_developers)
            elif not is_for_developers and not is_marked(path.parent):
                yield path, read, Standing.OF_A_FOLDER


def _text(path: Path) -> str:
    data = path.read_bytes()
    # What `pip freeze >` writes in PowerShell.
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def _pip(path: Path) -> _Groups:
    lines, files = [], [path.resolve()]
    for file in files:
        for line in _text(file).splitlines() if file.is_file() else ():
            if not (inclusion := _INCLUSION.match(line)):
                lines.append(re.split(r"#|\\|\s--", line)[0])
            elif (included := (file.parent / inclusion[1]).resolve()) not in files:
                files.append(included)
    yield "", lines


def _conda(path: Path) -> _Groups:
    items = filter(None, map(_CONDA.match, _text(path).splitlines()))
    yield "", [item[1] + conda_range(item[2].strip()) for item in items]


def conda_range(version: str) -> str:
    series = re.fullmatch(r"=?\s*(\d[\d.]*?)\.?\*?(?:[= ]\S+)?", version)
    return f"=={series[1]}.*" if series else version


def _pyproject(path: Path) -> _Groups:
    table = tomllib.loads(_text(path))
    project, poetry = table.get("project", {}), table.get("tool", {}).get("poetry", {})
    yield "", project.get("dependencies", [])
    yield from project.get("optional-dependencies", {}).items()
    yield from table.get("dependency-groups", {}).items()
    yield from _by_name(poetry.get("dependencies", {}))
    yield from _by_name(poetry.get("dev-dependencies", {}), "dev")
    for name, group in poetry.get("group", {}).items():
        yield from _by_name(group.get("dependencies", {}), name)


def _pipfile(path: Path) -> _Groups:
    table = tomllib.loads(_text(path))
    yield from _by_name(table.get("packages", {}))
    yield from _by_name(table.get("dev-packages", {}), "dev")


def _by_name(packages: Mapping[str, Any], extra: str = "") -> _Groups:
    """Poetry's and Pipenv's tables. Of a list of alternatives, each holds only under some condition."""
    for name, value in packages.items():
        for each in value if isinstance(value, list) else [value]:
            entry = each if isinstance(each, dict) else {"version": each}
            is_conditional = isinstance(value, list) or entry.keys() & {"markers", "python", "platform", "sys_platform"}
            condition = "; python_version > '0'" if is_conditional else ""
            text = name + poetry_range(entry.get("version", "*")) + condition
            yield extra or ("optional" if entry.get("optional") else ""), [text]


def poetry_range(version: str) -> str:
    if version == "*" or "|" in version:
        return ""
    if short := re.fullmatch(r"([\^~])\s*(\d+)(\.\d+)?([\d.]*)", version):
        sign, major, minor, rest = short.groups("")
        end = f"{major}.{int(minor[1:]) + 1}" if sign == "~" and minor else int(major) + 1
        return f">={major}{minor}{rest},<{end}"
    return f"=={version}" if version[:1].isdigit() else re.sub(r"(?<=\d) +(?=[<>!])", ",", version)


def _setup_cfg(path: Path) -> _Groups:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    parser.read_string(_text(path))
    yield "", parser.get("options", "install_requires", fallback="").splitlines()
    if parser.has_section("options.extras_require"):
        yield from ((extra, lines.splitlines()) for extra, lines in parser["options.extras_require"].items())


def _setup_py(path: Path) -> _Groups:
    tree = ast.parse(path.read_bytes())
    given = {node.arg: node.value for node in ast.walk(tree) if isinstance(node, ast.keyword)}
    extras = given.get("extras_require")
    groups = zip(extras.keys, extras.values, strict=True) if isinstance(extras, ast.Dict) else ()
    named: dict[str, ast.expr | None] = {ast.unparse(key or value): value for key, value in groups}
    optional = (named or {"extras": extras}) | {"tests": given.get("tests_require")}
    by_extra = {extra: _strings_behind(value, tree) for extra, value in optional.items() if value}
    if "install_requires" in given:
        yield "", _strings_behind(given["install_requires"], tree)
    else:
        set_aside = {text for texts in by_extra.values() for text in texts}
        yield "", [text for text in _strings_behind(tree, tree) if text not in set_aside and re.search("[<>=]", text)]
    yield from by_extra.items()


def _strings_behind(start: ast.AST, tree: ast.Module) -> list[str]:
    """Those in `start`, and in whatever defines or extends a name that it reads."""
    sources: dict[str, list[ast.AST]] = {}
    for node in ast.walk(tree):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name))])
                | ast.AugAssign(target=ast.Name(id=name))
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"))
                | ast.FunctionDef(name=name)
            ):
                sources.setdefault(name, []).append(node)
    strings, pending = [], [start]
    while pending:
        for node in ast.walk(pending.pop()):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                strings += node.value.splitlines()
            elif isinstance(node, ast.Name):
                pending += sources.pop(node.id, [])
    return strings
