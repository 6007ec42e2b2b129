"""Follows a string literal to the places that use the path which it ends."""

import ast
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.facts.paths import path_options, path_text
from savemend.facts.paths.path_text import Literal
from savemend.inference import uses
from savemend.inference.uses import Nesting, Role
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import call_of, is_stored, last_name, module_of, parent, per_project


class Purpose(Enum):
    FILE = auto()  # it is tested, copied or removed, in a way that suits a file
    FOLDER = auto()  # it has to be a folder
    PREFIX = auto()  # it starts a longer name, as in `path + ".index"`
    PATTERN = auto()
    HARMLESS = auto()  # it is shown, or only its folder is taken
    OTHER = auto()


class Sink(NamedTuple):
    node: ast.expr
    purpose: Purpose


_BY_NAME = {
    Purpose.FILE: "exists isfile is_file getsize getmtime getctime stat remove unlink copy copy2 copyfile move rename "
    "open download",
    Purpose.FOLDER: "isdir is_dir listdir scandir walk iterdir rmtree copytree make_archive makedirs mkdir rmdir "
    "TensorBoard create_file_writer CheckpointManager",
    Purpose.PATTERN: "glob iglob rglob",
    Purpose.HARMLESS: "print info debug warning error exception dirname exit",
}
_PURPOSES = {name: purpose for purpose, names in _BY_NAME.items() for name in names.split()}
_MAX_FILES = 30


@per_project
def sinks(literal: Literal) -> list[Sink]:
    found: list[Sink] = []
    pending: list[tuple[ast.expr, Nesting]] = [(literal, ())]
    for start, nesting in pending:
        for use in uses.follow(start, nesting=nesting):
            steps = [(read, use.nesting) for read in _reads_elsewhere(use)]
            if use.role is Role.USED and not use.nesting and not path_options.is_default(use.node):
                if (longer := _longer(use.node)) and _ends_with(longer, literal):
                    steps.append((longer, ()))
                elif _ends_with(use.node, literal):
                    found.append(Sink(use.node, _purpose(use.node, longer)))
            pending += [step for step in steps if step not in pending and (step[1] or _ends_with(step[0], literal))]
    return list(dict.fromkeys(found))


def continuation(sink: Sink) -> ast.expr | None:
    """The longer path that starts with this one."""
    return _longer(sink.node) if sink.purpose in (Purpose.FOLDER, Purpose.PREFIX) else None


def is_message(node: ast.expr) -> bool:
    """Whether the string that `node` is part of is only shown."""
    while longer := _longer(node):
        node = longer
    call = signatures.call_passing(node)
    is_shown = call is not None and _PURPOSES.get(last_name(call.func) or "") is Purpose.HARMLESS
    is_help = getattr(parent(node), "arg", None) in ("help", "description")
    return is_shown or is_help or isinstance(parent(call or node), ast.Raise) or isinstance(parent(node), ast.Expr)


def _ends_with(node: ast.expr, literal: Literal) -> bool:
    return any(each.end is literal for each in path_text.spellings(node))


def _reads_elsewhere(use: uses.Use) -> Iterator[ast.expr]:
    """Candidates, by name, for where a constant, an attribute or an option is read."""
    home, call = module_of(use.node), signatures.call_passing(use.node)
    if use.role is Role.STORED or (use.role is Role.BOUND and function_of(use.node) is None):
        name = last_name(use.node)
    elif use.role is Role.USED and call and (option := path_options.declared_by(call)):
        name = option.name
    elif use.role is Role.USED and isinstance(keyword := parent(use.node), ast.keyword):
        name = keyword.arg if call and not inference.callee(call) else None  # a dataclass's field
    else:
        return
    paths = home.index.mentioning(name) if name else []
    if len(paths) > _MAX_FILES:
        paths = [p for p in paths if p == home.path or home.path.stem in home.index.summary(p).words][:_MAX_FILES]
    for module in home.index.modules(paths):
        aliases = {alias.asname or alias.name for alias in module.all(ast.alias) if alias.name in (name, "*")}
        imported = [read for alias in aliases for read in module.names(str(name) if alias == "*" else alias)]
        reads: list[ast.Name | ast.Attribute] = [*module.attributes(str(name)), *imported]
        yield from (read for read in reads if not is_stored(read))
        if use.role is Role.USED and module.names("vars"):
            yield from (item for item in module.all(ast.Subscript) if getattr(item.slice, "value", None) == name)


def _longer(node: ast.expr) -> ast.expr | None:
    """The expression that builds a string or a path from `node`."""
    above, call = parent(node), signatures.call_passing(node)
    if isinstance(above, ast.BinOp):
        return above
    if isinstance(above, ast.FormattedValue) and isinstance(whole := parent(above), ast.JoinedStr):
        return whole
    if isinstance(above, ast.Attribute) and above.attr in ("format", "joinpath", *path_text.SAME_PATH_METHODS):
        return call_of(above)
    if call and last_name(call.func) in ("format", "joinpath", "getenv", "get"):
        return call
    return call if call and inference.callee(call) in path_text.JOINS | path_text.SAME_PATH else None


def _purpose(node: ast.expr, longer: ast.expr | None) -> Purpose:
    if longer:
        if is_message(longer):
            return Purpose.HARMLESS
        heads = [re.escape(each.text.rstrip("/")) for each in path_text.spellings(node)]
        is_folder = any(re.search(f"(?:{'|'.join(heads)})/", each.text) for each in path_text.spellings(longer))
        return Purpose.FOLDER if is_folder else Purpose.PREFIX
    above, call = parent(node), signatures.call_passing(node)
    if isinstance(above, ast.Attribute):
        if above.attr in ("glob", "rglob"):
            return Purpose.FOLDER
        return Purpose.HARMLESS if above.attr == "parent" else _PURPOSES.get(above.attr, Purpose.OTHER)
    if call:
        return Purpose.HARMLESS if is_message(node) else _PURPOSES.get(last_name(call.func) or "", Purpose.OTHER)
    is_none_test = isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.Is | ast.IsNot)
    is_test = isinstance(above, ast.If | ast.IfExp | ast.UnaryOp | ast.BoolOp | ast.Assert)
    return Purpose.HARMLESS if is_test or is_none_test else Purpose.OTHER
