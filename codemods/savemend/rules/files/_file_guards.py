"""Which saves and loads to judge: those that are Keras's, and that the code neither expects to fail nor guards."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.facts import version_guards
from savemend.facts.saving import accesses, saved_objects
from savemend.facts.saving.accesses import WRITES, Access, Act
from savemend.inference.values import External, Value, Written
from savemend.project import search
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import ancestors, call_of, inside, is_within, last_name, literal, module_of, parent, place

_FOR_SAVED_MODELS = (Act.SAVE_GRAPH, Act.EXPORT, Act.LOAD_GRAPH, Act.CONVERT)
_ONLY_KERAS_SAVE = ("save_format", "include_optimizer", "save_traces")
_TELLS_VERSION = re.compile(r"(?i)version|hasattr|keras_?v?[23]")  # in the name of something imported or built in
_KERAS_PACKAGES = ("keras", "tensorflow", "tf_keras")


def unguarded(module: Module, *acts: Act) -> list[Access]:
    found = filter(accesses.names_model_file, accesses.in_module(module, *acts))
    return [each for each in found if not _is_deliberate(each.call) and not _is_sorted_out(each)]


def is_shown_keras(access: Access) -> bool:
    """Whether the call is Keras's for certain. Other receivers are only not known to be something else."""
    if access.model is None or saved_objects.is_model(access.model):
        return True
    if access.act is Act.SAVE:
        return any(keyword.arg in _ONLY_KERAS_SAVE for keyword in access.call.keywords)
    if access.act is not Act.SAVE_WEIGHTS or not saved_objects.is_unseen(access.model):
        return False
    imports_keras = any(i.package in _KERAS_PACKAGES for i in access.index.summary(module_of(access.call).path).imports)
    return imports_keras and not any(search.functions(access.index, "save_weights"))


def _is_deliberate(call: ast.Call) -> bool:
    for above in ancestors(call):
        if isinstance(above, ast.With) and any(_expects_error(item.context_expr) for item in above.items):
            return True
        attempt = parent(above) if isinstance(above, ast.ExceptHandler) else above
        if isinstance(attempt, ast.Try) and _tries_both_ways(attempt):
            return True
    return version_guards.is_provided_for(call)


def _expects_error(context: ast.expr) -> bool:
    """As `pytest.raises` and the many forms of `assertRaises` do."""
    called = inference.callee(context) or last_name(context.func) if isinstance(context, ast.Call) else None
    return "raises" in (called or "").lower()


def _is_sorted_out(access: Access) -> bool:
    """Whether a test may keep the refused paths away. Inference doesn't follow conditions."""
    if access.act is Act.SAVE_GRAPH or not access.refused:
        return False
    scope = function_of(access.call) or module_of(access.call).tree
    around = [above for above in ancestors(access.call, scope) if isinstance(above, ast.If | ast.IfExp)]
    earlier = [test for test in inside(scope, ast.If) if place(test) < place(access.call)]
    path = {ast.dump(node) for node in (access.path, *inside(access.path, ast.Name)[-1:])}
    if any(_is_one_of(node, path) for branch in (*around, *earlier) for node in _asked_for_suffix(branch.test)):
        return True
    if any(_is_told_by_suffix(branch.test) for branch in around):
        return True
    if access.act not in WRITES and any(_tells_paths_apart(branch.test, path) for branch in around):
        return True
    is_mixed = any(each.text.endswith(access.suffixes) for each in access.spellings)
    others = filter(accesses.names_model_file, accesses.in_module(module_of(access.call), *_FOR_SAVED_MODELS))
    rivals = [each.call for each in others if ast.unparse(each.path) == ast.unparse(access.path)]
    is_one_branch = any(
        _branch(test, call) not in (None, _branch(test, access.call)) for test in around for call in rivals
    )
    return is_one_branch or (is_mixed and (bool(around) or _depends_on_version(access)))


def _asked_for_suffix(test: ast.expr) -> Iterator[ast.expr]:
    for node in ast.walk(test):
        match node:
            case ast.Attribute(attr="endswith" | "suffix" | "suffixes", value=path):
                yield path
            case ast.Call(args=[path]) if inference.callee(node).endswith(".splitext"):
                yield path
            case ast.Compare(left=ast.Constant(value=str()), ops=[ast.In() | ast.NotIn()], comparators=[path]):
                yield path


def _is_one_of(node: ast.expr, paths: set[str]) -> bool:
    """Also as `str(path)`, `Path(path)` or `path.lower()`."""
    match node:
        case _ if ast.dump(node) in paths:
            return True
        case ast.Call(func=ast.Attribute(attr="lower", value=inner)) | ast.Call(args=[*_, inner]):
            return _is_one_of(inner, paths)
    return False


def _tells_paths_apart(test: ast.expr, paths: set[str]) -> bool:
    comparisons = (
        c for c in inside(test, ast.Compare) if isinstance(c.ops[0], ast.Eq | ast.NotEq | ast.In | ast.NotIn)
    )
    if any(ast.dump(comparison.left) in paths for comparison in comparisons):
        return True
    sources = [test, *(getattr(value, "call", None) for value in inference.values_of_any(inside(test, ast.Name)))]
    calls = (call for source in sources if source for call in inside(source, ast.Call))
    return any(last_name(call.func) in ("isdir", "isfile", "is_dir", "is_file") for call in calls)


def _is_told_by_suffix(test: ast.expr) -> bool:
    """Whether `test` reads a flag that was set by how a model's file name ends."""
    values = inference.values_of_any([*inside(test, ast.Name), *inside(test, ast.Attribute)])
    return any(_tests_suffix(source) for value in values for source in _deciding(value))


def _deciding(flag: Value) -> list[ast.expr]:
    """The expression that gives a flag this value or, for a plain True or False, the tests around it."""
    source = getattr(flag, "call", None) or (flag.node if isinstance(flag, Written) else None)
    if source is None or not isinstance(literal(source), bool):
        return [source] if source else []
    return [above.test for above in ancestors(source) if isinstance(above, ast.If)]


def _tests_suffix(test: ast.expr) -> bool:
    checks = [*inside(test, ast.Compare), *(c for c in inside(test, ast.Call) if last_name(c.func) == "endswith")]
    texts = (constant.value for check in checks for constant in inside(check, ast.Constant))
    return any(isinstance(text, str) and text.endswith(accesses.WHOLE) for text in texts)


def _depends_on_version(access: Access) -> bool:
    above = (node for each in access.spellings if each.end for node in ancestors(each.end))
    return any(_asks_version(node.test) for node in above if isinstance(node, ast.If | ast.IfExp))


def _asks_version(test: ast.expr, levels: int = 3) -> bool:
    """Itself, or through a flag or a function."""
    values = inference.values_of_any([*inside(test, ast.Name), *inside(test, ast.Attribute), *inside(test, ast.Call)])
    if any(isinstance(value, External) and _TELLS_VERSION.search(value.name) for value in values):
        return True
    sources = {source for value in values for source in _deciding(value) if not is_within(source, test)}
    return bool(levels) and any(_asks_version(source, levels - 1) for source in sources)


def _branch(test: ast.If | ast.IfExp, node: ast.AST) -> bool | None:
    """True if `node` runs when the test holds, False if when it doesn't, and None if it is elsewhere."""
    first = test.body if isinstance(test.body, list) else [test.body]
    return any(is_within(node, part) for part in first) if is_within(node, test) else None


def _tries_both_ways(attempt: ast.Try) -> bool:
    """As in `try: model.export(path)`, `except AttributeError: model.save(path)`."""
    return all(any(map(_has_save, part)) for part in (attempt.body, attempt.handlers))


def _has_save(code: ast.AST) -> bool:
    methods = (method.attr for method in inside(code, ast.Attribute) if call_of(method))
    return any(name == "export" or name.startswith("save") for name in methods)
