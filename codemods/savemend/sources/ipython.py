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
        | (?P<whole>[%!?]{_REST} | [\w.*]+\?\??[ \t]*$ | (?:{_AUTOMAGIC})[ ]+(?:[\w/~$"']|\.[./]|--?[a-z]){_REST})
        | [\w.,\[\]'"() ]+=[ \t]*(?P<value>[%!]{_REST})
    )""",
    re.VERBOSE | re.MULTILINE,
)
_TOKEN = re.compile(
    r"""'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|#[^\n]*|\\\n|[][(){}\n]""",
    re.DOTALL,
)


class Masked(NamedTuple):
    text: str
    magics: list[tuple[int, int]]  # the lines that only IPython understands, from start to end


def masked(cell: str) -> Masked | None:
    """None for a cell that is not Python, such as `%%bash`."""
    if (header := _CELL_MAGIC.match(cell)) and header[1] not in _RUNS_PYTHON:
        return None
    pieces, magics, position = [], [], 0
    while position < len(cell):
        magic = _MAGIC.match(cell, position)
        if magic and magic.lastgroup:
            start, end = magic.span(magic.lastgroup)
            line_end = cell.find("\n", end) if "\n" in cell[end:] else len(cell)
            # What `%time` runs is real code, whose uses of a name count.
            stand_in = "if 1:" if magic.lastgroup == "runs" else "_()" if cell[start : start + 3].isprintable() else "0"
            stand_in = stand_in if len(stand_in) <= end - start else "0"
            blank = re.sub(".", " ", cell[start:end])
            pieces += [cell[position:start], stand_in, blank[len(stand_in) :], cell[end : line_end + 1]]
            magics.append((position, line_end))
            position = line_end + 1
        else:
            end = _statement_end(cell, position)
            pieces.append(cell[position:end])
            position = end
    return Masked("".join(pieces), magics)


def _statement_end(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
