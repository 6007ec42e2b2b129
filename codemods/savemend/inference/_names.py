"""What a name holds: through assignments, imports, star imports, `%run` and parameters."""

import ast
import builtins
from collections.abc import Hashable
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import _parameters, containers
from savemend.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    Closure,
    External,
    Frame,
    Kind,
    ProjectModule,
    Values,
    only,
)
from savemend.project import commands, imports
from savemend.project.index import Index
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_at, bindings_at_exit, bindings_of, reads_of
from savemend.syntax.tree import Def, literal, module_of, parent, per_file


def evaluate(name: ast.Name, frame: Frame | None) -> Values:
    if bindings := bindings_of(name):
        return held_by(bindings, frame)
    if starred := _from_star_imports(module_of(name), name.id):
        return starred
    return only(External(f"builtins.{name.id}")) if hasattr(builtins, name.id) else UNKNOWN


def held_at(node: ast.AST, name: str) -> Values:
    """What `name` would hold if it were read at `node`."""
    return held_by(bindings_at(node, name), None) or _from_star_imports(module_of(node), name)


def held_by(bindings: list[ast.AST], frame: Frame | None) -> Values:
    values = NOTHING.union(*[_bound(binding, frame) for binding in bindings])
    if any(map(containers.is_container, values)):
        values |= containers.added_through([read for binding in bindings for read in reads_of(binding)], frame)
    return values


def assigned(target: ast.expr, frame: Frame | None) -> Values:
    """What the statement around `target` stores in it."""
    match parent(target):
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value):
            return inference.values_of(value, frame)
        case ast.AugAssign(value=value, op=operator):
            operands = inference.values_of_any([target, value], frame)
            return inference.operated(operator, operands, (operands - {Kind.INTEGER}) | UNKNOWN)
        case ast.For(iter=iterable) | ast.comprehension(iter=iterable):
            return containers.iterated(inference.values_of(iterable, frame))
        case ast.Tuple(elts=targets) | ast.List(elts=targets) as pattern:
            starred = any(isinstance(part, ast.Starred) for part in targets)
            return containers.item(assigned(pattern, frame), None if starred else targets.index(target))
    return UNKNOWN


def module_member(index: Index, location: Path, name: str) -> Values:
    key = (module_member, location, name)
    if key in index.memo:
        return NOTHING
    file = imports.file_of(index, location)
    if found := _at_exit(index, file, name, key) if file else NOTHING:
        return found
    child = imports.submodule(index, location, name)
    return only(ProjectModule(child)) if child else NOTHING


def _at_exit(index: Index, file: Path, name: str, key: Hashable) -> Values:
    """While this runs, `key` is in the memo: files that import from each other would go round for ever."""
    index.memo[key] = True
    try:
        for module in index.modules([file]):
            return held_by(bindings_at_exit(module.tree, name), None) or _from_star_imports(module, name)
        return NOTHING
    finally:
        del index.memo[key]


def _bound(binding: ast.AST, frame: Frame | None) -> Values:
    if isinstance(binding, Def):
        return only(Closure(binding, frame))
    match binding:
        case ast.Name():
            return assigned(binding, frame)
        case ast.arg():
            return _parameters.evaluate(binding, frame)
        case ast.ClassDef():
            return only(Class(binding))
        case ast.alias():
            memo = module_of(binding).index.memo
            found: Values = memo.get(binding) or _imported(binding)
            # An answer with anything else in it may have been cut short by a cycle.
            if len(found) == 1 and isinstance(next(iter(found)), External | Class | Closure | ProjectModule):
                memo[binding] = found
            return found
    return UNKNOWN


def _imported(alias: ast.alias) -> Values:
    statement, module = parent(alias), module_of(alias)
    if isinstance(statement, ast.ImportFrom):
        return _import_from(statement, alias.name) or UNKNOWN
    name = alias.name if alias.asname else alias.name.partition(".")[0]
    location = imports.locate(module, name)
    return only(ProjectModule(location) if location else External(frameworks.canonical(name), name))


def _import_from(statement: ast.ImportFrom, name: str) -> Values:
    module, origin = module_of(statement), statement.module or ""
    if location := imports.locate(module, origin, statement.level):
        # `from . import x` in a package's own `__init__` means the submodule.
        is_own = module.path.name == "__init__.py" and imports.file_of(module.index, location) == module.path
        if is_own and (child := imports.submodule(module.index, location, name)):
            return only(ProjectModule(child))
        return module_member(module.index, location, name)
    return NOTHING if statement.level else only(External(frameworks.canonical(f"{origin}.{name}"), f"{origin}.{name}"))


def _from_star_imports(module: Module, name: str) -> Values:
    for statement in reversed(_star_imports(module.tree)):
        if location := imports.locate(module, statement.module or "", statement.level):
            files = filter(None, [imports.file_of(module.index, location)])
            exported = any(_exports(origin, name) for origin in module.index.modules(files))
        else:
            exported = frameworks.star_exports(frameworks.canonical(statement.module or ""), name)
        if exported and (found := _import_from(statement, name)):
            return found
    for _, file in commands.files_run(module):
        key = (commands.files_run, file, name)
        if key not in module.index.memo and (found := _at_exit(module.index, file, name, key)):
            return found
    return NOTHING


@per_file
def _star_imports(tree: ast.Module) -> list[ast.ImportFrom]:
    statements = module_of(tree).all(ast.ImportFrom)
    return sorted((s for s in statements if s.names[0].name == "*"), key=lambda statement: statement.lineno)


def _exports(module: Module, name: str) -> bool:
    mentions = module.names("__all__")
    listed = literal(getattr(parent(mentions[0]), "value", None)) if len(mentions) == 1 else ...
    return name in listed if isinstance(listed, list | tuple) else not name.startswith("_")
