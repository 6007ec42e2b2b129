"""Writes a small, registered layer class to stand for a `Lambda` layer."""

import ast
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES
from savemend.editing import codecs, fragments, layout, naming, registration, spelling
from savemend.editing.codecs import Codec
from savemend.editing.editor import Editor
from savemend.editing.fragments import fragment
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import callers
from savemend.inference.values import Closure
from savemend.rules.lambdas import _captures, _functions, _layer_names, _owned_variables
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.rules.lambdas._functions import Outer
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_at, bindings_of, free_names, owner_of, reads_of, scope_of
from savemend.syntax.tree import Def, Function, inside, last_name, literal, module_of, place, statement_in

_LAMBDA_PARAMETERS = ("function", "output_shape", "mask", "arguments")
_TAKEN = RESERVED_ATTRIBUTES | {"config", "kwargs", "self", "training", "mask"}


class _Setting(NamedTuple):
    name: str
    argument: str
    codec: Codec
    kept: str  # a template for what the layer keeps of the argument


def replace_lambda(editor: Editor, layer: LambdaLayer) -> str:
    """Returns the name of the new class."""
    return _Writer(editor, layer).run()


class _Writer:
    def __init__(self, editor: Editor, layer: LambdaLayer) -> None:
        self._editor, self._layer, self._at = editor, layer, layer.call
        self._tree = module_of(layer.call).tree
        self._top = statement_in(self._tree, layer.call)
        self._like = spelling.externals(layer.call.func)
        self._settings: list[_Setting] = []
        self._variables: dict[str, ast.Assign] = {}

    def run(self) -> str:
        self._require_plain()
        definition = self._layer.definition
        is_copied = definition is not None and _functions.is_copied(self._layer)
        forward = self._copied(definition) if definition and is_copied else self._delegating()
        methods = [forward, *self._output_shape()]
        methods = [*self._constructor(), *methods, *self._config_methods()]
        name = _layer_names.choose(self._layer, meaning=tuple(methods))
        user = min([self._at, *self._variables.values()], key=place)
        base = spelling.spell(self._editor, "keras.layers.Layer", self._top, self._like)
        text = fragments.block(f"class {name}({base}):", ["\n\n".join(methods)], self._at)
        registration.define(self._editor, user, name, text, self._like)
        passed_on = [fragment(keyword) for keyword in self._at.keywords if keyword.arg not in _LAMBDA_PARAMETERS]
        lead, tail = fragments.surroundings(self._at)
        made = fragments.call(name, [*(s.argument for s in self._settings), *passed_on], self._at, lead=lead, tail=tail)
        if self._variables:
            made = _owned_variables.hand_over(
                self._editor, self._layer, self._variables, name, made, bool(self._settings)
            )
        moved = fragments.comments("\n".join(methods))
        self._editor.replace(
            self._at, made, moves_comments=all(c in moved for c in fragments.comments(fragment(self._at)))
        )
        return name

    def _require_plain(self) -> None:
        layer, function = self._layer, self._layer.definition.node if self._layer.definition else None
        if _captures.handles_mask(layer):
            raise NoFix("lambda-handles-a-mask", "the layer handles a mask")
        given = signatures.argument(self._at, 3, "arguments")
        written = getattr(layer.arguments, "values", None) or getattr(layer.arguments, "keywords", ())
        if any(isinstance(node, ast.Starred) for node in self._at.args) or (
            given and len(written) != len(layer.entries)
        ):
            raise NoFix("lambda-arguments-are-not-spelled-out", "the layer's arguments are not all spelled out")
        if given and given is not layer.arguments:
            raise NoFix("lambda-arguments-are-made-elsewhere", "its `arguments` are made elsewhere")
        if function and _functions.makes_weights(function):
            raise NoFix("lambda-makes-weights", "the function makes a layer or a variable on each call")
        if _functions.is_wrapped(layer) and not signatures.argument(self._at, 1, "output_shape"):
            raise NoFix(
                "lambda-is-in-a-wrapper", "it is inside a wrapper, which would need the new layer's output shape"
            )
        _layer_names.require_free_to_rename(layer)

    def _add(self, wish: str, node: ast.expr) -> str:
        """Make `node` an argument of the layer. Returns the code that reads it in a method."""
        bound_inside = {name for function in inside(node, ast.Lambda) for name in inside(function, ast.Name)}
        names = (name for name in inside(node, ast.Name) if name not in bound_inside)
        if any(
            {owner_of(b) for b in bindings_at(self._at, n.id)} != set(map(owner_of, bindings_of(n)))
            for n in names
            if n.id != "self"
        ):
            raise NoFix("setting-is-out-of-reach", f"`{ast.unparse(node)}` can't be reached where the layer is made")
        name = self._free_name(wish)
        values = inference.values_of(node)
        if _functions.is_changed_by_json(values):
            raise NoFix(
                "setting-is-changed-by-json", f"`{ast.unparse(node)}` would not come back from a config as it is"
            )
        codec = codecs.for_values(self._editor, ast.unparse(node), values, self._top, self._like)
        is_clear = last_name(node) == name and not any("=" in setting.argument for setting in self._settings)
        argument = fragment(node) if is_clear else f"{name}={fragment(node)}"
        # A tuple comes back from JSON as a list, and Keras 2 can't read one inside another.
        depth = 0 if name == "output_dims" else _functions.tuple_depth(values)
        if depth == 2:
            codec = Codec("[list(part) for part in {0}]")
        self._settings.append(_Setting(name, argument, codec, ("{0}", "tuple({0})", "tuple(map(tuple, {0}))")[depth]))
        return f"self.{name}"

    def _free_name(self, wish: str) -> str:
        taken = _TAKEN | {setting.name for setting in self._settings} | self._variables.keys()
        wish = wish.strip("_") or "value"
        return naming.first_free(
            [wish, f"{wish}_value"], lambda name: name in taken or name in ("tf", "keras", "layers", "np")
        )

    def _add_outer(self, outer: Outer) -> str:
        node = outer.reads[0]
        if outer.is_variable:
            name = self._free_name(_layer_names.word_for(node))
            self._variables[name] = _owned_variables.statement_making(node)
            return f"self.{name}"
        if outer.has_weights and _functions.is_shared(node, self._layer):
            raise NoFix(
                "lambda-shares-weights",
                f"`{ast.unparse(node)}` is used elsewhere in the model too, and a config can't share it",
            )
        if _functions.may_change_later(outer, self._layer):
            self._editor.safety = "unsafe"
        if any(isinstance(value, Closure) for value in outer.values):
            raise NoFix(
                "lambda-calls-a-local-function", f"it calls `{ast.unparse(node)}`, which a layer class can't reach"
            )
        return self._add(_layer_names.word_for(node), node)

    def _copied(self, definition: Closure) -> str:
        function = definition.node
        if module_of(function) is not module_of(self._at):
            raise NoFix(
                "lambda-function-is-in-another-file",
                "its function is in another file, and can't be called from a layer class",
            )
        parameters = signatures.named(function)[definition.receiver is not None :]
        given = _functions.settings(self._layer)
        is_plain = not (
            function.args.vararg or function.args.kwarg or signatures.decorators(function) - {"staticmethod"}
        )
        hides_self = any(parameter.arg == "self" for parameter in parameters)
        if (
            not parameters
            or hides_self
            or not is_plain
            or any(p.arg not in {*given, "training"} for p in parameters[1:])
        ):
            raise NoFix(
                "lambda-function-has-other-parameters",
                "its function has parameters or decorators that a layer's `call` can't take over",
            )
        declares = any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(function))
        if declares or any(outer.is_changed for outer in _functions.outers(self._layer)):
            raise NoFix("lambda-function-assigns-outside", "its function changes values outside itself")
        if any(
            isinstance(b, ast.alias) and owner_of(b) is not self._tree
            for n in free_names(function)
            for b in bindings_of(n)
        ):
            raise NoFix(
                "lambda-function-uses-a-local-import", "its function uses a module that is imported inside a function"
            )
        substitutes: dict[ast.AST, str] = {}
        preamble = []
        for parameter in (p for p in parameters[1:] if p.arg in given):
            read = self._add(parameter.arg, given[parameter.arg])
            if isinstance(function, Def):
                preamble.append(f"{parameter.arg} = {read}")
            else:
                substitutes |= dict.fromkeys(reads_of(parameter), read)
        for outer in _functions.outers(self._layer):
            substitutes |= dict.fromkeys(outer.reads, self._add_outer(outer))
        training = [", training=None"] if any(p.arg == "training" and p.arg not in given for p in parameters) else []
        header = f"def call(self, {parameters[0].arg}{''.join(training)}):"
        return self._method(header, self._body(function, substitutes, preamble))

    def _body(self, function: Function, substitutes: dict[ast.AST, str], preamble: list[str]) -> list[str]:
        if isinstance(function, ast.Lambda):
            text = fragment(function.body, substitutes)
            return [f"return {text}"]
        lines = fragments.body(function, substitutes)
        if isinstance(scope_of(function), Def | ast.Module) and callers.references(function) == (
            [self._layer.function],
            True,
        ):
            above = [
                c for c in fragments.comments(self._editor.cut_block(function)) if c not in fragments.comments(lines)
            ]
            return [*above, *preamble, lines]
        return [*preamble, lines]

    def _delegating(self) -> str:
        target, definition = self._layer.function, self._layer.definition
        if isinstance(target, ast.Call) and inference.callee(target) == "functools.partial" and len(target.args) == 1:
            if signatures.has_splat(target):
                raise NoFix("partial-takes-a-splat", "the arguments of `partial` are not all spelled out")
            target = target.args[0]
        if _functions.hidden_state(self._layer) == [target]:
            called = self._add(_layer_names.word_for(target), target)
        elif any(
            owner_of(b) is not self._tree for n in inside(target, ast.Name) for b in bindings_of(n)
        ) or not last_name(target):
            raise NoFix("lambda-function-is-chosen-at-run-time", "its function is chosen, or made, as the program runs")
        else:
            called = fragment(target)
        passed = [f"{name}={self._add(name, node)}" for name, node in _functions.settings(self._layer).items()]
        takes = [p.arg for p in signatures.named(definition.node)] if definition else []
        training = "training" in takes and "training" not in self._layer.entries
        arguments = ", ".join(["inputs", *passed, *["training=training"] * training])
        return self._method(f"def call(self, inputs{', training=None' * training}):", [f"return {called}({arguments})"])

    def _output_shape(self) -> list[str]:
        given = signatures.argument(self._at, 1, "output_shape")
        if given is None or literal(given) is None:
            return []
        functions = [value.node for value in inference.values_of(given) if isinstance(value, Closure)]
        if not functions:
            if any(isinstance(part, ast.Tuple | ast.List) for part in getattr(given, "elts", ())):
                raise NoFix("lambda-has-several-output-shapes", "it states the shapes of several outputs")
            result, name = f"(None, *{self._add('output_dims', given)})", "input_shape"
        elif isinstance(given, ast.Lambda) and not registration.local_captures(given) and len(given.args.args) == 1:
            result, name = fragment(given.body), given.args.args[0].arg
        elif all(isinstance(f, Def) and isinstance(scope_of(f), ast.Module) for f in functions) and len(functions) == 1:
            result, name = f"{fragment(given)}(input_shape)", "input_shape"
        else:
            raise NoFix(
                "output-shape-function-is-out-of-reach",
                "its `output_shape` is a function that a layer class can't reach",
            )
        return [self._method(f"def compute_output_shape(self, {name}):", [f"return {result}"])]

    def _constructor(self) -> list[str]:
        names = [setting.name for setting in self._settings]
        body = [f"self.{s.name} = {s.kept.format(s.name)}" for s in self._settings]
        body += [f"self.{name} = {fragment(statement.value)}" for name, statement in self._variables.items()]
        header = f"def __init__({', '.join(['self', *names, '**kwargs'])}):"
        return [self._method(header, ["super().__init__(**kwargs)", *body])] if body else []

    def _config_methods(self) -> list[str]:
        string = style_of(self._at).string
        entries = [f"{string(s.name)}: {s.codec.write.format(f'self.{s.name}')}" for s in self._settings]
        items = {f"config[{string(s.name)}]": s.codec.read for s in self._settings}
        reads = [f"{item} = {read.format(item)}" for item, read in items.items() if read]
        writing = self._method(
            "def get_config(self):", [f"return {{{', '.join(['**super().get_config()', *entries])}}}"]
        )
        reading = self._method(
            "def from_config(cls, config):", ["config = dict(config)", *reads, "return cls(**config)"]
        )
        return [writing] * bool(entries) + [f"@classmethod\n{reading}"] * bool(reads)

    def _method(self, header: str, body: list[str]) -> str:
        indent = style_of(self._at).indent * 2
        return fragments.block(header, [layout.wrapped(line, indent, self._at) for line in body], self._at)
