"""What the text reports share: colour, wrapping, and keeping users' text from acting on the terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Tone = Literal["bad", "good", "unsure", "strong", "faint", "removed", "added"]
# Control characters, line separators, lone surrogates and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Terminal:
    paint: Callable[[str, Tone], str] = lambda text, tone: text
    width: int | None = None  # None when the output is no terminal, and lines are left whole

    def paragraph(self, label: str, text: str, tone: Tone, indent: str = "") -> str:
        """`label`, in colour, and then `text`, which is shown as it is."""
        head = f"{indent}{inert(label)} "
        parts = [inert(line) for line in text.split("\n")]
        if self.width:
            wrapper = textwrap.TextWrapper(self.width, break_long_words=False, break_on_hyphens=False)
            wrapper.initial_indent, wrapper.subsequent_indent = " " * len(head), f"{indent}  "
            parts[0] = wrapper.fill(parts[0]).lstrip()
        return f"{indent}{self.paint(inert(label), tone)} " + f"\n{indent}  ".join(parts)


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def inert_lines(text: str) -> str:
    return "\n".join(map(inert, text.replace("\r\n", "\n").split("\n")))


def columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
