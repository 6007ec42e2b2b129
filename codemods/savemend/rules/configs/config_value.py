"""A class's config holds something that doesn't come back from a file as the argument did.

A tensor, an array, a layer or a function comes back as a dict, and a class can't be written at all. A value that the
constructor computed from the argument is put through that computation again, without a word.

Before:

    def __init__(self, depth, **kwargs):
        super().__init__(**kwargs)
        self.depth = tf.cast(depth, tf.float32)

    def get_config(self):
        return {**super().get_config(), "depth": self.depth}

After:

    def __init__(self, depth, **kwargs):
        super().__init__(**kwargs)
        self._depth_arg = depth
        self.depth = tf.cast(depth, tf.float32)

    def get_config(self):
        return {**super().get_config(), "depth": self._depth_arg}

A layer, a function or a class is written by name or by config, and `from_config` turns it back.

The fix is safe, unless the argument itself is an array or a tensor, which comes back with a default dtype.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.facts.forms import Form
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.configs import _config_reading, _config_values
from savemend.rules.configs._config_methods import ConfigWriter
from savemend.rules.configs._config_reading import Config
from savemend.rules.configs._config_values import BadValue
from savemend.syntax.module import Module

GROUP = "reload"
AT_LOAD = AtLoad.FILE_WRONG
_BY_HAND = "Keep the argument as it was passed, return it as plain data, and turn it back in `from_config`."


def check(module: Module) -> Iterator[Fault]:
    for config in _config_reading.in_module(module):
        if bad := list(_config_values.bad_values(config)):
            held = ", and ".join(f"`{value.key}` is {_described(value)}" for value in bad)
            message = f"In the config of `{config.cls.name}`, {held}, so a saved model fails to load, or loads wrong."
            node = bad[0].node if classes.class_around(bad[0].node) is config.cls else config.cls
            at_load = None if any(value.form is Form.PLAIN for value in bad) else AtLoad.RAISES
            yield Fault(node, message, _BY_HAND, partial(_fix, config, bad), [config.cls], at_load)


def _described(value: BadValue) -> str:
    return "not the argument, but computed from it" if value.form is Form.PLAIN else value.form.value


def _fix(config: Config, bad: list[BadValue], editor: Editor) -> str:
    writer = ConfigWriter(editor, config, __name__)
    for value in bad:
        writer.put(value.parameter, in_place_of=value.node)
    keys = quoted(value.key for value in bad)
    return writer.finish(f"Writes {keys} in a form that loads as the argument was passed.")
