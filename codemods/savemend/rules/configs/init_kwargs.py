"""A constructor doesn't take `**kwargs`, or doesn't pass them on.

Keras adds keys of its own to a config, such as `name`, `trainable` and `dtype`, and passes them to the constructor at
load. One that doesn't take them makes the load fail. One that takes them and drops them loads a frozen layer as
trainable, under another name.

Before:

    def __init__(self, width):
        super().__init__()

After:

    def __init__(self, width, **kwargs):
        super().__init__(**kwargs)

The project's own base classes get the same where they need it. The fix is safe, unless a caller passes
something that was dropped, which then takes effect. There is no finding where Keras would refuse that.
"""

from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor, span_of
from savemend.facts.constructors import Step
from savemend.rules import AtLoad, Fault
from savemend.rules.configs import _config_reading, _forwarding, _keywords
from savemend.rules.configs._config_reading import Config
from savemend.syntax.module import Module

GROUP = "reload"
AT_LOAD = AtLoad.RAISES
_BY_HAND = "Take `**kwargs`, and pass them to `super().__init__`."


def check(module: Module) -> Iterator[Fault]:
    for config in _config_reading.in_module(module):
        steps = _forwarding.closed_steps(config)
        if steps and all(_forwarding.can_forward(config, step) for step in steps):
            if steps[0].method.args.kwarg:
                effect = "drops its `**kwargs`, so it loses its name, dtype and trainability at load"
            else:
                effect = "doesn't take the keys that Keras adds to its config, so a saved model fails to load"
            node = steps[0].method if steps[0].method in config.cls.body else config.cls
            fix, at_load = partial(_fix, config, steps), AtLoad.NOTHING if steps[0].method.args.kwarg else None
            yield Fault(node, f"`{config.cls.name}` {effect}.", _BY_HAND, fix, [config.cls], at_load)


def _fix(config: Config, steps: list[Step], editor: Editor) -> str:
    for step in steps:
        _keywords.forward(editor, step)
    editor.witness = span_of(steps[0].call or steps[0].method.body[0])
    if any(
        _forwarding.swallowed(config, step) or (step.method.args.kwarg and config.has_unseen_callers) for step in steps
    ):
        editor.safety = "unsafe"
        return (
            "Passes `**kwargs` on to the base class, so a name, a dtype or `trainable` that was dropped takes effect."
        )
    return "Passes `**kwargs` on to the base class."
