"""Adds to classes: statements at the start of `__init__`, an `__init__` where there is none, and methods."""

import ast
from collections.abc import Callable

from savemend.catalog import frameworks
from savemend.editing import fragments, statements
from savemend.editing.editor import FIRST, LAST, Editor, span_of
from savemend.editing.fixes import Span
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import phases
from savemend.inference import callers, classes
from savemend.syntax import signatures
from savemend.syntax.scopes import scope_of
from savemend.syntax.tree import Def, call_of, inside, literal, module_of, parent, statement_in, statement_of

_ROOTS = frozenset({frameworks.LAYER, frameworks.MODEL, frameworks.MODULE, "tensorflow_recommenders.Model"})
_AFTER_INIT = LAST + 10  # where both are new, `build` follows `__init__`


def self_in_init(cls: ast.ClassDef) -> str:
    constructor = classes.own_method(cls, "__init__")
    return (constructor and classes.self_name(constructor)) or "self"


def add_to_init(editor: Editor, cls: ast.ClassDef, fragment: str, rank: int, *, before_super: bool = False) -> Span:
    """Run `fragment` first thing on each new instance, once its bases are ready. Returns where that will be."""
    constructor = classes.own_method(cls, "__init__")
    if constructor is None:
        return _add_init(editor, cls, fragment, rank, before_super)
    if classes.self_name(constructor) is None:
        raise NoFix("init-has-no-self", f"`{cls.name}.__init__` doesn't name its `self`")
    calls = [statement_of(call) for call in classes.super_calls(constructor)]
    if before_super or not calls:
        return add_at_start(editor, constructor, fragment, rank)
    if any(parent(call) is not constructor for call in calls):
        raise NoFix(
            "super-init-is-conditional", f"`{cls.name}.__init__` calls its base's `__init__` only on a condition"
        )
    editor.insert_after(calls[-1], fragment, rank)
    return _point(cls, statements.last_offset(calls[-1]))


def add_build(editor: Editor, cls: ast.ClassDef, fragment: str, rank: int) -> None:
    """Write a `build` before `call`. Several fixes can each put a line into the same one."""
    forward, indent = classes.own_method(cls, "call"), style_of(cls).indent
    if forward is None:
        raise NoFix("build-needs-own-call", f"`{cls.name}` has no `call` of its own")
    is_inherited = (
        classes.find_method(cls, "build") or not {base.name for base in classes.external_bases(cls)} <= _ROOTS
    )
    ending = "super().build(input_shape)" if is_inherited else "self.built = True"
    lines = [(FIRST, "def build(self, input_shape):"), (rank, fragments.indented(fragment, indent))]
    for order, line in [*lines, (LAST - 1, indent + ending), (LAST, "")]:
        editor.insert_before(forward, line, _AFTER_INIT + order // 2)


def add_at_start(editor: Editor, function: Def, fragment: str, rank: int | None = None) -> Span:
    if ast.get_docstring(function) is not None:
        editor.insert_after(function.body[0], fragment, rank)
        return _point(function, statements.last_offset(function.body[0]))
    editor.insert_before(function.body[0], fragment, rank)
    return span_of(function.body[0])


def add_at_end(editor: Editor, function: Def, fragment: str, rank: int = LAST - 2) -> None:
    returns = [node for node in inside(function, ast.Return) if scope_of(node) is function]
    if returns:
        editor.insert_before(statement_in(function, returns[0]), fragment, rank)
    else:
        editor.insert_after(function.body[-1], fragment, rank)


def mark_built(editor: Editor, cls: ast.ClassDef) -> None:
    """Keras 2 runs `build` again at load unless it says that it has run, and weights in a list then double."""
    build = classes.own_method(cls, "build")
    if build and not phases.marks_built(build):
        add_at_end(editor, build, f"{classes.self_name(build)}.built = True", LAST - 1)


def add_definition(editor: Editor, user: ast.AST, name: str, make: Callable[[ast.stmt], str]) -> None:
    """Define a function or a class above the top-level statement that has `user`. `make` is given that statement.

    Fixes that define the same name share the definition before the first of them.
    """
    module = module_of(user)
    users = module.index.memo.setdefault((add_definition, module.tree, name), [])
    users.append(user)
    user = next(first for first in users if module.source.keeps_names(span_of(first).start, span_of(user).start))
    before = statement_in(module.tree, user)
    fragment, rank = make(before), span_of(user).start - LAST // 2
    above = module_of(before).source.text[: statements.first_offset(before, with_comments=True)]
    blank = len(above) - len(above.rstrip("\n")) - 1
    editor.insert_before(before, "\n" * max(0, 2 - blank) + fragment + "\n\n", rank)


def add_method(editor: Editor, after: ast.stmt, fragment: str, order: int = 0) -> None:
    editor.insert_after(after, "\n" + fragment, LAST + order)


def _add_init(editor: Editor, cls: ast.ClassDef, fragment: str, rank: int, before_super: bool) -> Span:
    if any("dataclass" in ast.unparse(node) or "attr" in ast.unparse(node) for node in cls.decorator_list):
        raise NoFix("init-written-by-decorator", f"a decorator writes `{cls.name}.__init__`")
    parameters, forwarded = _inherited_signature(cls)
    indent = style_of(cls).indent
    header = fragments.call(
        "def __init__", ["self", *parameters], cls, lead=statements.indent_of(cls.body[0]), tail=":"
    )
    super_call = fragments.indented(f"super().__init__({', '.join(forwarded)})", indent)
    body = [(FIRST, f"{header}:"), (LAST - 1 if before_super else 0, super_call)]
    body.append((rank, fragments.indented(fragment, indent)))
    first_method = next(iter(classes.methods(cls)), None)
    if first_method:
        for order, line in [*body, (LAST, "")]:
            editor.insert_before(first_method, line, order)
        return _point(cls, statements.first_offset(first_method, with_comments=True))
    for order, line in [(FIRST - 1, ""), *body]:
        editor.insert_after(cls.body[-1], line, order)
    return _point(cls, statements.last_offset(cls.body[-1]))


def _inherited_signature(cls: ast.ClassDef) -> tuple[list[str], list[str]]:
    """Parameters and arguments for an `__init__` that only passes them on.

    Keras makes the default config from the parameters' names, so `*args` would lose what is passed by position.
    """
    inherited = classes.find_method(cls, "__init__")
    if inherited is None:
        bases = {base.name for base in classes.external_bases(cls)}
        plain = bases <= _ROOTS
        calls = filter(None, (call_of(n) for c in (cls, *classes.subclasses(cls)) for n in callers.references(c).nodes))
        inner = (call for c in classes.subclasses(cls) for m in classes.methods(c) for call in classes.super_calls(m))
        by_position = any(c.args for c in calls) or any(c.args for c in inner if "__init__" in ast.unparse(c.func))
        if by_position and not plain:
            raise NoFix(
                "new-init-hides-parameters",
                f"`{cls.name}` has no `__init__`, and a new one would hide its base's parameters from Keras",
            )
        names = ["*args", "**kwargs"] if by_position or not plain else ["**kwargs"]
        return names, names
    spec, defaults = inherited.args, signatures.defaults(inherited)
    if spec.vararg or spec.posonlyargs or any(literal(value) is ... for value in defaults.values()):
        raise NoFix(
            "base-signature-not-repeatable",
            f"`{cls.name}` has no `__init__`, and its base's signature can't be repeated there",
        )

    def declared(parameter: ast.arg) -> str:
        return f"{parameter.arg}={fragments.fragment(defaults[parameter])}" if parameter in defaults else parameter.arg

    rest = [f"**{spec.kwarg.arg}"] if spec.kwarg else []
    keywords = ["*", *map(declared, spec.kwonlyargs)] if spec.kwonlyargs else []
    forwarded = [*(p.arg for p in spec.args[1:]), *(f"{p.arg}={p.arg}" for p in spec.kwonlyargs), *rest]
    return [*map(declared, spec.args[1:]), *keywords, *rest], forwarded


def _point(node: ast.AST, offset: int) -> Span:
    return Span(module_of(node).path, offset, offset)
