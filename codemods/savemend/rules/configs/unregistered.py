"""A custom class or function goes into a saved model, and Keras has no way to find it again.

A file holds only the name of a custom layer, model, loss, metric, activation or text standardizer. Unless that is
registered, or passed in `custom_objects`, the load fails on Keras 2 and Keras 3.

Before:

    def quartic_error(y_true, y_pred):
        return (y_true - y_pred) ** 4

After:

    @keras.utils.register_keras_serializable(package="zoo.losses")
    def quartic_error(y_true, y_pred):
        return (y_true - y_pred) ** 4

The package is the module's name, because two objects under one name load the wrong one without a word. A lambda, or a
local function, moves to the top level first. Whatever loads the model must import that module, so a load
of what another script or notebook saved with its own classes is reported.

The fix is safe: older files, and loaders that pass `custom_objects`, go on working. It is unsafe where code reads class
names out of configs, or where a decorator or a metaclass from elsewhere may register the object too. There is no
finding if every loader already passes the object, and no fix for a function that uses the variables around it,
or for an activation with the name of one of Keras's.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import registration
from savemend.editing.editor import Editor, span_of
from savemend.errors import NoFix
from savemend.facts import objects, registry
from savemend.facts.saving import fate, files
from savemend.inference.values import External
from savemend.rules import AtLoad, Fault, declined, quoted
from savemend.rules.configs import _functions, _script_classes, _unseen_classes
from savemend.rules.configs._functions import Saved
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import scope_of
from savemend.syntax.tree import Def, module_of, statement_of

GROUP = "reload"
AT_LOAD = AtLoad.FILE_RAISES
_EFFECT = "is saved by its name and isn't registered, so the model fails to load on Keras 2 and Keras 3."
_BY_HAND = "Pass it in `custom_objects` at each load, or make it a registered class with a config."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(_needs_registering, module.all(ast.ClassDef)):
        yield Fault(cls, f"`{cls.name}` {_EFFECT}", _BY_HAND, partial(_fix_class, cls))
    for saved in _functions.unregistered(module):
        name = f"`{saved.function.node.name}`" if isinstance(saved.function.node, Def) else "This lambda"
        yield Fault(saved.node, f"{name} {_EFFECT}", _BY_HAND, partial(_fix_function, saved), [saved.function.node])
    for saved in _functions.named_like_built_ins(module):
        message = "Keras has an activation of this name, so a saved model may load with Keras's own, without a word."
        no_fix = declined("activation-has-built-in-name", "to register it doesn't help on every Keras")
        by_hand = "Give the function another name, or use Keras's if it computes the same."
        yield Fault(saved.node, message, by_hand, no_fix, [saved.function.node], AtLoad.FILE_WRONG)
    for given, cls in _functions.plain_callables(module):
        message = f"`{cls.name}` is a plain class with no config, so a save of the whole model fails."
        no_fix = declined("callable-is-plain-class", "Keras's base class would change how it is called")
        yield Fault(given, message, "Make it a registered subclass of Keras's base class, with a config.", no_fix)
    for load, unseen in _script_classes.unseen_classes(module):
        names, script = quoted(cls.name for cls in unseen), module_of(unseen[0]).path.name
        message = f"This model needs {names}, which only {script} registers, so the load fails on Keras 2 and Keras 3."
        no_fix = declined("class-only-in-script", f"to import {script} would run it")
        yield Fault(load, message, "Define each class in a module that both files import.", no_fix, unseen)
    for load, needed in _unseen_classes.in_module(module):
        message = f"This load can't find {quoted(cls.name for cls in needed)}."
        by_hand, lend = (
            "Import each class, and pass it in `custom_objects`.",
            partial(_unseen_classes.lend, load, needed),
        )
        yield Fault(load, message, by_hand, lend, at_load=AtLoad.RAISES)


def _needs_registering(cls: ast.ClassDef) -> bool:
    sort, index = objects.sort_of(cls), module_of(cls).index
    if sort is None or registry.is_registered(cls) or not (sort.is_compiled_in or files.rebuilds_from_configs(index)):
        return False
    return fate.is_deserialised(cls) and not files.is_provided(index, cls.name, only_for_compile=sort.is_compiled_in)


def _fix_class(cls: ast.ClassDef, editor: Editor) -> str:
    editor.reach = "nowhere"
    return _register(editor, cls)


def _register(editor: Editor, definition: Def | ast.ClassDef, like: set[External] | None = None) -> str:
    registration.register(editor, definition, like)
    summary = f"Registers `{definition.name}`."
    if other := registry.may_be_registered_by(definition):
        editor.safety = "unsafe"
        summary += f" If {other} registers it already, that changes its name."
    if isinstance(definition, ast.ClassDef) and (reader := registry.reader_of_class_names(module_of(definition).index)):
        editor.safety = "unsafe"
        summary += f" Its `class_name` in a config may gain the package, and {reader} reads that."
    return summary


def _fix_function(saved: Saved, editor: Editor) -> str:
    function = saved.function.node
    editor.witness = span_of(statement_of(saved.node))
    if saved.function.receiver or isinstance(scope_of(function), ast.ClassDef):
        raise NoFix("function-is-method", "it is a method")
    if "function" in signatures.decorators(function):
        raise NoFix("function-is-tf-function", "Keras can't write a `tf.function` by its name")
    if isinstance(function, Def) and isinstance(scope_of(function), ast.Module):
        return _register(editor, function, saved.like)
    if isinstance(function, ast.Lambda) and saved.role.endswith("metrics"):
        editor.safety = "unsafe"
    name = registration.hoist(editor, function, _functions.name_for(saved), saved.like)
    caveat = " The metric's name in logs changes with it." if editor.safety == "unsafe" else ""
    return f"Moves it to the top level as `{name}`, and registers it.{caveat}"
