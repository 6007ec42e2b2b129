"""A file's bytes, the text that they stand for, and changes to the text that leave the other bytes alone."""

import codecs
import io
import os
import re
import stat
import tokenize
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from savemend.errors import Unreadable

MEGABYTE = 1 << 20
MAX_CODE_SIZE = 10 * MEGABYTE
APPLE_DOUBLE = b"\0\5\x16\7"  # starts the `._` file that macOS puts beside each one on a foreign disk
_FIRST_TWO_LINES = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?[^\r\n]*")
_DECLARES_UTF_8 = re.compile(rb"#[-* ]*coding[:=] ?utf-8\b")


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Position(NamedTuple):
    """Where a user would look. Everything counts from 1, and columns count characters."""

    line: int
    column: int
    cell: int | None = None


class Command(NamedTuple):
    """A line of a notebook that is no part of its Python: a magic, a `!` line, or one in a cell such as `%%bash`."""

    place: Position
    text: str
    row: int | None = None  # of the statement that stands for it, in a Python cell
    magic: str = ""  # that of any other cell


class InvalidCell(NamedTuple):
    """A notebook's cell that is not valid Python, and so is no part of its text."""

    number: int
    text: str
    fault: str  # as in "line 2 is Python 2"


class Source:
    """A Python file. `text` always ends its lines with a line feed, whatever the file uses."""

    max_size = MAX_CODE_SIZE
    commands: Sequence[Command] = ()

    def __init__(self, path: Path, data: bytes) -> None:
        self.path = path
        self.data = data
        self.text = self._decode()

    @classmethod
    def read(cls, path: Path) -> "Source":
        return cls.compact(path, read_bytes(path, cls.max_size))

    @classmethod
    def compact(cls, path: Path, data: bytes) -> "Source":
        source = cls(path, data)
        if len(source.text) == len(source.data) and source.text.isascii() and b"\r" not in source.data:
            del source.data  # the text says it all, in half the memory
        return source

    @cached_property
    def data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def shown_line(self, number: int) -> str:
        """A line as its author wrote it."""
        return self.line(number)

    def position(self, offset: int) -> Position:
        line = self.line_at(offset)
        return Position(line, offset - self.line_starts[line - 1] + 1)

    def cell_magic(self, offset: int) -> str:
        """The `%%` magic that runs the code here, if any does."""
        return ""

    @property
    def invalid_cells(self) -> Sequence[InvalidCell]:
        return ()

    def keeps_names(self, earlier: int, later: int) -> bool:
        """Whether a global name that is bound at one place still exists at the other."""
        return True

    def fitted(self, replacements: list[Replacement]) -> list[Replacement]:
        """The same change, in a form that this kind of file can take."""
        return replacements

    def spliced(self, replacements: Sequence[Replacement]) -> "Source":
        """This file with sorted, disjoint replacements made. New lines end like the line that they start on."""
        bom = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        body = self.data[len(bom) :]
        lines = body.splitlines(keepends=True) or [b""]
        starts = [0, *accumulate(map(len, lines))]

        def byte_offset(offset: int) -> int:
            row = self.line_at(offset) - 1
            return starts[row] + len(self.text[self.line_starts[row] : offset].encode(self._encoding))

        pieces, done = [bom], 0
        for start, end, text in replacements:
            newline = _line_end(lines, self.line_at(start) - 1)
            pieces += [body[done : byte_offset(start)], self._encode(text).replace(b"\n", newline)]
            done = byte_offset(end)
        result = Source(self.path, b"".join([*pieces, body[done:]]))
        if result.text != replaced(self.text, replacements):
            raise Unreadable(f"its encoding, {self._encoding}, can't be edited in place")
        return result

    @cached_property
    def _encoding(self) -> str:
        # Only two lines can declare an encoding, and `readline` doesn't know lone carriage returns.
        lines = _FIRST_TWO_LINES.match(self.data)
        head = lines[0].replace(b"\r\n", b"\n").replace(b"\r", b"\n") if lines else b""
        if b"coding" not in head or _DECLARES_UTF_8.match(head):
            return "utf-8"
        try:
            head = head if head.isascii() else head.decode("latin-1").encode("ascii", "ignore")
            return tokenize.detect_encoding(io.BytesIO(head).readline)[0]
        except SyntaxError as error:
            raise Unreadable(str(error)) from None

    def _encode(self, text: str) -> bytes:
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError:
            raise Unreadable(f"the new code can't be written in its encoding, {self._encoding}") from None

    def _decode(self) -> str:
        if self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("it is UTF-16, which Python can't run: save it as UTF-8")
        if b"\0" in self.data:
            raise Unreadable("binary data, not Python source", "" if self.data.startswith(APPLE_DOUBLE) else None)
        try:
            text = self.data.removeprefix(codecs.BOM_UTF8).decode(self._encoding)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"line {line} is not valid {self._encoding}: declare the file's encoding") from None
        except (LookupError, UnicodeError):
            raise Unreadable(f"{self._encoding} is not a text encoding") from None
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file", "")
        require_within(status.st_size, limit)
        with io.FileIO(path) as file:
            return file.readall()
    except OSError as error:
        # A link to nowhere, as editors leave for a lock, holds no code.
        raise Unreadable(error.strerror or str(error), "" if isinstance(error, FileNotFoundError) else None) from None


def require_within(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"larger than the limit of {limit // MEGABYTE} MB")


def replaced(text: str, replacements: Sequence[Replacement]) -> str:
    pieces, done = [], 0
    for start, end, new in replacements:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _line_end(lines: list[bytes], row: int) -> bytes:
    row = min(row, len(lines) - 1)
    for line in lines[row], lines[row - 1]:
        if ending := line[len(line.rstrip(b"\r\n")) :]:
            return ending
    return b"\n"
