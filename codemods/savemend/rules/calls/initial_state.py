"""`get_initial_state` is written or called as on Keras 2, which passed it `inputs` and `dtype`.

Keras 3 passes a cell only `batch_size`, and its own cells and recurrent layers take nothing else.

Before:

    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        return [tf.zeros((batch_size, self.units), dtype)]

After:

    def get_initial_state(self, inputs=None, batch_size=None, dtype=None):
        dtype = dtype or self.compute_dtype
        return [tf.zeros((batch_size, self.units), dtype)]

A call on one of Keras's objects gets the batch size alone. That is unsafe, since it suits Keras 3 only. There is
no fix for a cell that computes its state from `inputs`, nor for `constants` or the states of a reset.
"""

import ast
import re
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, members, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.facts import objects, version_guards
from savemend.inference import classes
from savemend.inference.values import Result
from savemend.rules import Fault, declined
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in, reads_of
from savemend.syntax.tree import Def, call_of, is_lookup, last_name, literal, parent

GROUP = "keras3"
_NAME = "get_initial_state"
_STACK = "keras.layers.StackedRNNCells"
_ONE_STATE = {"keras.layers.GRUCell", "keras.layers.SimpleRNNCell"}  # Keras 2 gave it bare, and Keras 3 in a list
_STOCK = re.compile(r"keras\.layers\.(?:LSTM|GRU|SimpleRNN|RNN|StackedRNN)(?:Cells?)?")


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        method = classes.own_method(cls, _NAME)
        if method and objects.is_cell(cls) and (missed := _missed(method)):
            message = f"Keras 3 passes only `batch_size`, so this gets no `{missed[0].arg}`."
            yield Fault(method, message, "Make the state from `batch_size` alone.", partial(_supply, method, missed))
    for use in module.attributes(_NAME):
        call = call_of(use)
        if call and _is_stock(use.value) and _is_old_call(call) and not version_guards.is_provided_for(call):
            message = "On Keras 3 this takes only the batch size."
            yield Fault(call, message, "Pass `batch_size`.", partial(_pass_batch_size, call))
    yield from _without_equal(module)


def _without_equal(module: Module) -> Iterator[Fault]:
    for call in module.all(ast.Call):
        if any(keyword.arg == "constants" for keyword in call.keywords) and _is_stock(call.func):
            no_fix = declined("constants-are-gone", "Keras 3 passes a cell nothing but its input and its states")
            yield Fault(call, "A recurrent layer of Keras 3 takes no `constants`.", "Carry them in the state.", no_fix)
    for use in module.attributes("reset_states"):
        if (reset := call_of(use)) and signatures.arguments(reset) and _is_stock(use.value):
            no_fix = declined("reset-to-given-states", "Keras 3 resets only to zeros")
            yield Fault(reset, "On Keras 3 `reset_states` takes no states.", "Assign each of its `states`.", no_fix)


def _is_stock(node: ast.expr) -> bool:
    return any(isinstance(value, Result) and _STOCK.fullmatch(value.callee) for value in inference.values_of(node))


def _missed(method: Def) -> list[ast.arg]:
    defaults = signatures.defaults(method)

    def is_missed(parameter: ast.arg) -> bool:
        if parameter not in defaults:
            return True
        reads = [read for read in reads_of(parameter) if not _is_passed_on(read)]
        is_tested = any(isinstance(parent(read), ast.Compare | ast.BoolOp | ast.If | ast.IfExp) for read in reads)
        is_replaced = len(bindings_in(method, parameter.arg)) > 1
        return literal(defaults[parameter]) is None and bool(reads) and not (is_tested or is_replaced)

    return [each for each in signatures.named(method) if each.arg in ("inputs", "dtype") and is_missed(each)]


def _is_passed_on(read: ast.Name) -> bool:
    call = signatures.call_passing(read)
    return call is not None and last_name(call.func) == _NAME


def _supply(method: Def, missed: list[ast.arg], editor: Editor) -> str:
    if any(each.arg == "inputs" and not all(map(_is_passed_on, reads_of(each))) for each in missed):
        raise NoFix("state-needs-inputs", "the state is computed from `inputs`")
    for parameter in signatures.positional(method)[1:]:
        if parameter not in signatures.defaults(method):
            editor.surround(parameter, "", " = None" if parameter.annotation else "=None")
    if any(each.arg == "dtype" and reads_of(each) for each in missed):
        members.add_at_start(editor, method, f"dtype = dtype or {classes.self_name(method)}.compute_dtype")
    return "Does without them, and takes the dtype from the cell."


def _is_old_call(call: ast.Call) -> bool:
    has_batch = any(len(seen.shape or ()) > 1 for first in call.args[:1] for seen in lookup.held_by(first))
    return has_batch or len(call.args) > 1 or any(keyword.arg in ("inputs", "dtype") for keyword in call.keywords)


def _pass_batch_size(call: ast.Call, editor: Editor) -> str:
    inputs, size = signatures.argument(call, 0, "inputs"), signatures.argument(call, 1, "batch_size")
    if size and literal(size) is not None:
        written = fragments.fragment(size)
    elif inputs and is_lookup(inputs):
        written = f"{spelling.spell(editor, 'tensorflow.shape', call)}({fragments.fragment(inputs)})[0]"
    else:
        raise NoFix("state-has-no-batch-size", "neither a batch size nor a batch is at hand")
    makers = {getattr(value, "callee", "") for value in inference.values_of(getattr(call.func, "value", call))}
    if _STACK in makers or (makers & _ONE_STATE and makers - _ONE_STATE):
        raise NoFix("state-has-another-structure", "Keras 3 nests this cell's states in another way")
    editor.replace(call, f"{fragments.fragment(call.func)}(batch_size={written}){'[0]' * (makers <= _ONE_STATE)}")
    editor.safety = "unsafe"
    return "Passes the batch size alone, which suits Keras 3 only."
