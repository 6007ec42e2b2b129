"""Turns fixes into review suggestions, each fix whole or not at all."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from savemend.sources.changes import ChangeSet
from savemend_workflows.bot.api import MAX_BODY_BYTES
from savemend_workflows.bot.artifact import Extent, Manifest
from savemend_workflows.bot.blocks import Block, blocks, lines
from savemend_workflows.reports.account import Account
from savemend_workflows.reports.markdown_text import code, fenced, prose, survives

MAX_SUGGESTIONS = 30
MARKER = re.compile(r"<!-- savemend:suggestion (\S+) -->")
_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Suggestion:
    path: str
    first: int
    last: int
    key: str  # the same for the same suggestion, wherever its lines now are
    body: str


class Suggested(NamedTuple):
    suggestions: list[Suggestion]
    fixes: int


class _Edit(NamedTuple):
    path: str
    block: Block


class _Unit(NamedTuple):
    """Fixes that share lines, and all of their edits."""

    fixes: frozenset[int]
    edits: frozenset[_Edit]


def suggest(manifest: Manifest, changes: ChangeSet, diffs: Mapping[str, str]) -> Suggested:
    """`diffs` holds the pull request's own diff of each file."""
    originals = {change.path.as_posix(): lines(change.old.data) for change in changes}
    edits = [_Edit(c.path.as_posix(), block) for c in changes for block in blocks(c.old.data, c.new.data)]
    suggestions: list[Suggestion] = []
    seen: Counter[str] = Counter()
    fixes = 0
    for unit in _units(manifest.extents, edits):
        placed = [_placed(edit, originals[edit.path], diffs.get(edit.path, "")) for edit in sorted(unit.edits)]
        if not placed or None in placed or len(suggestions) + len(placed) > MAX_SUGGESTIONS:
            continue
        reasons, made = _reasons(manifest.report, unit.fixes), []
        for number, (path, block) in enumerate(filter(None, placed), start=1):
            part = f"Part {number} of {len(placed)}: add all of them to one batch." if len(placed) > 1 else ""
            body = "\n\n".join(filter(None, [reasons, part, fenced(block.new.decode(), "suggestion")]))
            identity = ascii((path, originals[path][block.start : block.end], body))
            digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
            seen[digest] += 1
            key = f"{digest}:{seen[digest]}"
            made.append(
                Suggestion(path, block.start + 1, block.end, key, f"<!-- savemend:suggestion {key} -->\n{body}")
            )
        if all(len(suggestion.body.encode()) <= MAX_BODY_BYTES for suggestion in made):
            suggestions += made
            fixes += len(unit.fixes)
    return Suggested(suggestions, fixes)


def _units(extents: Sequence[Sequence[Extent]], edits: Sequence[_Edit]) -> list[_Unit]:
    """None at all unless the extents are just the patch's edits."""
    by_extent = {Extent(edit.path, edit.block.start, edit.block.end): edit for edit in edits}
    if by_extent.keys() != {extent for each in extents for extent in each}:
        return []
    units: list[_Unit] = []
    for number, each in enumerate(extents):
        own = frozenset(by_extent[extent] for extent in each)
        joined = [unit for unit in units if unit.edits & own]
        units = [unit for unit in units if not unit.edits & own]
        fixes = frozenset({number}).union(*(unit.fixes for unit in joined))
        units.append(_Unit(fixes, own.union(*(unit.edits for unit in joined))))
    return sorted(units, key=lambda unit: min(unit.fixes))


def _placed(edit: _Edit, old: list[bytes], diff: str) -> _Edit | None:
    """The edit as a replacement of lines within one hunk of `diff`, if a suggestion can make it exactly."""
    if not edit.path.endswith(".py"):
        return None
    hunks = [(int(first) - 1, int(first) - 1 + int(length or 1)) for first, length in _HUNK.findall(diff)]
    for block in _anchored(edit.block, old):
        replaced = b"".join(old[block.start : block.end])
        # A suggestion of one blank line can't be told from a removal.
        is_exact = survives(replaced + block.new) and replaced.endswith(b"\n") and block.new != b"\n"
        if (
            is_exact
            and block.new[-1:] in b"\n"
            and any(start <= block.start and block.end <= end for start, end in hunks)
        ):
            return _Edit(edit.path, block)
    return None


def _anchored(block: Block, old: list[bytes]) -> Iterator[Block]:
    """An insertion must restate the line before it, or the one after."""
    if block.start < block.end:
        yield block
    if block.start > 0:
        yield Block(block.start - 1, block.end, old[block.start - 1] + block.new)
    if block.end < len(old):
        yield Block(block.start, block.end + 1, block.new + old[block.end])


def _reasons(report: Account, fixes: frozenset[int]) -> str:
    paragraphs = []
    for fix in (report.fixes[number] for number in sorted(fixes)):
        if report.verification and fix.exercised:
            proof = "Verified, with all of savemend's fixes applied."
        else:
            proof = "**Not verified:** " + (
                "the run did not exercise it." if report.verification else "no save was run."
            )
        remedy = f"**{'Safe' if fix.fix == 'safe' else 'Unsafe'} fix:** {prose(fix.help)}"
        paragraphs.append(f"{code(fix.rule)}: {prose(fix.message)}\n\n{remedy} {proof}")
    return "\n\n".join(dict.fromkeys(paragraphs))
