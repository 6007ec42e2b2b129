"""Turns an attribute of a class into one of its instances."""

import ast

from savemend.editing import fragments, members, statements
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.rules.sublayers import _class_state
from savemend.rules.sublayers._class_state import Member
from savemend.syntax.scopes import bindings_in, bindings_of, owner_of, scope_of
from savemend.syntax.tree import inside, is_stored, is_within, literal, parent, place, span, where


def drop(editor: Editor, member: Member) -> None:
    """Remove a default that nothing reads."""
    _require_free_of_class(member)
    if _class_state.readers_in_body(member) or literal(member.value) is ... or _has_comments(member):
        move_to_init(editor, member)
    else:
        _take_out(editor, member)


def move_to_init(editor: Editor, member: Member) -> None:
    """Move `member`, and with it the members that are made from it or that it is made of."""
    group = _group(member)
    for each in group:
        _require_free_of_class(each)
        early = _class_state.is_used_during_super_init(each)
        if early and (literal(each.value) is ... or isinstance(each.value, ast.List | ast.Dict | ast.Set)):
            raise NoFix(
                "member-used-during-base-init", f"`{each.name}` is used before the base class's `__init__` has run"
            )
        if use := _class_state.assigned_before_init(each):
            raise NoFix(
                "member-used-early-by-subclass",
                f"a subclass uses `{each.name}` before it calls `super().__init__()`, at {where(use)}",
            )
        target = f"{members.self_in_init(each.cls)}.{each.name}"
        value = fragments.fragment(each.value, _qualified_names(each, group))
        above, beside = _take_out(editor, each)
        line = f"{above}{target} = {value}{beside}"
        added = members.add_to_init(editor, each.cls, line, span(each.target)[0], before_super=early)
        editor.witness = added if each == member else editor.witness


def _require_free_of_class(member: Member) -> None:
    name = member.name
    if not classes.is_trackable(member.cls):
        raise NoFix("member-of-mixin", f"`{member.cls.name}` is a mixin, and its `__init__` may never run")
    if parent(member.statement) is not member.cls or not _is_plain(member):
        raise NoFix("member-not-plainly-set", f"`{name}` is not set by a plain statement of the class body")
    if any("dataclass" in ast.unparse(decorator) for decorator in member.cls.decorator_list):
        raise NoFix("member-is-dataclass-field", f"`{name}` is a field of a dataclass")
    if use := _class_state.use_through_class(member):
        raise NoFix("member-used-through-class", f"`{name}` is used through the class, at {where(use)}")
    if other := _class_state.rival(member):
        raise NoFix("member-has-rival", f"`{other.name}` gives `{name}` another value")
    if subclass := _class_state.skips_init(member.cls):
        raise NoFix("subclass-skips-init", f"`{subclass.name}` doesn't call `{member.cls.name}.__init__`")


def _is_plain(member: Member) -> bool:
    """`a = value`, or `a = b = None`."""
    targets = member.statement.targets if isinstance(member.statement, ast.Assign) else [member.statement.target]
    shareable = len(targets) == 1 or isinstance(member.value, ast.Constant)
    return shareable and all(isinstance(target, ast.Name) for target in targets)


def _group(member: Member) -> list[Member]:
    everyone = _class_state.members(member.cls)
    group = [member]
    for each in group:
        for statement in dict.fromkeys([each.statement, *_class_state.readers_in_body(each)]):
            found = [other for other in everyone if other.statement is statement]
            if not found:
                raise NoFix(
                    "member-used-by-class-body", f"the class body goes on to use `{each.name}`, at {where(statement)}"
                )
            group += [other for other in found if other not in group]
        parts = [other for other in everyone if each.statement in _class_state.readers_in_body(other)]
        group += [other for other in parts if other not in group and kinds.has_weights(other.values)]
    return group


def _take_out(editor: Editor, member: Member) -> tuple[str, str]:
    statement = member.statement
    if isinstance(statement, ast.AnnAssign):
        # The bare annotation hides nothing, and type checkers want it.
        editor.replace(statement, f"{member.name}: {fragments.fragment(statement.annotation)}", moves_comments=True)
        return "", ""
    comments = editor.cut(statement)
    return comments if member.target is statement.targets[0] else ("", "")


def _has_comments(member: Member) -> bool:
    statement = member.statement
    above = statements.first_offset(statement, with_comments=True) != statements.first_offset(statement)
    beside = fragments.comments(fragments.fragment(statement) + statements.trailing_comment(statement))
    return isinstance(statement, ast.Assign) and (above or bool(beside) or len(statement.targets) > 1)


def _qualified_names(member: Member, group: list[Member]) -> dict[ast.AST, str]:
    """How the names in the value of `member` are spelled so that they mean the same in `__init__`."""
    cls, constructor = member.cls, classes.own_method(member.cls, "__init__")
    inherited = constructor or classes.find_method(cls, "__init__")
    spelled: dict[ast.AST, str] = {}
    for name in inside(member.value, ast.Name):
        bindings = bindings_of(name)
        if is_stored(name) or any(is_within(binding, member.value) for binding in bindings):
            continue
        if any(owner_of(binding) is cls for binding in bindings):
            moved = any(other.name == name.id for other in group)
            if len(bindings_in(cls, name.id)) > 1 or (isinstance(scope_of(cls), ast.ClassDef) and not moved):
                raise NoFix("member-reads-ambiguous-name", f"`{name.id}` would not mean the same in `__init__`")
            spelled[name] = f"{members.self_in_init(cls) if moved else cls.name}.{name.id}"
        elif inherited and bindings_in(inherited, name.id):
            raise NoFix("member-reads-shadowed-name", f"`{name.id}` means something else in `__init__`")
        elif bindings and any(place(other) > place(cls) for other in bindings_in(owner_of(bindings[0]), name.id)):
            raise NoFix("member-reads-rebound-name", f"`{name.id}` is assigned again after the class is defined")
    return spelled
