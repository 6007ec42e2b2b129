"""Which assignments a name can refer to, by Python's scoping rules and the order of statements.

A *binding* is the node that gives a name a value: a stored name, a parameter, an import alias, a `def` or a `class`.
"""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

from savemend.syntax.tree import (
    Comprehension,
    Def,
    Function,
    Loop,
    ancestors,
    block_of,
    inside,
    is_stored,
    is_within,
    module_of,
    parent,
    per_file,
    place,
)

Scope = ast.Module | ast.ClassDef | Function | Comprehension
_MAKE_SCOPES = frozenset(get_args(Scope))
_EXITS = ast.Return | ast.Raise


def scope_of(node: ast.AST) -> Scope:
    """The scope that evaluates `node`. Defaults, decorators, bases and a first iterable belong to the outer one."""
    known: dict[str, Scope] = node.__dict__
    if "scope" not in known:
        known["scope"] = _find_scope(node)
    return known["scope"]


def _find_scope(node: ast.AST) -> Scope:
    child, grandchild = node, None
    for above in ancestors(node):
        if type(above) not in _MAKE_SCOPES:
            pass
        elif isinstance(above, Def | ast.ClassDef):
            if isinstance(child, ast.stmt) or (isinstance(node, ast.arg) and grandchild is node):
                return above
        elif isinstance(above, ast.Lambda):
            if child is above.body or (isinstance(node, ast.arg) and grandchild is node):
                return above
        elif isinstance(above, Comprehension):
            first = above.generators[0]
            if not (child is first and grandchild is first.iter):
                return above
        child, grandchild = above, child
    return module_of(node).tree


def scopes_around(node: ast.AST) -> Iterator[Scope]:
    """The scopes in which a name at `node` is looked up, innermost first."""
    scope = node if isinstance(node, ast.Module) else scope_of(node)
    yield scope
    while not isinstance(scope, ast.Module):
        scope = scope_of(scope)
        if not isinstance(scope, ast.ClassDef):
            yield scope


def function_of(node: ast.AST) -> Function | None:
    return next((scope for scope in scopes_around(node) if isinstance(scope, Function)), None)


def bound_name(binding: ast.AST) -> str:
    match binding:
        case ast.Name(id=name) | ast.arg(arg=name):
            return name
        case ast.alias():
            return binding.asname or binding.name.partition(".")[0]
    return str(getattr(binding, "name", ""))


def owner_of(binding: ast.AST) -> Scope:
    """The scope whose variable `binding` sets, after `global`, `nonlocal` and `:=`."""
    scope, name = scope_of(binding), bound_name(binding)
    while isinstance(scope, Comprehension) and isinstance(parent(binding), ast.NamedExpr):
        scope = scope_of(scope)
    declared = _declarations(module_of(binding).tree).get((scope, name))
    if declared is None or isinstance(scope, ast.Module):
        return scope
    if isinstance(declared, ast.Global):
        return module_of(binding).tree
    outer = (b for s in scopes_around(scope) for b in _all_bindings(module_of(s).tree, name) if scope_of(b) is s)
    return owner_of(next(outer, scope))


def bindings_in(scope: Scope, name: str) -> list[ast.AST]:
    return _by_owner(module_of(scope).tree, name).get(scope, [])


def is_used_in_file(node: ast.AST, name: str) -> bool:
    module = module_of(node)
    return bool(module.names(name) or _all_bindings(module.tree, name))


def bindings_of(name: ast.Name) -> list[ast.AST]:
    return bindings_at(name, name.id)


@per_file
def bindings_at(node: ast.AST, name: str) -> list[ast.AST]:
    """The bindings that `name` could refer to if it were read at `node`."""
    everywhere = _all_bindings(module_of(node).tree, name)
    if not everywhere or (len(everywhere) == 1 and _is_earlier_import(everywhere[0], node)):
        return everywhere
    if _names_only_parameters(module_of(node).tree, name) and (own := bindings_in(scope_of(node), name)):
        return own
    deferred, point = False, node
    for scope in scopes_around(node):
        if candidates := bindings_in(scope, name):
            if isinstance(scope, Comprehension | ast.Lambda):
                return candidates
            found = _reaching(scope, name, point)
            if deferred:
                found = found + [b for b in candidates if _may_follow(b, point, scope)]
            found = found + [binding for binding in candidates if scope_of(binding) is not scope]
            if found or not isinstance(scope, ast.ClassDef):
                return sorted(set(found), key=place)
        if isinstance(scope, Function) and not deferred:
            deferred = True
        point = scope
    return []


@per_file
def bindings_at_exit(scope: ast.Module | ast.ClassDef | Def, name: str) -> list[ast.AST]:
    """What `name` can hold once the body of `scope` has run."""
    candidates = bindings_in(scope, name)
    found, certain = _Flow.of(scope, name).after(scope.body)
    early_exit = isinstance(scope, Def) and any(n is not scope.body[-1] for n in inside(scope, ast.Return))
    if early_exit:
        return candidates
    others = [b for b in candidates if scope_of(b) is not scope or (isinstance(b, ast.arg) and not certain)]
    return sorted({*found, *others}, key=place)


def reads_of(binding: ast.AST) -> list[ast.Name]:
    """The places in its own file that may read what `binding` set. `x += y` reads `x`."""
    return _reads(module_of(binding).tree, bound_name(binding)).get(binding, [])


def free_names(function: Function) -> list[ast.Name]:
    """The names that the body of `function` reads from outside it."""
    body = function.body if isinstance(function.body, list) else [function.body]
    names = (n for part in body for n in ast.walk(part) if isinstance(n, ast.Name) and not is_stored(n))
    return sorted((name for name in names if not _is_bound_within(name, function)), key=place)


def _is_earlier_import(binding: ast.AST, node: ast.AST) -> bool:
    """Most names are one of these, or built in, and need no search."""
    statement = parent(binding)
    is_global = isinstance(binding, ast.alias) and statement is not None and parent(statement) is module_of(node).tree
    return is_global and getattr(node, "lineno", 0) > (getattr(statement, "end_lineno", None) or 0)


@per_file
def _names_only_parameters(tree: ast.Module, name: str) -> bool:
    """As `self` does. The order of statements then doesn't matter."""
    return all(isinstance(binding, ast.arg) for binding in _all_bindings(tree, name))


def _is_bound_within(name: ast.Name, function: Function) -> bool:
    owner = next((scope for scope in scopes_around(name) if bindings_in(scope, name.id)), None)
    return owner is not None and is_within(owner, function)


@per_file
def _reads(tree: ast.Module, name: str) -> dict[ast.AST, list[ast.Name]]:
    reads = defaultdict(list)
    for node in module_of(tree).names(name):
        if not is_stored(node) or isinstance(parent(node), ast.AugAssign):
            for binding in bindings_of(node):
                reads[binding].append(node)
    return reads


@per_file
def _declarations(tree: ast.Module) -> dict[tuple[Scope, str], ast.stmt]:
    module = module_of(tree)
    statements: list[ast.Global | ast.Nonlocal] = [*module.all(ast.Global), *module.all(ast.Nonlocal)]
    return {(scope_of(statement), name): statement for statement in statements for name in statement.names}


@per_file
def _named_bindings(tree: ast.Module) -> dict[str, list[ast.AST]]:
    kinds = ast.arg, ast.alias, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs
    found: dict[str, list[ast.AST]] = defaultdict(list)
    for kind in kinds:
        for binding in module_of(tree).all(kind):
            found[bound_name(binding)].append(binding)
    return found


@per_file
def _all_bindings(tree: ast.Module, name: str) -> list[ast.AST]:
    stored = [node for node in module_of(tree).names(name) if is_stored(node) and not _is_bare_annotation(node)]
    return sorted([*stored, *_named_bindings(tree).get(name, [])], key=place)


def _is_bare_annotation(name: ast.Name) -> bool:
    statement = parent(name)
    return isinstance(statement, ast.AnnAssign) and statement.value is None


@per_file
def _by_owner(tree: ast.Module, name: str) -> dict[Scope, list[ast.AST]]:
    owned = defaultdict(list)
    for binding in _all_bindings(tree, name):
        owned[owner_of(binding)].append(binding)
    return owned


def _may_follow(binding: ast.AST, point: ast.AST, scope: Scope) -> bool:
    loops = (above for above in ancestors(point, scope) if isinstance(above, Loop))
    in_same_statement = isinstance(parent(binding), ast.stmt) and is_within(point, parent(binding) or binding)
    if place(binding) >= place(point) or is_within(point, binding):
        return True
    return in_same_statement or any(is_within(binding, loop) for loop in loops)


def _reaching(scope: ast.Module | ast.ClassDef | Def, name: str, point: ast.AST) -> list[ast.AST]:
    flow = _Flow.of(scope, name)
    found: list[ast.AST] = []
    for node in (point, *ancestors(point, scope)):
        if not isinstance(node, ast.stmt):
            continue
        own = flow.own.get(node, [])
        found += [binding for binding in own if isinstance(parent(binding), ast.NamedExpr)]
        if isinstance(node, ast.While):
            found += flow.within.get(node, [])
        earlier, certain = flow.after(block_of(node), before=node)
        found += earlier
        if certain:
            return found
        entering, certain = flow.entering(node)
        found += entering
        if certain:
            return found
    return found + [binding for binding in bindings_in(scope, name) if isinstance(binding, ast.arg)]


class _Flow:
    """How the bindings of one name in one scope pass through its statements."""

    def __init__(self, scope: Scope, name: str) -> None:
        self.own: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        self.within: dict[ast.AST, list[ast.AST]] = defaultdict(list)
        self._binders: dict[ast.stmt, list[ast.stmt]] = defaultdict(list)  # by the first statement of their block
        for binding in bindings_in(scope, name):
            if isinstance(binding, ast.arg) or scope_of(binding) is not scope:
                continue
            statements = [node for node in (binding, *ancestors(binding, scope)) if isinstance(node, ast.stmt)]
            self.own[statements[0]].append(binding)
            for statement in statements:
                if statement not in self.within:
                    self._binders[block_of(statement)[0]].append(statement)
                self.within[statement].append(binding)

    @staticmethod
    @per_file
    def of(scope: Scope, name: str) -> "_Flow":
        return _Flow(scope, name)

    def after(self, block: list[ast.stmt], before: ast.stmt | None = None) -> tuple[list[ast.AST], bool]:
        """The bindings that leave `block`, and whether they hide all earlier ones."""
        binders = self._binders.get(block[0], []) if block else []
        count = bisect_left(binders, place(before), key=place) if before else len(binders)
        found: list[ast.AST] = []
        for position in reversed(range(count)):
            leaving, certain = self._leaving(binders[position])
            found += leaving
            if certain:
                return found, True
        return found, False

    def entering(self, statement: ast.stmt) -> tuple[list[ast.AST], bool]:
        """What the compound statement around `statement` binds on the way into its block."""
        holder = parent(statement)
        if isinstance(holder, ast.ExceptHandler | ast.match_case):
            holder = parent(holder)
        elif isinstance(holder, ast.With | ast.For | ast.Try) and block_of(statement) is holder.body:
            if own := self.own.get(holder):
                return own, True
            if not isinstance(holder, ast.For):
                return [], False
        if isinstance(holder, ast.If):
            return self.own.get(holder, []), False
        if holder is None or isinstance(holder, Def | ast.ClassDef):
            return [], False
        return self.within.get(holder, []), False

    def _leaving(self, statement: ast.stmt) -> tuple[list[ast.AST], bool]:
        own = self.own.get(statement, [])
        match statement:
            case ast.If():
                branches = [statement.body, statement.orelse]
            case ast.With():
                found, certain = self.after(statement.body)
                return (found, True) if certain else (found + own, bool(own))
            case ast.Try() if not statement.finalbody and not statement.orelse:
                branches = [statement.body, *(handler.body for handler in statement.handlers)]
            case _:
                return self.within[statement], not isinstance(statement, Loop | ast.Try | ast.TryStar | ast.Match)
        outcomes = [self.after(branch) for branch in branches if not (branch and isinstance(branch[-1], _EXITS))]
        return own + [binding for found, _ in outcomes for binding in found], all(certain for _, certain in outcomes)
