"""Changes beside one save: what is swapped for its length, and what joins the saved object."""

import ast
import re
from collections.abc import Callable, Mapping

from savemend.catalog.keras_api import RESERVED_ATTRIBUTES
from savemend.editing import fragments, members, naming, spelling
from savemend.editing.editor import FIRST, Editor
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.rules.exports._graph_saves import Save
from savemend.syntax.scopes import bindings_at, bindings_of, function_of, owner_of
from savemend.syntax.tree import Def, code, dotted, inside, is_stored, last_name, module_of


def swap_during(editor: Editor, statement: ast.stmt, stand_ins: Mapping[str, str]) -> None:
    """Assign each stand-in to its target for the length of `statement`, and put the old value back whatever happens."""
    setup, cleanup = _swap(stand_ins, lambda name: naming.local(statement, name) != name)
    editor.insert_before(statement, "\n".join(setup))
    editor.wrap(statement, "try:")
    editor.insert_after(statement, fragments.block("finally:", cleanup, statement))


def swap_in_save_method(editor: Editor, save: Save, stand_ins: Mapping[str, str]) -> None:
    """The same for a save that Keras makes, by overriding `save`. Targets start from the model, as in `.a.b`."""
    saved = kinds.classes_of(save.model)
    cls = saved.pop()
    if saved or not classes.methods(cls) or classes.has_subclass(cls):
        raise NoFix(
            "callback-saves-several-classes",
            "the callback saves in the middle of `fit`, and the model may be of several classes",
        )
    setup, cleanup = _swap({f"self{path}": value for path, value in stand_ins.items()}, {"args", "kwargs"}.__contains__)
    attempt = fragments.block("try:", ["return super().save(*args, **kwargs)"], cls)
    body = [*setup, attempt, fragments.block("finally:", cleanup, cls)]
    members.add_method(editor, classes.methods(cls)[-1], fragments.block("def save(self, *args, **kwargs):", body, cls))


def _swap(stand_ins: Mapping[str, str], is_taken: Callable[[str], bool]) -> tuple[list[str], list[str]]:
    kept: dict[str, str] = {}
    for target in stand_ins:
        words = re.findall(r"[^\W_]+", target)
        wishes = [str(last_name(ast.parse(target, mode="eval").body)).lstrip("_"), "_".join(["kept", *words[-3:]])]
        kept[naming.first_free(wishes, lambda name: name in kept or is_taken(name))] = target
    keeping = [f"{name} = {target}" for name, target in kept.items()]
    swapping = [f"{target} = {stand_in}" for target, stand_in in stand_ins.items()]
    return [*keeping, *swapping], [f"{target} = {name}" for name, target in kept.items()]


def free_attribute(editor: Editor, save: Save, value: str, *wishes: str) -> str:
    """A name under which `value` can join the saved object, and replace nothing that it has or is given."""
    module = module_of(save.call)
    chosen: dict[str, str] = module.index.memo.setdefault((free_attribute, save.call), {})

    def is_taken(name: str) -> bool:
        is_assigned = any(map(is_stored, module.attributes(name)))
        return is_assigned or name in RESERVED_ATTRIBUTES or chosen.get(name, value) != value

    free = [wish for wish in wishes if not is_taken(wish)] or [naming.first_free(list(wishes), is_taken)]
    owners = sorted(kinds.classes_of(save.model), key=lambda cls: cls.name)
    name = naming.attribute(editor, owners[0], *free, meaning=value) if owners else naming.first_free(free, is_taken)
    chosen[name] = value
    return name


def reached_from(editor: Editor, save: ast.Call, read: ast.expr | None, *, assign: bool = False) -> str:
    """Code, beside the save, for the very variable that an exported function reads."""
    path = dotted(read) if read else None
    if read is None or path is None:
        raise NoFix("resource-has-no-name", "it has no name where the model is saved")
    root, home = inside(read, ast.Name)[0], module_of(save)
    owners = {owner_of(binding) for binding in bindings_of(root)}
    if module_of(read) is home and owners == {owner_of(binding) for binding in bindings_at(save, root.id)}:
        function = function_of(save)
        if assign and root is read and isinstance(function, Def) and function not in owners:
            scope = "global" if home.tree in owners else "nonlocal"
            if not any(root.id in getattr(node, "names", ()) for node in ast.walk(function)):
                members.add_at_start(editor, function, f"{scope} {root.id}", FIRST)
        return path
    if owners != {module_of(read).tree} or module_of(read) is home:
        raise NoFix("resource-is-out-of-reach", f"`{code(read)}` can't be reached where the model is saved")
    return f"{spelling.project_module(editor, save, module_of(read))}.{path}"
