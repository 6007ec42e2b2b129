"""What code does with a SavedModel that it has loaded, and how a model that `export` wrote differs."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts.saving.accesses import Access, Act
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Instance, Result, Written
from savemend.project import search
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import call_of, inside, last_name, literal, module_of, parent

_EXPORTED = frozenset(
    {"serve", "signatures", "variables", "trainable_variables", "non_trainable_variables", "tensorflow_version"}
)
_RECURRENT = re.compile(r"keras\.layers\.(LSTM|GRU|SimpleRNN)(Cell)?")


@dataclass
class Usage:
    calls: list[ast.Call] = field(default_factory=list)  # of the loaded object itself
    members: list[ast.Attribute] = field(default_factory=list)  # that an export lacks
    requests: list[ast.Call] = field(default_factory=list)  # of a signature, with inputs given by name
    keys: list[ast.Constant] = field(default_factory=list)  # by which outputs are looked up


def usage(group: Group) -> Usage:
    found = Usage()
    for node in (node for reader in group.doing(Act.LOAD_GRAPH) for node in _used(reader.call)):
        above = parent(node)
        if call := call_of(node):
            found.calls.append(call)
        elif isinstance(above, ast.Attribute) and above.attr not in _EXPORTED:
            found.members.append(above)
        elif isinstance(above, ast.Attribute) and above.attr == "signatures":
            for signature in (each for table in _used(above) for each in _items(table)):
                _add_signature(found, signature)
    return found


def is_named_input(name: str, at: ast.AST) -> bool:
    """An input keeps its name in an export only if the code gave it one."""
    used = (node for string in search.strings(module_of(at).index, name) for node in _used(string))
    return any(isinstance(keyword := parent(node), ast.keyword) and keyword.arg == "name" for node in used)


def output_key(key: str, writer: Access) -> str | None:
    """What `export` calls the output that Keras 2 saved under `key`, if that can be told."""
    values = kinds.known(inference.values_of(writer.model)) if writer.model else frozenset()
    if numbered := re.fullmatch(r"output_(\d+)", key):
        # Keras 2 counts a subclassed model's outputs from 1.
        is_old = writer.act is Act.SAVE and int(numbered[1]) and kinds.classes_of(values)
        return f"output_{int(numbered[1]) - 1}" if is_old else key
    answers = {key if isinstance(value, Instance) else _functional_key(key, value) for value in values}
    return answers.pop() if len(answers) == 1 else None


def defines_call(model: ast.expr) -> bool:
    return any(classes.find_method(cls, "__call__") for cls in kinds.classes_of(inference.values_of(model)))


def recurrent_dropout(model: ast.expr) -> ast.Call | None:
    """A recurrent layer of the model with dropout, whose random state TensorFlow doesn't track."""
    for value in inference.values_of(model):
        if isinstance(value, Instance):
            made = [call for cls in classes.lineage(value.cls) for call in inside(cls, ast.Call)]
        elif isinstance(value, Result) and value.call and value.callee == "keras.Sequential":
            adding = (parent(parent(node) or node) for node in _used(value.call))
            parts = [value.call, *(c for c in adding if isinstance(c, ast.Call) and last_name(c.func) == "add")]
            made = [call for part in parts for call in inside(part, ast.Call)]
        else:
            maker = function_of(value.call) if isinstance(value, Result) and value.call else None
            made = inside(maker, ast.Call) if maker else []
        for call in made:
            rate = literal(signatures.argument(call, None, "dropout"))
            if isinstance(rate, float) and rate and _RECURRENT.fullmatch(inference.callee(call)):
                return call
    return None


def _functional_key(key: str, model: object) -> str | None:
    if not (isinstance(model, Result) and model.call):
        return None
    if model.callee == "keras.Sequential" or model.callee.startswith("keras.applications."):
        return "output_0"
    outputs = signatures.argument(model.call, 1, "outputs") if model.callee == frameworks.MODEL else None
    values = inference.values_of(outputs, model.frame) if outputs else frozenset()
    if values and all(map(containers.is_mapping, values)):
        return key
    several = [v for v in values if containers.is_container(v)]
    is_single = all(isinstance(v, Written) and len(getattr(v.node, "elts", ())) == 1 for v in several)
    return "output_0" if values and is_single else None


def _add_signature(found: Usage, signature: ast.expr) -> None:
    for node in _used(signature):
        above, call = parent(node), call_of(node)
        if call and any(keyword.arg for keyword in call.keywords):
            found.requests.append(call)
        outputs = above if isinstance(above, ast.Attribute) and above.attr == "structured_outputs" else call
        for item in (item for result in (_used(outputs) if outputs else ()) for item in _items(result)):
            if isinstance(item.slice, ast.Constant) and isinstance(item.slice.value, str):
                found.keys.append(item.slice)


def _used(node: ast.expr) -> list[ast.expr]:
    return [use.node for use in uses.follow(node, through_self=True) if use.role is Role.USED and not use.nesting]


def _items(table: ast.expr) -> Iterator[ast.Subscript]:
    above = parent(table)
    if isinstance(above, ast.Subscript) and above.value is table:
        yield above
