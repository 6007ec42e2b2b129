"""Code that writes an argument into a config, and code that reads it back."""

import ast
from typing import NamedTuple

from savemend.editing import spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import constructors, forms
from savemend.facts.forms import Form
from savemend.facts.saving import files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes
from savemend.inference.values import External, Values
from savemend.syntax.tree import module_of


class Codec(NamedTuple):
    """Each is a template with `{0}` for the value."""

    write: str = "{0}"
    read: str | None = None


def for_parameter(editor: Editor, parameter: ast.arg, cls: ast.ClassDef) -> Codec:
    form, values = forms.form_of_parameter(parameter), constructors.values_of(parameter)
    codec = _codec(editor, parameter.arg, form, values, cls, classes.external_bases(cls))
    return codec if form is Form.UNSEEN else _allowing_none(codec, values)


def for_values(editor: Editor, name: str, values: Values, at: ast.AST, like: set[External] | None) -> Codec:
    """`at` is where the code will stand, and `like` the Keras that it must use."""
    like = like or (classes.external_bases(at) if isinstance(at, ast.ClassDef) else None)
    return _allowing_none(_codec(editor, name, forms.form_of(values), values, at, like), values)


def _allowing_none(codec: Codec, values: Values) -> Codec:
    if codec.read is None or not forms.may_be_none(values):
        return codec
    return Codec(*(f"None if {{0}} is None else {template}" for template in codec))


def _codec(editor: Editor, name: str, form: Form, values: Values, at: ast.AST, like: set[External] | None) -> Codec:
    def spell(canonical: str) -> str:
        return spelling.spell(editor, canonical, at, like)

    index = module_of(at).index
    match form:
        case Form.PLAIN:
            return Codec()
        case Form.LAYER if files.may_use(index, FileKind.H5) and not files.may_use(index, FileKind.KERAS):
            # Keras 2 can't read a custom layer back from `.h5` unless it wrote the layer itself.
            return Codec(read=f"{spell('keras.layers.deserialize')}({{0}}) if isinstance({{0}}, dict) else {{0}}")
        case Form.LAYER:
            return Codec(f"{spell('keras.layers.serialize')}({{0}})", f"{spell('keras.layers.deserialize')}({{0}})")
        case Form.LAYERS:
            return Codec(*(f"[{spell(f'keras.layers.{way}')}(layer) for layer in {{0}}]" for way in _BOTH_WAYS))
        case Form.FUNCTION:
            get = spell("keras.activations.get")
            return Codec(f"{spell('keras.activations.serialize')}({get}({{0}}))", f"{get}({{0}})")
        case Form.TENSORFLOW_FUNCTION:
            # Keras 3 can't find a TensorFlow function again, but it has its own of the same name.
            return Codec(
                f"getattr({{0}}, {style_of(at).string('__name__')}, {{0}})", f"{spell('keras.activations.get')}({{0}})"
            )
        case Form.LAYER_CLASS:
            finder = (
                f"{spell('keras.utils.get_registered_object')}({{0}}, module_objects=vars({spell('keras.layers')}))"
            )
            return Codec(f"{spell('keras.utils.get_registered_name')}({{0}})", finder)
        case Form.ARRAY | Form.TENSOR:
            editor.safety = "unsafe"
            maker = spell("numpy.array" if form is Form.ARRAY else "tensorflow.constant")
            return Codec(f"{spell('numpy.asarray')}({{0}}).tolist()", f"{maker}({{0}})")
        case Form.UNSEEN:
            editor.safety = "unsafe"
            return Codec(*(f"{spell(f'keras.utils.{way}_keras_object')}({{0}})" for way in _BOTH_WAYS))
        case Form.OBJECT if sort := forms.sort_among(values):
            if sort.module.endswith("schedules"):
                return Codec(*(f"{spell(f'{sort.module}.{way}')}({{0}})" for way in _BOTH_WAYS))
            get = spell(f"{sort.module}.get")
            return Codec(f"{spell(f'{sort.module}.serialize')}({get}({{0}}))", f"{get}({{0}})")
    raise NoFix("argument-cannot-be-written", f"`{name}` may be {Form.OTHER.value}")


_BOTH_WAYS = ("serialize", "deserialize")
