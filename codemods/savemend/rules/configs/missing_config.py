"""A class's config lacks an argument of its constructor.

Keras loads a custom layer, model, loss, metric, schedule, initializer, constraint or regularizer by calling it with
its config. An argument that the config lacks makes the save or the load fail or, if it has a default, comes back as
that default without a word.

Before:

    class Warmup(keras.optimizers.schedules.LearningRateSchedule):
        def __init__(self, peak, steps=100):
            self.peak = peak
            self.slope = peak / steps

After:

    class Warmup(keras.optimizers.schedules.LearningRateSchedule):
        def __init__(self, peak, steps=100):
            self.steps = steps
            self.peak = peak
            self.slope = peak / steps

        def get_config(self):
            return {"peak": self.peak, "steps": self.steps}

A layer, a function or a class among the arguments also gets its line in `from_config`. There is no finding for a layer
that only its parent's `__init__` makes, for a layer whose arguments Keras records by itself, or for arguments that
are always left at their defaults. A model that builds its graph on the `inputs` that it is given saves that graph, and
loads as a plain `Model`, which is unsafe.

The fix is safe, unless an argument is an array or a tensor, which comes back with a default dtype, or an object that
can't be followed back, or unless a subclass that the project doesn't save would inherit the change. There is none for
an argument that Keras can't write, such as a lambda, or for a model that the class takes apart and doesn't keep.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import fragments, members, spelling
from savemend.editing.editor import Editor
from savemend.facts import constructors
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.configs import _config_gaps, _config_reading
from savemend.rules.configs._config_methods import ConfigWriter
from savemend.rules.configs._config_reading import Config
from savemend.syntax.module import Module

GROUP = "reload"
AT_LOAD = AtLoad.FILE_WRONG
_BY_HAND = "Return each argument from `get_config` as plain data, and turn it back in `from_config`."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(_config_reading.takes_half_a_graph, module.all(ast.ClassDef)):
        message = (
            f"`{cls.name}` builds its own graph, and Keras 3 hands it one at load, so a saved model fails to load."
        )
        yield Fault(cls, message, _BY_HAND, partial(_load_as_plain_model, cls), at_load=AtLoad.FILE_RAISES)
    for config in _config_reading.in_module(module):
        missing, keywords = _config_gaps.missing(config), _config_gaps.missing_keywords(config)
        if missing or keywords:
            names = quoted([*(parameter.arg for parameter in missing), *keywords])
            message = (
                f"The config of `{config.cls.name}` lacks {names}, so a saved model fails to load, "
                "or silently loads with the default."
            )
            method = classes.own_method(config.cls, "get_config") or classes.own_method(config.cls, "__init__")
            is_required = config.is_graph or any(constructors.default_of(parameter) is None for parameter in missing)
            fix, at_load = partial(_fix, config, missing, keywords, names), AtLoad.FILE_RAISES if is_required else None
            yield Fault(method or config.cls, message, _BY_HAND, fix, [config.cls], at_load)


def _load_as_plain_model(cls: ast.ClassDef, editor: Editor) -> str:
    model = spelling.spell(editor, "keras.Model", cls.body[-1], classes.external_bases(cls))
    writing = f"return {model}(self.input, self.output, name=self.name).get_config()"
    reading = f"return {model}.from_config(config, custom_objects)"
    members.add_method(editor, cls.body[-1], fragments.block("def get_config(self):", [writing], cls), 1)
    loader = fragments.block("def from_config(cls, config, custom_objects=None):", [reading], cls)
    members.add_method(editor, cls.body[-1], f"@classmethod\n{loader}", 2)
    editor.safety = "unsafe"
    return "Saves the graph. The model then loads as a plain `Model`, without this class's methods."


def _fix(config: Config, missing: list[ast.arg], keywords: dict[str, str], names: str, editor: Editor) -> str:
    writer = ConfigWriter(editor, config, __name__)
    for parameter in missing:
        writer.put(parameter)
    for key, attribute in keywords.items():
        writer.put_attribute(key, attribute)
    return writer.finish(f"Adds {names} to `get_config`.")
