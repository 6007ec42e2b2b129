"""Which blocks of the whole change each fix needs, so that no fix is suggested in part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from savemend.engine.fixing import Applied
from savemend.sources.changes import Change, ChangeSet, relative
from savemend_workflows.bot.artifact import Extent
from savemend_workflows.bot.blocks import Block, applied, blocks


def extents(fixes: Sequence[Applied], changes: ChangeSet, top: Path) -> tuple[tuple[Extent, ...], ...]:
    alone: dict[Path, dict[int, Change]] = defaultdict(dict)
    for number, fix in enumerate(fixes):
        for change in fix.changes():
            alone[change.path][number] = change
    found: list[list[Extent]] = [[] for _ in fixes]
    for change in changes:
        for number, needed in _needs(change, alone[change.path]).items():
            found[number] += [Extent(relative(change.path, top), block.start, block.end) for block in sorted(needed)]
    return tuple(map(tuple, found))


def _needs(whole: Change, alone: Mapping[int, Change]) -> dict[int, set[Block]]:
    old = whole.old.data
    every = set(blocks(old, whole.new.data))
    needs, separate = {}, set()
    for number, change in alone.items():
        if change.old.data != old:  # it met other fixes' edits, and may depend on any of them
            needs[number] = every
            continue
        own = blocks(old, change.new.data)
        needs[number] = {block for block in every if any(block.start <= o.end and o.start <= block.end for o in own)}
        if applied(old, sorted(needs[number])) == change.new.data:
            separate.add(number)
    # The fixes whose blocks make more or less than the fix itself share all that the others leave.
    rest = every.difference(*(needs[number] for number in separate))
    return {number: needed if number in separate else (needed | rest or every) for number, needed in needs.items()}
