"""A shape is used as a `TensorShape`, and Keras 3 gives a tuple.

That holds for the shape that `build` and `compute_output_shape` are given, and for that of a symbolic tensor. At load,
`build` gets a list, so `isinstance(input_shape, list)` no longer tells one input from several. Symbolic tensors and
weights have also lost `get_shape()`. Tensors inside `call` are still TensorFlow's, and are no finding.

Before:

    def build(self, input_shape):
        leading = input_shape.as_list()[:-1]
        width = input_shape[-1].value

After:

    def build(self, input_shape):
        leading = list(input_shape)[:-1]
        width = input_shape[-1]

The fix is safe, and runs on both generations. There is none where it would bring TensorFlow into a file that may run
on any backend.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.editing import backends, fragments, spelling
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import objects, shapes, version_guards
from savemend.inference.values import Kind
from savemend.project import vintage
from savemend.rules import Fault
from savemend.syntax.module import Module
from savemend.syntax.scopes import reads_of, scope_of
from savemend.syntax.tree import ancestors, call_of, inside, last_name, literal, parent

GROUP = "keras3"
_BY_HAND = "Wrap the shape in `tf.TensorShape(...)`."
_TYPE_TESTS = ("builtins.isinstance", "builtins.type")
_BUILT_IN = {"as_list": "list", "ndims": "len", "rank": "len"}
_OTHERS = words(
    """assert_has_rank assert_is_compatible_with assert_is_fully_defined concatenate dims is_compatible_with
    is_fully_defined merge_with num_elements with_rank with_rank_at_least with_rank_at_most"""
)


def check(module: Module) -> Iterator[Fault]:
    for node, message, fix in (*_members(module), *_lost_methods(module), *_sums(module)):
        if not (version_guards.is_provided_for(node) or _follows_type_test(node)):
            yield Fault(node, message, _BY_HAND, fix)
    tests = [] if vintage.has_keras_3_code(module.index) else inference.calls_of(module, "builtins.isinstance")
    for test in filter(_mistakes_one_for_several, tests):
        message = "One shape passes this test too, as a tuple or at load as a list, and is taken for several."
        yield Fault(test, message, _BY_HAND, partial(_fix_test, test))


_Found = Iterator[tuple[ast.expr, str, Callable[[Editor], str]]]


def _follows_type_test(node: ast.expr) -> bool:
    tests = (above.test for above in ancestors(node) if isinstance(above, ast.If | ast.IfExp))
    asking = (t for t in tests if any(inference.callee(call) in _TYPE_TESTS for call in inside(t, ast.Call)))
    return any(last_name(part) in ("Dimension", "TensorShape", "int") for test in asking for part in ast.walk(test))


def _members(module: Module) -> _Found:
    for member in (found for name in (*_BUILT_IN, *_OTHERS, "value") for found in module.attributes(name)):
        is_dimension = isinstance(member.value, ast.Subscript | ast.Name) and not call_of(member)
        if (member.attr != "value" or is_dimension) and shapes.is_from_keras(member.value):
            message = f"On Keras 3 this shape is a plain tuple of numbers, so `.{member.attr}` raises."
            yield member, message, partial(_fix_member, member)


def _lost_methods(module: Module) -> _Found:
    for member in (*module.attributes("get_shape"), *module.attributes("_keras_shape")):
        is_read = call_of(member) if member.attr == "get_shape" else isinstance(member.ctx, ast.Load)
        if is_read and shapes.is_keras_object(member.value):
            yield member, f"On Keras 3 this has no `{member.attr}`.", partial(_fix_lost_method, member)


def _sums(module: Module) -> _Found:
    for total in (node for node in module.all(ast.BinOp) if isinstance(node.op, ast.Add)):
        for shape, other in (total.left, total.right), (total.right, total.left):
            is_part = isinstance(shape, ast.Subscript) and isinstance(shape.slice, ast.Slice)
            if _is_list(other) and (is_part or _is_whole(shape)) and shapes.is_from_keras(shape):
                yield shape, "On Keras 3 this shape is a tuple, so adding a list raises.", partial(_fix_sum, shape)


def _is_whole(shape: ast.expr) -> bool:
    return isinstance(shape, ast.Name | ast.Attribute) and inference.values_of(shape) == {Kind.SHAPE}


def _is_list(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_list(node.left) or _is_list(node.right)
    return isinstance(node, ast.List | ast.ListComp) or inference.callee(node) == "builtins.list"


def _mistakes_one_for_several(test: ast.Call) -> bool:
    """As in `if isinstance(input_shape, list): input_shape = input_shape[0]`."""
    parameter = shapes.parameter_of(test.args[0]) if len(test.args) == 2 else None
    choice = parent(test)
    if not (parameter and isinstance(choice, ast.If | ast.IfExp) and choice.test is test):
        return False
    classes = {last_name(node) for node in getattr(test.args[1], "elts", [test.args[1]])}
    is_in_build = getattr(scope_of(test), "name", None) == "build"
    if not classes <= {"list", "tuple"} or not (is_in_build or "tuple" in classes):
        return False
    items = (above for above in map(parent, reads_of(parameter)) if isinstance(above, ast.Subscript))
    if any(objects.word_called(parent(item)) == "isinstance" for item in items):
        return False
    branch = choice.body if isinstance(choice.body, list) else [choice.body]
    reads = [name for part in branch for name in inside(part, ast.Name) if name in reads_of(parameter)]
    return any(type(literal(getattr(parent(read), "slice", None))) is int or _is_unpacked(read) for read in reads)


def _is_unpacked(read: ast.Name) -> bool:
    above = parent(read)
    return isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple)


def _fix_member(member: ast.Attribute, editor: Editor) -> str:
    whole = call_of(member) or member
    if member.attr == "value" or (member.attr == "as_list" and _is_indexed(whole)):
        editor.replace(whole, fragments.operand(member.value))
    elif member.attr in _BUILT_IN:
        editor.replace(whole, f"{_BUILT_IN[member.attr]}({fragments.fragment(member.value)})")
    elif backends.may_be_any(member):
        raise NoFix("shape-method-needs-tensorflow", "only TensorFlow has it, and this file may run on any backend")
    else:
        editor.surround(member.value, f"{spelling.spell(editor, 'tensorflow.TensorShape', member)}(", ")")
    return "Spells it to suit a tuple, a list and a `TensorShape`."


def _is_indexed(shape: ast.expr) -> bool:
    above = parent(shape)
    return isinstance(above, ast.Subscript) and type(literal(above.slice)) is int


def _fix_lost_method(member: ast.Attribute, editor: Editor) -> str:
    shape = f"{fragments.operand(member.value)}.shape"
    editor.replace(call_of(member) or member, shape if member.attr == "get_shape" else f"tuple({shape})")
    return "Reads `.shape`."


def _fix_sum(shape: ast.expr, editor: Editor) -> str:
    editor.surround(shape, "list(", ")")
    return "Makes it a list."


def _fix_test(test: ast.Call, editor: Editor) -> str:
    # The first test stays, since a dict of shapes has no first item.
    has_length = f"hasattr({fragments.fragment(test.args[0])}[0], {style_of(test).string('__len__')})"
    editor.surround(test, "", f" and {has_length}")
    return "Also tests whether its first item is a shape."
