"""Whether one of the project's own programs may run some code, or only a library's users and its tests do."""

import ast

from savemend.inference import classes
from savemend.project import suites
from savemend.syntax import signatures
from savemend.syntax.scopes import scopes_around
from savemend.syntax.tree import Def, is_stored, module_of, per_project

_MAX_DEFINITIONS = 100
_PLAIN_DECORATORS = frozenset({"abstractmethod", "classmethod", "property", "staticmethod"})


@per_project
def may_run(node: ast.AST) -> bool:
    """It goes by names alone, since the calls that inference can't follow are the ones in question."""
    index = module_of(node).index
    pending, seen = [node], set[str]()
    for place in pending:
        function = next((scope for scope in reversed(list(scopes_around(place))) if isinstance(scope, Def)), None)
        if function is None or _is_entry(function) or len(seen) > _MAX_DEFINITIONS:
            return True
        owner = classes.class_defining(function)
        name = owner.name if owner and _is_hook(function, owner) else function.name
        if name not in seen:
            seen.add(name)
            for module in index.modules(p for p in index.reading(name) if not suites.is_test_file(index, p)):
                mentions: list[ast.Name | ast.Attribute] = [*module.names(name), *module.attributes(name)]
                pending += (mention for mention in mentions if not is_stored(mention))
    return False


def _is_entry(function: Def) -> bool:
    """A command that packaging or a decorator calls, or anything in a script."""
    module = module_of(function)
    if not module.index.exists(module.path.parent / "__init__.py"):
        return True
    is_command = function.name == "main" or bool(signatures.decorators(function) - _PLAIN_DECORATORS)
    return is_command and not classes.class_defining(function)


def _is_hook(method: Def, cls: ast.ClassDef) -> bool:
    """Whether Python or Keras calls it, once there is an instance."""
    is_callback = any(base.name.startswith("keras.callbacks.") for base in classes.external_bases(cls))
    return is_callback or method.name.startswith("__")
