"""What a file's text shows about its use of a name. Like `outline`, it errs towards "maybe"."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from savemend.analysis import substrings
from savemend.analysis.class_graph import CLASS_HEADER
from savemend.analysis.index import Index, file_summary

IMPORT_LIST = re.compile(r"from [\w.]+ import (\([^)]*|(?:.*\\\n)*.*)")
# Q stands for either kind of quote.
_STRING = r"""QQQ[^Q\\]*(?:(?:\\.|Q(?!QQ))[^Q\\]*)*QQQ|Q(?:[^Q\\\n]|\\.)*Q"""
STRING_OR_COMMENT = re.compile("|".join([*(_STRING.replace("Q", mark) for mark in "'\""), r"#[^\n]*"]), re.DOTALL)
_PLAIN_IMPORT = re.compile(r"[ \t]*from [\w.]+ import (?:\([\w\s,]*|[\w, ]*)")
_CALLS_OR_RENAMES = re.compile(r"\s*\(| as ")
_TOP_LEVEL_DEFINITION = re.compile(r"\n(?=(?:class|def) )")
_IN_TENSORFLOW = re.compile(r"(?<![\w.])tf\.(?:\w+\.)*\Z")
_DEFINES_OR_COMMENTS = re.compile(r"""\s*(?:(?:class|def) +|#[^'"{]*)""")


@file_summary
def may_read(index: Index, path: Path, name: str) -> bool:
    """False for a file that only defines, imports or quotes `name`, as the huge `__init__.py` of a library does."""
    text = index.text(path)
    starts = substrings.whole_words(text, name)
    if f"\ndef {name}(" in text and not _may_rebind(text, name):
        # The bare name is the file's own function, as in copied models.
        starts = (start for start in starts if text[:start].rstrip(" \t\n\\").endswith("."))
    return _is_any_in_code(text, (start for start in starts if _may_be_read(text, start, start + len(name))))


def may_call_class(index: Index, path: Path, name: str) -> bool:
    """Whether a file may call, or rename, a class of this name that another file defines."""
    text = index.text(path)
    starts = (start for start in substrings.whole_words(text, name) if not text.endswith("class ", 0, start))
    calls = (start for start in starts if _CALLS_OR_RENAMES.match(text, start + len(name)))
    return _is_any_in_code(text, calls) and not _has_own_class(text, name)


def may_be_in_class(text: str, name: str, classes: set[str], *, counts_calls: bool) -> bool:
    """Whether `name` may stand inside one of `classes`. A call is `something.name(...)`."""

    def counts(part: str, start: int) -> bool:
        return counts_calls or not part.startswith(f".{name}(", start - 1)

    parts = (p for p in _top_level_parts(text) if any(counts(p, start) for start in substrings.whole_words(p, name)))
    return any(header[1] in classes for part in parts for header in substrings.matches(CLASS_HEADER, "class", part))


def may_mix(text: str, classes: set[str]) -> bool:
    """Whether one of `classes` may have more than one base here."""
    headers = substrings.matches(CLASS_HEADER, "class", text)
    return any(header[1] in classes and "," in (header[2] or "") for header in headers)


def _top_level_parts(text: str) -> Iterator[str]:
    """The text, cut before each top-level definition that doesn't stand in a string."""
    part = ""
    for piece in _TOP_LEVEL_DEFINITION.split(text):
        part += f"\n{piece}"
        if not (part.count('"""') % 2 or part.count("'''") % 2 or part.endswith("\\")):
            yield part
            part = ""
    yield part


def _is_any_in_code(text: str, starts: Iterable[int]) -> bool:
    """Whether a name at one of these ascending places is outside strings and comments, and is not TensorFlow's."""
    quotes, quote = STRING_OR_COMMENT.finditer(text), None
    for start in (start for start in starts if not _is_tensorflows(text, start)):
        while quote is None or quote.end() <= start:
            quote = next(quotes, None)
            # Since Python 3.12, an f-string can hold its own kind of quote, and so seem to end early.
            if quote is None or (_may_hold_code(quote) and quote[0].count("{") != quote[0].count("}")):
                return True
        if start < quote.start() or _may_hold_code(quote):
            return True
    return False


def _may_hold_code(quote: re.Match[str]) -> bool:
    prefix = quote.string[max(0, quote.start() - 2) : quote.start()]
    return quote[0][0] != "#" and not set(prefix).isdisjoint("fFtT")


def _is_tensorflows(text: str, start: int) -> bool:
    is_in_tf = text.endswith(".", 0, start) and _IN_TENSORFLOW.search(text, _line_start(text, start), start)
    return bool(is_in_tf) and _has_plain_tf(text)


@lru_cache(maxsize=1)
def _has_plain_tf(text: str) -> bool:
    """Whether `tf` is TensorFlow throughout a file."""
    others = re.search(r"tf(?<![\w.]tf)(?![\w.'\"])(?<!\nimport tensorflow as tf)", text)
    return "\nimport tensorflow as tf\n" in text and others is None


def _has_own_class(text: str, name: str) -> bool:
    """As copied models do. Nothing in the file may reach its namesake."""
    return f"\nclass {name}(" in text and not (_may_rebind(text, name) or re.search(rf"\.\s*{name}\s*\(", text))


def _may_rebind(text: str, name: str) -> bool:
    is_imported = any(name in names or "*" in names for names in IMPORT_LIST.findall(text))
    return is_imported or bool(re.search(rf"\n\s*{name} *=(?!=)| as {name}\b|{name} as ", text))


def _may_be_read(text: str, start: int, end: int) -> bool:
    is_quoted = text[start - 1 : start] + text[end : end + 1] in ('""', "''")
    if is_quoted or _DEFINES_OR_COMMENTS.fullmatch(text, _line_start(text, start), start):
        return False
    statement = _PLAIN_IMPORT.match(text, _line_start(text, text.rfind(" import ", 0, start) + 1))
    return not statement or statement.end() < end or text[end : statement.end()].split()[:1] == ["as"]


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1
