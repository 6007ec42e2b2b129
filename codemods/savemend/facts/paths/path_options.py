"""Command-line options, whose defaults are where many scripts keep their paths."""

import ast
from pathlib import Path

from savemend import inference
from savemend.inference.values import External, Kind, Result
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.tree import last_name, literal, module_of, per_project

_PARSERS = ("add_argument", "add_option")
_FLAG = "DEFINE_string"


def declared_by(call: ast.Call) -> tuple[str, ast.expr] | None:
    """The attribute and the default of the option that `call` declares, with argparse, optparse or absl."""
    flags = [flag for flag in map(literal, call.args) if isinstance(flag, str)]
    if last_name(call.func) == _FLAG:
        name, default = literal(signatures.argument(call, 0, "name")), signatures.argument(call, 1, "default")
    elif last_name(call.func) in _PARSERS and flags:
        flag = next((flag for flag in flags if flag.startswith("--")), flags[0])
        stated, default = signatures.argument(call, None, "dest"), signatures.argument(call, None, "default")
        name = literal(stated) if stated else _attribute_for(flag)
    else:
        return None
    return (name, default) if isinstance(name, str) and default else None


def is_default(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    return bool(call and (option := declared_by(call)) and option[1] is node)


@per_project
def defaults(read: ast.Attribute | ast.Subscript) -> list[ast.expr]:
    """The defaults of the option that `args.name` or `vars(args)["name"]` reads. A script's own hides the others."""
    values = inference.values_of(read.value)
    if isinstance(read, ast.Attribute):
        wanted = read.attr if any(map(_may_hold_options, values)) else None
    else:
        is_table = any(getattr(value, "callee", "") == "builtins.vars" for value in values)
        wanted = key if is_table and isinstance(key := literal(read.slice), str) and key.isidentifier() else None
    if not wanted:
        return []
    home, found = module_of(read), list[ast.expr]()
    others = [path for path in _may_declare(home.index, wanted) if path != home.path]
    for module in (home, *home.index.modules(others)):
        options = filter(None, map(declared_by, module.all(ast.Call)))
        declared = [default for name, default in options if name == wanted]
        if module is home and (declared or (module.attributes("parse_args") and module.attributes("add_argument"))):
            return declared
        found += declared
    return found


@per_run
def _may_declare(index: Index, name: str) -> list[Path]:
    declaring = index.reading(*_PARSERS, _FLAG)
    return [path for path in declaring if name in map(_attribute_for, index.summary(path).strings)]


def _attribute_for(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def _may_hold_options(value: object) -> bool:
    if isinstance(value, External):
        return value.name.endswith("FLAGS")
    return isinstance(value, Kind) or (isinstance(value, Result) and value.callee == "")
