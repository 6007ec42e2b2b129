"""Rewrites the requirements that keep a project off Keras 3, and leaves the rest of each file as it is."""

import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from savemend.errors import Unreadable
from savemend.sources import requirements
from savemend.sources.changes import Change
from savemend.sources.requirements import Declared
from savemend.sources.source import Replacement, Source

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

_OLDEST = {"keras": "3.3", **{f"tensorflow{end}": "2.16.1" for end in ("", "-cpu", "-gpu", "-macos", "-intel")}}
# TensorFlow asks for releases of these that suit it, so an old pin stops its installation.
_COMPANIONS = frozenset({"flatbuffers", "gast", "grpcio", "h5py", "ml-dtypes", "numpy", "protobuf", "tensorboard"})
_IN_STEP = frozenset({"tf-keras", *(f"tensorflow-{name}" for name in ("base", "estimator", "text"))})
_LABELS = frozenset({"description", "keywords", "module", "modules", "name", "packages"})
_NAME = r"(?P<name>[A-Za-z][\w.-]*)(?P<extras>\[[\w, -]*\])?"
_RANGE = r"(?P<range>(?:[ \t]*,?[ \t]*[<>=!~]=?[ \t]*\d[\w.*+]*)*)"
_ON_A_LINE = re.compile(rf"(?m)^[ \t]*(?:install_requires[ \t]*=[ \t]*)?{_NAME}{_RANGE}(?=[ \t]*(?:$|[;#\\]|--))")
_IN_A_STRING = re.compile(rf"""(?m)(?P<quote>["']){_NAME}{_RANGE}(?=(?P=quote)|[ \t]*;)""")
_IN_A_TABLE = re.compile(r"""(?m)^"?(?P<name>[\w.-]+)"? *= *(?:\{[^}\n]*?version *= *)?["'](?P<range>[^"'|\n]*)["']""")
_IN_CONDA = re.compile(rf"""(?m)^[ \t]*-[ \t]*["']?(?:[\w/-]+::)?{_NAME}(?P<range>[ \t]*[<>=!~\d][^\s"'#;]*)?""")


class Wishes(NamedTuple):
    installed: Mapping[str, str]  # where the new code ran, if it did
    unneeded: Set[str]


class Repin(NamedTuple):
    path: Path
    line: int
    old: str
    new: str  # empty if it is dropped
    obstacle: str = ""  # why it is left to be changed by hand


def repin(root: Path, changes: dict[Path, Change], wishes: Wishes) -> list[Repin]:
    """Adds to `changes`, which may hold a `setup.py` already."""
    declared = requirements.declared_in(root, of_any_package=True)
    found, seen = [], set()
    for path in requirements.files_in(root):
        with suppress(Unreadable):  # its requirements are then among those that are missed
            source = changes[path].new if path in changes else Source.read(path)
            own = {_key(*_parts(each.text)) for each in declared if (root / each.file).resolve() == path}
            matches = [each for each in _requirements_in(source) if _key_of(each) in own and not _is_a_label(each)]
            seen |= set(map(_key_of, matches))
            results = sorted(filter(None, (_moved(source, each, wishes) for each in matches)))
            found += [pin for pin, _ in results]
            if edits := sorted(edit for pin, edit in results if not pin.obstacle):
                changes[path] = Change(changes[path].old if path in changes else source, source.spliced(edits))
    return [*found, *dict.fromkeys(_missed(root, declared, seen, wishes))]


def _missed(root: Path, declared: list[Declared], seen: set[tuple[str, str]], wishes: Wishes) -> Iterator[Repin]:
    for each in declared:
        (name, written), file = _parts(each.text), root / each.file
        text = each.text.partition(";")[0].strip()
        is_computed = name in _OLDEST and text.endswith(("=", "<"))
        if _key(name, written) not in seen and (is_computed or _range_for(name, written, wishes)):
            yield Repin(file, _line_of(name, file), text, "", "it is not written in a way that can be edited")
        elif name in _IN_STEP - wishes.unneeded and re.search(r"(==|~=|<=?) *2\.(\d|1[0-5])\b", written):
            yield Repin(file, _line_of(name, file), text, "", "its releases go with TensorFlow's")


def _line_of(name: str, file: Path) -> int:
    lines = enumerate(file.read_bytes().lower().replace(b"_", b"-").splitlines(), 1)
    return next((number for number, line in lines if name.encode() in line), 1)


def _key(name: str, written: str) -> tuple[str, str]:
    return name, "".join(written.split())


def _key_of(match: re.Match[str]) -> tuple[str, str]:
    return _key(_canonical(match["name"]), _range_of(match))


def _range_of(match: re.Match[str]) -> str:
    """In pip's syntax."""
    translate = {_IN_A_TABLE: requirements.poetry_range, _IN_CONDA: requirements.conda_range}.get(match.re, str)
    return translate((match["range"] or "").strip())


def _is_a_label(match: re.Match[str]) -> bool:
    """Whether it stands under a key such as `keywords`, where it requires nothing."""
    keys = re.findall(r"(?m)(?:^|[(,] *)([\w-]+) *= ?(?![\d=])", match.string[: match.start("name")])
    return match.re is not _IN_A_TABLE and bool(keys) and keys[-1] in _LABELS


def _is_for_conda(match: re.Match[str]) -> bool:
    """As opposed to an item of the file's `pip:` list."""
    lists = re.findall(r"(?m)^([ \t]*)- *pip *:", match.string[: match.start()])
    return match.re is _IN_CONDA and not (lists and match[0].index("-") > len(lists[-1]))


def _requirements_in(source: Source) -> Iterator[re.Match[str]]:
    by_kind = {".py": [_IN_A_STRING], ".toml": [_IN_A_STRING, _IN_A_TABLE], "": [_IN_A_TABLE]}
    by_kind |= {".yml": [_IN_CONDA], ".yaml": [_IN_CONDA]}
    for pattern in by_kind.get(source.path.suffix, [_ON_A_LINE]):
        for match in pattern.finditer(source.text):
            line_start = source.line_starts[source.line_at(match.start("name")) - 1]
            yield from () if "#" in source.text[line_start : match.start("name")] else [match]


def _moved(source: Source, match: re.Match[str], wishes: Wishes) -> tuple[Repin, Replacement] | None:
    name, written = _canonical(match["name"]), match["range"] or ""
    number, start, end = source.line_at(match.start("name")), match.start("name"), match.end()
    pin = Repin(source.path, number, source.text[start:end], "")
    if name in wishes.unneeded:
        return _dropped(source, match, pin)
    new = _range_for(name, _range_of(match), wishes)
    # PyPI's `tensorflow-gpu` ended with 2.11, and conda's goes on.
    is_renamed = name == "tensorflow-gpu" and not _is_for_conda(match)
    if not (new or (is_renamed and match.re is _ON_A_LINE)):
        return None
    if match.re is _IN_A_TABLE:
        new = new.removeprefix("==") if written[:1].isdigit() else new
        text = source.text[start : match.start("range")] + new + source.text[match.end("range") : end]
        pin = pin._replace(obstacle="its successor is `tensorflow`, with the extra `and-cuda`" * is_renamed)
    else:
        is_conda_style = _is_for_conda(match) and not re.match(r"\s*(==|[<>!~])", written)
        package = "tensorflow[and-cuda]" if is_renamed else match["name"] + (match["extras"] or "")
        text = package + (new.replace("==", "=") if is_conda_style else new)
    if re.match(r"[^#\n]*(\\\n|--hash)", source.text[end:]):
        pin = pin._replace(obstacle="it has hashes, so the file must be compiled again")
    return pin._replace(new=text), Replacement(start, end, text)


def _dropped(source: Source, match: re.Match[str], pin: Repin) -> tuple[Repin, Replacement]:
    start, line = source.line_starts[pin.line - 1], source.line(pin.line)
    before, after = source.text[start : match.start("name")], source.text[match.end() : start + len(line)]
    quote = match.groupdict().get("quote")
    rest = re.fullmatch(rf"(?:\s*;[^#]*?)?{quote or ''}{',' if quote else ''}\s*(#.*)?", after)
    if rest and not before.strip(" \t-\"'"):
        indent = line[: len(line) - len(line.lstrip())]
        return pin, Replacement(
            start, min(start + len(line) + 1, len(source.text)), f"{indent}{rest[1]}\n" if rest[1] else ""
        )
    if quote and (following := re.match(rf"{quote},[ \t]*", after)) and before[:-1].rstrip()[-1:] in "[,":
        return pin, Replacement(match.start(), match.end() + following.end(), "")
    if quote and (preceding := re.search(rf"(,[ \t]*)?{quote}$", before)) and re.match(rf"{quote}\s*(\]|$)", after):
        return pin, Replacement(start + preceding.start(), match.end() + 1, "")
    return pin._replace(obstacle="nothing imports it any more, but it has no line of its own"), Replacement(0, 0, "")


def _range_for(name: str, written: str, wishes: Wishes) -> str:
    """What takes the place of this range, or nothing if it can stay."""
    # A tenth of the start-up time, which only a migration pays.
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(written)
    except InvalidSpecifier:
        return ""
    installed = wishes.installed.get("tensorflow" if name.startswith("tensorflow") else name)
    installed = wishes.installed.get(name, installed) if name in _OLDEST or name in _COMPANIONS else None
    is_exact = any(each.operator in ("==", "===") for each in allowed)
    if not allowed or not (installed or name in _OLDEST):
        return ""
    if name in _OLDEST and _needs_keras_3(name, allowed):
        return ""
    if installed and ((name in _OLDEST and is_exact) or (name in _COMPANIONS and installed not in allowed)):
        return f"=={installed}" if is_exact else f">={installed}"
    return f">={_OLDEST[name]}" if name in _OLDEST else ""


def _needs_keras_3(name: str, allowed: "SpecifierSet") -> bool:
    first = (3,) if name == "keras" else (2, 16)
    floors = (each.version for each in allowed if each.operator in ("==", "===", ">=", ">", "~="))
    return any(tuple(map(int, re.findall(r"\d+", floor))) >= first for floor in floors)


def _parts(requirement: str) -> tuple[str, str]:
    match = re.match(_NAME + _RANGE, requirement)
    return (_canonical(match["name"]), match["range"]) if match else ("", "")


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
