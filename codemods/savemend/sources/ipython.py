"""Turns a notebook cell into plain Python of the same length, so that a place in one is a place in the other."""

import re
from typing import NamedTuple

# Cell magics that run the rest of the cell as Python, in the notebook's own namespace.
_RUNS_PYTHON = frozenset({"capture", "debug", "memit", "prun", "time", "timeit"})
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w*)")
_REST = r"(?:.*\\\n)*.*"
# IPython also takes these without their `%`.
_AUTOMAGIC = "cat|cd|conda|cp|env|less|ll|load_ext|ls|matplotlib|mkdir|more|mv|pip|pwd|rm|rmdir|run"
_MAGIC = re.compile(
    rf"""[ \t]*(?:
        (?P<runs>%time(?:it)?[ ])(?=[ ]*(?!(?:for|if|while|with)\b)\w)
        | [\w.,\[\]'"() ]+=[ \t]*(?P<gives>%time[ ])(?=[ ]*[\w.]+\()
        | (?P<whole>[%!?]{_REST} | [\w.*]+\?\??[ \t]*$ | (?:{_AUTOMAGIC})[ ]+(?:[\w/~$"']|\.[./]|--?[a-z]){_REST})
        | [\w.,\[\]'"() ]+=[ \t]*(?P<value>[%!]{_REST})
    )""",
    re.VERBOSE | re.MULTILINE,
)
_BEFORE_PYTHON = {"runs": "if 1:", "gives": ""}
_TOKEN = re.compile(
    r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)


class Masked(NamedTuple):
    text: str
    magics: list[tuple[int, int]]  # the lines that only IPython understands, from start to end
    commands: list[tuple[int, int]]  # those among them that hold no Python


def cell_magic(cell: str) -> str | None:
    header = _CELL_MAGIC.match(cell)
    return header[1] if header else None


def has_no_body(cell: str) -> bool:
    """IPython refuses a cell magic with nothing under it."""
    header = _CELL_MAGIC.match(cell)
    return header is not None and not cell[header.end() :].partition("\n")[2].strip()


def masked(cell: str) -> Masked | None:
    """None for a cell that is not Python, such as `%%bash`."""
    if cell_magic(cell) not in (None, *_RUNS_PYTHON):
        return None
    pieces, magics, commands, position = [], [], [], 0
    while position < len(cell):
        magic = _MAGIC.match(cell, position)
        if magic and magic.lastgroup:
            start, end = magic.span(magic.lastgroup)
            line_end = cell.find("\n", end) if "\n" in cell[end:] else len(cell)
            # What `%time` runs is real code, whose uses of a name count.
            stand_in = _BEFORE_PYTHON.get(magic.lastgroup, "_()" if cell[start : start + 3].isprintable() else "0")
            stand_in = stand_in if len(stand_in) <= end - start else "0"
            blank = re.sub(".", " ", cell[start:end])
            pieces += [cell[position:start], stand_in, blank[len(stand_in) :], cell[end : line_end + 1]]
            magics.append((position, line_end))
            commands += [] if magic.lastgroup in _BEFORE_PYTHON else magics[-1:]
            position = line_end + 1
        else:
            end = _statement_end(cell, position)
            pieces.append(cell[position:end])
            position = end
    return Masked("".join(pieces), magics, commands)


def _statement_end(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
