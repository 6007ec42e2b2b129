"""A layer's `call` counts on how Keras 2 passed `training` and `mask`.

Keras 3 doesn't fill in either one if it has no default. It doesn't put `training` into `**kwargs`, so a layer that
looks for it there never learns that it is training, and raises nothing. Where several inputs have no mask, it
passes a list of Nones instead of None, and where `call` gets a second tensor argument, it passes no mask at all. A
`call(self, *args)` leaves `build` without a shape.

Before:

    def call(self, inputs, training):
        return self.dropout(inputs, training=training)

After:

    def call(self, inputs, training=None):
        return self.dropout(inputs, training=training)

A parameter that every caller passes needs no default. In a project that is written for Keras 3, a missing default and
a `call(self, *args)` are findings only where the project is seen to apply the layer in a way that fails.

The fixes run on both generations. Adding a default is safe. Naming the input is unsafe, since callers must then pass
it. So is a fix that gives the layer its `training` or its mask back, since a model trained on Keras 3 changes.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import backends, fragments, members, naming
from savemend.editing.editor import LAST, Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts import applications, masks, objects
from savemend.inference import classes, kinds
from savemend.inference.values import Result
from savemend.project import vintage
from savemend.rules import Fault
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import Def, call_of, inside, is_stored, last_name, literal, module_of, parent, place

GROUP = "keras3"
_NAME = "call-parameter"
_BY_HAND = "Give `call` the parameters `training=None` and `mask=None`."


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef):
        forward = classes.own_method(cls, "call")
        if forward and len(signatures.positional(forward)) > 1 and classes.is_layer(cls):
            yield from _faults(cls, forward)
        elif forward and forward.args.vararg and classes.is_layer(cls) and _gets_no_shape(cls):
            message = "Keras 3 finds the input by its parameter's name, so it gives this layer's `build` no shape."
            yield Fault(forward.args.vararg, message, "Name the first parameter.", partial(_name_input, forward))


def _gets_no_shape(cls: ast.ClassDef) -> bool:
    if not _needs_its_shape(cls):
        return False
    return vintage.is_being_ported(module_of(cls).index, _NAME) or any(call.args for call in applications.seen(cls))


def _needs_its_shape(cls: ast.ClassDef) -> bool:
    build = classes.find_method(cls, "build")
    if build:
        return any(map(reads_of, signatures.positional(build)[1:2]))
    bases = {base.name for base in classes.external_bases(cls)} - {frameworks.LAYER}
    return any(name.startswith("keras.layers.") and kinds.is_weighted_layer(Result(name, None)) for name in bases)


def _name_input(forward: Def, editor: Editor) -> str:
    assert forward.args.vararg
    spread = [parent(read) for read in reads_of(forward.args.vararg)]
    name = naming.local(forward.body[0], "inputs")
    for each in spread:
        if not isinstance(each, ast.Starred):
            raise NoFix("star-arguments-are-inspected", "`call` does more with its arguments than pass them on")
        editor.surround(each, f"{name}, ", "")
    editor.append_item(signatures.positional(forward)[0], name, on_new_line=False)
    editor.safety = "unsafe"
    return f"Names the first of them. Every caller must then pass `{name}`."


def _faults(cls: ast.ClassDef, forward: Def) -> Iterator[Fault]:
    parameters = {parameter.arg: parameter for parameter in signatures.named(forward)[2:]}
    # A recurrent layer passes `training` to its cell itself.
    is_cell = objects.is_cell(cls)
    bare = [
        p for name, p in parameters.items() if name in ("training", "mask") and p not in signatures.defaults(forward)
    ]
    if not is_cell and (unfilled := [p for p in bare if _may_be_left_out(cls, forward, p)]):
        message = f"Keras 3 doesn't fill in `{unfilled[0].arg}` when it has no default, so applying the layer raises."
        yield Fault(unfilled[0], message, _BY_HAND, partial(_add_defaults, forward, unfilled))
    if "training" not in parameters and (lookups := _lookups_of_training(forward)):
        message = "Keras 3 doesn't put `training` into `**kwargs`, so this layer never learns that it is training."
        yield Fault(lookups[0], message, _BY_HAND, partial(_add_parameter, forward, lookups))
    if "mask" in parameters and _may_lose_mask(forward, parameters["mask"]):
        message = "Keras 3 silently passes no mask to a layer that is given a second tensor, or a keyword that is None."
        yield Fault(parameters["mask"], message, "Pass the mask yourself.", partial(_fetch_mask, forward))
    elif "mask" in parameters and _trips_over_nones(forward, parameters["mask"]):
        message = "Where no input has a mask, Keras 3 passes a list of Nones, which this layer takes for masks."
        by_hand = "Test each item of the mask for None."
        yield Fault(parameters["mask"], message, by_hand, partial(_drop_empty_masks, forward, parameters["mask"]))


def _may_be_left_out(cls: ast.ClassDef, forward: Def, parameter: ast.arg) -> bool:
    if vintage.is_being_ported(module_of(forward).index, _NAME):
        return not applications.is_always_given(forward, parameter)
    return any(
        applications.is_stacking(call)
        or not (signatures.passed_for(parameter, forward, call, True) or signatures.has_splat(call))
        for call in applications.seen(cls)
    )


def _trips_over_nones(forward: Def, mask: ast.arg) -> bool:
    items = masks.trusted_items(forward, mask)
    is_ported = vintage.is_being_ported(module_of(forward).index, _NAME)
    return bool(items) and (is_ported or any(map(masks.raises_on_none, items)))


def _may_lose_mask(forward: Def, mask: ast.arg) -> bool:
    is_old = vintage.is_for_keras_2(module_of(forward).index)
    return is_old and masks.may_not_arrive(forward, mask) and not applications.is_always_given(forward, mask)


def _fetch_mask(forward: Def, editor: Editor) -> str:
    inputs, key = signatures.positional(forward)[1].arg, style_of(forward).string("_keras_mask")
    header, body = "if mask is None:", f"mask = getattr({inputs}, {key}, None)"
    if masks.takes_several(forward):
        item = naming.local(forward.body[0], "item")
        header = f"if mask is None and any(getattr({item}, {key}, None) is not None for {item} in {inputs}):"
        body = f"mask = [getattr({item}, {key}, None) for {item} in {inputs}]"
    members.add_at_start(editor, forward, fragments.block(header, [body], forward), LAST // 2)
    editor.safety = "unsafe"
    return "Takes the mask from the input, as Keras 2 did. A model trained on Keras 3 changes."


def _lookups_of_training(forward: Def) -> list[ast.expr]:
    found: list[ast.expr] = []
    for read in reads_of(forward.args.kwarg) if forward.args.kwarg else ():
        above = parent(read)
        call = call_of(above) if isinstance(above, ast.Attribute) and above.attr in ("get", "pop") else None
        if call and call.args and literal(call.args[0]) == "training":
            found.append(call)
        elif isinstance(above, ast.Subscript) and literal(above.slice) == "training" and not is_stored(above):
            found.append(above)
    return found


def _add_defaults(forward: Def, unfilled: list[ast.arg], editor: Editor) -> str:
    # Python wants a default on every positional parameter after one that has it.
    later = [p for p in signatures.positional(forward) if place(p) > place(unfilled[0])]
    for parameter in {*unfilled, *later} - signatures.defaults(forward).keys():
        default = "False" if parameter.annotation and ast.unparse(parameter.annotation) == "bool" else "None"
        editor.surround(parameter, "", f" = {default}" if parameter.annotation else f"={default}")
    return "Gives it a default."


def _add_parameter(forward: Def, lookups: list[ast.expr], editor: Editor) -> str:
    defaults = {fragments.fragment(node) for lookup in lookups for node in getattr(lookup, "args", [])[1:]}
    is_plain = all(literal(node) is not ... for lookup in lookups for node in getattr(lookup, "args", []))
    mentions = [node for node in inside(forward, ast.Constant) if node.value == "training"]
    copies = [lookup for lookup in lookups if _is_assigned_to_training(lookup)]
    others = [name for name in inside(forward, ast.Name) if name.id == "training" and is_stored(name)]
    if len(defaults) > 1 or not is_plain or len(mentions) > len(lookups) or len(others) > len(copies):
        raise NoFix("training-has-other-uses", "`call` uses `training` in other ways too")
    last = max([*signatures.named(forward), *filter(None, [forward.args.vararg])], key=place)
    is_one_to_a_line = forward.args.kwarg is not None and forward.args.kwarg.lineno > last.lineno
    end: ast.AST = signatures.defaults(forward).get(last, last)
    editor.append_item(end, f"training={min(defaults, default='None')}", on_new_line=is_one_to_a_line)
    for lookup in lookups:
        statement = parent(lookup)
        if isinstance(statement, ast.stmt) and (lookup in copies or isinstance(statement, ast.Expr)):
            editor.remove(statement)
        else:
            editor.replace(lookup, "training")
    if not any(last_name(getattr(lookup, "func", lookup)) == "pop" for lookup in lookups):
        _keep_passing_training(forward, editor)
    editor.safety = "unsafe"
    return "Makes `training` a parameter. On Keras 3 the layer then trains otherwise than it did."


def _keep_passing_training(forward: Def, editor: Editor) -> None:
    """Keras tells a layer by itself, but a function or a base's `call` learnt of it from `**kwargs`."""
    for read in reads_of(forward.args.kwarg) if forward.args.kwarg else ():
        spread, call = parent(read), signatures.call_passing(read)
        is_spread = isinstance(spread, ast.keyword) and spread.arg is None
        if spread and is_spread and call and not any(map(kinds.is_layer, inference.values_of(call.func))):
            editor.surround(spread, "training=training, ", "")


def _is_assigned_to_training(lookup: ast.expr) -> bool:
    statement = parent(lookup)
    return isinstance(statement, ast.Assign) and [ast.unparse(target) for target in statement.targets] == ["training"]


def _drop_empty_masks(forward: Def, mask: ast.arg, editor: Editor) -> str:
    item = naming.local(forward.body[0], "item")
    flatten = backends.spell(editor, "tensorflow.nest.flatten", "keras.tree.flatten", forward)
    header = f"if all({item} is None for {item} in {flatten}(mask)):"
    members.add_at_start(editor, forward, fragments.block(header, ["mask = None"], forward))
    if any(map(masks.raises_on_none, masks.trusted_items(forward, mask))):
        return "Takes a list of Nones for no mask."
    editor.safety = "unsafe"
    return "Takes a list of Nones for no mask, as Keras 2 did. A model trained on Keras 3 may change."
