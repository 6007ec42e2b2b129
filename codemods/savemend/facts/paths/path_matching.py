"""Whether two paths, with parts that can't be known, name the same file."""

import re
from itertools import zip_longest

from savemend.facts.paths.path_text import ANY, NUMBER

_OLD_SUFFIX = re.compile(r"(?:\.weights)?\.(?:h5|hdf5?|hd5|h5py|keras)$|\.(?:ckpt|tf|weights|model|pb)$")
_FILLS = {ANY: ".*", NUMBER: rf"[\d{NUMBER}{ANY}][\d{NUMBER}.:_T-]*"}


def suffix_of(text: str) -> str:
    """The suffix that stands for a model's format, which a new one replaces."""
    found = _OLD_SUFFIX.search(text)
    return found[0] if found else ""


def stem_of(text: str) -> str:
    return text.removesuffix(suffix_of(text))


def parts_of(text: str) -> list[str]:
    """Scripts reach one file from several folders, so `.` and `..` say nothing."""
    return [part for part in text.split("/") if part not in ("", ".", "..")]


def keyword_of(text: str) -> str:
    """The longest stretch of known text in the path's last telling part."""
    stretches = (max(re.split(f"[{ANY}{NUMBER}]", part), key=len) for part in reversed(parts_of(text)))
    return next((stretch for stretch in stretches if re.search("[a-zA-Z]", stretch)), "")


def is_vague(text: str) -> bool:
    """Whether no more than the suffix is known."""
    return not keyword_of(stem_of(text))


def may_be_same(one: str, other: str) -> bool:
    """Compared from the end, up to a folder that can't be known. Some known text has to agree."""
    if is_vague(one) or is_vague(other):
        return False
    agrees = False
    for mine, theirs in zip_longest(reversed(parts_of(one)), reversed(parts_of(other))):
        if ANY in (mine, theirs):
            if agrees:
                return True
            if mine != theirs:
                return False
        elif mine is None or theirs is None or not (_covers(mine, theirs) or _covers(theirs, mine)):
            return False
        else:
            agrees = agrees or not (is_vague(mine) or is_vague(theirs))
    return agrees


def is_same_folder(one: str, other: str) -> bool:
    return parts_of(one) == parts_of(other) or may_be_same(one, other)


def globs(pattern: str, text: str) -> bool:
    """Whether a glob pattern finds the path. A folder that can't be known may be any."""
    pairs = zip(reversed(parts_of(pattern.replace("*", ANY))), reversed(parts_of(text)), strict=False)
    return all(_covers(wanted, part) or (position and ANY in part) for position, (wanted, part) in enumerate(pairs))


def as_regex(text: str) -> str:
    """Finds the end of the path in a shell script or a configuration file."""
    parts = parts_of(text.rpartition(f"{ANY}/")[2])
    last = "/".join(parts[-2:] if not suffix_of(text) or is_vague(parts[-1]) else parts[-1:])
    body = "".join(r"[^\s/]+" if character in _FILLS else re.escape(character) for character in last)
    return rf"(?<![\w.-]){body}(?![\w-]|\.(?!index|data|\*)\w)"


def _covers(pattern: str, part: str) -> bool:
    return bool(re.fullmatch("".join(_FILLS.get(character, re.escape(character)) for character in pattern), part))
