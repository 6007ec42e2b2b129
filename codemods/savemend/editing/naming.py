"""Names for new code that collide with nothing."""

import ast
import builtins
import keyword
import re
from collections.abc import Callable
from itertools import count

from savemend import inference
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.syntax.scopes import bindings_in, function_of, is_used_in_file
from savemend.syntax.tree import inside, module_of


def first_free(wishes: list[str], is_taken: Callable[[str], bool]) -> str:
    wishes = [re.sub(r"\W+|^(?=\d)", "_", wish) for wish in wishes]
    numbered = (f"{wishes[-1]}_{number}" for number in count(2))
    options = (name for source in (wishes, numbered) for name in source)
    return next(name for name in options if not (keyword.iskeyword(name) or hasattr(builtins, name) or is_taken(name)))


def local(at: ast.AST, *wishes: str) -> str:
    """A name for a value that is needed only up to the end of the statement at `at`."""
    scope = function_of(at)
    if scope is None:
        return first_free(list(wishes), lambda name: is_used_in_file(at, name) or bool(inference.held_at(at, name)))
    used = {name.id for name in inside(scope, ast.Name)}
    return first_free(list(wishes), lambda name: name in used or bool(bindings_in(scope, name)))


def lasting(at: ast.AST, *wishes: str, meaning: object = None) -> str:
    """A name that no other fix in this file takes, unless for the same `meaning`."""
    taken = _taken(module_of(at).tree)
    meaning = meaning or object()

    def is_taken(name: str) -> bool:
        return taken.get(name, meaning) != meaning or is_used_in_file(at, name) or bool(inference.held_at(at, name))

    chosen = first_free(list(wishes), is_taken)
    taken[chosen] = meaning
    return chosen


def attribute(editor: Editor, cls: ast.ClassDef, *wishes: str, meaning: object = None) -> str:
    """A name that is free on every instance of `cls`."""
    members = classes.family(cls)
    meaning = meaning or object()

    def is_taken(name: str) -> bool:
        return classes.has_attribute(cls, name) or any(_taken(c).get(name, meaning) != meaning for c in members)

    chosen = first_free(list(wishes), is_taken)
    _taken(cls)[chosen] = meaning
    # Fixes in the files of relatives can't see this choice, so they wait for the next round.
    editor.claims |= {(f"{member.name}.{chosen}", str(module_of(cls).path)) for member in classes.lineage(cls)}
    return chosen


def snake_case(name: str) -> str:
    pairs = zip(" " + name, name, strict=False)
    return "".join(f"_{new}" if old.islower() and new.isupper() else new for old, new in pairs).lower().strip("_")


def camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.findall(r"[^\W_]+", name)).lstrip("0123456789")


def _taken(owner: ast.AST) -> dict[str, object]:
    taken: dict[str, object] = module_of(owner).index.memo.setdefault((_taken, owner), {})
    return taken
