"""Which releases of Keras a project's requirements allow."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from savemend.sources.requirements import Declared, Standing, declared_in

Generation = Literal[2, 3]
Release = tuple[int, int]

OLDEST_KERAS_3: Release = (3, 3)
_TENSORFLOWS = [f"tensorflow{end}" for end in ("", "-cpu", "-gpu", "-macos", "-intel", "-rocm", "-aarch64")]
_FIRST_WITH_KERAS_3 = {"keras": (3, 0), **dict.fromkeys(_TENSORFLOWS, (2, 16))}
_NEED_KERAS_2 = frozenset(
    ["tf-keras", "tf-agents"]
    + [f"tensorflow-{name}" for name in ("addons", "lattice", "model-optimization", "ranking", "recommenders")]
)
# From each release on, TensorFlow requires at least this Keras.
_KERAS_OF_TENSORFLOW = {(2, 18): (3, 5), (2, 20): (3, 10), (2, 21): (3, 12)}


class Pins(NamedTuple):
    keras: Generation | None = None
    origin: str = ""
    oldest_keras_3: Release = OLDEST_KERAS_3


class _Pin(NamedTuple):
    declared: Declared
    package: str
    says: Pins
    is_conditional: bool


def pins_of(root: Path) -> Pins:
    """Only the surest kind of requirement that names the framework counts. Pins that disagree allow both."""
    pins = [pin for declared in declared_in(root) if (pin := _read(declared))]
    standing = min((pin.declared.standing for pin in pins), default=Standing.NEEDED)
    environments = defaultdict(list)
    for pin in pins:
        if pin.declared.standing == standing:
            environments[pin.declared.file, pin.declared.extra].append(pin)
    verdicts = [_together(each) for each in environments.values()]
    # A package's open range is narrowed by the list that it is installed from. Extras and folders are alternatives.
    decided = [verdict for verdict in verdicts if verdict.keras or standing != Standing.NEEDED]
    return _either(decided)


def _together(pins: list[_Pin]) -> Pins:
    """What follows when all are installed."""
    frameworks = [pin for pin in pins if pin.package in _FIRST_WITH_KERAS_3]
    said = [pin.says for pin in frameworks if not pin.is_conditional]
    said.append(_either([pin.says for pin in frameworks if pin.is_conditional]))
    decided = [says for says in said if says.keras]
    verdict = _either(decided)._replace(oldest_keras_3=max(says.oldest_keras_3 for says in said))
    old = [pin for pin in pins if pin.package in _NEED_KERAS_2]
    if not old or verdict.keras == 2:
        return verdict
    # Installed beside Keras 3, tf-keras may be there for another library.
    asks_for_3 = any(pin.package == "keras" and pin.says.keras == 3 for pin in pins)
    is_open = asks_for_3 and all(pin.package == "tf-keras" for pin in old)
    return Pins(oldest_keras_3=verdict.oldest_keras_3) if is_open else old[0].says


def _either(alternatives: list[Pins]) -> Pins:
    oldest = min((each.oldest_keras_3 for each in alternatives if each.keras != 2), default=OLDEST_KERAS_3)
    is_agreed = len({each.keras for each in alternatives}) == 1
    return (alternatives[0] if is_agreed else Pins())._replace(oldest_keras_3=oldest)


def _read(declared: Declared) -> _Pin | None:
    # A tenth of the start-up time, which a project without pins is spared.
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name
    from packaging.version import Version

    origin = f"{declared.text.partition(';')[0].strip()} in {declared.file}"
    with suppress(ValueError):  # not a requirement after all
        requirement = Requirement(declared.text)
        package: str = canonicalize_name(requirement.name)
        if package in _NEED_KERAS_2:
            return _Pin(declared, package, Pins(2, origin), bool(requirement.marker))
        if first := _FIRST_WITH_KERAS_3.get(package):
            # Whatever a range allows, it allows one of its bounds, or a release just after one.
            bounds = [Version(bound.version.removesuffix(".*")) for bound in requirement.specifier]
            after = [f"{v.major}.{end}" for v in bounds for end in (f"{v.minor}.{v.micro + 1}", v.minor + 1)]
            tried = [*bounds, *map(Version, ["0", "{}.{}".format(*first), *after])]
            allowed = [(v.major, v.minor) for v in requirement.specifier.filter(tried, prereleases=True)]
            return _Pin(declared, package, _allowing(package, allowed, origin), bool(requirement.marker))
    return None


def _allowing(package: str, releases: list[Release], origin: str) -> Pins:
    new = [release for release in releases if release >= _FIRST_WITH_KERAS_3[package]]
    if not new:
        return Pins(2, origin) if releases else Pins()
    implied = [keras for tensorflow, keras in _KERAS_OF_TENSORFLOW.items() if tensorflow <= min(new)]
    oldest = max([OLDEST_KERAS_3, *([min(new)] if package == "keras" else implied)])
    return Pins(3, origin, oldest) if new == releases else Pins(oldest_keras_3=oldest)
