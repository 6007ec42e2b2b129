"""A class's config has a key that its constructor doesn't take.

Keras loads an object by passing its whole config to the constructor, so one stray key makes the load fail, on Keras 2
and Keras 3. An inherited key does the same where a subclass fixes that argument for its base, which then gets it twice.

Before:

    class Binary(keras.layers.Dense):
        def __init__(self, **kwargs):
            super().__init__(units=1, **kwargs)

After:

    class Binary(keras.layers.Dense):
        def __init__(self, **kwargs):
            super().__init__(units=1, **kwargs)

        def get_config(self):
            config = super().get_config()
            config.pop("units", None)
            return config

The fix is safe. Files saved before it still have the key.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.configs import _config_gaps, _config_reading
from savemend.rules.configs._config_methods import ConfigWriter
from savemend.rules.configs._config_reading import Config
from savemend.syntax.module import Module
from savemend.syntax.tree import where

GROUP = "reload"
AT_LOAD = AtLoad.FILE_RAISES
_BY_HAND = "Leave it out of what `get_config` returns."


def check(module: Module) -> Iterator[Fault]:
    for config in _config_reading.in_module(module):
        if keys := _config_gaps.unknown_keys(config):
            message = (
                f"The config of `{config.cls.name}` has {quoted(keys)}, which its constructor can't be given, "
                "so a saved model fails to load on Keras 2 and Keras 3."
            )
            method = classes.own_method(config.cls, "get_config") or classes.own_method(config.cls, "__init__")
            yield Fault(method or config.cls, message, _BY_HAND, partial(_fix, config, keys), [config.cls])


def _fix(config: Config, keys: list[str], editor: Editor) -> str:
    writer = ConfigWriter(editor, config, __name__)
    for key in keys:
        if reader := _config_gaps.key_read_elsewhere(config, key):
            raise NoFix("key-read-elsewhere", f"{where(reader)} reads `{key}` from the config")
        writer.drop(key)
    return writer.finish(f"Takes {quoted(keys)} out of the config.")
