"""A setting is a tuple, and comes back from a saved config as a list, on which the class fails.

Before:

    def __init__(self, widths, **kwargs):
        super().__init__(**kwargs)
        self.widths = (1,) + widths

After:

    @classmethod
    def from_config(cls, config):
        if isinstance(config.get("widths"), list):
            config = {**config, "widths": tuple(config["widths"])}
        return super().from_config(config)

This rule needs a run that fails at the load. The fix is safe.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, members
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.evidence import lookup
from savemend.inference import classes
from savemend.inference.values import Written
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.configs import _config_methods
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import inside, last_name

GROUP = "reload"
AT_LOAD = AtLoad.RAISES


def check(module: Module) -> Iterator[Fault]:
    for hit in lookup.failures_in(module):
        cls, held = classes.class_around(hit.node), hit.failure.spots[hit.depth].values
        constructor = cls and classes.own_method(cls, "__init__")
        if cls and constructor and {"from_config", "load_model"} & hit.failure.within:
            listed = {name.rpartition(".")[2] for name, seen in held.items() if seen.kind == "list"}
            parameters = [each for each in signatures.named(constructor) if each.arg in listed and _is_tuple(each)]
            if names := [each.arg for each in parameters if not _is_turned_back(each.arg, cls)]:
                message = f"A saved config gives {quoted(names)} back as a list, so the model fails to load."
                yield Fault(constructor, message, "Make it a tuple in `from_config`.", partial(_fix, cls, names), [cls])


def _is_tuple(parameter: ast.arg) -> bool:
    values = inference.values_of_any(reads_of(parameter)[:1])
    return any(isinstance(value, Written) and isinstance(value.node, ast.Tuple) for value in values)


def _is_turned_back(name: str, cls: ast.ClassDef) -> bool:
    method = classes.find_method(cls, "from_config")
    calls = (call for call in inside(method, ast.Call) if last_name(call.func) == "tuple") if method else ()
    return any(key.value == name for call in calls for key in inside(call, ast.Constant))


def _fix(cls: ast.ClassDef, names: list[str], editor: Editor) -> str:
    method = classes.own_method(cls, "from_config")
    config = signatures.positional(method)[1].arg if method else "config"
    # The setting may be None, or a number, in another model.
    lines = [
        fragments.block(
            f"if isinstance({config}.get({key}), list):",
            [f"{config} = {{**{config}, {key}: tuple({config}[{key}])}}"],
            cls,
        )
        for key in map(style_of(cls).string, names)
    ]
    _config_methods.claim(editor, cls, __name__)
    if method:
        members.add_at_start(editor, method, "\n".join(lines))
    else:
        loader = fragments.block("def from_config(cls, config):", [*lines, "return super().from_config(config)"], cls)
        members.add_method(editor, cls.body[-1], f"@classmethod\n{loader}", 2)
    return f"Turns {quoted(names)} back into a tuple in `from_config`."
