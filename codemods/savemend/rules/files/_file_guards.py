"""Which saves and loads to judge: those that are Keras's, and that the code neither expects to fail nor guards."""

import ast
import re

from savemend import inference
from savemend.facts import version_guards
from savemend.facts.saving import accesses, saved_objects
from savemend.facts.saving.accesses import WRITES, Access, Act
from savemend.inference.values import Written
from savemend.project import search
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import ancestors, inside, is_within, last_name, literal, module_of, parent, place

_FOR_SAVED_MODELS = (Act.SAVE_GRAPH, Act.EXPORT, Act.LOAD_GRAPH, Act.CONVERT)
_ONLY_KERAS_SAVE = ("save_format", "include_optimizer", "save_traces")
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
        if isinstance(above, ast.With) and any(re.search("[rR]aises", ast.unparse(item)) for item in above.items):
            return True
        attempt = parent(above) if isinstance(above, ast.ExceptHandler) else above
        if isinstance(attempt, ast.Try) and _tries_both_ways(attempt):
            return True
    return version_guards.is_provided_for(call)


def _is_sorted_out(access: Access) -> bool:
    """Whether a test may keep the refused paths away. Inference doesn't follow conditions."""
    if access.act is Act.SAVE_GRAPH or not access.refused:
        return False
    scope = function_of(access.call) or module_of(access.call).tree
    around = [above for above in ancestors(access.call, scope) if isinstance(above, ast.If | ast.IfExp)]
    earlier = [test for test in inside(scope, ast.If) if place(test) < place(access.call)]
    names = "|".join(re.escape(ast.unparse(name)) for name in (access.path, *inside(access.path, ast.Name)[-1:]))
    about_suffix = re.compile(rf"\b({names})\)?(\.lower\(\))?\.(endswith|suffix)|(splitext\(|' (not )?in )({names})\b")
    if any(about_suffix.search(ast.unparse(branch.test)) for branch in (*around, *earlier)):
        return True
    if any(_is_told_by_suffix(branch.test) for branch in around):
        return True
    about_value = re.compile(rf"\b({names}) (==|!=|in|not in) |is_?(dir|file)")
    if access.act not in WRITES and any(about_value.search(ast.unparse(branch.test)) for branch in around):
        return True
    is_mixed = any(each.text.endswith(access.suffixes) for each in access.spellings)
    others = filter(accesses.names_model_file, accesses.in_module(module_of(access.call), *_FOR_SAVED_MODELS))
    rivals = [each.call for each in others if ast.unparse(each.path) == ast.unparse(access.path)]
    is_one_branch = any(
        _branch(test, call) not in (None, _branch(test, access.call)) for test in around for call in rivals
    )
    return is_one_branch or (is_mixed and (bool(around) or _depends_on_version(access)))


def _is_told_by_suffix(test: ast.expr) -> bool:
    """Whether `test` reads a flag that was set by how a model's file name ends."""
    flags = [*inside(test, ast.Name), *inside(test, ast.Attribute)]
    for value in inference.values_of_any(flags):
        source = getattr(value, "call", None) or (value.node if isinstance(value, Written) else None)
        if source is None:
            continue
        is_flag = isinstance(literal(source), bool)
        deciding = [above.test for above in ancestors(source) if isinstance(above, ast.If)] if is_flag else [source]
        if any(map(_tests_suffix, deciding)):
            return True
    return False


def _tests_suffix(test: ast.expr) -> bool:
    checks = [*inside(test, ast.Compare), *(c for c in inside(test, ast.Call) if last_name(c.func) == "endswith")]
    texts = (constant.value for check in checks for constant in inside(check, ast.Constant))
    return any(isinstance(text, str) and text.endswith(accesses.WHOLE) for text in texts)


def _depends_on_version(access: Access) -> bool:
    above = (node for each in access.spellings if each.end for node in ancestors(each.end))
    tests = (ast.unparse(node.test) for node in above if isinstance(node, ast.If | ast.IfExp))
    return any(re.search(r"(?i)version|hasattr|keras_?v?[23]", test) for test in tests)


def _branch(test: ast.If | ast.IfExp, node: ast.AST) -> bool | None:
    """True if `node` runs when the test holds, False if when it doesn't, and None if it is elsewhere."""
    first = test.body if isinstance(test.body, list) else [test.body]
    return any(is_within(node, part) for part in first) if is_within(node, test) else None


def _tries_both_ways(attempt: ast.Try) -> bool:
    """As in `try: model.export(path)`, `except AttributeError: model.save(path)`."""
    saving = re.compile(r"\.(save\w*|export)\(")
    return all(saving.search("".join(map(ast.unparse, part))) for part in (attempt.body, attempt.handlers))
