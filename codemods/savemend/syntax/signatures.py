"""Matches the arguments of a call to parameters."""

import ast
from collections.abc import Sequence

from savemend.syntax.tree import Function, last_name, parent


def bind(call: ast.Call, parameters: Sequence[str]) -> dict[str, ast.expr] | None:
    """Each argument under its parameter's name. None if `*` or `**` hides some, or there are too many."""
    if has_splat(call) or len(call.args) > len(parameters):
        return None
    return dict(zip(parameters, call.args, strict=False)) | {str(k.arg): k.value for k in call.keywords}


def argument(call: ast.Call, position: int | None, name: str) -> ast.expr | None:
    plain = [] if position is None else call.args[: position + 1]
    if position is not None and len(plain) > position and not any(isinstance(a, ast.Starred) for a in plain):
        return plain[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def has_splat(call: ast.Call) -> bool:
    return any(isinstance(a, ast.Starred) for a in call.args) or any(k.arg is None for k in call.keywords)


def arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def call_passing(node: ast.AST) -> ast.Call | None:
    """The call of which `node` is an argument."""
    above = parent(node)
    above = parent(above) if isinstance(above, ast.keyword) else above
    return above if isinstance(above, ast.Call) and above.func is not node else None


def positional(function: Function) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args]


def named(function: Function) -> list[ast.arg]:
    return [*positional(function), *function.args.kwonlyargs]


def defaults(function: Function) -> dict[ast.arg, ast.expr]:
    trailing = zip(reversed(positional(function)), reversed(function.args.defaults), strict=False)
    by_keyword = zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True)
    return {parameter: value for parameter, value in [*reversed(list(trailing)), *by_keyword] if value}


def passed_for(parameter: ast.arg, function: Function, call: ast.Call, bound: bool) -> ast.expr | None:
    in_order = positional(function)[bound:]
    return argument(call, in_order.index(parameter) if parameter in in_order else None, parameter.arg)


def decorators(function: Function) -> set[str | None]:
    nodes = [] if isinstance(function, ast.Lambda) else function.decorator_list
    return {last_name(node.func if isinstance(node, ast.Call) else node) for node in nodes}
