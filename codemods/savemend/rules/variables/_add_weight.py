"""Writes the call of `add_weight` that stands for a variable."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import fragments, members, naming, spelling, statements
from savemend.editing.editor import Editor
from savemend.editing.fragments import fragment
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.inference.values import Closure, External, Result, Value, is_none
from savemend.rules.variables import _initial_values
from savemend.rules.variables._initial_values import FLOATX, DType, Plain, Variable, is_eager
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import Def, block_of, inside, runs_whenever, statement_of


class WeightWriter:
    def __init__(self, editor: Editor, variable: Variable, method: Def, cls: ast.ClassDef, slot: ast.expr) -> None:
        """The weight is written in place of `slot`, which is in the same statement as the variable."""
        self._editor, self._variable, self._method, self._cls = editor, variable, method, cls
        self._call, self._slot = variable.call, slot
        self._self = str(classes.self_name(method))
        self._string = style_of(method).string

    def write(self, name: str, hint: str, extra: list[str]) -> None:
        """Replace the variable. `name` is the code of the weight's name, and `hint` a word for local names."""
        variable = self._variable
        optional = [f"trainable={fragment(variable.trainable)}"] if variable.trainable else []
        optional += [f"constraint={self._constraint(variable.constraint)}"] if variable.constraint else []
        extra = [*optional, *extra]
        statement = statement_of(self._call)
        if plain := _initial_values.plain(variable):
            self._replace("add_weight", [f"name={name}", *self._plain_arguments(plain), *extra])
        elif _initial_values.is_text_or_complex(variable):
            raise NoFix("variable-is-text-or-complex", "Keras 3 can't initialize a weight of this dtype from a value")
        elif runs_whenever(self._call, statement) and self._is_independent_of(statement):
            # Keras 3 may run `build` inside a scratch graph, whose tensors have no values.
            local = naming.local(statement, *(f"initial_{hint}{end}" for end in self._suffixes(statement)))
            self._compute_eagerly(f"{local} = {self._as_tensor(local)}")
            self._replace("add_weight", [f"name={name}", *self._constant_arguments(local), *extra])
        else:
            self._compute_eagerly(None)
            self._replace(self._helper(), [f"lambda: {self._as_tensor(None)}", f"name={name}", *extra])

    def _constraint(self, constraint: ast.expr) -> str:
        """Older releases of Keras 3 take only a `Constraint`, where TensorFlow takes any function."""
        values = inference.values_of(constraint)
        if not any(map(_is_function, values)):
            return fragment(constraint)
        if not all(map(_is_function, kinds.known(values))) or any(map(is_none, values)):
            raise NoFix("constraint-is-not-always-a-function", "its constraint is a function only some of the time")
        name = naming.lasting(self._call, "FunctionConstraint", meaning=_is_function)

        def definition(at: ast.stmt) -> str:
            base = spelling.spell(self._editor, "keras.constraints.Constraint", at, classes.external_bases(self._cls))
            convert = spelling.spell(self._editor, "tensorflow.convert_to_tensor", at)
            constructor = fragments.block("def __init__(self, function):", ["self.function = function"], self._call)
            forward = fragments.block("def __call__(self, w):", [f"return self.function({convert}(w))"], self._call)
            return fragments.block(f"class {name}({base}):", [f"{constructor}\n\n{forward}"], self._call)

        members.add_definition(self._editor, self._call, name, definition)
        return f"{name}({fragment(constraint)})"

    def _replace(self, method: str, arguments: list[str]) -> None:
        lead, tail = fragments.surroundings(self._slot)
        new = fragments.call(f"{self._self}.{method}", arguments, self._slot, lead=lead, tail=tail)
        self._editor.replace(self._slot, new)

    def _spell(self, name: str) -> str:
        return spelling.spell(self._editor, name, self._call, classes.external_bases(self._cls))

    def _plain_arguments(self, plain: Plain) -> list[str]:
        if isinstance(plain.shape, ast.expr):
            shape = f"({fragment(plain.shape)},)" if kinds.is_integer(plain.shape) else fragment(plain.shape)
        else:
            shape = f"({plain.shape},)" if plain.shape else "()"
        if isinstance(plain.initializer, ast.expr):
            initializer = fragment(plain.initializer)
        elif plain.initializer.islower():
            initializer = self._string(plain.initializer)
        else:
            values = {key: fragment(v) if isinstance(v, ast.expr) else v for key, v in plain.arguments.items()}
            arguments = ", ".join(f"{key}={value}" if key else value for key, value in values.items())
            initializer = f"{self._spell(f'keras.initializers.{plain.initializer}')}({arguments})"
        return [f"shape={shape}", f"dtype={self._dtype(plain.dtype)}", f"initializer={initializer}"]

    def _constant_arguments(self, tensor: str) -> list[str]:
        constant = self._spell("keras.initializers.Constant")
        return [f"shape={tensor}.shape", f"dtype={tensor}.dtype.name", f"initializer={constant}({tensor})"]

    def _dtype(self, dtype: DType) -> str:
        if isinstance(dtype, ast.expr):
            return fragment(dtype)
        return f"{self._spell('keras.backend.floatx')}()" if dtype == FLOATX else self._string(dtype)

    def _as_tensor(self, local: str | None) -> str:
        variable = self._variable
        value = fragment(variable.value)
        if isinstance(variable.value, ast.Lambda):
            value = fragment(variable.value.body)
        elif any(isinstance(found, Closure) for found in inference.values_of(variable.value)):
            value = f"{fragments.operand(variable.value)}()"
        elif variable.dtype is None and _initial_values.is_tensor(variable.value):
            return value
        arguments = [value, *([f"dtype={self._dtype(variable.dtype)}"] if variable.dtype else [])]
        lead = statements.indent_of(statement_of(self._call)) + style_of(self._call).indent + f"{local} = "
        return fragments.call(self._spell("tensorflow.convert_to_tensor"), arguments, self._call, lead=lead)

    def _compute_eagerly(self, assignment: str | None) -> None:
        """Put `assignment`, and the statements that feed the value, under `tf.init_scope()`."""
        statement, feeders = statement_of(self._call), _initial_values.feeders(self._variable.value)
        header = f"with {self._spell('tensorflow.init_scope')}():" if assignment or feeders else ""
        plain = [f for f in feeders if not is_eager(f) and not any(map(_makes_variable, inside(f, ast.Call)))]
        self._editor.wrap_together(plain, header)
        if assignment and is_eager(statement):
            self._editor.insert_before(statement, assignment)
        elif assignment:
            block = block_of(statement)
            previous = block[block.index(statement) - 1]
            if self._editor.is_wrapped(previous):
                self._editor.insert_after(previous, fragments.indented(assignment, style_of(statement).indent))
            else:
                self._editor.insert_before(statement, fragments.block(header, [assignment], statement))

    def _is_independent_of(self, statement: ast.stmt) -> bool:
        is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Return)
        return is_simple and not inside(statement, ast.NamedExpr) and function_of(statement) is function_of(self._call)

    def _suffixes(self, statement: ast.stmt) -> list[str]:
        """Several variables in one statement each need a local of their own."""
        siblings = list(filter(_makes_variable, inside(statement, ast.Call)))
        end = next((f"_{i}" for i, each in enumerate(siblings) if each is self._call and len(siblings) > 1), "")
        return [end, f"{end}_value"]

    def _helper(self) -> str:
        name = naming.attribute(self._editor, self._cls, "_add_weight_from", meaning=WeightWriter)
        at = self._method.body[0]
        spelled = [
            spelling.spell(self._editor, wanted, self._method, classes.external_bases(self._cls))
            for wanted in _HELPER_NAMES
        ]
        unit = style_of(at).indent
        arguments = ["shape=value.shape", "dtype=value.dtype.name", f"initializer={spelled[1]}(value)", "**kwargs"]
        result = fragments.call("self.add_weight", arguments, at, lead=f"{statements.indent_of(at)}return ")
        body = [f"with {spelled[0]}():\n{unit}value = make_value()", f"return {result}"]
        definition = fragments.block(f"def {name}(self, make_value, **kwargs):", body, at)
        members.add_method(self._editor, classes.methods(self._cls)[-1], definition)
        return name


_HELPER_NAMES = ("tensorflow.init_scope", "keras.initializers.Constant")


def _is_function(value: Value) -> bool:
    is_partial = isinstance(value, Result) and value.callee == "functools.partial"
    return is_partial or isinstance(value, Closure) or (isinstance(value, External) and frameworks.is_op(value.name))


def _makes_variable(call: ast.Call) -> bool:
    return inference.callee(call) in kinds.VARIABLES
