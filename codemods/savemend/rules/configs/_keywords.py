"""Makes a constructor take `**kwargs` and pass them to its base."""

import ast

from savemend.editing import argument_lists, members, naming
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.constructors import Step
from savemend.syntax import signatures
from savemend.syntax.scopes import scope_of
from savemend.syntax.tree import Def, place


def forward(editor: Editor, step: Step) -> None:
    method = step.method
    name = method.args.kwarg.arg if method.args.kwarg else naming.local(method.body[0], "kwargs", "base_kwargs")
    if method.args.kwarg is None:
        _add_parameter(editor, method, f"**{name}")
    if step.call is None:
        members.add_at_start(editor, method, f"super().__init__(**{name})", -(10**9))
    elif scope_of(step.call) is not method or (
        signatures.has_splat(step.call) and any(not k.arg for k in step.call.keywords)
    ):
        raise NoFix("base-init-not-called-plainly", "the base's `__init__` is not called plainly")
    else:
        editor.replace(step.call, argument_lists.changed_call(step.call, {}, [f"**{name}"]))


def _add_parameter(editor: Editor, method: Def, text: str) -> None:
    parameters = [*signatures.named(method), *filter(None, [method.args.vararg])]
    last = max(parameters, key=place)
    if last in method.args.posonlyargs:
        raise NoFix("init-is-positional-only", "its parameters are positional only")
    end: ast.AST = signatures.defaults(method).get(last, last)
    is_one_to_a_line = len({parameter.lineno for parameter in parameters}) == len(parameters) > 1
    editor.append_item(end, text, on_new_line=is_one_to_a_line)
