"""The entries of a config that don't come back from a file as the argument that they stand for."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts import constructors, forms
from savemend.facts.forms import Form
from savemend.facts.saving import files
from savemend.inference import classes, uses
from savemend.inference.uses import Role
from savemend.rules.configs._config_reading import Config
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import call_of, inside, is_stored, last_name, literal, module_of, parent

# Keras turns the dict that it writes for these back into the object, if it is handed the dict.
_READ_BY_KERAS = (Form.FUNCTION, Form.OBJECT)
# A SavedModel brings these back by itself.
_REVIVED = (Form.LAYER, Form.LAYERS, Form.OBJECT)
_CONVERSIONS = frozenset(f"builtins.{name}" for name in ("bool", "float", "int", "len", "str"))
_PLAIN_TYPES = words("List Optional Sequence Tuple Union bool float int list str tuple typing")


class BadValue(NamedTuple):
    key: str
    node: ast.expr
    parameter: ast.arg
    form: Form
    is_computed: bool  # whether the config holds something made from the argument, and not the argument


def bad_values(config: Config) -> Iterator[BadValue]:
    """The entries that would not come back from a file as the argument that they stand for."""
    for key, node in config.entries.items():
        parameter = config.parameters.get(key)
        if parameter is None or key in config.handled or not isinstance(node, ast.Attribute):
            continue
        if not classes.is_self_attribute(node):
            continue
        assigned = constructors.assignments(config.cls, node.attr)
        made = [value for value in assigned if not (isinstance(value, ast.Name) and bindings_of(value) == [parameter])]
        is_plain = _is_declared_plain(parameter)
        is_transformed = len(assigned) == 1 and constructors.is_transformed(assigned[0], parameter)
        references = classes.references(config.cls, node.attr)
        is_transformed = is_transformed or any(map(constructors.is_rescaled_in_build, references))
        is_changed = is_transformed or _is_replaced_in_build(node, config.cls)
        if is_plain and not is_changed and all(map(_is_made_of_plain_arguments, made)):
            continue
        if not config.users:
            return
        given = Form.PLAIN if is_plain else forms.form_of(constructors.values_of(parameter))
        # Keras 2 puts every config into a SavedModel, even though it can load one without them.
        if given is not Form.LAYER_CLASS and not config.is_read:
            continue
        is_converted = bool(made) and made == assigned and all(inference.callee(m) in _CONVERSIONS for m in made)
        if not is_changed and (is_converted or (given in _REVIVED and not _is_rebuilt(config))):
            continue
        held = forms.form_of(inference.values_of_any(assigned)) if made else given
        if is_changed or (given is Form.PLAIN and held in (Form.ARRAY, Form.TENSOR, Form.LAYER, Form.LAYERS)):
            yield BadValue(key, node, parameter, given if held is Form.PLAIN or is_transformed else held, True)
        elif given not in (Form.PLAIN, Form.OTHER) and (given not in _READ_BY_KERAS or _is_called(parameter)):
            yield BadValue(key, node, parameter, given, constructors.stored_as(parameter, config.cls) != node.attr)


def _is_rebuilt(config: Config) -> bool:
    return config.sort.is_compiled_in or files.rebuilds_from_configs(module_of(config.cls).index)


def _is_declared_plain(parameter: ast.arg) -> bool:
    """Following every setting back through its callers is what costs most, and a flag or a count needs none of it."""
    annotation = parameter.annotation
    named = [*inside(annotation, ast.Name), *inside(annotation, ast.Attribute)] if annotation else []
    is_annotated = bool(named) and all(last_name(part) in _PLAIN_TYPES for part in named)
    return is_annotated or isinstance(literal(constructors.default_of(parameter)), int | float)


def _is_made_of_plain_arguments(value: ast.expr) -> bool:
    """As `size**-0.5 if scale is None else scale` is."""
    sources = [bindings_of(name) for name in inside(value, ast.Name)]
    return all(len(each) == 1 and isinstance(each[0], ast.arg) and _is_declared_plain(each[0]) for each in sources)


def _is_replaced_in_build(read: ast.Attribute, cls: ast.ClassDef) -> bool:
    stores = (
        use for member in classes.lineage(cls) for use in classes.self_attributes(member, read.attr) if is_stored(use)
    )
    values = [getattr(parent(store), "value", store) for store in stores]
    return len(values) > 1 and any(last_name(getattr(value, "func", value)) == "add_weight" for value in values)


def _is_called(parameter: ast.arg) -> bool:
    return any(use.role is Role.USED and call_of(use.node) for use in uses.follow_binding(parameter, through_self=True))
