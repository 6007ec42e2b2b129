"""A custom step uses `compiled_loss` or `compiled_metrics`, with which Keras 3 logs a wrong loss.

Before:

    loss = self.compiled_loss(y, y_pred, regularization_losses=self.losses)
    self.compiled_metrics.update_state(y, y_pred)
    return {metric.name: metric.result() for metric in self.metrics}

After:

    loss = self.compute_loss(y=y, y_pred=y_pred)
    for metric in self.metrics:
        if metric.name == "loss":
            metric.update_state(loss)
    self.compute_metrics(None, y, y_pred, None)
    return {metric.name: metric.result() for metric in self.metrics}

The fix is unsafe: `compute_loss` always adds the model's penalties. There is none for a step with several such losses,
or in a class with its own `compute_loss` or `compute_metrics`.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import objects, version_guards
from savemend.facts.objects import Sort
from savemend.inference import classes
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, call_of, dotted, inside, method_call_on, parent, statement_in

GROUP = "keras3"
_MESSAGE = "On Keras 3 this step silently logs a wrong loss."
_BY_HAND = "Call `compute_loss`, update the metric named `loss` with it, and call `compute_metrics`."


def check(module: Module) -> Iterator[Fault]:
    found = (each for name in ("compiled_loss", "compiled_metrics") for each in module.attributes(name))
    for method in dict.fromkeys(classes.method_around(each) for each in found if classes.is_self(each.value)):
        cls = method and classes.class_defining(method)
        if method and cls and objects.sort_of(cls) is Sort.MODEL:
            own = [each for each in inside(method, ast.Attribute) if classes.is_self(each.value)]
            losses = list(filter(None, (call_of(each) for each in own if each.attr == "compiled_loss")))
            updates = [method_call_on(each, "update_state") for each in own if each.attr == "compiled_metrics"]
            calls = [*losses, *filter(None, updates)]
            logs_metrics = any(each.attr in ("metrics", "get_metrics_result") for each in own)
            if calls and logs_metrics and not version_guards.is_provided_for(calls[0]):
                yield Fault(calls[0], _MESSAGE, _BY_HAND, partial(_fix, method, cls, losses, calls[len(losses) :]))


def _fix(method: Def, cls: ast.ClassDef, losses: list[ast.Call], updates: list[ast.Call], editor: Editor) -> str:
    is_overridden = any(classes.find_method(cls, name) for name in ("compute_loss", "compute_metrics"))
    stores = [getattr(parent(loss), "targets", []) for loss in losses]
    is_plain = all(len(each) == 1 and dotted(each[0]) for each in stores) and len(losses) < 2
    given = {
        call: signatures.bind(call, ("y_true", "y_pred", "sample_weight", "regularization_losses"))
        for call in (*losses, *updates)
    }
    if (
        is_overridden
        or not is_plain
        or not all(each and {"y_true", "y_pred"} <= each.keys() for each in given.values())
    ):
        raise NoFix("step-is-not-plain", "the step has no single, plain loss, or the class computes its own")
    own = classes.self_name(method)
    for call, arguments in given.items():
        assert arguments
        y, y_pred, weight = (
            fragments.fragment(arguments[k]) if k in arguments else None for k in ("y_true", "y_pred", "sample_weight")
        )
        if call in losses:
            function, passed = (
                "compute_loss",
                [f"y={y}", f"y_pred={y_pred}", *[f"sample_weight={weight}"] * bool(weight)],
            )
        else:
            function, passed = "compute_metrics", ["None", str(y), str(y_pred), str(weight)]
        lead, tail = fragments.surroundings(call)
        editor.replace(call, fragments.call(f"{own}.{function}", passed, call, lead=lead, tail=tail))
    for loss, [target] in zip(losses, stores, strict=True):
        metric = naming.local(loss, "metric", "tracker")
        test = f"if {metric}.name == {style_of(loss).string('loss')}:"
        update = fragments.block(test, [f"{metric}.update_state({dotted(target)})"], loss)
        editor.insert_after(
            statement_in(method, loss), fragments.block(f"for {metric} in {own}.metrics:", [update], loss)
        )
    editor.safety = "unsafe"
    return "Uses `compute_loss` and `compute_metrics`, and logs that loss, which includes the model's penalties."
