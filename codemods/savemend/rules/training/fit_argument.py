"""`fit`, `compile` or a callback is given something that Keras 2 read, and Keras 3 refuses or reads otherwise.

Before:

    model.compile("adam", "mse", metrics=["mae"])  # for two outputs
    stop = EarlyStopping(monitor="val_drift")
    model.fit(batches(), steps_per_epoch=len(rows) / 32, callbacks=[stop])

After:

    model.compile("adam", "mse", metrics=[["mae"] for _ in model.outputs])
    stop = EarlyStopping(monitor="val_drift", mode="min")
    model.fit(batches(), steps_per_epoch=math.ceil(len(rows) / 32), callbacks=[stop])

A generator must also yield several inputs as a tuple, and no longer as a list. Except for a count of steps, this rule
needs a run that fails on one of these. Its fixes do what Keras 2 did. That of a generator is unsafe, since other code
may read what it yields.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import argument_lists, fragments, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.evidence import lookup
from savemend.inference import classes, containers, kinds
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, is_lookup, literal

GROUP = "keras3"
_RUNS = ("evaluate", "fit", "predict")
_COUNTS = ("steps", "steps_per_epoch", "validation_steps")
_UNKNOWN_DIRECTION = r"(\w+) callback received monitor=(\w+)"
_FOR_EACH_OUTPUT = r"when providing the `metrics` argument as a list|arity mismatch|the logs lack '\w+_\w+'"


def check(module: Module) -> Iterator[Fault]:
    yield from _fractional_counts(module)
    yield from _monitors(module)
    yield from _listed_batches(module)
    yield from _shared_metrics(module)
    yield from _shared_losses(module)


def _fractional_counts(module: Module) -> Iterator[Fault]:
    hits = lookup.failures_in(module, r"float\w*' object cannot be interpreted as an integer")
    failed = [call for hit in hits if hit.depth == 0 for call in hit.calls]
    methods = (each for name in _RUNS for each in (*module.attributes(name), *module.attributes(f"{name}_generator")))
    for method in methods:
        call = call_of(method)
        for count in (keyword.value for keyword in call.keywords if keyword.arg in _COUNTS) if call else ():
            is_rounded = inference.callee(count) in ("numpy.ceil", "numpy.floor", "numpy.round")
            is_float = is_rounded or (isinstance(count, ast.BinOp) and isinstance(count.op, ast.Div))
            is_seen = call in failed and (is_float or any(s.kind in ("float", "array") for s in lookup.held_by(count)))
            if is_seen or (is_float and any(map(kinds.is_layer, inference.values_of(method.value)))):
                fix = partial(_round_up, count, is_rounded)
                yield Fault(count, "Keras 3 needs an integer here.", "Round it up.", fix)


def _round_up(count: ast.expr, is_rounded: bool, editor: Editor) -> str:
    editor.surround(count, "int(" if is_rounded else f"{spelling.spell(editor, 'math.ceil', count)}(", ")")
    return "Makes it the number of steps that Keras 2 took."


def _monitors(module: Module) -> Iterator[Fault]:
    found = {pair for each in module.index.evidence.failures for pair in re.findall(_UNKNOWN_DIRECTION, each.message)}
    for cls, monitor in sorted(found):
        for call in inference.calls_of(module, f"keras.callbacks.{cls}"):
            watched, mode = (
                signatures.argument(call, int(cls == "ModelCheckpoint"), "monitor"),
                signatures.argument(call, None, "mode"),
            )
            if watched and kinds.constants(watched) == [monitor] and (mode is None or literal(mode) == "auto"):
                message = f"Keras 3 can't tell whether `{monitor}` should rise or fall."
                yield Fault(call, message, "Pass `mode`.", partial(_state_mode, call, mode, _old_mode(cls, monitor)))


def _old_mode(cls: str, monitor: str) -> str:
    if cls == "EarlyStopping":
        return "max" if monitor.endswith(("acc", "accuracy", "auc")) else "min"
    return "max" if "acc" in monitor or (cls == "ModelCheckpoint" and monitor.startswith("fmeasure")) else "min"


def _state_mode(call: ast.Call, given: ast.expr | None, mode: str, editor: Editor) -> str:
    written = style_of(call).string(mode)
    editor.replace(
        call, argument_lists.changed_call(call, {given: written} if given else {}, [] if given else [f"mode={written}"])
    )
    return f"States `{mode}`, which Keras 2 took from the name. Check that it is what you meant."


def _listed_batches(module: Module) -> Iterator[Fault]:
    if not lookup.has_failure(module.index, r"`output_signature` must contain objects .* found <class 'list'>"):
        return
    batches = [each.value for each in module.all(ast.Yield)]
    for cls in module.all(ast.ClassDef):
        is_batched = any(base.name.startswith("keras.utils.") for base in classes.external_bases(cls))
        method = classes.own_method(cls, "__getitem__") if is_batched else None
        batches += inference.return_expressions(method) if method else []
    for batch in (each for each in batches if isinstance(each, ast.Tuple) and len(each.elts) <= 3):
        for part in batch.elts:
            if isinstance(part, ast.List) and part.elts and all(literal(item) is ... for item in part.elts):
                yield Fault(
                    part, "Keras 3 takes a batch's several parts as a tuple.", "Use one.", partial(_as_tuple, part)
                )


def _as_tuple(part: ast.List, editor: Editor) -> str:
    inner = fragments.fragment(part)[1:-1]
    editor.replace(part, f"({inner}{',' * (len(part.elts) == 1 and not inner.rstrip().endswith(','))})")
    editor.safety = "unsafe"
    return "Makes it a tuple, also for any other code that reads these batches."


def _shared_metrics(module: Module) -> Iterator[Fault]:
    for method in module.attributes("compile") if lookup.has_failure(module.index, _FOR_EACH_OUTPUT) else ():
        call = call_of(method)
        metrics, count = call and signatures.argument(call, None, "metrics"), call and _weight_count(call)
        if not isinstance(metrics, ast.List) or any(isinstance(each, ast.List | ast.Tuple) for each in metrics.elts):
            continue
        is_graph = is_lookup(method.value) and _has_several_outputs(method.value)
        if is_graph or count:
            outputs = f"{fragments.operand(method.value)}.outputs" if is_graph else f"range({count})"
            message = "Keras 2 gave each output all of these metrics, and Keras 3 wants an entry for each output."
            yield Fault(metrics, message, "List them for each output.", partial(_for_each_output, metrics, outputs))


def _shared_losses(module: Module) -> Iterator[Fault]:
    has_failed = lookup.has_failure(module.index, "`loss_weights` must match")
    for call in filter(None, map(call_of, module.attributes("compile"))) if has_failed else ():
        loss, count = signatures.argument(call, 1, "loss"), _weight_count(call)
        if loss and count and not any(map(containers.is_container, inference.values_of(loss))):
            message = "Keras 2 gave each output this loss, and Keras 3 wants one for each weight."
            yield Fault(loss, message, "List it for each output.", partial(_for_each_output, loss, f"range({count})"))


def _weight_count(call: ast.Call) -> int:
    weights = signatures.argument(call, None, "loss_weights")
    return len(weights.elts) if isinstance(weights, ast.List | ast.Tuple) and weights.elts[1:] else 0


def _has_several_outputs(model: ast.expr) -> bool:
    makers = [getattr(value, "call", None) for value in kinds.known(inference.values_of(model))]
    outputs = [
        signatures.argument(maker, 1, "outputs")
        for maker in makers
        if maker and inference.callee(maker) == "keras.Model"
    ]
    values = inference.values_of_any(filter(None, outputs))
    return any(isinstance(getattr(each, "node", None), ast.List | ast.Tuple | ast.ListComp) for each in values)


def _for_each_output(given: ast.expr, outputs: str, editor: Editor) -> str:
    editor.surround(given, "[", f" for _ in {outputs}]")
    return "Repeats it for each output."
