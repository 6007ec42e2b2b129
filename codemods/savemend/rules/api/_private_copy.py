"""A project's use of `tensorflow.python.keras`, the old copy of Keras that TensorFlow still ships.

Its layers, models and state don't mix with those of Keras 3, so a project leaves it everywhere or nowhere.
"""

import re
from pathlib import Path

from savemend.catalog.old_paths import PRIVATE_COPY, is_below
from savemend.project.index import Index, per_run
from savemend.rules.api import _stale_names
from savemend.rules.api._stale_names import Stale

MENTION = r"\.python(?:\.| import .*\b)keras\b"
_PUBLIC_LAYERS = re.compile(
    r"""^from\ (tensorflow\.)?keras(\.(layers|models)\ import|\ import\ .*\b(layers|models|Model|Sequential)\b)
    | ^[^\#\n]*\btf\.keras\.(layers\.\w+|models\.\w+|Model|Sequential)\(""",
    re.MULTILINE | re.VERBOSE,
)


def is_of_copy(stale: Stale) -> bool:
    return is_below(stale.path, PRIVATE_COPY)


@per_run
def files(index: Index) -> frozenset[Path]:
    return frozenset(index.mentioning("python", MENTION))


def everywhere(index: Index, also: Path | None) -> list[Stale]:
    """Every reference to the copy in the files that name it, and in `also`."""
    modules = index.modules(sorted({*files(index), *filter(None, [also])}))
    return [stale for module in modules for stale in _stale_names.in_file(module.tree) if is_of_copy(stale)]


def is_mixed(index: Index) -> bool:
    """Whether the files that use the copy also make layers of the public Keras, which fails on Keras 3 as it is."""
    return any(_PUBLIC_LAYERS.search(index.text(path)) for path in index.mentioning("python", MENTION))
