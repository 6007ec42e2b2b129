"""Keeps TensorFlow out of a file that may run on any of Keras 3's backends."""

import ast

from savemend.editing import spelling
from savemend.editing.editor import Editor
from savemend.inference.values import External
from savemend.project import vintage
from savemend.syntax.tree import module_of

_KERAS = {External("keras", "keras")}


def may_be_any(at: ast.AST) -> bool:
    """Whether the project is for Keras 3, and this file doesn't import TensorFlow by itself."""
    module = module_of(at)
    imported = [s.module or "" for s in module.tree.body if isinstance(s, ast.ImportFrom) and not s.level]
    imported += [alias.name for s in module.tree.body if isinstance(s, ast.Import) for alias in s.names]
    has_tensorflow = any(name.partition(".")[0] == "tensorflow" for name in imported)
    return not has_tensorflow and not vintage.is_for_keras_2(module.index)


def spell(editor: Editor, in_tensorflow: str, in_keras: str, at: ast.AST) -> str:
    """TensorFlow's name where it will do, since that runs on both generations."""
    if may_be_any(at):
        return spelling.spell(editor, in_keras, at, _KERAS)
    return spelling.spell(editor, in_tensorflow, at)


def spell_keras(editor: Editor, name: str, at: ast.AST) -> str:
    return spell(editor, name, name, at)
