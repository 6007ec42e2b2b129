"""Finds each cell's source in a notebook's JSON, and writes a new one in the same manner.

Loading and dumping the whole would lose the file's own spacing and escapes, and would hold every output in memory.
"""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from savemend.errors import Unreadable
from savemend.sources.source import APPLE_DOUBLE

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\.")
_LINE = re.compile(r".*\n|.+")
_BOM = "\xef\xbb\xbf"
_CONTENT = re.compile(r"[^ \t\r\n]|\Z")


class CodeCell(NamedTuple):
    number: int  # among all the cells, from 1
    start: int  # of its source's JSON, in bytes
    end: int
    source: str


def code_cells(data: bytes) -> list[CodeCell]:
    """The cells that hold Python. A notebook in another language has none."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Unreadable("it is UTF-16, which Jupyter can't open: save it as UTF-8")
    if data.startswith(b"version https://git-lfs"):
        raise Unreadable("it is a Git LFS pointer, and not the notebook itself")
    try:
        return _Reader(data).code_cells()
    except json.JSONDecodeError as error:
        damage = f"line {error.lineno} is not valid JSON: {error.msg}"
    except UnicodeError:
        damage = "a cell is not valid UTF-8"
    except RecursionError:
        damage = "its JSON is nested too deep"
    except ValueError as error:
        damage = str(error)
    raise Unreadable(f"a damaged notebook: {damage}", _salvaged(data))


def _salvaged(data: bytes) -> str | None:
    """The lines of all the strings of a damaged notebook, such as one with a merge conflict."""
    if b"\0" in data:
        return "" if data.startswith(APPLE_DOUBLE) else None
    strings = (found[0][1:-1] for found in _STRING.finditer(data.decode(errors="replace") + '"'))
    return "\n".join(strings).replace("\\n", "\n").replace('\\"', '"')


def rewritten(old: bytes, source: str) -> bytes:
    """JSON for `source` in the form of `old`: a string or a list of lines, with the same layout and escapes."""
    text = old.decode()
    items = list(_STRING.finditer(text))
    escapes = {json.loads(f'"{escape}"'): escape for escape in _ESCAPE.findall(text)}
    written = {json.loads(item[0]): item[0] for item in items}

    def string(value: str) -> str:
        spelled = (escapes.get(char) or json.dumps(char, ensure_ascii=False)[1:-1] for char in value)
        return written.get(value) or f'"{"".join(spelled)}"'

    if not text.startswith("["):
        return string(source).encode()
    opening, closing = text[: items[0].start()], text[items[-1].end() :]
    separator = text[items[0].end() : items[1].start()] if len(items) > 1 else f",{opening[1:]}"
    is_one_piece = len(items) == 1 and "\n" in next(iter(written)).rstrip("\n")
    return (
        opening + separator.join(map(string, [source] if is_one_piece else _LINE.findall(source))) + closing
    ).encode()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._text = data.decode("latin-1")  # one character for each byte
        self._position = len(_BOM) if self._text.startswith(_BOM) else 0
        self._decoder = json.JSONDecoder()
        self._cells: list[CodeCell] = []
        self._count: int | None = None
        self._language = "python"

    def code_cells(self) -> list[CodeCell]:
        self._object(self._notebook_field)
        if self._peek():
            raise self._error("Extra data")
        if self._count is None:
            raise ValueError("it has no cells")
        return self._cells if "python" in self._language else []

    def _notebook_field(self, key: str) -> None:
        if key == "cells":
            self._count = self._count or 0
            self._sequence("[]", self._cell)
        elif key == "worksheets":  # before version 4 of the format
            self._sequence("[]", lambda: self._object(self._notebook_field))
        elif key == "metadata":
            match self._value():
                case {"kernelspec": {"language": str(name)}} | {"language_info": {"name": str(name)}} if name:
                    self._language = name.lower()
        else:
            self._value()

    def _cell(self) -> None:
        fields: dict[str, tuple[int, Any, int]] = {}

        def field(key: str) -> None:
            self._peek()
            fields[key] = self._position, self._value(), self._position

        self._object(field)
        self._count = (self._count or 0) + 1
        if "cell_type" in fields and fields["cell_type"][1] == "code":
            start, value, end = fields.get("source") or fields.get("input") or (0, None, 0)
            if not all(isinstance(line, str) for line in (value if isinstance(value, list) else [value])):
                raise ValueError(f"cell {self._count} has no source")
            self._cells.append(CodeCell(self._count, start, end, "".join(json.loads(self._data[start:end].decode()))))

    def _object(self, read_field: Callable[[str], None]) -> None:
        def member() -> None:
            if self._peek() != '"':
                raise self._error("Expecting property name enclosed in double quotes")
            key = self._value()
            self._take(":")
            read_field(key)

        self._sequence("{}", member)

    def _sequence(self, brackets: str, read_item: Callable[[], None]) -> None:
        self._take(brackets[0])
        if self._peek() != brackets[1]:
            read_item()
            while self._peek() == ",":
                self._take(",")
                read_item()
        self._take(brackets[1])

    def _value(self) -> Any:
        self._peek()
        value, self._position = self._decoder.raw_decode(self._text, self._position)
        return value

    def _peek(self) -> str:
        content = _CONTENT.search(self._text, self._position)
        assert content is not None
        self._position = content.start()
        return content[0]

    def _take(self, char: str) -> None:
        if self._peek() != char:
            raise self._error(f"Expecting {char!r}")
        self._position += 1

    def _error(self, message: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(message, self._text, self._position)
