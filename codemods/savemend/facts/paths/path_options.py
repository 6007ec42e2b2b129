"""Command-line options, whose defaults are where many scripts keep their paths."""

import ast
from pathlib import Path
from typing import NamedTuple

from savemend import inference
from savemend.inference.values import External, Kind, Result
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.tree import last_name, literal, module_of, per_project

NUMBER_TYPES = ("builtins.int", "builtins.float")
_PARSERS = ("add_argument", "add_option")
_FLAGS = ("DEFINE_string", "DEFINE_integer")


class Option(NamedTuple):
    name: str  # of the attribute that holds it
    default: ast.expr | None
    is_number: bool


def declared_by(call: ast.Call) -> Option | None:
    """With argparse, optparse or absl."""
    word = last_name(call.func)
    if word in _FLAGS:
        name, default = literal(signatures.argument(call, 0, "name")), signatures.argument(call, 1, "default")
        return Option(name, default, word == "DEFINE_integer") if isinstance(name, str) else None
    flags = [flag for flag in map(literal, call.args) if isinstance(flag, str)] if word in _PARSERS else []
    if not flags:
        return None
    stated, default, kind = (signatures.argument(call, None, keyword) for keyword in ("dest", "default", "type"))
    name = literal(stated) if stated else _attribute_for(next((f for f in flags if f.startswith("--")), flags[0]))
    is_number = kind is not None and inference.imported_name(kind) in NUMBER_TYPES
    return Option(name, default, is_number) if isinstance(name, str) else None


def is_default(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    return bool(call and (option := declared_by(call)) and option.default is node)


def defaults(read: ast.Attribute | ast.Subscript) -> list[ast.expr]:
    return [option.default for option in read_by(read) if option.default]


@per_project
def read_by(read: ast.Attribute | ast.Subscript) -> list[Option]:
    """The options that `args.name` or `vars(args)["name"]` may read. A script's own hides the others."""
    values = inference.values_of(read.value)
    if isinstance(read, ast.Attribute):
        wanted = read.attr if any(map(_may_hold_options, values)) else None
    else:
        is_table = any(getattr(value, "callee", "") == "builtins.vars" for value in values)
        wanted = key if is_table and isinstance(key := literal(read.slice), str) and key.isidentifier() else None
    if not wanted:
        return []
    home, found = module_of(read), list[Option]()
    others = [path for path in _may_declare(home.index, wanted) if path != home.path]
    for module in (home, *home.index.modules(others)):
        options = filter(None, map(declared_by, module.all(ast.Call)))
        declared = [option for option in options if option.name == wanted]
        if module is home and (declared or (module.attributes("parse_args") and module.attributes("add_argument"))):
            return declared
        found += declared
    return found


@per_run
def _may_declare(index: Index, name: str) -> list[Path]:
    declaring = index.reading(*_PARSERS, *_FLAGS)
    return [path for path in declaring if name in map(_attribute_for, index.summary(path).strings)]


def _attribute_for(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def _may_hold_options(value: object) -> bool:
    if isinstance(value, External):
        return value.name.endswith("FLAGS")
    return isinstance(value, Kind) or (isinstance(value, Result) and value.callee == "")
