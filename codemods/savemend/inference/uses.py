"""Follows a value forwards, through names, containers, calls and returns, to where it ends up."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.inference import callers, classes, containers
from savemend.inference.values import Class, Closure, Instance
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, function_of, reads_of
from savemend.syntax.tree import Def, Function, call_of, is_stored, literal, method_call_on, parent

# The way down from a container to the value in it: a position at each level, or None for any.
Nesting = tuple[int | None, ...]
_MAX_NESTING = 4


class Role(Enum):
    STORED = auto()  # `node` is the attribute that holds it
    BOUND = auto()  # `node` is the name that now holds it
    READ = auto()  # `node` is a name that reads it
    DEFAULT = auto()  # `node` is the default of a parameter
    RETURNED = auto()
    USED = auto()  # `node` is an operand, an argument or a callee, and the value goes no further
    LOST = auto()  # it goes where it can't be followed


class Use(NamedTuple):
    role: Role
    node: ast.expr
    nesting: Nesting


def follow(node: ast.expr, *, through_self: bool = False, nesting: Nesting = ()) -> list[Use]:
    """Where the value of `node` goes. With `through_self`, on from `self.x = value` to each read of `self.x`."""
    return _Follower(through_self).run([(node, nesting)])


def follow_binding(binding: ast.AST, *, through_self: bool = False, nesting: Nesting = ()) -> list[Use]:
    return _Follower(through_self).run([(read, nesting) for read in reads_of(binding)])


def is_set_on_self(node: ast.expr) -> bool:
    """Whether `node` is the value in `setattr(self, name, value)`."""
    call = signatures.call_passing(node)
    return bool(call and inference.callee(call) == "builtins.setattr" and classes.is_self(call.args[0]))


_Step = tuple[ast.expr, Nesting]


class _Follower:
    def __init__(self, through_self: bool) -> None:
        self._through_self = through_self
        self._uses: list[Use] = []

    def run(self, pending: list[_Step]) -> list[Use]:
        seen = set(pending)
        for node, nesting in pending:
            if isinstance(node, ast.Name):
                self._note(Role.READ, node, nesting)
            for step in self._next(node, nesting):
                if step not in seen and len(step[1]) <= _MAX_NESTING:
                    seen.add(step)
                    pending.append(step)
        return list(dict.fromkeys(self._uses))

    def _note(self, role: Role, node: ast.expr, nesting: Nesting) -> None:
        self._uses.append(Use(role, node, nesting))

    def _next(self, node: ast.expr, nesting: Nesting) -> Iterator[_Step]:
        match above := parent(node):
            case ast.Assign(value=value) if value is node:
                for target in above.targets:
                    yield from self._into(target, nesting)
            case ast.AnnAssign(value=value) | ast.NamedExpr(value=value) if value is node:
                yield from self._into(above.target, nesting)
                if isinstance(above, ast.NamedExpr):
                    yield above, nesting
            case ast.AugAssign() if nesting:
                yield from self._into(above.target, (None, *nesting[1:]))
            case ast.For(iter=value) | ast.comprehension(iter=value) if value is node and nesting:
                yield from self._into(above.target, nesting[1:])
            case ast.Tuple() if not isinstance(parent(above), ast.Subscript):
                shifted = any(isinstance(element, ast.Starred) for element in above.elts)
                yield above, (None if shifted else above.elts.index(node), *nesting)
            case ast.List() | ast.Set() | ast.Dict() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                yield above, (None, *nesting)
            case ast.GeneratorExp():
                yield above, (None, *nesting)
            case ast.Starred() if nesting:
                yield above, nesting[1:]
            case ast.IfExp(test=test) if test is not node:
                yield above, nesting
            case ast.BoolOp(values=[*_, last]) if nesting or last is node:
                yield above, nesting
            case ast.BinOp(op=ast.Add() | ast.Mult()) if nesting:
                yield above, (None, *nesting[1:])
            case ast.Subscript(value=value) if value is node and nesting:
                yield from self._subscripted(above, nesting)
            case ast.Attribute() if nesting and call_of(above):
                yield from self._container_method(node, nesting)
            case ast.Return() | ast.Lambda():
                yield from self._returned(node, nesting)
            case ast.arguments():
                function = parent(above)
                assert isinstance(function, Function)
                self._note(Role.DEFAULT, node, nesting)
                for parameter, default in signatures.defaults(function).items():
                    yield from ((read, nesting) for read in reads_of(parameter) if default is node)
            case _ if call := signatures.call_passing(node):
                yield from self._passed(node, call, nesting)
            case _:
                self._note(Role.USED, node, nesting)

    def _into(self, target: ast.expr, nesting: Nesting) -> Iterator[_Step]:
        match target:
            case ast.Name():
                self._note(Role.BOUND, target, nesting)
                for binding in [target] if is_stored(target) else bindings_of(target):
                    yield from ((read, nesting) for read in reads_of(binding))
                    # Putting something into a parameter puts it into the caller's container.
                    if isinstance(binding, ast.arg):
                        self._note(Role.LOST, target, nesting)
                    elif not is_stored(target) and isinstance(statement := parent(binding), ast.Assign):
                        yield from self._into_aliases(statement, nesting)
            case ast.Attribute():
                self._note(Role.STORED, target, nesting)
                cls = classes.class_around(target)
                if self._through_self and cls and classes.is_self(target.value):
                    reads = classes.references(cls, target.attr)
                    yield from ((r, nesting) for r in reads if not is_stored(r) or isinstance(parent(r), ast.AugAssign))
            case ast.Subscript():
                yield from self._into(target.value, (None, *nesting))
            case ast.Tuple() | ast.List() if nesting:
                for position, part in enumerate(target.elts):
                    if isinstance(part, ast.Starred):
                        yield from self._into(part.value, (None, *nesting[1:]))
                    elif nesting[0] in (None, position):
                        yield from self._into(part, nesting[1:])
            case _:
                self._note(Role.LOST, target, nesting)

    def _into_aliases(self, statement: ast.Assign, nesting: Nesting) -> Iterator[_Step]:
        """In `self.items = items = []` and `items = self.items`, both names stand for one container."""
        for alias in (*statement.targets, statement.value):
            if isinstance(alias, ast.Attribute):
                yield from self._into(alias, nesting)

    def _subscripted(self, subscript: ast.Subscript, nesting: Nesting) -> Iterator[_Step]:
        position = literal(subscript.slice)
        if isinstance(subscript.slice, ast.Slice):
            yield subscript, (None, *nesting[1:])
        elif nesting[0] is None or not isinstance(position, int) or position < 0 or position == nesting[0]:
            is_read = not is_stored(subscript) or isinstance(parent(subscript), ast.AugAssign)
            yield from [(subscript, nesting[1:])] if is_read else []

    def _container_method(self, container: ast.expr, nesting: Nesting) -> Iterator[_Step]:
        rest = nesting[1:]
        results: dict[str, Nesting] = {"values": nesting, "copy": nesting, "items": (None, 1, *rest)}
        for method, result in {**results, "get": rest, "pop": rest}.items():
            if call := method_call_on(container, method):
                yield call, result

    def _returned(self, node: ast.expr, nesting: Nesting) -> Iterator[_Step]:
        function = function_of(node)
        self._note(Role.RETURNED, node, nesting)
        if not isinstance(function, Def):
            self._note(Role.LOST, node, nesting)
            return
        references, complete = callers.references(function)
        if not (references and complete):
            self._note(Role.LOST, node, nesting)
        for reference in references:
            if call := call_of(reference):
                yield call, nesting
            elif "property" in signatures.decorators(function):
                yield reference, nesting
            else:
                self._note(Role.LOST, node, nesting)

    def _passed(self, node: ast.expr, call: ast.Call, nesting: Nesting) -> Iterator[_Step]:
        called = inference.callee(call)
        method = call.func.attr if isinstance(call.func, ast.Attribute) and not called else None
        if isinstance(call.func, ast.Attribute) and method and self._may_be_container(call.func.value):
            if method in containers.ADD_ONE:
                yield from self._into(call.func.value, (None, *nesting))
                return
            if method in containers.ADD_MANY and nesting:
                yield from self._into(call.func.value, (None, *nesting[1:]))
                return
        if nesting and called in containers.SAME_ELEMENTS:
            yield call, (None, *nesting[1:])
        elif nesting and called in ("builtins.enumerate", "builtins.zip") and node in call.args:
            yield call, (None, 1 if called.endswith("enumerate") else call.args.index(node), *nesting[1:])
        elif called in containers.MAPPINGS:
            yield call, (None, *nesting) if isinstance(parent(node), ast.keyword) else nesting
        elif parameters := _parameters_receiving(node, call):
            yield from ((read, nesting) for parameter in parameters for read in reads_of(parameter))
        else:
            self._note(Role.USED, node, nesting)

    @staticmethod
    def _may_be_container(node: ast.expr) -> bool:
        """`add` and `update` are also methods of `Sequential` and of much else."""
        above = parent(node)
        is_list_method = isinstance(above, ast.Attribute) and above.attr in ("append", "extend", "insert")
        return is_list_method or any(map(containers.is_container, inference.values_of(node)))


def _parameters_receiving(node: ast.expr, call: ast.Call) -> list[ast.arg]:
    """The parameters of project functions to which `call` hands `node`."""
    found = []
    for value in inference.values_of(call.func):
        if isinstance(value, Closure):
            function, bound = value.node, value.receiver is not None
        elif isinstance(value, Class) and (constructor := classes.find_method(value.node, "__init__")):
            function, bound = constructor, True
        elif isinstance(value, Instance) and (forward := classes.forward_method(value.cls)):
            function, bound = forward, True
        else:
            continue
        found += [p for p in signatures.named(function) if signatures.passed_for(p, function, call, bound) is node]
    return sorted(found, key=lambda parameter: parameter.lineno)
