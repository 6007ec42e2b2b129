"""A place where the program's own code was running, with the values that it had at hand."""

from __future__ import annotations

import contextlib
import itertools
import traceback
from types import CodeType, FrameType
from typing import Any, Callable, Dict, Iterator

from ..core import frames
from . import summaries

Spot = Dict[str, Any]

MOST_VALUES = 400
MOST_FRAMES = 12


def here() -> tuple[FrameType, Spot] | None:
    """The innermost frame of the program's own, and its place, with no values yet."""
    for frame in frames.stack():
        if spot := _located(frame.f_code, frame.f_lineno, frame.f_lasti):
            return frame, spot
    return None


def of_error(error: BaseException) -> list[Spot]:
    """The innermost first. Keras wraps some errors in its own, so those behind it count too."""
    found: list[Spot] = []
    for each in chain_of(error):
        entry = each.__traceback__
        while entry is not None:
            if spot := _located(entry.tb_frame.f_code, entry.tb_lineno, entry.tb_lasti):
                found.append({**spot, "values": values_in(entry.tb_frame)})
            entry = entry.tb_next
    # AutoGraph and the parser give the innermost line in the message alone.
    place = frames.error_place(error)
    if place and not any((spot["path"], spot["line"], spot["cell"]) == place for spot in found):
        found.append({**frames.fields(place), "values": {}})
    return found[::-1][:MOST_FRAMES]


def chain_of(error: BaseException) -> list[BaseException]:
    chain = [error]
    for each in chain:
        is_rewrapped = "Exception encountered" in str(each)
        behind = each.__cause__ or (each.__context__ if is_rewrapped or not each.__suppress_context__ else None)
        chain += [behind] if behind is not None and behind not in chain else []
    return chain


def functions_of(error: BaseException) -> list[str]:
    entries = (entry for each in chain_of(error) for entry in traceback.walk_tb(each.__traceback__))
    return sorted({frame.f_code.co_name for frame, _ in entries})


def values_in(frame: FrameType, is_wanted: Callable[[Any], bool] = lambda value: True) -> dict[str, summaries.Summary]:
    """By the code that reads each, as in `self.gain`."""
    found = {}
    for name, value in itertools.islice(_named(frame, frozenset(frame.f_code.co_names)), MOST_VALUES):
        with contextlib.suppress(Exception):  # such as a tensor of a graph that is gone
            if is_wanted(value):
                found[name] = summaries.of(value)
    return found


def names_for(thing: Any, frame: FrameType) -> list[str]:
    """The code by which this frame can reach `thing`, the shortest first."""
    return sorted((name for name, value in _named(frame, None) if value is thing), key=len)


def _named(frame: FrameType, used: frozenset[str] | None) -> Iterator[tuple[str, Any]]:
    """Attributes are read from `__dict__`, so that no code of the program runs."""
    names = {**frame.f_globals, **frame.f_locals}
    own = () if frame.f_locals is frame.f_globals else frame.f_locals
    level = [(n, v) for n, v in names.items() if (used is None or n in used or n in own) and not n.startswith("_")]
    for _ in range(2 if used is None else 3):
        yield from level
        level = [
            (f"{name}.{attribute}", member)
            for name, value in level
            if summaries.kind_of(value) in ("layer", "object") and not isinstance(value, (type, type(itertools)))
            for attribute, member in _attributes(value)
            if used is None or attribute in used
        ]


def _attributes(value: Any) -> list[tuple[str, Any]]:
    try:
        return list(object.__getattribute__(value, "__dict__").items())
    except AttributeError:
        return []


def _located(code: CodeType, line: int, instruction: int) -> Spot | None:
    place = frames.users_place(code.co_filename, line) if line else None
    if place is None:
        return None
    spot = frames.fields(place)
    # Python has had columns since 3.11, and AutoGraph's translation has other ones.
    if hasattr(code, "co_positions") and code.co_filename not in frames.translated_lines and instruction >= 0:
        _, last, column, end = next(itertools.islice(code.co_positions(), instruction // 2, None))
        if last is not None and end is not None:
            spot.update(more_lines=last - line, column=column, end_column=end)
    return spot
