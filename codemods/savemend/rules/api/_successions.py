"""Rewrites stale imports and attribute chains to name their successors."""

import ast
from collections.abc import Sequence

from savemend.catalog import addons, old_paths, successors
from savemend.catalog.old_paths import BARE, PRIVATE_COPY, PUBLIC, Fate, is_below
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import Act
from savemend.inference import kinds
from savemend.project import vintage
from savemend.rules.api import _call_changes, _own_functions, _stale_names, _star_imports
from savemend.rules.api._call_changes import CallEdit
from savemend.rules.api._import_lines import ImportLines, Line
from savemend.rules.api._stale_names import Import, Stale, Use
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_in, bindings_of, bound_name, owner_of
from savemend.syntax.tree import call_of, code, literal, module_of, parent, place, statement_in, statement_of, where

_NONE = "Keras 3 has nothing that does the same"
_DEFAULT_RATE = "0.001"


def rewrite(found: Sequence[Stale], editor: Editor) -> list[str]:
    """Makes the edits, and returns what changes besides the spelling."""
    rewriter = _Rewriter(editor)
    # Imports first, so that the chains are spelled with the names that stay.
    pending = [use for stale in found if isinstance(stale, Import) for use in rewriter.change_import(stale)]
    uses = [*pending, *(stale for stale in found if isinstance(stale, Use))]
    for use in sorted(uses, key=lambda use: (module_of(use.node).path, place(use.node))):
        rewriter.change_use(use)
    rewriter.finish()
    every = [*found, *(use for stale in found if isinstance(stale, Import) for use in stale.uses)]
    said = {stale.verdict.successor.caveat for stale in every}
    caveats = sorted({*said, *map(_about_tensorflow, every), *map(_about_registration, found)} - {""})
    if caveats:
        editor.safety = "unsafe"
    return caveats


def refusal(stale: Stale) -> str:
    """Why `stale` can't be rewritten, or "" if it can."""
    try:
        rewrite([stale], Editor(stale.node))
    except NoFix as reason:
        return str(reason)
    return ""


def is_dropped(stale: Stale) -> bool:
    """Whether this imports a name that nothing uses, and that no successor has."""
    if not isinstance(stale, Import) or stale.uses or stale.node.name == "*" or _stale_names.binds_root(stale.node):
        return False
    has_namesake = stale.verdict.successor.name.endswith(f".{stale.path.rpartition('.')[2]}")
    return not (has_namesake or _must_keep_its_name(stale.node))


def _about_tensorflow(stale: Stale) -> str:
    """Only `tensorflow.keras` has some names, and code for Keras 3 may run where there is no TensorFlow."""
    module = module_of(stale.node)
    if not (is_below(stale.path, BARE) and is_below(stale.verdict.successor.name, "tensorflow")):
        return ""
    if vintage.is_for_keras_2(module.index) or _needs_tensorflow(module):
        return ""
    others = module.index.modules(module.index.mentioning("tensorflow"))
    if vintage.has_keras_3_code(module.index) and not any(map(_needs_tensorflow, others)):
        raise NoFix("successor-needs-tensorflow", "only `tensorflow.keras` has it, and the project runs without that")
    return "The file then needs TensorFlow, whatever the backend is."


def _needs_tensorflow(module: Module) -> bool:
    at_top = (alias for alias in module.all(ast.alias) if parent(statement_of(alias)) is module.tree)
    return any(is_below(_stale_names.path_of(alias), "tensorflow") for alias in at_top)


def _about_registration(stale: Stale) -> str:
    """The addons register their names on import, and a function that is handed to a layer is saved under its own."""
    if stale.verdict.fate is not Fate.ADDON:
        return ""
    is_import = isinstance(stale, Import)
    uses = stale.uses if isinstance(stale, Import) else [stale]
    is_saved = any(use.verdict.key.startswith("activations.") and not call_of(use.node) for use in uses)
    is_loaded = is_import and any(accesses.in_project(module_of(stale.node).index, Act.LOAD))
    return addons.REGISTERED if is_saved or is_loaded else ""


def _must_keep_its_name(alias: ast.alias) -> bool:
    return _stale_names.is_exported(alias) or len(bindings_in(owner_of(alias), bound_name(alias))) > 1


class _Rewriter:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._lines = ImportLines(editor)
        self._calls: list[CallEdit] = []
        self._replacements: dict[ast.expr, str] = {}

    def change_import(self, stale: Import) -> list[Use]:
        """Returns the uses that must change with it."""
        alias, new, name = stale.node, stale.verdict.successor.name, bound_name(stale.node)
        if _stale_names.binds_root(alias):
            is_bound = any(b is not alias and not _is_stale(b) for b in bindings_in(owner_of(alias), name))
            if name == addons.PACKAGE:
                raise NoFix("import-binds-addons", "it binds the whole package")
            self._lines.change(alias, *[] if is_bound else [Line(name, name, is_from=False)])
            return []
        if alias.name == "*":
            return self._change_star(stale)
        is_fixed = _must_keep_its_name(alias)
        is_module = any(isinstance(use.node, ast.Attribute) for use in stale.uses)
        if is_module and not is_fixed and not _keeps_name(stale):
            self._lines.change(alias)
            return stale.uses
        if is_module:
            new = _common_module(stale) or new
        if is_dropped(stale):
            self._lines.change(alias)
            return []
        if not new:
            raise NoFix("import-has-no-successor", "other code may take this name from here" if is_module else _NONE)
        if stale.verdict.successor.call and is_fixed:
            raise NoFix(
                "exported-name-needs-other-calls",
                "its calls must change too, and other code may take this name from here",
            )
        short = new.rpartition(".")[2]
        if not (is_module or is_fixed or alias.asname or short == name or not stale.uses):
            self._lines.change(alias)
            if self._lines.is_free(alias, short):
                self._lines.add(statement_of(alias), Line(new, short))
            return stale.uses
        is_from = isinstance(parent(alias), ast.ImportFrom)
        self._lines.change(alias, Line(new, name, is_from, is_marked=alias.asname == alias.name))
        return [use for use in stale.uses if _differs(use, stale, new)]

    def change_use(self, use: Use) -> None:
        successor, call = use.verdict.successor, call_of(use.node)
        if not successor.name:
            raise NoFix("name-has-no-successor", _NONE)
        is_base = isinstance(parent(use.node), ast.ClassDef)
        if is_base and use.verdict.key.startswith("optimizers.legacy."):
            raise NoFix(
                "subclass-of-legacy-optimizer", "a subclass overrides methods that the current optimizers never call"
            )
        if successor.call is None:
            self._replacements[use.node] = self._spelled(use)
        elif call:
            edit, given = _call_changes.adapted(call, successor.call)
            edit.function = self._spelled(use)
            if use.verdict.key == addons.GELU_LAYER:
                edit.added = {"activation": self._gelu(use, given.get("approximate"))}
            elif use.verdict.key == addons.ADAMW:
                _scale_decay(edit, given.get("weight_decay"), given.get("learning_rate") or given.get("lr"))
            self._calls.append(edit)
        elif use.verdict.key == addons.GELU:
            self._replacements[use.node] = self._gelu(use, None)
        else:
            raise NoFix(
                "successor-needs-a-call", f"its successor needs other arguments, and {where(use.node)} is no call"
            )

    def finish(self) -> None:
        self._lines.write()
        # Inner calls first: an outer one takes in the edits within it.
        for edit in sorted(self._calls, key=lambda edit: len(code(edit.call))):
            edit.take_in(self._replacements)
            self._replacements[edit.call] = edit.text()
        for node, text in self._replacements.items():
            if text != fragments.fragment(node):
                self._editor.replace(node, text)

    def _change_star(self, stale: Import) -> list[Use]:
        new = stale.verdict.successor.name
        if not new:
            raise NoFix("star-of-scattered-module", "what it brings in is spread over several modules")
        if hidden := _star_imports.hidden_name(stale):
            raise NoFix("star-would-hide-name", f"`from {new} import *` would hide `{hidden}`")
        if leaked := _star_imports.leaked_name(stale):
            raise NoFix("star-leaked-name", f"`{leaked}` may come from it, and the public module has no such name")
        self._lines.change(stale.node, Line(f"{new}.*", ""))
        return [use for use in stale.uses if use.verdict.successor.name != f"{new}.{code(use.node)}"]

    def _spelled(self, use: Use) -> str:
        new, node, path = use.verdict.successor.name, use.node, use.path
        bindings = bindings_of(_stale_names.root_of(node))
        stays = all(_stale_names.binds_root(b) or not _is_stale(b) for b in bindings if isinstance(b, ast.alias))
        # As much of the chain stays as still leads there.
        while isinstance(node, ast.Attribute):
            node, path = node.value, path.rpartition(".")[0]
            kept = old_paths.normal(path)
            # `tensorflow.python` is no attribute of `tensorflow`.
            if stays and is_below(new, kept) and not (kept == "tensorflow" and is_below(new, PRIVATE_COPY)):
                return code(node) + new.removeprefix(kept)
        after = statement_of(bindings[0]) if len(bindings) == 1 and isinstance(bindings[0], ast.alias) else None
        return self._lines.spell(new, use.node, after, any_keras=use.verdict.fate is Fate.ADDON)

    def _gelu(self, use: Use, approximate: ast.expr | None) -> str:
        """The activation that the addon's `gelu` is, which is approximate unless it is told otherwise."""
        if literal(approximate) is False:
            return style_of(use.node).string("gelu")
        if approximate and literal(approximate) is not True:
            raise NoFix("gelu-approximation-unknown", "`approximate` is not a constant")
        top = statement_in(module_of(use.node).tree, use.node)
        gelu, register = (
            self._lines.spell(f"{PUBLIC}.{name}", top, any_keras=True)
            for name in ("activations.gelu", "utils.register_keras_serializable")
        )
        return _own_functions.define(
            self._editor, use.node, "approximate_gelu", f"{gelu}(x, approximate=True)", register
        )


def _scale_decay(edit: CallEdit, decay: ast.expr | None, rate: ast.expr | None) -> None:
    if decay is None or not all(_is_number(node) for node in (decay, rate) if node):
        raise NoFix(
            "weight-decay-may-be-schedule",
            "Keras multiplies the decay by the learning rate, and one of them may be a schedule",
        )
    edit.values[decay] = f"{_factor(decay)} / {_factor(rate) if rate else _DEFAULT_RATE}"


def _factor(node: ast.expr) -> str:
    return code(node) if isinstance(node, ast.Constant) else fragments.operand(node)


def _is_number(node: ast.expr) -> bool:
    return all(isinstance(value, int | float) for value in kinds.constants(node) or [None])


def _keeps_name(stale: Import) -> bool:
    """Whether the name that a module is imported under suits its successor too."""
    new = _common_module(stale) or stale.verdict.successor.name
    if not new or stale.verdict.fate is Fate.ADDON:
        return False
    is_passed_on = any(isinstance(use.node, ast.Name) for use in stale.uses)
    return bool(is_passed_on or stale.node.asname or new.endswith(f".{bound_name(stale.node)}"))


def _common_module(stale: Import) -> str:
    """The module that has, under the same names, all that the file takes from the old one."""
    modules = {use.verdict.successor.name.rpartition(".")[0] for use in stale.uses}
    is_flat = all(isinstance(getattr(use.node, "value", None), ast.Name) for use in stale.uses)
    has_better = stale.verdict.successor.name.endswith("keras")
    return modules.pop() if len(modules) == 1 and is_flat and not has_better else ""


def _differs(use: Use, stale: Import, new: str) -> bool:
    """Whether `use` is still wrong once its import names `new`."""
    successor = use.verdict.successor
    is_base = isinstance(parent(use.node), ast.ClassDef) and use.verdict.key in successors.STUBS
    return bool(successor.name) and bool(
        successor.call or is_base or successor.name != new + use.path.removeprefix(stale.path)
    )


def _is_stale(binding: ast.AST) -> bool:
    return isinstance(binding, ast.alias) and _stale_names.verdict_on(binding) is not None
