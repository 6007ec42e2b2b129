"""Whether code was written for Keras 2, which matters where it still runs on Keras 3 but means something else."""

import ast
from itertools import pairwise

from savemend.catalog.keras_api import words
from savemend.project import search, target
from savemend.project.index import Index, per_run
from savemend.syntax.tree import inside, last_name, statement_of

_ONLY_KERAS_3 = words("PyDataset SeedGenerator keras_hub")


@per_run
def is_for_keras_2(index: Index) -> bool:
    """False if the project's pins or any of its code say Keras 3."""
    return target.detect(index).keras != 3 and not has_keras_3_code(index)


@per_run
def has_keras_3_code(index: Index) -> bool:
    """Such a project has run on Keras 3, so what only may raise there is taken to work."""
    backends = (inside(statement_of(key), ast.Constant) for key in search.strings(index, "KERAS_BACKEND"))
    is_on_other_backend = any(each.value in ("jax", "torch") for strings in backends for each in strings)
    return bool(index.mentioning(*sorted(_ONLY_KERAS_3))) or is_on_other_backend or _uses_ops(index)


def _uses_ops(index: Index) -> bool:
    imports = (each.words for path in index.mentioning("ops") for each in index.summary(path).imports)
    if any(("keras", "ops") in pairwise(names) for names in imports):
        return True
    suspects = set(index.accessing("ops")).intersection(index.mentioning("keras"))
    return any(
        last_name(use.value) == "keras" for module in index.modules(suspects) for use in module.attributes("ops")
    )


def is_being_ported(index: Index, rule: str) -> bool:
    """Whether `rule` may presume that code counts on Keras 2, where the project doesn't show that it fails."""
    return index.is_asked(rule) or is_for_keras_2(index) or (index.presumes_saves and not has_keras_3_code(index))
