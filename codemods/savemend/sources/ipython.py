"""Turns a notebook cell into plain Python of the same length, so that a place in one is a place in the other."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from savemend.sources import syntax

# Cell magics that run the rest of the cell as Python, in the notebook's own namespace.
_RUNS_PYTHON = frozenset({"capture", "debug", "memit", "prun", "time", "timeit"})
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w*)")
_TIMED = re.compile(r"%time(?:it)? ")
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")
# A running shell, not its transformer, takes these without their `%`, in a cell of one line.
_AUTOMAGIC = re.compile(
    r"\s*((?:cat|cd|conda|cp|env|less|ll|load_ext|ls|matplotlib|mkdir|more|mv|pip|pwd|rm|rmdir|run) +[^\s=(,].*)\s*"
)
_BLOCK = "if 1:"


class Masked(NamedTuple):
    header: str  # IPython runs a cell that is indented as a whole, which needs a block of its own
    text: str
    magics: list[tuple[int, int]]  # the lines that only IPython understands, from start to end
    commands: list[tuple[int, int]]  # those among them that hold no Python
    is_valid: bool

    @property
    def fault(self) -> str:
        """Why the cell is not valid."""
        error = syntax.error_in(self.header + self.text)
        assert error
        error.lineno = error.lineno and max(error.lineno - self.header.count("\n"), 1)
        if self.text.split("\n")[(error.lineno or 1) - 1].lstrip().startswith(">>>"):
            return f"line {error.lineno} starts with a `>>>` prompt: remove the prompts"
        return syntax.describe(error, self.text)


def cell_magic(cell: str) -> str | None:
    header = _CELL_MAGIC.match(cell)
    return header[1] if header else None


def has_no_body(cell: str) -> bool:
    """IPython refuses a cell magic with nothing under it."""
    header = _CELL_MAGIC.match(cell)
    return header is not None and not cell[header.end() :].partition("\n")[2].strip()


@lru_cache(maxsize=4096)  # each round of fixes reads a notebook again, with few of its cells changed
def masked(cell: str) -> Masked | None:
    """None for a cell that is not Python, such as `%%bash`. `cell` ends with a line break."""
    if cell_magic(cell) not in (None, *_RUNS_PYTHON):
        return None
    if automagic := _AUTOMAGIC.fullmatch(cell):
        start, end = automagic.span(1)
        return _checked(_covered(cell, start, end, "_()"), [(start, end)], [(start, end)])
    if (plain := _checked(cell, [], [])).is_valid:
        return plain
    text, magics, commands = cell, [], []
    while found := _first_magic(text):
        start, end = found
        magics.append((text.rfind("\n", 0, start) + 1, end))
        if python := _without_timing(text, start, end):
            text = python
        else:
            commands.append(magics[-1])
            opens_block = text.startswith("%%", start) and _INDENTED.match(text, end + 1)
            text = _covered(text, start, end, _BLOCK if opens_block else "_()")
    return _checked(text, magics, commands) if magics else plain


def _checked(text: str, magics: list[tuple[int, int]], commands: list[tuple[int, int]]) -> Masked:
    header = f"{_BLOCK}\n" if _INDENTED.match(text) else ""
    return Masked(header, text, magics, commands, syntax.error_in(header + text) is None)


def _first_magic(text: str) -> tuple[int, int] | None:
    """What follows a magic may be tokenized wrongly, so they are found one at a time, as IPython itself does."""
    from IPython.core import inputtransformer2 as library

    kinds: list[Any] = [library.MagicAssign, library.SystemAssign, library.EscapedCommand, library.HelpEnd]
    lines = re.findall(r".*\n", text)
    with suppress(SyntaxError, IndexError):  # from a cell that can't be tokenized, or that ends in a backslash
        tokens = library.make_tokens_by_line(lines)
        found = (kind.find(tokens) for kind in kinds)
        for magic in sorted(filter(None, found), key=library.TokenTransformBase.sortby):
            with suppress(SyntaxError):  # a question mark that asks for no help
                magic.transform(lines)
                is_help = isinstance(magic, library.HelpEnd)
                last = magic.q_line if is_help else library.find_end_of_continued_line(lines, magic.start_line)
                start = sum(map(len, lines[: magic.start_line])) + magic.start_col
                return start, sum(map(len, lines[: last + 1])) - 1
    return None


def _without_timing(text: str, start: int, end: int) -> str | None:
    """What `%time` runs is real code, whose uses of a name count."""
    if timed := _TIMED.match(text, start):
        line_start = text.rfind("\n", 0, start) + 1
        python = _covered(text, start, timed.end(), "" if text[line_start:start].strip() else _BLOCK)
        if syntax.error_in(python[line_start:end].lstrip()) is None:
            return python
    return None


def _covered(text: str, start: int, end: int, stand_in: str) -> str:
    blank = re.sub(".", " ", text[start:end])
    stand_in = stand_in if len(stand_in) <= len(blank.partition("\n")[0]) else "0"
    return text[:start] + stand_in + blank[len(stand_in) :] + text[end:]
