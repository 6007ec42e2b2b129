"""The kinds of evidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from savemend.evidence.sites import Site


class SeenClass(NamedTuple):
    name: str
    path: Path | None  # if it is the project's
    public: str  # the nearest of Keras's or TensorFlow's classes, as in `keras.layers.Dense`


@dataclass(frozen=True)
class Seen:
    """A value, without its contents."""

    kind: str  # symbolic, weight, variable, tensor, array, shape, layer, object, code, or a built-in type's name
    made_by: SeenClass | None = None
    shape: tuple[int | None, ...] | None = None
    dtype: str = ""
    items: tuple["Seen", ...] = ()  # the first few
    keys: tuple[str, ...] = ()  # only of a model's inputs
    length: int | None = None


class Spot(NamedTuple):
    """Code that was running, and what each name and attribute in its statement held."""

    site: Site
    values: Mapping[str, Seen]


@dataclass(frozen=True)
class Failure:
    kind: str  # that of the verifier's problem, such as `command-failed`
    message: str
    spots: tuple[Spot, ...]  # the innermost first
    cause: str | None = None
    within: frozenset[str] = frozenset()  # the names of the functions that were running
    attempt: int = field(default=0, compare=False)  # how many fixes for it have been tried in vain


class EarlyUse(NamedTuple):
    """A model is used before its first call, so that Keras 3 has made none of its weights."""

    site: Site
    use: str  # load, restore, save or build
    names: tuple[str, ...]  # the code that reaches the model from there
    model: SeenClass
    inputs: Seen | None  # a tuple of the call's arguments, whose `keys` name the last of them
    is_called_later: bool


class Save(NamedTuple):
    format: str  # keras, h5, weights-h5, saved-model or checkpoint
    has_config: bool
    held: tuple[SeenClass, ...]  # the project's classes in the saved object
    configured: tuple[SeenClass, ...]  # those that a load must make from the file's config


@dataclass(frozen=True)
class Evidence:
    spots: tuple[Spot, ...] = ()
    failures: tuple[Failure, ...] = ()
    layer_classes: tuple[SeenClass, ...] = ()
    early_uses: tuple[EarlyUse, ...] = ()
    saves: tuple[Save, ...] = ()

    def __or__(self, more: "Evidence") -> "Evidence":
        both = ((getattr(self, each.name), getattr(more, each.name)) for each in fields(self))
        return Evidence(*(known + tuple(each for each in new if each not in known) for known, new in both))

    @property
    def paths(self) -> set[Path]:
        """The files that it is about."""
        spots = (*self.spots, *(spot for failure in self.failures for spot in failure.spots))
        sites = (*(spot.site for spot in spots), *(use.site for use in self.early_uses))
        return {site.path for site in sites} | {cls.path for cls in self.layer_classes if cls.path}
