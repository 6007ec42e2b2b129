"""Rewrites the arguments of a call that Keras 3 rejects, or reads in another way."""

import ast

from savemend import inference
from savemend.catalog import old_arguments
from savemend.catalog.old_members import SETS_THE_RATE, Sort
from savemend.catalog.old_paths import BARE, PUBLIC
from savemend.editing import fragments, spelling
from savemend.editing.argument_lists import has_own_parentheses
from savemend.editing.editor import Editor
from savemend.editing.style import indent_at, style_of
from savemend.errors import NoFix
from savemend.facts import objects
from savemend.inference import kinds
from savemend.inference.values import Closure, Instance, Result, Value
from savemend.project import search
from savemend.project.index import Index, per_run
from savemend.rules.api import _keras_calls, _own_functions, _receivers
from savemend.rules.api._argument_faults import Problem, Trouble
from savemend.rules.api._call_changes import CallEdit
from savemend.rules.api._import_lines import ImportLines
from savemend.rules.api._keras_calls import KerasCall
from savemend.syntax import signatures
from savemend.syntax.tree import code, is_lookup, is_stored, is_within, literal, method_call_on, module_of, statement_in

_INPUT_KEYWORDS = ("batch_input_shape", "batch_size", "input_length")


class Change:
    """The edits to one call. Each method deals with one problem, and says what it did."""

    def __init__(self, call: KerasCall, editor: Editor) -> None:
        self._call, self._editor = call, editor
        self._edit = CallEdit(call.node)
        self._lines = ImportLines(editor)
        self._prefix = self._suffix = ""
        self._caveats: list[str] = []

    def make(self, problems: list[Problem]) -> str:
        said = list(map(self._solve, problems))
        self._lines.write()
        if self._prefix or self._suffix:
            self._editor.replace(self._call.node, self._prefix + self._edit.text() + self._suffix)
        else:
            self._edit.apply(self._editor)
        return " ".join([*dict.fromkeys(said), *dict.fromkeys(self._caveats)])

    def _solve(self, problem: Problem) -> str:
        trouble, name, node, default = problem
        edit, string = self._edit, style_of(self._call.node).string
        if trouble is Trouble.HARD_SIGMOID:
            return self._keep_hard_sigmoid(name, node)
        if node is None:
            edit.added[name] = default
            is_silent = not old_arguments.lookup(old_arguments.NEEDED, self._call.name)
            return self._unsafe(f"States Keras 2's default for `{name}`.", is_silent)
        match trouble:
            case Trouble.KEYWORD:
                return self._solve_keyword(name, node)
            case Trouble.POSITION:
                edit.names[node] = name
                return self._unsafe("Names them by Keras 2's order.", self._call.name not in old_arguments.ALWAYS_FAILS)
            case Trouble.BARE_INTEGER:
                edit.values[node] = f"{code(node)}," if has_own_parentheses(node) else f"({fragments.fragment(node)},)"
            case Trouble.BARE_METRIC:
                edit.values[node] = f"[{fragments.fragment(node)}]"
            case Trouble.LISTED_AXIS if len(axes := getattr(node, "elts", [])) == 1:
                edit.values[node] = fragments.fragment(axes[0])
            case Trouble.CAPITALS:
                is_written = isinstance(node, ast.Constant)
                edit.values[node] = code(node).lower() if is_written else f"{fragments.operand(node)}.lower()"
            case Trouble.WHOLE_NUMBER:
                edit.values[node] = f"{literal(node)}.0"
            case Trouble.NONE | Trouble.TWO_BATCH_SIZES:
                edit.dropped.add(node)
                return f"Drops `{name}`."
            case Trouble.STRING if new := old_arguments.STRINGS[str(literal(node))]:
                edit.values[node] = string(new)
                if name != "loss":
                    return self._unsafe(f"Writes `{string(new)}`, which is then also its name in the logs.", True)
            case Trouble.AUTO_REDUCTION if not is_within(node, edit.call):
                self._editor.replace(node, string("sum_over_batch_size"))
                return "Makes `sum_over_batch_size` the default, which is what `auto` meant."
            case Trouble.AUTO_REDUCTION:
                edit.values[node] = string("sum_over_batch_size")
            case Trouble.INPUT_LENGTH if kinds.is_integer(node) or is_lookup(node):
                edit.names[node], edit.values[node] = "input_shape", f"({fragments.fragment(node)},)"
                return self._unsafe("Passes it as `input_shape`. The model then refuses any other length.", True)
            case _:
                raise NoFix("argument-has-no-equal", "Keras 3 has nothing that means the same")
        return (
            f"Writes `{edit.values[node].rstrip(',')}`." if trouble is not Trouble.BARE_INTEGER else "Makes it a tuple."
        )

    def _solve_keyword(self, name: str, node: ast.expr) -> str:
        call, edit = self._call, self._edit
        removed = old_arguments.keywords_of(call.name)[name]
        if name in _INPUT_KEYWORDS and call.name.startswith("layers.") and not call.name.endswith(".adapt"):
            return self._state_input(name, node)
        if name == "decay":
            return self._schedule_decay(node)
        if name == "dtype":
            if inference.callee(call.node) == "functools.partial":
                raise NoFix("dtype-in-a-partial", "the result that needs the cast is made elsewhere")
            edit.dropped.add(node)
            self._suffix = f".astype({fragments.fragment(node)})"
            return "Casts the result instead."
        self._caveats += [removed.caveat] if removed.caveat else []
        if removed.new and call.argument(0 if name == "lr" else None, removed.new):
            raise NoFix("both-old-and-new-keyword", f"the call has a `{removed.new}` too")
        if removed.new and _can_go_by_position(call, name, node):
            edit.by_position = node
            return f"Passes `{name}` by position, which suits both generations."
        if removed.new:
            edit.names[node] = removed.new
            return self._unsafe(f"Renames `{name}` to `{removed.new}`.", removed.caveat)
        if removed.idle is not None and not all(value in removed.idle for value in kinds.constants(node) or [...]):
            raise NoFix("argument-may-have-effect", f"`{name}` may have an effect here")
        edit.dropped.add(node)
        if removed.idle is not None and literal(node) is ...:
            return self._drop_setting(name)
        return self._unsafe(f"Drops `{name}`.", removed.caveat)

    def _drop_setting(self, name: str) -> str:
        """The project gives it only values that do nothing, but its users may give others."""
        return self._unsafe(f"Drops `{name}`, so another value for it is then ignored.", True)

    def _state_input(self, name: str, node: ast.expr) -> str:
        call, edit = self._call, self._edit
        if literal(node) is None or _keras_calls.is_past_the_start(call.node):
            edit.dropped.add(node)
            return f"Drops `{name}`, which had no effect here."
        width, shape = call.argument(None, "input_dim"), call.argument(None, "input_shape")
        if name == "input_length" and width and not shape:
            edit.dropped.add(width)
            edit.names[node], edit.values[node] = "input_shape", f"({code(node)}, {code(width)})"
            return "Passes both as `input_shape`."
        start = _keras_calls.start_of_sequential(call.node)
        if not start or (name != "batch_input_shape" and not (shape and name == "batch_size")):
            raise NoFix(
                "input-of-unplaced-layer",
                "it can't be told whether this is the first layer of a `Sequential`, and what its input is",
            )
        if name == "batch_size" and call.argument(None, "batch_input_shape"):
            raise NoFix("batch-size-given-twice", "the call gives the batch size twice")
        given = [f"batch_shape={fragments.fragment(node)}"]
        if shape and name == "batch_size":
            given = [fragments.fragment(shape), f"batch_size={fragments.fragment(node)}"]
        if dtype := call.argument(None, "dtype"):
            given.append(f"dtype={fragments.fragment(dtype)}")
        edit.dropped |= {node, shape} if shape else {node}
        first = f"{self._spell('layers.Input', call.node)}({', '.join(given)})"
        if isinstance(start, ast.Expr) and isinstance(start.value, ast.Call):
            self._editor.insert_before(start, f"{code(start.value.func)}({first})")
        else:
            starts_line = fragments.surroundings(call.node)[0] == indent_at(call.node)
            self._prefix = first + (",\n" if starts_line else ", ")
        return "Starts the model with an `Input`."

    def _schedule_decay(self, decay: ast.expr) -> str:
        call, edit = self._call, self._edit
        if all(value == 0 for value in kinds.constants(decay) or [...]):
            edit.dropped.add(decay)
            return self._drop_setting("decay")
        index = module_of(decay).index
        if setter := next((word for word in SETS_THE_RATE if index.mentioning(word)), None):
            raise NoFix(
                "decay-beside-rate-callback",
                f"the project uses `{setter}`, which can't set a rate that follows a schedule",
            )
        if _sets_the_rate(index):
            raise NoFix(
                "decay-beside-assigned-rate", "the project sets the rate, which it can't if that follows a schedule"
            )
        rate = call.argument(0, "learning_rate") or call.argument(None, "lr")
        if not call.is_whole or (rate and any(map(_is_schedule, inference.values_of(rate)))):
            raise NoFix("decay-of-a-schedule", "the learning rate may be a schedule already")
        start = fragments.fragment(rate) if rate else old_arguments.DEFAULT_RATES.get(call.name, "0.001")
        schedule = self._spell("optimizers.schedules.InverseTimeDecay", call.node)
        text = f"{schedule}({start}, decay_steps=1, decay_rate={fragments.fragment(decay)})"
        edit.dropped.add(decay)
        if rate:
            edit.values[rate] = text
        else:
            edit.added["learning_rate"] = text
        return self._unsafe("Turns `decay` into the same schedule. The rate can then no longer be assigned.", True)

    def _keep_hard_sigmoid(self, name: str, node: ast.expr | None) -> str:
        top = statement_in(module_of(self._call.node).tree, self._call.node)
        clip = self._lines.spell("tensorflow.clip_by_value", top)
        register = self._spell("utils.register_keras_serializable", top)
        result = f"{clip}(0.2 * x + 0.5, 0.0, 1.0)"
        function = _own_functions.define(self._editor, self._call.node, "steep_hard_sigmoid", result, register)
        if node is self._call.node.func:
            self._edit.function = function
        elif node:
            self._edit.values[node] = function
        else:
            self._edit.added[name] = function
        return self._unsafe("Writes out Keras 2's function, which a program that loads the model must import.", True)

    def _spell(self, name: str, at: ast.AST) -> str:
        is_bare = any(value.spelling.startswith("keras.") for value in spelling.externals(self._call.node.func))
        return self._lines.spell(f"{BARE if is_bare else PUBLIC}.{name}", at, any_keras=not is_bare)

    def _unsafe(self, summary: str, is_unsafe: object) -> str:
        if is_unsafe:
            self._editor.safety = "unsafe"
        return summary


def _can_go_by_position(call: KerasCall, name: str, node: ast.expr) -> bool:
    """Keras 2 doesn't know the new names of these."""
    position = {"alpha": 1, "name": 0, "y": 0}.get(name)
    return position == len(call.node.args) and call.node.keywords[0].value is node and call.is_whole


def _is_schedule(value: Value) -> bool:
    return isinstance(value, Instance | Closure) or (isinstance(value, Result) and "keras" in value.callee)


@per_run
def _sets_the_rate(index: Index) -> bool:
    for rate in (*search.attributes(index, "lr"), *search.attributes(index, "learning_rate")):
        is_set = is_stored(rate) or objects.word_called(signatures.call_passing(rate)) == "set_value"
        if (is_set or method_call_on(rate, "assign")) and _receivers.sort_of(rate.value) is not Sort.OTHER:
            return True
    return False
