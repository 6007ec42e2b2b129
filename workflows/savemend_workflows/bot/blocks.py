"""A change as runs of whole lines, counted as git and GitHub count them."""

import difflib
import io
import operator
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

# Past this, matching common lines too would take long. Without them, blocks are only coarser.
_MAX_EXACT_LINES = 4000


class Block(NamedTuple):
    start: int  # from 0
    end: int  # excluded, and equal to `start` for an insertion
    new: bytes


def lines(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()


def blocks(old_data: bytes, new_data: bytes) -> list[Block]:
    """At least two unchanged lines lie between blocks, so that each can take a neighbour as its anchor."""
    old, new = lines(old_data), lines(new_data)
    skipped, tail = _shared(old, new), _shared(old[::-1], new[::-1])
    tail = min(tail, len(old) - skipped, len(new) - skipped)
    old, new = old[skipped : len(old) - tail], new[skipped : len(new) - tail]
    found: list[Block] = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=len(old) + len(new) > _MAX_EXACT_LINES)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        text = b"".join(new[new_start:new_end])
        if found and start - found[-1].end < 2:
            last = found.pop()
            start, text = last.start, b"".join([last.new, *old[last.end : start], text])
        found.append(Block(start, end, text))
    return [Block(start + skipped, end + skipped, text) for start, end, text in found]


def applied(old_data: bytes, chosen: Sequence[Block]) -> bytes:
    result = lines(old_data)
    for block in reversed(chosen):
        result[block.start : block.end] = [block.new]
    return b"".join(result)


def _shared(old: list[bytes], new: list[bytes]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))
