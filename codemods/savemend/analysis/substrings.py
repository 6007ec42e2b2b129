"""Looks for a fixed string with vector instructions, several times faster than `str` and `re` do.

It pays on whole files. StringZilla gets only bytes and ASCII: it counts in UTF-8, and crashes on a lone surrogate.
"""

import re
import sys
from collections.abc import Callable, Iterator

import stringzilla

_WORD_STARTS = re.compile(r"(?<!\w)")
_WORD_ENDS = re.compile(r"(?!\w)")

# For a caller that knows both strings to be ASCII. On a small file, the checks in `find` cost as much as the search.
ascii_contains: Callable[[str, str], bool] = stringzilla.contains


def find(text: str, part: str, start: int = 0, end: int = sys.maxsize) -> int:
    if text.isascii() and part.isascii():
        position: int = stringzilla.find(text, part, start, end)
        return position
    return text.find(part, start, end)


def has_any(data: bytes, *parts: bytes) -> bool:
    return any(stringzilla.contains(data, part) for part in parts)


def has_word(text: str, word: str) -> bool:
    return next(whole_words(text, word), None) is not None


def whole_words(text: str, word: str) -> Iterator[int]:
    """Where `word` starts, other than within a longer word."""
    position = find(text, word)
    while position >= 0:
        if _WORD_STARTS.match(text, position) and _WORD_ENDS.match(text, position + len(word)):
            yield position
        position = find(text, word, position + 1)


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
