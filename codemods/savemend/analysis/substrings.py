"""Looks for a fixed string with vector instructions, several times faster than `str` and `re` do.

It pays on whole files. StringZilla is given only ASCII: it counts UTF-8 bytes, and crashes on a lone surrogate.
"""

import re
import sys
from collections.abc import Iterator

import stringzilla


def find(text: str, part: str, start: int = 0, end: int = sys.maxsize) -> int:
    if text.isascii() and part.isascii():
        position: int = stringzilla.find(text, part, start, end)
        return position
    return text.find(part, start, end)


def contains(text: str, part: str) -> bool:
    return find(text, part) >= 0


def matches(pattern: re.Pattern[str], lead: str, text: str) -> Iterator[re.Match[str]]:
    """As `pattern.finditer(text)`, for a pattern whose every match starts with `lead`."""
    position = find(text, lead)
    while position >= 0:
        match = pattern.match(text, position)
        if match:
            yield match
        position = find(text, lead, match.end() if match else position + 1)


def lines_with(part: str, text: str) -> Iterator[str]:
    position = find(text, part)
    while position >= 0:
        end = text.find("\n", position) % (len(text) + 1)
        yield text[text.rfind("\n", 0, position) + 1 : end]
        position = find(text, part, end)
