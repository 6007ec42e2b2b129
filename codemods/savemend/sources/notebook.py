"""A notebook as one module: its Python cells, one after another."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from savemend.errors import Unreadable
from savemend.sources import ipython, notebook_json
from savemend.sources.notebook_json import CodeCell
from savemend.sources.source import (
    MAX_CODE_SIZE,
    MEGABYTE,
    Command,
    InvalidCell,
    Position,
    Replacement,
    Source,
    read_bytes,
    replaced,
)

_BETWEEN_CELLS = "\n\n"
_RESET = re.compile(r"\s*%reset(?:\s+-\w+)*\s*(?:#.*)?")


class _CellSource(Source):
    _encoding = "utf-8"


class _Cell(NamedTuple):
    stored: CodeCell
    code: Source  # with a line break added at its end
    start: int  # in the notebook's text
    magics: list[tuple[int, int]]


class Notebook(Source):
    max_size = 128 * MEGABYTE

    @classmethod
    def read(cls, path: Path) -> Source:
        # Outputs can be far bigger than code, so a file's bytes are kept only once it is to be changed.
        notebook = cls(path, read_bytes(path, cls.max_size))
        notebook._digest = hashlib.sha1(notebook.data, usedforsecurity=False).digest()
        del notebook.data
        return notebook

    _digest: bytes

    @cached_property
    def data(self) -> bytes:
        data = read_bytes(self.path, self.max_size)
        if hashlib.sha1(data, usedforsecurity=False).digest() != self._digest:
            raise Unreadable("it changed after savemend read it")
        return data

    @property
    def cells(self) -> dict[int, str]:
        """Each Python cell's code, by its number."""
        return {cell.stored.number: cell.code.text for cell in self._cells}

    @cached_property
    def invalid_cells(self) -> Sequence[InvalidCell]:
        return [InvalidCell(number, text, masked.fault) for number, text, masked in self._invalid]

    def position(self, offset: int) -> Position:
        if not self._cells:
            return Position(1, 1)
        cell = self._cell_at(offset)
        inside = min(max(offset - cell.start, 0), len(cell.code.text) - 1)
        return cell.code.position(inside)._replace(cell=cell.stored.number)

    def shown_line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        return self._cell_at(start).code.line(self.position(start).line)

    def cell_magic(self, offset: int) -> str:
        return ipython.cell_magic(self._cell_at(offset).code.text) or ""

    def keeps_names(self, earlier: int, later: int) -> bool:
        if self.cell_magic(earlier) == "timeit" and self._cell_at(earlier) is not self._cell_at(later):
            return False
        rows = range(self.line_at(earlier), self.line_at(later))
        return not any(command.row in rows for command in self.commands if _RESET.fullmatch(command.text))

    def fitted(self, replacements: list[Replacement]) -> list[Replacement]:
        """A removal leaves the gaps between cells, and in a cell that it empties a line break, or a magic's `pass`."""
        found = []
        for replacement in replacements:
            start, end, text = replacement
            if text or start == end:
                found.append(replacement)
                continue
            for cell in self._cells:
                limit = cell.start + len(cell.code.text) - (start <= cell.start)
                if max(start, cell.start) < min(end, limit):
                    found.append(Replacement(max(start, cell.start), min(end, limit), ""))
        for cell in (cell for cell in self._cells if ipython.cell_magic(cell.code.text)):
            own = [each for each in found if self._cell_at(each.start) is cell]
            inner = [Replacement(start - cell.start, end - cell.start, text) for start, end, text in own]
            if own and ipython.has_no_body(replaced(cell.code.text, inner)):
                found[found.index(own[0])] = own[0]._replace(text="pass\n")
        return found

    def spliced(self, replacements: Sequence[Replacement]) -> Source:
        by_cell: dict[int, list[Replacement]] = defaultdict(list)
        for start, end, text in replacements:
            cell = self._cell_at(start)
            by_cell[cell.start].append(Replacement(start - cell.start, end - cell.start, text))
        pieces, done = [], 0
        for cell in (cell for cell in self._cells if cell.start in by_cell):
            _, start, end, _ = cell.stored
            source = _edited(cell, by_cell[cell.start])
            pieces += [self.data[done:start], notebook_json.rewritten(self.data[start:end], source)]
            done = end
        result = Notebook(self.path, b"".join([*pieces, self.data[done:]]))
        if result.text != replaced(self.text, replacements):
            raise Unreadable("the change would not mean the same in its cell")
        return result

    def _decode(self) -> str:
        stored_cells = notebook_json.code_cells(self.data)
        if sum(len(stored.source) for stored in stored_cells) > MAX_CODE_SIZE:
            raise Unreadable(f"its code is larger than the limit of {MAX_CODE_SIZE // MEGABYTE} MB")
        self._cells: list[_Cell] = []
        self._invalid: list[tuple[int, str, ipython.Masked]] = []
        self.commands = []
        pieces, length, rows = [], 0, 0
        for stored in stored_cells:
            code = _CellSource(self.path, (stored.source + _added_break(stored)).encode(errors="surrogatepass"))
            masked = ipython.masked(code.text)
            if masked and masked.is_valid:
                header = masked.header
                self._cells.append(_Cell(stored, code, length + len(header), masked.magics))
                for start, end in masked.commands:
                    place = code.position(start)._replace(cell=stored.number)
                    self.commands.append(Command(place, code.text[start:end], rows + bool(header) + place.line))
                pieces.append(header + masked.text + _BETWEEN_CELLS)
                length, rows = length + len(pieces[-1]), rows + pieces[-1].count("\n")
            else:
                self._invalid += [(stored.number, code.text, masked)] if masked else []
                self.commands += _lines_of_other_cell(code.text, stored.number)
        return "".join(pieces)

    def _cell_at(self, offset: int) -> _Cell:
        return self._cells[max(bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1, 0)]


def _lines_of_other_cell(text: str, number: int) -> list[Command]:
    magic, lines = ipython.cell_magic(text) or "", enumerate(text.split("\n"), 1)
    return [Command(Position(row, 1, number), line, magic=magic) for row, line in lines if line.strip()]


def _added_break(cell: CodeCell) -> str:
    return "\r\n" if "\r\n" in cell.source else "\n"


def _edited(cell: _Cell, replacements: list[Replacement]) -> str:
    for start, end, text in replacements:
        if start < 0 or end > len(cell.code.text):
            raise Unreadable(f"the change doesn't fit in cell {cell.stored.number}")
        if "\n" in text and any(first < end and start < last for first, last in cell.magics):
            raise Unreadable(f"the change would break a magic in cell {cell.stored.number} over several lines")
    return cell.code.spliced(replacements).data.decode().removesuffix(_added_break(cell.stored))
