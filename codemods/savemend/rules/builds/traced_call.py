"""A layer's `call` counts on how Keras 2 traced it.

Keras 2 ran AutoGraph on every `call`, so a tensor could steer Python's `if`, `while` and `for`. Keras 3 doesn't, and
`fit`, `predict` and `export` raise. The usual advice, `@tf.function` on `call`, is a fault of its own where sublayers
get their weights inside it: they don't train, or the model reloads with other weights, without a word.

Before:

    def call(self, x):
        if tf.reduce_max(x) > 1:
            x = self.norm(x)

After:

    @tf.autograph.to_graph
    def call(self, x):
        if tf.reduce_max(x) > 1:
            x = self.norm(x)

Such a `@tf.function` is replaced in the same way. Both fixes run on both generations, and are unsafe:
`to_graph` needs the source at import, and eager calls get slower without `tf.function`. `len(tf.shape(x))` becomes
`len(x.shape)`, which needs a known rank. There is no fix for syntax that AutoGraph refuses, such as `for ... else`.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import fragments, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import classes
from savemend.project import search, vintage
from savemend.project.index import Index, per_run
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.builds import _build_methods, _control_flow
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, call_of, inside, is_stored, literal, module_of, parent

GROUP = "keras3"
AT_LOAD = AtLoad.WRONG
_CONVERTER = "tensorflow.autograph.to_graph"


def check(module: Module) -> Iterator[Fault]:
    ranks: set[ast.Call] = set()
    for cls in module.all(ast.ClassDef) if not vintage.has_keras_3_code(module.index) else ():
        forward = classes.own_method(cls, "call")
        if not (forward and classes.is_layer(cls)):
            continue
        decorators = {inference.imported_name(getattr(node, "func", node)): node for node in forward.decorator_list}
        if tracer := decorators.get("tensorflow.function"):
            if names := _build_methods.unbuilt(classes.find_method(cls, "build"), cls):
                message = f"On Keras 3, the weights of {quoted(names)} are made inside this, and don't train or reload."
                yield Fault(tracer, message, "Build the sublayers in `build`.", partial(_untrace, forward, tracer))
        elif _CONVERTER not in decorators and not _runs_eagerly(module.index):
            if tensors := _control_flow.on_tensors(forward):
                message = "A tensor steers Python here, and Keras 3 doesn't convert that, so tracing the layer raises."
                yield Fault(
                    tensors[0],
                    message,
                    "Use `tf.cond` or `tf.while_loop`.",
                    partial(_convert, forward),
                    at_load=AtLoad.NOTHING,
                )
            else:
                ranks.update(_control_flow.ranks(forward))
    for rank in ranks:
        message = "Keras 3 doesn't convert `len` of a tensor, so tracing the layer raises."
        yield Fault(rank, message, "Use `len(x.shape)`.", partial(_read_rank, rank), at_load=AtLoad.NOTHING)


@per_run
def _runs_eagerly(index: Index) -> bool:
    settings = [*search.keywords(index, "run_eagerly"), *map(parent, search.stores(index, "run_eagerly"))]
    is_set = any(literal(getattr(setting, "value", None)) is True for setting in settings)
    return is_set or bool(index.reading("run_functions_eagerly", "experimental_run_functions_eagerly"))


def _is_used_as_trace(method: ast.Attribute) -> bool:
    """Whether this `x.call` is asked for a concrete function, or is handed on as one."""
    return not call_of(method) and not is_stored(method)


def _convert(forward: Def, editor: Editor) -> str:
    if forward.decorator_list:
        raise NoFix("call-has-own-decorator", "`call` has a decorator of its own")
    _control_flow.require_convertible(forward)
    editor.decorate(forward, f"@{spelling.spell(editor, _CONVERTER, forward)}")
    editor.safety = "unsafe"
    return "Has AutoGraph convert `call`, which then needs its source when it is imported."


def _untrace(forward: Def, tracer: ast.expr, editor: Editor) -> str:
    uses_trace = any(map(_is_used_as_trace, search.attributes(module_of(forward).index, "call")))
    is_compiled = any(keyword.arg == "jit_compile" for keyword in inside(tracer, ast.keyword))
    if uses_trace or is_compiled or len(forward.decorator_list) > 1:
        raise NoFix("call-must-stay-traced", "the program may need `call` to be a `tf.function`")
    _control_flow.require_convertible(forward)
    # Helpers in other files may count on AutoGraph too.
    editor.replace(tracer, spelling.spell(editor, _CONVERTER, forward))
    editor.safety = "unsafe"
    return "Has AutoGraph convert `call` without tracing it. `fit` and `predict` still do, but an eager call is slower."


def _read_rank(rank: ast.Call, editor: Editor) -> str:
    shape = rank.args[0]
    assert isinstance(shape, ast.Call)
    editor.replace(shape, f"{fragments.operand(shape.args[0])}.shape")
    editor.safety = "unsafe"
    return "Reads the rank from the static shape, which fails where the rank is unknown."
