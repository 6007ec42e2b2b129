"""Makes a `Lambda` layer's function take a list: its own input first, then the tensors that it used to capture."""

import ast
import re
from typing import NamedTuple

from savemend import inference
from savemend.editing import fragments, members, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.editing.fragments import fragment
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import callers
from savemend.inference.values import Closure
from savemend.rules.lambdas import _captures, _dtypes
from savemend.rules.lambdas._captures import Capture, LambdaLayer, Way
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, bindings_of, function_of, owner_of, reads_of, scope_of
from savemend.syntax.tree import (
    Def,
    Function,
    Loop,
    ancestors,
    code,
    inside,
    is_stored,
    last_name,
    literal,
    module_of,
    parent,
)


class NewFunction(NamedTuple):
    code: str | None  # None if the layer goes on naming the same function
    flat: bool = False  # whether the tensors join an input that is a list already
    changes_signature: bool = False  # whether that of a function which a library offers is another now


def rewrite(editor: Editor, layer: LambdaLayer, sites: list[ast.Call]) -> NewFunction:
    return _Rewriter(editor, layer, sites).run()


class _Rewriter:
    def __init__(self, editor: Editor, layer: LambdaLayer, sites: list[ast.Call]) -> None:
        self._editor, self._layer, self._sites = editor, layer, sites
        self._ways = {capture.way for capture in layer.captures}

    def run(self) -> NewFunction:
        layer = self._layer
        function = layer.definition.node if layer.definition else None
        self._require_rewritable(function)
        if function is layer.function and isinstance(function, ast.Lambda):
            return self._new_lambda(function)
        if isinstance(layer.function, ast.Call):
            return NewFunction(self._around_maker(layer.function))
        is_local = function is not None and isinstance(scope_of(function), Def)
        if function and (self._ways != {Way.ARGUMENT} or is_local) and self._is_only_user(function):
            return self._in_place(function)
        if function and Way.CLOSURE in self._ways:
            return self._copy(function)
        return NewFunction(self._adapter(function))

    def _require_rewritable(self, function: Function | None) -> None:
        if Way.INDIRECT in self._ways:
            raise NoFix("tensor-is-read-by-a-helper", "the tensor is read by another function than the layer's own")
        if _captures.handles_mask(self._layer):
            raise NoFix(
                "capturing-lambda-handles-a-mask", "the layer handles a mask, which would become a list of masks"
            )
        if signatures.has_splat(self._layer.call) and not signatures.argument(self._layer.call, 3, "arguments"):
            raise NoFix("capturing-lambda-takes-a-splat", "some of the layer's arguments come through `*` or `**`")
        if function and not self._own_parameters(function):
            raise NoFix("function-does-not-name-its-input", "the function doesn't name its input")

    def _own_parameters(self, function: Function) -> list[ast.arg]:
        is_bound = self._layer.definition is not None and self._layer.definition.receiver is not None
        return signatures.positional(function)[is_bound:]

    def _is_only_user(self, function: Function) -> bool:
        if module_of(function) is not module_of(self._layer.call) or signatures.decorators(function) - _INERT:
            return False
        if isinstance(function, Def):
            return callers.references(function) == ([self._layer.function], True)
        statement = parent(function)
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        return len(targets) == 1 and isinstance(targets[0], ast.Name) and reads_of(targets[0]) == [self._layer.function]

    def _in_place(self, function: Function) -> NewFunction:
        if isinstance(function, ast.Lambda):
            new = self._new_lambda(function)
            self._editor.replace(function, str(new.code))
            return NewFunction(None, new.flat)
        inputs, unpacking, renamed = self._unpacking(function)
        self._editor.replace_parameters(function, self._parameters(function, inputs))
        members.add_at_start(self._editor, function, unpacking)
        for node, name in renamed.items():
            self._editor.replace(node, name)
        return NewFunction(None, changes_signature=_is_offered(function))

    def _copy(self, function: Function) -> NewFunction:
        """A function with other users keeps its closure, so the layer gets a version of its own."""
        is_near = module_of(function) is module_of(self._layer.call) and not isinstance(
            scope_of(function), ast.ClassDef
        )
        if not is_near or signatures.decorators(function) or not isinstance(self._layer.function, ast.Name):
            raise NoFix(
                "shared-closure-is-out-of-reach",
                "the function reads the tensor from its own surroundings, and has other users",
            )
        # The copy of a lambda stands at the layer, and that of a `def` beside the original.
        homes = {scope_of(self._layer.call), *([module_of(function).tree] if isinstance(function, Def) else [])}
        if scope_of(function) not in homes:
            raise NoFix("shared-closure-is-in-another-scope", "the function has other users")
        if isinstance(function, ast.Lambda):
            return self._new_lambda(function)
        inputs, unpacking, renamed = self._unpacking(function)
        name = naming.lasting(function, f"{function.name}_inputs")
        body = function.body[ast.get_docstring(function) is not None :]
        lines = [fragment(s, {n: new for n, new in renamed.items() if s in ancestors(n)}) for s in body]
        definition = fragments.block(
            f"def {name}({self._parameters(function, inputs)}):", [unpacking, *lines], function
        )
        self._editor.insert_after(function, "\n" * (1 + (scope_of(function) is module_of(function).tree)) + definition)
        return NewFunction(name)

    def _new_lambda(self, function: ast.Lambda) -> NewFunction:
        inputs, first = self._inputs_name(function), self._own_parameters(function)[0]
        count = self._flat_length(first)
        substitutes: dict[ast.AST, str] = dict.fromkeys(reads_of(first), inputs if count else f"{inputs}[0]")
        for position, capture in enumerate(self._layer.captures, count or 1):
            reads = [read for p in signatures.named(function) if p.arg == capture.name for read in reads_of(p)]
            value = self._with_dtype(capture, f"{inputs}[{position}]")
            substitutes |= dict.fromkeys(capture.reads if capture.way is Way.CLOSURE else reads, value)
        self._require_taken(function)
        return NewFunction(
            f"lambda {self._parameters(function, inputs)}: {fragment(function.body, substitutes)}", bool(count)
        )

    def _flat_length(self, first: ast.arg) -> int:
        """The length of the input, if it is a list that can simply grow: the function only picks items from it."""
        given = [signatures.argument(site, 0, "inputs") for site in self._sites]
        displays = [node.elts for node in given if isinstance(node, ast.List | ast.Tuple)]
        lengths = {len(parts) for parts in displays if not any(isinstance(part, ast.Starred) for part in parts)}
        indices = [literal(getattr(parent(read), "slice", None)) for read in reads_of(first)]
        has_shape = signatures.argument(self._layer.call, 1, "output_shape") is not None
        is_indexed = all(type(index) is int and index >= 0 for index in indices)
        return (
            lengths.pop() if len(displays) == len(given) and len(lengths) == 1 and is_indexed and not has_shape else 0
        )

    def _unpacking(self, function: Def) -> tuple[str, str, dict[ast.AST, str]]:
        """The new parameter, the code that takes it apart, and the reads that get a new name."""
        self._require_taken(function)
        if any(isinstance(node, ast.Global | ast.Nonlocal) for node in ast.walk(function)):
            raise NoFix("capturing-function-assigns-outside", "the function assigns variables outside itself")
        used = {name.id for name in inside(function, ast.Name)} | {p.arg for p in signatures.named(function)}
        names, casts, renamed = [self._own_parameters(function)[0].arg], [], dict[ast.AST, str]()
        for capture in self._layer.captures:
            name = capture.name
            if capture.way is Way.CLOSURE and not isinstance(capture.tensor, ast.Name):
                name = naming.first_free([name, f"{name}_tensor"], lambda wish: wish in used or wish in names)
                renamed |= dict.fromkeys(capture.reads, name)
            names.append(name)
            casts += [f"{name} = {cast}"] if (cast := self._with_dtype(capture, name)) != name else []
        inputs = self._inputs_name(function)
        return inputs, "\n".join([f"{', '.join(names)} = {inputs}", *casts]), renamed

    def _require_taken(self, function: Function) -> None:
        declared = {parameter.arg for parameter in signatures.named(function)}
        if any(c.way is Way.ARGUMENT and c.name not in declared for c in self._layer.captures):
            raise NoFix("tensor-comes-through-kwargs", "the function takes the tensor through `**`")

    def _parameters(self, function: Function, inputs: str) -> str:
        moved = {capture.name for capture in self._layer.captures if capture.way is not Way.CLOSURE}
        spec, defaults, first = function.args, signatures.defaults(function), self._own_parameters(function)[0]

        def declared(parameters: list[ast.arg]) -> list[str]:
            kept = (p for p in parameters if p.arg not in moved)
            equals = {p: f"{' = ' if p.annotation else '='}{fragment(value)}" for p, value in defaults.items()}
            return [inputs if p is first else fragment(p) + equals.get(p, "") for p in kept]

        keywords = declared(spec.kwonlyargs)
        star = [f"*{fragment(spec.vararg)}"] if spec.vararg else ["*"] if keywords else []
        rest = [f"**{fragment(spec.kwarg)}"] if spec.kwarg else []
        return ", ".join([*declared(signatures.positional(function)), *star, *keywords, *rest])

    def _inputs_name(self, inner: ast.AST) -> str:
        used = {name.id for name in inside(inner, ast.Name)} | {parameter.arg for parameter in inside(inner, ast.arg)}
        return naming.first_free(["inputs", "tensors"], lambda name: name in used or name in self._layer.entries)

    def _with_dtype(self, capture: Capture, value: str) -> str:
        """Keras 3 works out a `Lambda`'s output shape by calling it on floats, whatever its inputs are."""
        dtype, call = _dtypes.of_tensor(capture.tensor), self._layer.call
        if dtype is None or not re.fullmatch(r"u?int\d+|bool", dtype) or signatures.argument(call, 1, "output_shape"):
            return value
        return f"{spelling.spell(self._editor, 'tensorflow.cast', call)}({value}, {style_of(call).string(dtype)})"

    def _around_maker(self, maker: ast.Call) -> str:
        """For `partial(f, tensor)`, and for `make_f(tensor)` where that does nothing but return a function."""
        is_partial = inference.callee(maker) == "functools.partial"
        makers = [value.node for value in inference.values_of(maker.func) if isinstance(value, Closure)]
        if not is_partial and not (makers and all(map(_only_defines, makers))):
            raise NoFix("function-maker-has-effects", f"`{code(maker.func)}` would have to run on each call")
        inputs = self._inputs_name(maker)
        values: dict[ast.AST, str] = {
            capture.tensor: self._with_dtype(capture, f"{inputs}[{position}]")
            for position, capture in enumerate(self._layer.captures, 1)
        }
        bound = {node: text for node, text in values.items() if node in signatures.arguments(maker)}
        passed = [f"{c.name}={values[c.tensor]}" for c in self._layer.captures if c.tensor not in bound]
        parameters, forwarded = self._constants(None)
        if is_partial:
            given = [bound.get(node) or fragment(node) for node in maker.args[1:]]
            named = [fragment(k, {k.value: bound[k.value]} if k.value in bound else {}) for k in maker.keywords]
            target, arguments = fragments.operand(maker.args[0]), [*given, f"{inputs}[0]", *named]
        else:
            target, arguments = fragment(maker, bound), [f"{inputs}[0]"]
        held = _early_bound([n for n in inside(maker, ast.Name) if not any(n is t or t in ancestors(n) for t in bound)])
        declared = ", ".join([inputs, *_ordered(parameters, held)])
        return f"lambda {declared}: {target}({', '.join([*arguments, *passed, *forwarded])})"

    def _constants(self, function: Function | None) -> tuple[list[str], list[str]]:
        """Parameters for what stays in `arguments`, and the arguments that pass them on."""
        layer = self._layer
        moved = {capture.name for capture in layer.captures}
        names = [name for name in layer.entries if name not in moved]
        parameters, forwarded = list(names), [f"{name}={name}" for name in names]
        # Keras passes `training` only to a function that names it.
        if function and "training" not in names and "training" in [p.arg for p in signatures.named(function)]:
            parameters, forwarded = [*parameters, "training=None"], [*forwarded, "training=training"]
        given = signatures.argument(layer.call, 3, "arguments")
        written = layer.arguments and (
            layer.arguments.values if isinstance(layer.arguments, ast.Dict) else signatures.arguments(layer.arguments)
        )
        if given and (
            len(written or ()) != len(layer.entries) or len(inference.values_of(given)) > 1 or not layer.entries
        ):
            parameters, forwarded = [*parameters, "**kwargs"], [*forwarded, "**kwargs"]
        return parameters, forwarded

    def _adapter(self, function: Function | None) -> str:
        """A function that takes the list apart and calls the old one, whose other callers need its signature."""
        layer, at = self._layer, self._layer.call
        target, inputs = fragments.operand(layer.function), self._inputs_name(layer.function)
        parameters, forwarded = self._constants(function)
        roots = inside(layer.function, ast.Name)
        tree = module_of(at).tree
        if any(owner_of(binding) is not tree for name in roots for binding in bindings_of(name)) or _early_bound(roots):
            passed = [f"{c.name}={self._with_dtype(c, f'{inputs}[{i}]')}" for i, c in enumerate(layer.captures, 1)]
            arguments = ", ".join([f"{inputs}[0]", *passed, *forwarded])
            return f"lambda {', '.join([inputs, *_ordered(parameters, _early_bound(roots))])}: {target}({arguments})"
        taken = {inputs, *layer.entries, *(name.id for name in roots), *(capture.name for capture in layer.captures)}
        first = naming.first_free(
            [self._own_parameters(function)[0].arg if function else "x", "value"], taken.__contains__
        )
        passed = [f"{capture.name}={self._with_dtype(capture, capture.name)}" for capture in layer.captures]
        unit = style_of(at).indent
        body = [
            f"{', '.join([first, *(capture.name for capture in layer.captures)])} = {inputs}",
            "return " + fragments.call(target, [first, *passed, *forwarded], at, lead=f"{unit}return "),
        ]
        meaning = (tuple(parameters), *body)
        name = naming.lasting(at, f"{last_name(layer.function) or 'lambda'}_inputs", meaning=meaning)
        definition = fragments.block(f"def {name}({', '.join([inputs, *parameters])}):", body, at)
        # Keras 3 reloads a named function only if it is registered.
        registration.define(self._editor, at, name, definition, spelling.externals(at.func))
        return name


_INERT = {"register_keras_serializable", "staticmethod"}


def _is_offered(function: Def) -> bool:
    module = module_of(function)
    is_public = not function.name.startswith("_") and function_of(function) is None
    return is_public and module.index.exists(module.path.parent / "__init__.py")


def _only_defines(function: Function) -> bool:
    if isinstance(function, ast.Lambda):
        return isinstance(function.body, ast.Lambda)
    body = function.body[ast.get_docstring(function) is not None :]
    return all(isinstance(s, Def) or isinstance(getattr(s, "value", None), ast.Name | ast.Lambda) for s in body)


def _early_bound(names: list[ast.Name]) -> list[str]:
    """`name=name` for each variable that could change before a lambda that reads it runs."""

    def may_change(name: ast.Name) -> bool:
        bindings = [binding for binding in bindings_of(name) if isinstance(binding, ast.Name)]
        in_loop = any(isinstance(a, Loop | ast.comprehension) for b in bindings for a in ancestors(b))
        return in_loop or any(len(bindings_in(owner_of(binding), name.id)) > 1 for binding in bindings)

    return [f"{name}={name}" for name in dict.fromkeys(n.id for n in names if not is_stored(n) and may_change(n))]


def _ordered(parameters: list[str], held: list[str]) -> list[str]:
    plain = [parameter for parameter in parameters if not parameter.startswith("**")]
    return [*plain, *(each for each in held if each.partition("=")[0] not in plain), *parameters[len(plain) :]]
