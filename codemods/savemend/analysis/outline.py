"""What can be told from a file's text without parsing it, which costs fifty times as much.

Every answer errs towards "maybe": rules use these to pass over files, never to decide on a finding.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index

_CLASS = re.compile(r"class(?<!\wclass)[ \t]+(\w+)\s*(?:\[[^\]]*\])?(?:\(((?:[^()]|\([^()]*\))*)\))?\s*:")
_WORD = re.compile(r"\w+")
_RENAME = re.compile(r" as (\w+)")
_LONG_STRING = re.compile(r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""', re.DOTALL)
_FIRST_CODE_LINE = re.compile(r"\n([ \t\f]*)[^\s#]")
_MEMBER = re.compile(r"(\w+)[ \t]*(?::[^=\n]*)?=(?!=)[ \t]*(.*)")
_PLAIN = re.compile(r"""\s*(?:[-\d]|[rbf]?["']|(?:None|True|False)\s*(?:#|$)|[(\[{]\s*(?:r?["'][^"']*["'](?!:)|[-\d)\]}]))[^(]*$""")


class Member(NamedTuple):
    cls: str
    name: str
    value: str  # its first line


def has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"{word}(?<!\w{word})(?!\w)", text) is not None


def mentions(index: Index, path: Path, *words: str) -> bool:
    """Whether a file contains one of `words`, or a name under which the project re-exports one."""
    text = index.text(path)
    return any(has_word(text, spelling) for word in words for spelling in _spellings(index, word))


def heirs(index: Index, name: str) -> tuple[set[str], list[Path]]:
    """The names and files of the classes that may inherit from a class called `name`."""
    children = _children(index)
    names: set[str] = set()
    paths: set[Path] = set()
    pending = [name]
    while pending:
        for child, path in children.get(pending.pop(), ()):
            paths.add(path)
            if child not in names:
                names.add(child)
                pending.append(child)
    return names, sorted(paths)


def class_members(text: str) -> Iterator[Member]:
    """The assignments in class bodies, and some things that only look like one."""
    for header in _CLASS.finditer(text):
        rest_of_line = text[header.end() : _line_end(text, header.end())]
        lines = [rest_of_line.partition("#")[0]]
        first = _FIRST_CODE_LINE.search(text, header.end())
        if first and first[1] and not lines[0].strip():
            lines = _body_lines(text, first.start(), first[1])
        for line in lines:
            for statement in line.split(";"):
                if member := _MEMBER.match(statement.strip()):
                    yield Member(header[1], member[1], member[2])
                    if chained := _MEMBER.match(member[2]):
                        yield Member(header[1], chained[1], chained[2])


def may_have_stateful_member(index: Index, path: Path) -> bool:
    """Whether a class body here may make an object, or name an attribute that is later given one."""
    text = index.text(path)
    for member in class_members(text):
        if _may_be_object(member.value, text):
            return True
        stores = re.compile(rf"\.{member.name}\b[ \t]*(?:(?::[^=\n]*|\+|\[.*\] *)?=(?!=)|\.(?:app|ext|ins|upd|setd)|,.*= )(.*)")
        others = heirs(index, member.cls)[1] + (index.mentioning(member.cls) if member.value.startswith("None") else [])
        for content in (text, *map(index.text, set(others) - {path})):
            if f".{member.name}" in content and not all(_PLAIN.match(value) for value in stores.findall(content)):
                return True
    return False


def _may_be_object(value: str, text: str) -> bool:
    return not _PLAIN.match(value)


def functions_around(text: str, pattern: re.Pattern[str]) -> Iterator[str]:
    """The text of the outermost function around each match."""
    done = 0
    for match in pattern.finditer(text):
        if match.start() >= done and (extent := _outermost_function(text, match.start())):
            start, done = extent
            yield text[start:done]


def _body_lines(text: str, start: int, indent: str) -> list[str]:
    """The lines at the indentation of a class body, and those in its `if` and `try` blocks."""
    end = re.compile(rf"\n[ \t]{{0,{len(indent) - 1}}}(?:class|def)\s").search(text, start)
    body = _LONG_STRING.sub('""', text[start : end.start() if end else len(text)])
    level = rf"\n{indent}(?!def )(?:(?:if|el|try|except|with)\b.*(?:\n{indent}[ \t].*)+|[^\W\d].*)"
    return [line for found in re.findall(level, body) for line in found.split("\n")]


def _outermost_function(text: str, offset: int) -> tuple[int, int] | None:
    start, width = None, None
    position = text.rfind("\n", 0, offset)
    while width != 0 and (position := text.rfind("def ", 0, offset)) >= 0:
        offset = text.rfind("\n", 0, position) + 1
        indent = text[offset:position].removesuffix("async ")
        if not indent.strip() and (width is None or len(indent) < width):
            start, width = offset, len(indent)
            if _is_method(text, offset, width):
                break
    if start is None or width is None:
        return None
    end = re.compile(rf"\n[ \t]{{0,{width}}}(?:class|def)\s").search(text, start + 1)
    return start, end.start() if end else len(text)


def _is_method(text: str, offset: int, width: int) -> bool:
    return bool(re.match(r"\s*(async )?def \w+\(\s*self\b", text[offset : offset + width + 200]))


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _children(index: Index) -> dict[str, list[tuple[str, Path]]]:
    if _children not in index.summaries:
        children = defaultdict(list)
        for path in index.project.files:
            text = index.text(path)
            bases = set()
            for header in _CLASS.finditer(text):
                for base in _WORD.findall(header[2] or ""):
                    children[base].append((header[1], path))
                    bases.add(base)
            for new, old in _renames(text, bases):
                children[old].append((new, path))
        index.summaries[_children] = children
    found: dict[str, list[tuple[str, Path]]] = index.summaries[_children]
    return found


def _renames(text: str, bases: set[str]) -> Iterator[tuple[str, str]]:
    """Each `Old as New`, and each `New = Old` where the file inherits from `New`."""
    for match in _RENAME.finditer(text):
        if match[1] in bases or match[1][0].isupper():
            yield match[1], re.split(r"\W", text[max(0, match.start() - 100) : match.start()])[-1]
    for base in bases:
        position = text.find(f"{base} = ")
        if position >= 0 and not text[position - 1 : position].strip():
            yield from ((base, old) for old in _WORD.findall(text, position + len(base), _line_end(text, position)))


def _spellings(index: Index, word: str) -> set[str]:
    if (_spellings, word) not in index.summaries:
        found = {word}
        for path in index.mentioning(word):
            text = index.text(path)
            found.update(re.findall(rf"{word} as (\w+)", text))
            for ending in re.finditer(rf"\.{word}[ \t]*(#.*)?$", text, re.MULTILINE):
                line = text[text.rfind("\n", 0, ending.start()) + 1 : ending.start()]
                found.update(re.findall(r"^\s*(\w+)\s*=\s*[\w.]+$", line))
        index.summaries[_spellings, word] = found
    spellings: set[str] = index.summaries[_spellings, word]
    return spellings
