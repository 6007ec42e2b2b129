"""Replaces TensorFlow's private initializers by Keras's, which draw from the same distribution."""

import ast
from collections.abc import Sequence

from savemend import inference
from savemend.catalog.functions import OLD_DEFAULTS, PARAMETERS
from savemend.catalog.old_paths import PUBLIC
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import containers
from savemend.rules.api import _stale_names
from savemend.rules.api._call_changes import CallEdit
from savemend.rules.api._import_lines import ImportLines
from savemend.rules.api._old_initializers import Initializer
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, reads_of
from savemend.syntax.tree import call_of, literal, parent, statement_of


def rewrite(found: Sequence[Initializer], editor: Editor) -> str:
    for each in found:
        _require_counterpart(each)
    lines = ImportLines(editor)
    roots = {_stale_names.root_of(each.node) for each in found}
    for alias in {binding for root in roots for binding in bindings_of(root) if isinstance(binding, ast.alias)}:
        is_plain = isinstance(parent(statement_of(alias)), ast.Module) and not _stale_names.binds_root(alias)
        if is_plain and roots.issuperset(reads_of(alias)) and not _stale_names.is_exported(alias):
            lines.change(alias)
    for each in found:
        maker = lines.spell(f"{PUBLIC}.initializers.{each.successor}", each.node, any_keras=True)
        defaults = OLD_DEFAULTS.get(each.successor, {}) if each.is_first_version else {}
        if call := call_of(each.node):
            given = signatures.bind(call, PARAMETERS[each.successor]) or {}
            added = {name: value for name, value in defaults.items() if name not in given}
            CallEdit(call, maker, added=added).apply(editor)
        else:
            editor.replace(each.node, f"{maker}({', '.join(f'{name}={value}' for name, value in defaults.items())})")
    lines.write()
    editor.safety = "unsafe"
    return "Uses Keras's initializers, with the same distributions. A seed gives other numbers than before."


def can_move(initializer: Initializer) -> bool:
    try:
        _require_counterpart(initializer)
    except NoFix:
        return False
    return True


def _require_counterpart(initializer: Initializer) -> None:
    name, call = initializer.successor, call_of(initializer.node)
    if not name:
        raise NoFix("initializer-has-no-counterpart", "Keras has no such initializer")
    given = signatures.bind(call, PARAMETERS[name]) if call else {}
    if (
        given is None
        or given.keys() - set(PARAMETERS[name])
        or ("maxval" in given and literal(given["maxval"]) is None)
    ):
        raise NoFix("counterpart-takes-other-arguments", f"Keras's `{name}` may not take these arguments")
    values = inference.values_of(given["value"]) if "value" in given else ()
    if any(containers.is_container(value) or getattr(value, "callee", "").startswith("numpy.") for value in values):
        raise NoFix("constant-is-reshaped", "TensorFlow reshapes the values to fit, and Keras broadcasts them")
