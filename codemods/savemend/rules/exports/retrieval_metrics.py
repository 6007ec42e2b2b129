"""A TFRS retrieval model is saved with metrics that can't be serialised.

`FactorizedTopK` keeps the dataset of candidates. When that dataset is mapped through a tower, writing a SavedModel
fails with "ResourceGather is stateful". This is a Keras 2 fault: TFRS doesn't run on Keras 3.

Before:

    model.save("exported")

After:

    factorized_metrics = model.task.factorized_metrics
    model.task.factorized_metrics = None
    try:
        model.save("exported")
    finally:
        model.task.factorized_metrics = factorized_metrics

For `ModelCheckpoint`, which saves in the middle of `fit`, the same goes into a `save` method of the model.

The fix is safe: the optimizer, the task's settings and later evaluation stay as they were. The saved model has no
retrieval metrics. It needs TFRS 0.7 or later. There is no fix for a call that also saves models without such a task.

Two popular answers are wrong: `save_format="tf"` doesn't help, and replacing the task and calling `compile()` loses
the optimizer and the task's settings for good.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing.editor import Editor
from savemend.editing.saves import statement_saving
from savemend.errors import NoFix
from savemend.rules import Fault
from savemend.rules.exports import _graph_saves, _retrieval
from savemend.rules.exports._graph_saves import Format, Save
from savemend.rules.exports._retrieval import Task
from savemend.rules.exports._save_changes import swap_during, swap_in_save_method
from savemend.syntax.module import Module

GROUP = "tracking"
_MESSAGE = (
    "This save includes a TFRS retrieval task whose `FactorizedTopK` maps a dataset through a tower, "
    'so on Keras 2 it fails with "ResourceGather is stateful".'
)
_BY_HAND = "Set the task's `factorized_metrics` to None for the save and restore them after it, or save only weights."


def check(module: Module) -> Iterator[Fault]:
    for save in _graph_saves.in_module(module) if module.index.mentioning("FactorizedTopK") else ():
        if save.format is not Format.EXPORT and (tasks := list(_retrieval.unsaveable_tasks(save))):
            yield Fault(save.call, _MESSAGE, _BY_HAND, partial(_fix, save, tasks), [task.maker for task in tasks])


def _fix(save: Save, tasks: list[Task], editor: Editor) -> str:
    if any(task.path is None for task in tasks):
        raise NoFix("task-has-no-name", "the task has no name where the model is saved")
    if not all(task.is_certain for task in tasks):
        raise NoFix("save-may-lack-the-task", "this call may also save a model without such a task")
    if holder := next((task.other_holder for task in tasks if task.other_holder), None):
        raise NoFix(
            "metric-has-another-holder", f"`{ast.unparse(holder)}` keeps the metric too: leave it to the task alone"
        )
    paths = sorted({f"{task.path}.{_retrieval.METRICS}" for task in tasks})
    if save.format is Format.CALLBACK:
        swap_in_save_method(editor, save, dict.fromkeys(paths, "None"))
        return "Gives the model a `save` that takes the retrieval metrics off, and puts them back after it."
    if save.handle is None:
        raise NoFix("retrieval-model-has-no-name", "the model has no name where it is saved")
    swap_during(editor, statement_saving(save.call), {f"{save.handle}{path}": "None" for path in paths})
    return "Takes the retrieval metrics off for the save, and puts them back after it."
