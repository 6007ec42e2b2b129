"""Moves a loss that was added to a functional model into a layer of that model."""

import ast

from savemend import inference
from savemend.editing import fragments, naming, registration, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.inference import containers
from savemend.syntax import signatures
from savemend.syntax.tree import (
    block_of,
    call_of,
    dotted,
    inside,
    is_stored,
    module_of,
    parent,
    place,
    statement_in,
    statement_of,
)


def rewrite(method: ast.Attribute, editor: Editor) -> str:
    call, statement, name = call_of(method), statement_of(method), dotted(method.value)
    earlier = [
        each for each in block_of(statement) if place(each) < place(statement) and name in map(dotted, ast.walk(each))
    ]
    creation = earlier[-1] if earlier else None
    maker = (
        creation.value if isinstance(creation, ast.Assign) and list(map(dotted, creation.targets)) == [name] else None
    )
    outputs = signatures.argument(maker, 1, "outputs") if isinstance(maker, ast.Call) else None
    is_plain = call and parent(call) is statement and len(call.args) == 1 and not isinstance(call.args[0], ast.Lambda)
    between = [each for each in block_of(statement) if creation and place(creation) < place(each) < place(statement)]
    stored = {each.id for s in between for each in inside(s, ast.Name) if is_stored(each)}
    is_movable = maker and stored.isdisjoint(each.id for each in inside(maker, ast.Name))
    if not (call and is_plain and is_movable and maker and outputs and inference.callee(maker) == "keras.Model"):
        raise NoFix("loss-is-added-later", "the model is not made just before, in the same block, and unused since")
    if any(map(containers.is_container, inference.values_of(outputs))):
        raise NoFix("loss-among-several-outputs", "an output would change its name, by which its loss is logged")
    assert isinstance(maker, ast.Call) and creation
    like = spelling.externals(maker.func)
    base = spelling.spell(editor, "keras.layers.Layer", statement_in(module_of(call).tree, call), like)
    lines = ["outputs, loss = inputs", "self.add_loss(loss)", "return outputs"]
    layer = naming.lasting(call, "AddLoss", meaning=__name__)
    text = fragments.block(f"class {layer}({base}):", [fragments.block("def call(self, inputs):", lines, call)], call)
    registration.define(editor, creation, layer, text, like)
    # The model is made where its loss is known.
    carried = f"{layer}()([{fragments.fragment(outputs)}, {fragments.fragment(call.args[0])}])"
    editor.remove(creation)
    editor.replace(call, f"{name} = {fragments.fragment(maker, {outputs: carried})}")
    editor.safety = "unsafe"
    return f"Adds the loss in a last layer, `{layer}`. The model's output takes that layer's name."
