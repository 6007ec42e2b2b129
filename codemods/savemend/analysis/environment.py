"""Code that must run before TensorFlow or Keras is first imported."""

import ast
import re

from savemend.analysis import commands
from savemend.analysis.module import Module
from savemend.analysis.scopes import function_of
from savemend.analysis.tree import module_of, place, statement_in, where
from savemend.errors import NoFix

FRAMEWORK = re.compile("tensorflow|keras")
_SETTING = r"(?:TF|KERAS|CUDA|XLA)_[A-Z]"
_SETS = re.compile(rf"(?m)^[^#\n]*(?:(?:environ|putenv)[\w.]*[\[(][\s{{'\"]*{_SETTING}|load_dotenv\()")
_MAGIC_SETS = re.compile(rf"env\s+{_SETTING}|%tensorflow_version|(?:pip3?|conda) .*install .*(?:tensorflow|keras)")
_IMPORTS_FRAMEWORK = re.compile(rf"(?m)^\s*(?:import|from) .*(?:{FRAMEWORK.pattern})")


def setup_before(top: ast.stmt) -> list[ast.stmt]:
    """The top-level statements that a file's first import of Keras must follow. Raises if `top` comes too soon."""
    module = module_of(top)
    setup = _setup(module)
    if late := next((node for node in setup if function_of(node) or place(node) >= place(top)), None):
        raise NoFix(f"it would import Keras before {where(late)} sets up its environment")
    if importer := _early_importer(module):
        raise NoFix(f"it would import Keras before {importer} sets up its environment")
    return [statement_in(module.tree, node) for node in setup]


def _setup(module: Module) -> list[ast.stmt]:
    source = module.source
    rows = [source.line_at(found.start()) for found in _SETS.finditer(source.text)]
    kinds = (ast.Assign, ast.Expr)
    written: list[ast.stmt] = [node for row in rows for kind in kinds for node in module.between(kind, row, row)]
    magics = (commands.statement_for(module, each) for each in source.commands if _MAGIC_SETS.search(each.text))
    return [*written, *filter(None, magics)]


def _early_importer(module: Module) -> str | None:
    """A file that imports this module, then sets up the environment, and only then imports Keras."""
    name = module.path.parent.name if module.path.stem == "__init__" else module.path.stem
    imports_it = re.compile(rf"(?m)^\s*(?:import|from) .*\b{re.escape(name)}\b")
    for path in (path for path in module.index.mentioning(name) if path != module.path):
        text = module.index.text(path)
        first_use = _IMPORTS_FRAMEWORK.search(text)
        end = first_use.start() if first_use else len(text)
        if (imported := imports_it.search(text, 0, end)) and _SETS.search(text, imported.end(), end):
            return path.name
    return None
