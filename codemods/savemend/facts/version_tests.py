"""Conditions that ask which TensorFlow or Keras is installed, by themselves or through a flag or a function."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import words
from savemend.facts import objects
from savemend.inference import classes
from savemend.inference.values import ProjectModule
from savemend.project import imports
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_at_exit, bindings_of
from savemend.syntax.tree import Def, ancestors, inside, is_stored, literal, module_of, parent, per_project

_VERSIONS = words("VERSION __version__")
_ASKING = words("LooseVersion StrictVersion Version find_spec hasattr parse_version")
_VERSION_FUNCTIONS = words("importlib.metadata.version keras.version pkg_resources.get_distribution")
_SWITCHES = words("KERAS_BACKEND TF_KERAS TF_USE_LEGACY_KERAS")
_PACKAGES = words("keras keras_core tensorflow tf_keras")
# The code behind a canonical name such as `tensorflow.python.tf2.enabled` is out of sight.
_FLAG_OF_A_LIBRARY = re.compile(r"(?i)[._]((tf|keras|tensorflow)_?(v?[123](?![a-z\d])|version)|multi_backend)")
_MAX_STEPS = 30


@per_project
def is_one(test: ast.expr) -> bool:
    """Behind a name, the question must be seen to be about TensorFlow or Keras."""
    if any(map(_asks, Module.below(test))):
        return True
    behind = [Module.below(each) for each in _behind(test)]
    is_asked = any(_asks(node) or _is_switch(node) or isinstance(node, ast.alias) for nodes in behind for node in nodes)
    return is_asked and any(_is_about_framework(node) for nodes in behind for node in nodes)


def outcome(test: ast.expr, depth: int = 3) -> bool | None:
    """What such a test gives on the newest release, if that is certain."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            inner = outcome(operand, depth)
            return None if inner is None else not inner
        case ast.Call(_, [owner, ast.Constant("ops")]) if inference.callee(test) == "builtins.hasattr":
            return True if inference.imported_name(owner) == "keras" else None
        case ast.Call(ast.Attribute(version, "startswith"), [ast.Constant(str(start))]):
            named = inference.callee(version) or inference.imported_name(version)
            return start[:1] == "3" if named in ("keras.__version__", "keras.version") else None
        case ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE() as operator], [right]):
            is_fixed = inside(right, ast.Constant) and not _holds_version(right)
            if is_fixed and _holds_version(left) and not inside(left, ast.Subscript):
                return isinstance(operator, ast.Gt | ast.GtE)
        case (ast.Name() as name) | (ast.Attribute() as name) | ast.Call(name, [], []) if depth:
            match list(_definitions(name)):
                case [ast.expr() as definition]:
                    return outcome(definition, depth - 1)
    return None


def _asks(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and objects.word_called(node) in _ASKING:
        return True
    outside = inference.imported_name(node) if isinstance(node, ast.Name | ast.Attribute) else ""
    return _is_version(node) or _FLAG_OF_A_LIBRARY.search(outside) is not None


def _is_version(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return inference.imported_name(node).rpartition(".")[2] in _VERSIONS
    return getattr(node, "attr", None) in _VERSIONS or inference.callee(node) in _VERSION_FUNCTIONS


def _holds_version(node: ast.expr) -> bool:
    return any(_is_version(part) for each in (node, *_behind(node)) for part in Module.below(each))


def _is_switch(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value in _SWITCHES


def _is_about_framework(node: ast.AST) -> bool:
    if isinstance(node, ast.alias):
        return (getattr(parent(node), "module", None) or node.name).partition(".")[0] in _PACKAGES
    if isinstance(node, ast.Constant):
        return node.value in _SWITCHES | _PACKAGES
    return isinstance(node, ast.Name) and frameworks.is_framework(inference.imported_name(node))


def _behind(test: ast.expr) -> list[ast.AST]:
    """The code that gives the names in `test` their values, and so on backwards."""
    found: list[ast.AST] = [test]
    for each in found:
        for node in Module.below(each) if len(found) < _MAX_STEPS else ():
            if isinstance(node, ast.Name | ast.Attribute) and not is_stored(node):
                found += [definition for definition in _definitions(node) if definition not in found]
    return found[1:]


def _definitions(name: ast.expr) -> Iterator[ast.AST]:
    """What a flag is assigned, or a function returns. For True and False, what chooses between them too."""
    bindings = list(_bindings(name))
    for binding in bindings:
        results: list[ast.expr] = []
        if isinstance(binding, ast.alias) and isinstance(statement := parent(binding), ast.ImportFrom):
            location = imports.locate(module_of(binding), statement.module or "", statement.level)
            imported = _members(binding, ProjectModule(location), binding.name) if location else []
            bindings += [each for each in imported if each not in bindings]
        elif isinstance(binding, Def) and len(binding.args.args) <= bool(classes.receiver_of(binding)):
            results = inference.return_expressions(binding)
        elif isinstance(binding, ast.Name | ast.Attribute):
            holder = next(above for above in ancestors(binding) if isinstance(above, ast.stmt))
            results = [holder.value] if isinstance(holder, ast.Assign | ast.AnnAssign) and holder.value else []
        for result in results:
            yield result
            yield from _conditions(result) if isinstance(literal(result), bool) else ()


def _bindings(name: ast.expr) -> list[ast.AST]:
    if isinstance(name, ast.Name):
        # A local that is assigned again and again is the work of its function, and no flag.
        return bindings if len(bindings := bindings_of(name)) <= 3 else []
    if not isinstance(name, ast.Attribute):
        return []
    if classes.is_self(name.value) and (cls := classes.class_around(name)):
        return [store for store in classes.self_attributes(cls, name.attr) if is_stored(store)]
    is_imported = isinstance(name.value, ast.Name) and any(isinstance(b, ast.alias) for b in bindings_of(name.value))
    owners = inference.values_of(name.value) if is_imported else ()
    return [each for owner in owners if isinstance(owner, ProjectModule) for each in _members(name, owner, name.attr)]


def _members(at: ast.AST, owner: ProjectModule, name: str) -> list[ast.AST]:
    index = module_of(at).index
    modules = index.modules(filter(None, [imports.file_of(index, owner.location)]))
    return [binding for module in modules for binding in bindings_at_exit(module.tree, name)]


def _conditions(flag: ast.expr) -> Iterator[ast.AST]:
    for above in ancestors(flag):
        if isinstance(above, ast.If):
            yield above.test
        elif isinstance(above, ast.Try):
            yield from (each for each in above.body if isinstance(each, ast.Import | ast.ImportFrom))
