"""Puts anyone's text into Markdown so that it shows as text: no markup, link, image or mention."""

import re
from itertools import groupby

from savemend_workflows.reports.terminal import inert

_MAX_LENGTH = 2000
# GitHub's parser stops counting backticks somewhere past this, and a longer run could end the code early.
_TOO_MANY_TICKS = "`" * 60
_QUOTED = re.compile(r"(?<!\S)\(?`[^`]+`(?!`)")
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|#]")
_OPENS_BLOCK = re.compile(r"\A(\d*)([-+=.)])")
# GitHub finds mentions, references, addresses, emoji and formulas after parsing, so only a code span stops them.
_LINKED = re.compile(r"[@$]|#\d|gh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)


def shown(line: str) -> str:
    """A line that can stand in a code span or a fenced block."""
    return inert(line).replace(_TOO_MANY_TICKS, f"{_TOO_MANY_TICKS} ")


def code(text: str) -> str:
    text = _clipped(shown(text)) or " "
    ticks = "`" * (_longest_ticks(text) + 1)
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(text: str) -> str:
    """Sentences on one line, in which `quoted code` stays code."""
    text = _clipped(inert(re.sub(r"\s*\n\s*", " ", text.strip())))
    pieces, done = [], 0
    for quoted in _QUOTED.finditer(text):
        start = text.index("`", quoted.start())
        pieces += [*_words(text[done:start]), (True, text[start + 1 : quoted.end() - 1])]
        done = quoted.end()
    pieces += _words(text[done:])
    # Two code spans side by side would read as a longer run of backticks.
    runs = ((is_code, "".join(part for _, part in run)) for is_code, run in groupby(pieces, lambda piece: piece[0]))
    written = "".join(code(run) if is_code else _MARKUP.sub(r"\\\g<0>", run) for is_code, run in runs)
    return _OPENS_BLOCK.sub(r"\1\\\2", written)


def fenced(text: str, language: str) -> str:
    """`text` exactly, which must be empty or end with a line break."""
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text}{fence}"


def survives(data: bytes) -> bool:
    """Whether `data` can be shown in a fenced block, and copied from it, byte for byte."""
    lines = data.decode(errors="surrogateescape").split("\n")
    return all(shown(line) == line and "\ufeff" not in line for line in lines)


def folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _words(text: str) -> list[tuple[bool, str]]:
    return [(bool(_LINKED.search(word)) or "`" in word, word) for word in re.split(r"(\s+)", text) if word]


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_LENGTH else f"{text[: _MAX_LENGTH - 1]}…"
