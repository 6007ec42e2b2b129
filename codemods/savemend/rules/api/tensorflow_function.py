"""A layer's config holds one of TensorFlow's functions or initializers.

Keras 3 builds, trains and saves such a model, and then can't load it. It also no longer takes the name of a layer, such
as `"LeakyReLU"`, or of a custom object, for an activation.

Before:

    keras.layers.Dense(8, activation=tf.nn.relu6, bias_initializer=tf.ones_initializer())

After:

    keras.layers.Dense(8, activation="relu6", bias_initializer=keras.initializers.Ones())

A function that Keras has no counterpart of gets a registered wrapper. A layer that its parent's `__init__` makes is
never loaded from a config, and is no finding. Nor is one in a project that saves no whole model, unless you ask.

The fix is safe, and runs on both generations. One of Keras's random initializers repeats its values, so each layer gets
its own. There is no fix where that can't be arranged, or where the code compares the function with another.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import functions
from savemend.editing import argument_lists, backends, fragments, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts.saving import files
from savemend.inference import containers
from savemend.inference.values import External
from savemend.rules import AtLoad, Fault
from savemend.rules.api import _tensorflow_functions as known
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, function_of, reads_of
from savemend.syntax.tree import code, literal, module_of, parent, statement_in

GROUP = "keras3"
AT_LOAD = AtLoad.FILE_RAISES
_BY_HAND = "Use Keras's own activation or initializer, or a registered function of yours."


def check(module: Module) -> Iterator[Fault]:
    index = module.index
    is_saved = index.presumes_saves or index.is_asked("tensorflow-function") or files.uses_whole_model_files(index)
    for node, name in known.mentions(module) if is_saved else ():
        if known.goes_into_config(node):
            message = f"Keras 3 saves TensorFlow's `{name}` in the model's config, and then fails to load it."
            fix = _fix_initializer if name in functions.INITIALIZERS else _fix_activation
            yield Fault(node, message, _BY_HAND, partial(fix, node, name))
    for text in (
        c for c in module.all(ast.Constant) if c.value in functions.LAYERS_AS_ACTIVATIONS and known.is_setting(c)
    ):
        call = signatures.call_passing(text)
        if call and inference.callee(call).startswith("keras.layers."):
            message = "Keras 3 doesn't take a layer's name for an activation, and raises."
            yield Fault(text, message, _BY_HAND, partial(_fix_layer_name, text, call))
    for text in known.custom_names(module):
        message = "Keras 3 doesn't look for an activation's name among the custom objects, and raises."
        yield Fault(text, message, "Pass the function itself.", partial(_fix_custom_name, text))


def _fix_custom_name(text: ast.Constant, editor: Editor) -> str:
    editor.surround(text, f"{backends.spell_keras(editor, 'keras.utils.get_custom_objects', text)}()[", "]")
    return "Looks it up there."


def _fix_activation(node: ast.expr, name: str, editor: Editor) -> str:
    if known.is_told_apart(node):
        raise NoFix("activation-is-compared", "the code compares it with another function, or reads its name")
    if not known.is_only_called_plainly(node):
        raise NoFix("activation-called-with-options", "it is also called with arguments that a stand-in may not take")
    if name not in functions.ACTIVATIONS:
        return _wrap(node, name, f"{code(node)}(x)", None, editor)
    own = functions.ACTIVATIONS[name]
    string, call = style_of(node).string(own), signatures.call_passing(node)
    if call and inference.callee(call).startswith("keras.layers."):
        editor.replace(node, string)
    elif own in functions.BY_NAME_ONLY:
        editor.replace(node, f"{spelling.spell(editor, 'keras.activations.get', node)}({string})")
    else:
        editor.replace(node, spelling.spell(editor, f"keras.activations.{own}", node))
    return f"Uses Keras's `{own}`."


def _wrap(node: ast.expr, name: str, result: str, like: set[External] | None, editor: Editor) -> str:
    wrapper = naming.lasting(node, f"{name}_activation", meaning=result)
    registration.define(editor, node, wrapper, fragments.block(f"def {wrapper}(x):", [f"return {result}"], node), like)
    editor.replace(node, wrapper)
    return f"Wraps it in a registered function, `{wrapper}`."


def _fix_initializer_class(node: ast.expr, name: str, editor: Editor) -> str:
    cls, added = functions.INITIALIZERS[name][0], _old_defaults(node, name, set())
    own = spelling.spell(editor, f"keras.initializers.{cls}", node)
    if known.serves_once(node):
        editor.replace(node, f"{own}({', '.join(added)})")
    elif known.is_only_a_setting(node) and not added:
        editor.replace(node, own)  # each layer makes its own
    else:
        raise NoFix("initializer-class-is-handed-on", f"it is handed on, and Keras's `{cls}` may take other settings")
    return f"Uses Keras's `{cls}`."


def _fix_initializer(node: ast.expr, name: str, editor: Editor) -> str:
    if not isinstance(node, ast.Call):
        return _fix_initializer_class(node, name, editor)
    cls = functions.INITIALIZERS[name][0]
    added = _old_defaults(node.func, name, _given(node, cls))
    if cls in functions.FIXED_VALUES or known.serves_once(node):
        if added:
            editor.replace(node, _in_keras(node, cls, added, node, editor))
        else:
            editor.replace(node.func, spelling.spell(editor, f"keras.initializers.{cls}", node))
        return f"Uses Keras's `{cls}`, with the same distribution."
    _give_each_its_own(node, cls, added, editor)
    return f"Gives each layer a `{cls}` of its own, since one that is shared repeats its values."


def _given(maker: ast.Call, cls: str) -> set[str | None]:
    given = {keyword.arg for keyword in maker.keywords}
    if given & {"dtype", "verify_shape", None} or (cls == "Constant" and not _is_number(maker)):
        raise NoFix("initializer-arguments-differ", f"Keras's `{cls}` doesn't take these arguments")
    return given | set((("minval", "maxval") if cls == "RandomUniform" else ("mean", "stddev"))[: len(maker.args)])


def _old_defaults(cls: ast.expr, name: str, given: set[str | None]) -> list[str]:
    is_old = name.startswith("truncated") or any(".v1." in value.spelling for value in spelling.externals(cls))
    return [f"{key}={value}" for key, value in functions.INITIALIZERS[name][1].items() if is_old and key not in given]


def _in_keras(maker: ast.Call, cls: str, added: list[str], at: ast.expr, editor: Editor) -> str:
    arguments = argument_lists.changed_call(maker, {}, added).removeprefix(fragments.fragment(maker.func))
    return spelling.spell(editor, f"keras.initializers.{cls}", at) + arguments


def _give_each_its_own(maker: ast.Call, cls: str, added: list[str], editor: Editor) -> None:
    statement = parent(maker)
    target = statement.targets[0] if isinstance(statement, ast.Assign) and len(statement.targets) == 1 else None
    reads = reads_of(target) if isinstance(target, ast.Name) else []
    saved = list(filter(known.goes_into_config, reads))
    is_direct = saved and all(known.is_setting(read) and bindings_of(read) == [target] for read in saved)
    if not (is_direct and all(literal(given) is not ... for given in signatures.arguments(maker))):
        raise NoFix(
            "initializer-is-shared",
            f"several weights may share it, and one `{cls}` of Keras's would give them all the same values",
        )
    for read in saved:
        editor.replace(read, _in_keras(maker, cls, added, read, editor))
    module = module_of(maker)
    is_private = function_of(maker) or set(module.index.mentioning(reads[0].id)) <= {module.path}
    if isinstance(statement, ast.stmt) and saved == reads and is_private:
        editor.remove(statement)


def _is_number(maker: ast.Call) -> bool:
    """TensorFlow reshapes a list of values to fit, and Keras broadcasts it."""
    values = inference.values_of_any(signatures.arguments(maker))
    return not any(containers.is_container(v) or getattr(v, "callee", "").startswith("numpy.a") for v in values)


def _fix_layer_name(text: ast.Constant, call: ast.Call, editor: Editor) -> str:
    if own := functions.LAYERS_AS_ACTIVATIONS[str(text.value)]:
        editor.replace(text, style_of(text).string(own))
    elif text.value == "LeakyReLU":
        like = spelling.externals(call.func)
        # Before Keras 3.10, a layer that is an activation doesn't load.
        if module_of(text).index.oldest_keras_3 < (3, 10):
            relu = spelling.spell(editor, "keras.activations.relu", statement_in(module_of(text).tree, text), like)
            return _wrap(text, "leaky_relu", f"{relu}(x, 0.3)", like, editor)
        editor.replace(text, spelling.spell(editor, "keras.layers.LeakyReLU", text, like) + "()")
    else:
        raise NoFix("activation-has-weights", "it has weights, so it should be a layer of its own")
    return "Names the same activation in a way that both generations take."
