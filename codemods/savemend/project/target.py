"""Which Keras a project means to run on, by its own pins and imports."""

from typing import NamedTuple

from savemend.project.index import Index
from savemend.project.pins import Generation


class Target(NamedTuple):
    keras: Generation | None
    origin: str


def detect(index: Index) -> Target:
    pins = index.pins
    if pins.keras == 2:
        return Target(2, pins.origin)
    for package in ("tf_keras", "tensorflow_recommenders"):
        tied = (index.summary(path) for path in index.mentioning(package) if index.is_tied_to(path))
        if any(each.is_certain and each.package == package for summary in tied for each in summary.imports):
            return Target(2, f"its import of {package}")
    if pins.keras == 3 and not any(map(index.is_tied_to, index.mentioning("TF_USE_LEGACY_KERAS"))):
        return Target(3, pins.origin)
    return Target(None, "")
