"""A project's settings: `[tool.savemend]` in `pyproject.toml`, under what the command line says."""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from savemend.errors import UsageError
from savemend.evidence.values import Evidence
from savemend.project.pins import Generation
from savemend.project.target import Target
from savemend.rules import all_rules
from savemend.sources.changes import relative
from savemend.sources.walking import Patterns, is_valid_pattern

_DEFAULT_GROUPS = ("tracking", "reload", "keras3")
_LISTS = ("select", "ignore", "exclude", "layer-bases")
_KEYS = (*_LISTS, "unsafe", "keras")


@dataclass(frozen=True)
class Options:
    """What the command line says. None leaves the choice to the configuration."""

    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    unsafe: bool | None = None
    keras: Generation | None = None
    ran_on: Generation | None = None  # what a verified run saw, which counts for more than pins and imports
    jobs: int | None = None
    changed_since: str | None = None
    bowler: Path | None = None
    evidence: Evidence = field(default_factory=Evidence)

    def __post_init__(self) -> None:
        _rules_named(self.select or (), "--select")
        _rules_named(self.ignore, "--ignore")
        _patterns(Path(), self.exclude, "--exclude")


@dataclass(frozen=True)
class Settings:
    rules: tuple[str, ...]
    is_default: bool  # whether nobody chose the rules, so that a group runs only where it is of use
    is_migration: bool  # `--keras 3 --unsafe`, after which a library's classes must save for its users too
    excluded: tuple[Patterns, ...]
    unsafe: bool
    target: Target | None
    layer_bases: tuple[str, ...]

    def excludes(self, path: Path) -> bool:
        return any(patterns.verdict(str(path)) for patterns in self.excluded)


def load(root: Path, options: Options, cwd: Path) -> Settings:
    file, table = _nearest_table(root, cwd)
    origin = relative(file, cwd)
    _validate(table, origin)
    configured = _rules_named(table.get("select", _DEFAULT_GROUPS), f"{origin}: select")
    selected = configured if options.select is None else _rules_named(options.select, "--select")
    # Naming a rule on the command line is more specific than the configuration's ignoring it.
    ignored = _rules_named(table.get("ignore", ()), f"{origin}: ignore") - set(options.select or ())
    ignored |= _rules_named(options.ignore, "--ignore")
    excluded = (
        *_patterns(file.parent, table.get("exclude", ()), f"{origin}: exclude"),
        *_patterns(cwd, options.exclude, "--exclude"),
    )
    seen = Target(options.ran_on, "the run") if options.ran_on else None
    target = Target(table["keras"], origin) if "keras" in table else seen
    return Settings(
        rules=tuple(sorted(selected - ignored)),
        is_default=options.select is None and "select" not in table,
        is_migration=options.keras == 3 and bool(options.unsafe),
        excluded=excluded,
        unsafe=table.get("unsafe", False) if options.unsafe is None else options.unsafe,
        target=Target(options.keras, "--keras") if options.keras else target,
        layer_bases=tuple(table.get("layer-bases", ())),
    )


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    options = sorted(choices)
    if nearest := difflib.get_close_matches(name.lower(), options, n=1, cutoff=0.5):
        return f"unknown {kind} {name!r}. Did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}. The choices are: {', '.join(options)}"


def _rules_named(names: Iterable[str], origin: str) -> set[str]:
    rules, found = all_rules().values(), set()
    for name in names:
        matching = {rule.name for rule in rules if name in (rule.name, rule.group)}
        if not matching:
            choices = {label for rule in rules for label in (rule.name, rule.group)}
            raise UsageError(f"{origin}: {unknown('rule or group', name, choices)}")
        found |= matching
    return found


def _patterns(base: Path, lines: Iterable[str], origin: str) -> list[Patterns]:
    lines = [line.removeprefix(".") if line.startswith("./") else line for line in lines]
    if invalid := [line for line in lines if not is_valid_pattern(line)]:
        raise UsageError(f"{origin}: {invalid[0]!r} is not a valid pattern")
    return [Patterns.of(base, lines)] if lines else []


def _nearest_table(root: Path, cwd: Path) -> tuple[Path, Any]:
    """The project's own table, else that of a folder above it in the same repository."""
    for folder in (root, *root.parents):
        file = folder / "pyproject.toml"
        if os.path.isfile(file) and (table := _read_table(file, relative(file, cwd))) is not None:
            return file, table
        if os.path.exists(folder / ".git"):
            break
    return root / "pyproject.toml", {}


def _read_table(file: Path, origin: str) -> Any:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise UsageError(f"{origin}: {error.strerror}") from None
    # Another tool's broken settings are not ours to refuse.
    if b"savemend" not in data.replace(b"\0", b""):
        return None
    import tomllib

    try:
        tool = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except UnicodeDecodeError:
        raise UsageError(f"{origin}: TOML must be UTF-8, and this file is not") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{origin}: not valid TOML: {error}") from None
    return tool.get("savemend") if isinstance(tool, dict) else None


def _validate(table: Any, origin: str) -> None:
    if not isinstance(table, dict):
        raise UsageError(f"{origin}: tool.savemend must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise UsageError(f"{origin}: {unknown('option', key, _KEYS)}")
        if key in _LISTS and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
            raise UsageError(f"{origin}: {key} must be a list of strings, not {value!r}")
        if key == "unsafe" and not isinstance(value, bool):
            raise UsageError(f"{origin}: unsafe must be true or false, not {value!r}")
        if key == "keras" and not (type(value) is int and value in (2, 3)):
            raise UsageError(f"{origin}: keras must be the number 2 or 3, not {value!r}")
