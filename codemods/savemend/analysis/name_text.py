"""What a file's text shows about its use of a name. Like `outline`, it errs towards "maybe"."""

import re
from pathlib import Path

from savemend.analysis import substrings
from savemend.analysis.index import Index, file_summary

IMPORT_LIST = re.compile(r"from [\w.]+ import (\([^)]*|(?:.*\\\n)*.*)")
_PLAIN_IMPORT = re.compile(r"[ \t]*from [\w.]+ import (?:\([\w\s,]*|[\w, ]*)")
_CALLS_OR_RENAMES = re.compile(r"\s*\(| as ")
_DEFINES_OR_COMMENTS = re.compile(r"""\s*(?:(?:class|def) +|#[^'"{]*)""")


@file_summary
def may_read(index: Index, path: Path, name: str) -> bool:
    """False for a file that only defines, imports or quotes `name`, as the huge `__init__.py` of a library does."""
    text = index.text(path)
    starts = substrings.whole_words(text, name)
    if f"\ndef {name}(" in text and not _may_rebind(text, name):
        # The bare name is the file's own function, as in copied models.
        starts = (start for start in starts if text[:start].rstrip(" \t\n\\").endswith("."))
    return any(_may_be_read(text, start, start + len(name)) for start in starts)


def may_call_class(index: Index, path: Path, name: str) -> bool:
    """Whether a file may call, or rename, a class of this name that another file defines."""
    text = index.text(path)
    ends = (start + len(name) for start in substrings.whole_words(text, name) if not text.endswith("class ", 0, start))
    return any(_CALLS_OR_RENAMES.match(text, end) for end in ends) and not _has_own_class(text, name)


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
