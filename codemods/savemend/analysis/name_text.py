"""What a file's text shows about its use of a name. Like `outline`, it errs towards "maybe"."""

import re
from pathlib import Path

from savemend.analysis import substrings
from savemend.analysis.index import Index, file_summary

IMPORT_LIST = re.compile(r"from [\w.]+ import (\([^)]*|(?:.*\\\n)*.*)")
_PLAIN_IMPORT = re.compile(r"[ \t]*from [\w.]+ import (?:\([\w\s,]*|[\w, ]*)")
_DEFINES_OR_COMMENTS = re.compile(r"""\s*(?:(?:class|def) +|#[^'"{]*)""")


@file_summary
def may_read(index: Index, path: Path, name: str) -> bool:
    """False for a file that only defines, imports or quotes `name`, as the huge `__init__.py` of a library does."""
    text = index.text(path)
    return any(_may_be_read(text, *found.span()) for found in substrings.whole_words(text, name))


def has_own_class(index: Index, path: Path, name: str) -> bool:
    """Whether a file defines a class of this name, as copied models do, and has no way to call another's."""
    text = index.text(path)
    if f"\nclass {name}(" not in text:
        return False
    is_imported = any(name in names or "*" in names for names in IMPORT_LIST.findall(text))
    return not (is_imported or re.search(rf"\.\s*{name}\s*\(|\n\s*{name} *=(?!=)| as {name}\b", text))


def _may_be_read(text: str, start: int, end: int) -> bool:
    is_quoted = text[start - 1 : start] + text[end : end + 1] in ('""', "''")
    if is_quoted or _DEFINES_OR_COMMENTS.fullmatch(text, _line_start(text, start), start):
        return False
    statement = _PLAIN_IMPORT.match(text, _line_start(text, text.rfind(" import ", 0, start) + 1))
    return not statement or statement.end() < end or text[end : statement.end()].split()[:1] == ["as"]


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1
