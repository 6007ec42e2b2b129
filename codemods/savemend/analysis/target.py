"""Which Keras a project means to run on, by its own pins and imports."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from savemend.analysis.index import Index

Generation = Literal[2, 3]
_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "environment.y*ml", "requirements*.txt", "requirements/*.txt")
_REQUIREMENT = re.compile(
    r"(?<![\w-])(?:tensorflow|keras|tf[-_]keras)[\w-]*(?:\[[\w,-]+\])?(?:\s*,?[<>=~!]=?\s*[\d.*]+)*"
)
_NEEDS_KERAS_2 = frozenset({"tf-keras", "tensorflow-recommenders", "tensorflow-addons"})
_FIRST_WITH_KERAS_3 = {
    "keras": "3",
    **dict.fromkeys(["tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-macos"], "2.16"),
}
_IMPORTS_KERAS_2 = r"(?m)^(import|from) (tf_keras|tensorflow_recommenders)\b"


class Target(NamedTuple):
    keras: Generation | None
    origin: str


def detect(index: Index) -> Target:
    votes = dict(_pinned(index))
    if 2 in votes:
        return Target(2, votes[2])
    for package in ("tf_keras", "tensorflow_recommenders"):
        if index.mentioning(package, _IMPORTS_KERAS_2):
            return Target(2, f"its import of {package}")
    if 3 in votes and not index.mentioning("TF_USE_LEGACY_KERAS"):
        return Target(3, votes[3])
    return Target(None, "")


def _pinned(index: Index) -> Iterator[tuple[Generation, str]]:
    for path in (path for pattern in _FILES for path in sorted(index.project.root.glob(pattern))):
        with suppress(OSError):
            for line in path.read_text("utf-8", "replace").splitlines():
                for text in _REQUIREMENT.findall(line.partition("#")[0]):
                    with suppress(ValueError):  # not a requirement after all
                        if generation := _generation(text):
                            yield generation, f"{text} in {path.name}"


def _generation(text: str) -> Generation | None:
    # A tenth of the start-up time, which a project without pins is spared.
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name
    from packaging.version import Version

    requirement = Requirement(text)
    name = canonicalize_name(requirement.name)
    if name in _NEEDS_KERAS_2:
        return 2
    first = Version(_FIRST_WITH_KERAS_3[name]) if name in _FIRST_WITH_KERAS_3 else None
    for bound in requirement.specifier if first else ():
        version = Version(bound.version.removesuffix(".*"))
        stays_in_series = bound.operator == "==" or (bound.operator == "~=" and len(version.release) > 2)
        if first and version >= first and bound.operator in ("==", "~=", ">=", ">"):
            return 3
        if first and bound.operator == "<" and version <= first:
            return 2
        if first and version < first and (bound.operator == "<=" or stays_in_series) and len(version.release) > 1:
            return 2
    return None
