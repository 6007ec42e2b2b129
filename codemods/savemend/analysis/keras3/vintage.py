"""Whether code was written for Keras 2, which matters where it still runs on Keras 3 but means something else."""

from savemend.analysis import target
from savemend.analysis.index import Index, summary

_ONLY_KERAS_3 = {
    "ops": r"keras\.ops\b|keras import .*\bops\b",
    "KERAS_BACKEND": r"KERAS_BACKEND.*(?:jax|torch)",
    "keras_hub": r"(?:import|from) keras_hub",
    "PyDataset": r"PyDataset",
    "SeedGenerator": r"random\.SeedGenerator",
}


@summary
def is_for_keras_2(index: Index) -> bool:
    """False if the project's pins or any of its code say Keras 3."""
    return target.detect(index).keras != 3 and not has_keras_3_code(index)


@summary
def has_keras_3_code(index: Index) -> bool:
    """Such a project has run on Keras 3, so what only may raise there is taken to work."""
    return any(index.mentioning(word, pattern) for word, pattern in _ONLY_KERAS_3.items())


def is_being_ported(index: Index, rule: str) -> bool:
    """Whether `rule` may presume that code counts on Keras 2, where the project doesn't show that it fails."""
    return index.is_asked(rule) or is_for_keras_2(index) or (index.presumes_saves and not has_keras_3_code(index))
