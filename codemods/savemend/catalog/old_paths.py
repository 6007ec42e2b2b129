"""Says what became of a dotted path, such as `keras.utils.np_utils.to_categorical`, on Keras 3."""

import re
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from savemend.catalog import addons, successors
from savemend.catalog.public_names import KEPT, ONLY_IN_TENSORFLOW
from savemend.catalog.successors import HELPERS, OLD_MODULES, REMOVED, RENAMED, Successor

BARE, PUBLIC, SOURCE = "keras", "tensorflow.keras", "keras.src"
PRIVATE_COPY = "tensorflow.python.keras"
_PACKAGES = (PRIVATE_COPY, PUBLIC, SOURCE, BARE)
# Every name below these is taken to exist, unless it is listed as removed.
_OPEN_MODULES = ("applications", "datasets", "ops", "random")
_IN_SUBMODULES = ("decode_predictions", "preprocess_input", "get_label_names", "get_word_index", "load_data")
_MODULES = {*KEPT, *_OPEN_MODULES, "saving", "wrappers"}
_COMPAT = re.compile(r"tensorflow\.compat\.(?:v2\b|v1(?=\.keras\b))")
_SHORTCUT = re.compile(r"tensorflow(?=\.(?:initializers|losses|metrics|optimizers)\b)")
PRIVATE = Successor(advice="Do without it, or copy its code from tf-keras into the project.")
_HELPER = "It never had a public name, so it now comes from the private copy of Keras that TensorFlow still ships."


class Fate(Enum):
    MOVED = auto()
    REMOVED = auto()
    ADDON = auto()


class Verdict(NamedTuple):
    fate: Fate
    successor: Successor  # with a whole path for its name
    trailing: int = 0  # how many parts at the end of the path are attributes of the thing that it is about
    key: str = ""  # its entry in `REMOVED` or in the table of addons
    is_module: bool = False


def normal(path: str) -> str:
    """`path` without the detours by which TensorFlow also reaches `tensorflow.keras`."""
    return _SHORTCUT.sub(PUBLIC, _COMPAT.sub("tensorflow", path, count=1), count=1)


def is_below(path: str, module: str) -> bool:
    return f"{path}.".startswith(f"{module}.")


@cache
def verdict(path: str, imported: str = "") -> Verdict | None:
    """None if `path` works on Keras 3, or is unknown. `imported` is the part of it that an import statement names."""
    found = _verdict(path, imported)
    if found and not found.successor.caveat and (caveat := _first_version_caveat(path)):
        return found._replace(successor=replace(found.successor, caveat=caveat))
    return found


def is_public_module(path: str) -> bool:
    module = path.partition("keras.")[2]
    return module in _MODULES or (module.partition(".")[0] in _OPEN_MODULES and module.islower())


def _first_version_caveat(path: str) -> str:
    """TensorFlow 1's classes have the public ones' names, and other defaults."""
    name, is_v1 = path.partition("keras.")[2], re.search(r"[._]v1\.", path)
    caveats = (text for pattern, text in successors.CAVEATS_IN_V1.items() if is_v1 and re.search(pattern, name))
    return next(caveats, "")


def _verdict(path: str, imported: str) -> Verdict | None:
    if is_below(path, addons.PACKAGE):
        return _addon(path.split(".")[1:])
    package = next((package for package in _PACKAGES if is_below(normal(path), package)), None)
    if package is None:
        return None
    parts = normal(path).split(".")[package.count(".") + 1 :]
    if package == SOURCE and not _is_gone_from_source(parts):
        return None
    # `tf.compat.v1.keras` is still an attribute, but no module any more.
    is_lost = package in (PRIVATE_COPY, SOURCE) or bool(re.match(r"tensorflow\.compat\.v\d\.keras\.", imported))
    module = ""
    while parts and _join(module, parts[0]) in _MODULES:
        module, parts = _join(module, parts[0]), parts[1:]
    home = BARE if package in (BARE, SOURCE) else PUBLIC
    if parts and _join(module, parts[0]) in OLD_MODULES:
        return _in_old_module(package, home, _join(module, parts[0]), parts[1:])
    if module == "saving" and (is_lost or (home == PUBLIC and ".saving" not in imported)):
        return _in_old_module(package, home, module, parts)
    if not parts:
        if home == BARE and module == "preprocessing.text":
            return Verdict(Fate.MOVED, Successor(f"{PUBLIC}.{module}"))
        return Verdict(Fate.MOVED, Successor(_join(home, module))) if is_lost else None
    if not is_lost and home == PUBLIC and _join(module, *parts[:2]) in REMOVED:
        return _named(home, module, ".".join(parts[:2]), max(len(parts) - 2, 0))
    if is_lost and module in _OPEN_MODULES and len(parts) > 1 and parts[0].islower():
        return _in_submodule(home, module, parts)
    found = _named(home, module, parts[0], len(parts) - 1)
    if found and (is_lost or found.successor.name != _join(home, module, parts[0])):
        return found
    return Verdict(Fate.MOVED, PRIVATE, len(parts) - 1) if is_lost else None


def _named(home: str, module: str, name: str, trailing: int) -> Verdict | None:
    """What became of a name that was public in `module`. None if it never was."""
    key = _join(module, name)
    if key in REMOVED:
        successor = REMOVED[key]
        whole = successor.name and _placed(home, successor.name)
        return Verdict(Fate.REMOVED, replace(successor, name=whole), trailing, key)
    renamed = successors.IN_BARE_KERAS if home == BARE else successors.IN_TENSORFLOW
    if key in renamed:
        return Verdict(Fate.REMOVED, Successor(_join(home, renamed[key])), trailing, key)
    if name in KEPT.get(module, ()) or module in _OPEN_MODULES or key in successors.IN_TENSORFLOW:
        return Verdict(Fate.MOVED, Successor(_placed(home, key)), trailing)
    return None


def _in_submodule(home: str, module: str, parts: list[str]) -> Verdict | None:
    """As for `applications.imagenet_utils.preprocess_input`."""
    submodule, name, *rest = parts
    if _join(module, submodule) in REMOVED:
        return _named(home, module, submodule, len(parts) - 1)
    is_public = name in _IN_SUBMODULES or (name[0].isupper() and "_" not in name)
    return Verdict(Fate.MOVED, Successor(_join(home, module, submodule, name)) if is_public else PRIVATE, len(rest))


def _in_old_module(package: str, home: str, module: str, parts: list[str]) -> Verdict | None:
    homes = OLD_MODULES.get(module, ("utils", "models"))
    caveat = successors.CAVEATS.get(module, "")
    if _join(module, *parts[:1]) in successors.DEAD_ENDS:
        return Verdict(Fate.MOVED, PRIVATE, max(len(parts) - 2, 0), is_module=len(parts) == 1)
    for position, name in enumerate(parts):
        trailing = len(parts) - position - 1
        if name in HELPERS.get(module, ()):
            helper = Successor(f"{PRIVATE_COPY}.{module}.{name}", caveat=_HELPER)
            return None if package == PRIVATE_COPY else Verdict(Fate.MOVED, helper, trailing)
        if new := RENAMED.get(f"{module}.{name}"):
            caveat = "Keras 2 lacks that name." if new in successors.NEW_IN_KERAS_3 else caveat
            return Verdict(Fate.MOVED, Successor(_placed(home, new), caveat=caveat), trailing)
        # In `merging.add.Add`, `add` is a module.
        is_module = name.islower() and trailing and any(parts[position + 1] in KEPT[each] for each in homes)
        searched = (module, *homes) if f"{module}.{name}" in REMOVED else homes
        found = next(filter(None, (_named(home, each, name, trailing) for each in searched)), None)
        if found and not is_module:
            caveat = successors.CAVEATS.get(f"{module}.{name}", caveat)
            return found._replace(successor=replace(found.successor, caveat=found.successor.caveat or caveat))
        if name[0].isupper():
            return Verdict(Fate.MOVED, PRIVATE, trailing)
    if not parts and module in HELPERS and package == PRIVATE_COPY:
        return None
    if not parts and module == "optimizers.legacy":
        return None
    is_whole = len(homes) == 1 and parts in ([], ["preprocessing"]) and module not in HELPERS
    successor = Successor(_join(home, homes[0]), caveat=caveat) if is_whole else PRIVATE
    return Verdict(Fate.MOVED, successor, is_module=True)


def as_called(path: str) -> Verdict:
    """For a call of what looks like an old module, such as `optimizers.rmsprop` or Keras 1's `layers.merge`."""
    package, _, key = normal(path).rpartition("keras.")
    new = successors.ONCE_CLASSES.get(key)
    return Verdict(Fate.MOVED, Successor(f"{PUBLIC if package else BARE}.{new}") if new else PRIVATE)


def _addon(parts: list[str]) -> Verdict:
    for position, name in enumerate(parts[1:], 1):
        key, trailing = f"{parts[0]}.{name}", len(parts) - position - 1
        if key in addons.SUCCESSORS and parts[position + 1 : position + 2] != [name]:
            successor = addons.SUCCESSORS[key]
            return Verdict(
                Fate.ADDON, replace(successor, name=successor.name and f"{PUBLIC}.{successor.name}"), trailing, key
            )
    return Verdict(Fate.ADDON, addons.NO_SUCCESSOR)


def _is_gone_from_source(parts: list[str]) -> bool:
    # The packages of layers are still there, but no longer pass on the classes of their modules.
    if len(parts) > 2 and parts[0] == "layers" and f"layers.{parts[1]}" in OLD_MODULES and parts[2][:1].isupper():
        return True
    if len(parts) > 2 and parts[2] in HELPERS.get(".".join(parts[:2]), ()):
        return True
    prefixes = {".".join(parts[:length]) for length in range(1, len(parts) + 1)}
    return bool(prefixes & successors.GONE_FROM_SRC or (prefixes - successors.STILL_IN_SRC) & OLD_MODULES.keys())


def _placed(home: str, key: str) -> str:
    module, _, name = key.rpartition(".")
    return _join(PUBLIC if name in ONLY_IN_TENSORFLOW.get(module, ()) else home, key)


def _join(*parts: str) -> str:
    return ".".join(filter(None, parts))
