"""A file's own habits: indentation, quotes and line length."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from savemend.project.index import Index
from savemend.syntax.tree import Loop, module_of, per_file, span

_DEFAULT_WIDTH = 88
_WIDEST_GUESS = 120
_WIDTH_SETTING = re.compile(r"^\s*(?:max[-_])?line[-_]length\s*=\s*(\d+)", re.MULTILINE)


@dataclass(frozen=True)
class Style:
    indent: str
    quote: str
    width: int

    def string(self, text: str, prefix: str = "") -> str:
        body = repr(text)[1:-1].replace("\\'", "'").replace(self.quote, "\\" + self.quote)
        return f"{prefix}{self.quote}{body}{self.quote}"

    def fits(self, line: str) -> bool:
        return len(line.expandtabs(4)) <= self.width


def style_of(node: ast.AST) -> Style:
    return _style(module_of(node).tree)


def indent_at(node: ast.AST) -> str:
    """The indentation of the line on which `node` starts."""
    line = module_of(node).source.line(node.lineno)  # type: ignore[attr-defined]
    return line[: len(line) - len(line.lstrip())].rpartition("\f")[2]


@per_file
def _style(tree: ast.Module) -> Style:
    module = module_of(tree)
    text = module.source.text
    blocks = (
        s for s in tree.body if isinstance(s, ast.ClassDef | ast.FunctionDef | ast.If | Loop | ast.With | ast.Try)
    )
    by_size = sorted(blocks, key=lambda block: block.lineno - (block.end_lineno or 0))
    indent = next(filter(None, (indent_at(block.body[0]) for block in by_size)), "    ")
    strings = [node for node in module.all(ast.Constant) if isinstance(node.value, str)][:200]
    openings = [text[start : start + 3] for start, _ in map(span, strings)]
    quotes = [opening[:1] for opening in openings if opening not in ('"""', "'''")]
    longest = max(map(len, text.split("\n")))
    width = _configured_width(module.index) or min(max(longest, _DEFAULT_WIDTH), _WIDEST_GUESS)
    return Style(indent, "'" if quotes.count("'") > quotes.count('"') else '"', width)


def _configured_width(index: Index) -> int | None:
    for name in ("pyproject.toml", "ruff.toml", "setup.cfg", ".flake8", "tox.ini", ".pylintrc"):
        with suppress(OSError):
            if setting := _WIDTH_SETTING.search((index.project.root / name).read_text("utf-8", "replace")):
                return int(setting[1])
    return None
