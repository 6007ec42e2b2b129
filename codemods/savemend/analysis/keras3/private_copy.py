"""A project's use of `tensorflow.python.keras`, the old copy of Keras that TensorFlow still ships.

Its layers, models and state don't mix with those of Keras 3, so a project leaves it everywhere or nowhere.
"""

import ast
import re

from savemend.analysis.index import Index
from savemend.analysis.keras3 import stale_names
from savemend.analysis.keras3.old_paths import PRIVATE_COPY, is_below
from savemend.analysis.keras3.stale_names import Stale
from savemend.analysis.tree import module_of, per_project

MENTION = r"\.python(?:\.| import .*\b)keras\b"
_PUBLIC_LAYERS = re.compile(
    r"""^from\ (tensorflow\.)?keras(\.(layers|models)\ import|\ import\ .*\b(layers|models|Model|Sequential)\b)
    | ^[^\#\n]*\btf\.keras\.(layers\.\w+|models\.\w+|Model|Sequential)\(""",
    re.MULTILINE | re.VERBOSE,
)


def is_of_copy(stale: Stale) -> bool:
    return is_below(stale.path, PRIVATE_COPY)


@per_project
def everywhere(tree: ast.Module) -> list[Stale]:
    """Every reference to the copy in the project of this file."""
    home = module_of(tree)
    paths = sorted({home.path, *home.index.mentioning("python", MENTION)})
    return [
        stale for module in home.index.modules(paths) for stale in stale_names.in_file(module.tree) if is_of_copy(stale)
    ]


def is_mixed(index: Index) -> bool:
    """Whether the files that use the copy also make layers of the public Keras, which fails on Keras 3 as it is."""
    return any(_PUBLIC_LAYERS.search(index.text(path)) for path in index.mentioning("python", MENTION))
