"""A project's use of `tensorflow.python.keras`, the old copy of Keras that TensorFlow still ships.

Its layers, models and state don't mix with those of Keras 3, so a project leaves it everywhere or nowhere.
"""

import ast
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.old_paths import PRIVATE_COPY, is_below
from savemend.editing import spelling
from savemend.project.index import Index, per_run
from savemend.rules.api import _stale_names
from savemend.rules.api._stale_names import Stale
from savemend.syntax.module import Module


def is_of_copy(stale: Stale) -> bool:
    return is_below(stale.path, PRIVATE_COPY)


@per_run
def files(index: Index) -> frozenset[Path]:
    suspects = index.modules(sorted(set(index.mentioning("python")).intersection(index.mentioning("keras"))))
    return frozenset(module.path for module in suspects if _names_the_copy(module))


def _names_the_copy(module: Module) -> bool:
    is_imported = any(is_below(_stale_names.path_of(alias), PRIVATE_COPY) for alias in module.all(ast.alias))
    return is_imported or any(getattr(use.value, "attr", None) == "python" for use in module.attributes("keras"))


def everywhere(index: Index, also: Path | None) -> list[Stale]:
    """Every reference to the copy in the files that name it, and in `also`."""
    modules = index.modules(sorted({*files(index), *filter(None, [also])}))
    return [stale for module in modules for stale in _stale_names.in_file(module.tree) if is_of_copy(stale)]


def is_mixed(index: Index) -> bool:
    """Whether the files that use the copy also make layers of the public Keras, which fails on Keras 3 as it is."""
    calls = (call for module in index.modules(sorted(files(index))) for call in module.all(ast.Call))
    makers = (call.func for call in calls if frameworks.is_layer_class(inference.callee(call)))
    bases = (
        base for module in index.modules(sorted(files(index))) for cls in module.all(ast.ClassDef) for base in cls.bases
    )
    classes = (value for node in (*makers, *bases) for value in spelling.externals(node))
    return any(
        each.name.startswith("keras.")
        and frameworks.is_layer_class(each.name)
        and not is_below(each.spelling, PRIVATE_COPY)
        for each in classes
    )
