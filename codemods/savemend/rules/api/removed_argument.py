"""A call passes an argument that Keras 3 rejects, ignores, or reads in another way.

Among them are `lr` and `decay` of an optimizer, `batch_input_shape` of a layer, `workers` of `fit`, and a bare integer
as the shape of an `Input`.

Before:

    model = Sequential([LSTM(8, stateful=True, batch_input_shape=(4, 10, 3))])
    model.compile(Adam(lr=0.01), "mse", metrics="mae")

After:

    model = Sequential([Input(batch_shape=(4, 10, 3)), LSTM(8, stateful=True)])
    model.compile(Adam(learning_rate=0.01), "mse", metrics=["mae"])

Dropping an argument that had no effect is safe, unless it is a setting for which another value would have one. Renaming
`lr` is unsafe: TensorFlow 2.11 to 2.15 ignored it, so the fix changes how such a program trains. So is renaming a
metric, which is logged by its name. What Keras 3 still accepts, such as `LeakyReLU(alpha=...)`, is left alone.

Some calls run on Keras 3, but mean another thing: `hard_sigmoid` has another slope, `ConvLSTM2D`, `l1_l2` and `Lion`
have other defaults, and `compile` has another order of parameters. They are reported only if neither the project's pins
nor its code say that it was written for Keras 3, and their fixes are unsafe.
"""

import ast
from collections.abc import Iterator

from savemend.catalog import old_arguments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts import version_guards
from savemend.rules import AtLoad, Fault
from savemend.rules.api import _argument_faults, _keras_calls
from savemend.rules.api._argument_changes import Change
from savemend.rules.api._argument_faults import Problem, Trouble
from savemend.rules.api._keras_calls import KerasCall
from savemend.syntax.module import Module

GROUP = "keras3"
_MESSAGES = {
    Trouble.KEYWORD: "Keras 3 has no `{}` argument here.",
    Trouble.POSITION: "Keras 3 has another parameter in the place of `{}`.",
    Trouble.DEFAULT: "Keras 3 doesn't have Keras 2's default for `{}`.",
    Trouble.BARE_INTEGER: "Keras 3 rejects a bare integer as `{}`.",
    Trouble.BARE_METRIC: "Keras 3 needs a list or a dict as `{}`.",
    Trouble.LISTED_AXIS: "Keras 3 needs one integer as `{}`.",
    Trouble.WHOLE_NUMBER: "Keras 3 needs a float as `{}`.",
    Trouble.NONE: "Keras 3 fails with None as `{}`.",
    Trouble.TWO_BATCH_SIZES: "Keras 3 rejects `{}` beside `batch_shape`.",
    Trouble.STRING: "Keras 3 doesn't know this name in `{}`.",
    Trouble.AUTO_REDUCTION: "Keras 3 has no automatic `{}`.",
    Trouble.HARD_SIGMOID: "Keras 2 used a `hard_sigmoid` of slope 0.2 here and Keras 3 doesn't, so the outputs differ.",
    Trouble.CAPITALS: "Keras 3 needs this `{}` in small letters.",
    Trouble.INPUT_LENGTH: "Keras 3 ignores `{}`, which leaves the model unbuilt.",
}
_BY_HAND = {
    Trouble.LISTED_AXIS: "Reshape the input so that one axis is left to keep.",
    Trouble.STRING: "Name the crossentropy in full, as in `categorical_crossentropy`.",
    Trouble.INPUT_LENGTH: "Start the model with an `Input`.",
}


def check(module: Module) -> Iterator[Fault]:
    for node in module.all(ast.Call):
        call = _keras_calls.resolve(node)
        problems = _argument_faults.problems(call) if call else []
        if call and problems and not version_guards.is_provided_for(node):
            # What must be done by hand doesn't hold up the rest.
            stuck = [problem for problem in problems if not _has_fix(call, problem)]
            solvable = [problem for problem in problems if problem not in stuck]
            yield from (_fault(call, group) for group in (*([problem] for problem in stuck), solvable) if group)


def _fault(call: KerasCall, problems: list[Problem]) -> Fault:
    first = problems[0]
    message = " ".join(dict.fromkeys(_MESSAGES[each.trouble].format(each.parameter) for each in problems))
    removed = old_arguments.keywords_of(call.name).get(first.parameter)
    by_hand = _BY_HAND.get(first.trouble) or (removed and removed.advice) or "Keep only what Keras 3 takes."
    at_load = AtLoad.WRONG if any(each.trouble is Trouble.HARD_SIGMOID for each in problems) else None
    return Fault(
        first.node or call.node, message, by_hand, lambda editor: Change(call, editor).make(problems), at_load=at_load
    )


def _has_fix(call: KerasCall, problem: Problem) -> bool:
    try:
        Change(call, Editor(call.node)).make([problem])
    except NoFix:
        return False
    return True
