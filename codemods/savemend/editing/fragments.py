"""Pieces of code that can be moved and indented.

A *fragment* has no indentation of its own. A line break inside a string literal is held as a placeholder, so that
indenting the fragment can't change the string.
"""

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from savemend.editing.style import indent_at, style_of
from savemend.sources.source import Replacement, replaced
from savemend.syntax.tree import Def, module_of, span

_BREAK_IN_STRING = "\0"  # which no source file contains
_ATOMS = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.List | ast.Dict | ast.JoinedStr | ast.ListComp


def fragment(node: ast.AST, substitutes: Mapping[Any, str] | None = None) -> str:
    """The code of `node`, with other code in the place of some nodes inside it."""
    inner = sorted(Replacement(*span(part), text) for part, text in (substitutes or {}).items())
    text = excerpt(node, *span(node), inner)
    bare = isinstance(node, ast.NamedExpr | ast.Yield) or (isinstance(node, ast.Tuple) and not _is_enclosed(text))
    return f"({text})" if bare or (isinstance(node, ast.expr) and "\n" in text and not parses(text)) else text


def operand(node: ast.expr) -> str:
    """The code of `node`, in parentheses if `.attribute` or an operator could not follow it."""
    text = fragment(node)
    return text if isinstance(node, _ATOMS) or isinstance(getattr(node, "value", 0), str) else f"({text})"


def body(function: Def, substitutes: Mapping[Any, str]) -> str:
    """The statements of a function, and the comment at the end of the last."""
    inner = sorted(Replacement(*span(part), text) for part, text in substitutes.items())
    start, end = span(function.body[0])[0], line_end(module_of(function).source.text, span(function)[1])
    return excerpt(function.body[0], start, end, inner, within=function)


def excerpt(
    node: ast.AST, start: int, end: int, inner: Sequence[Replacement] = (), within: ast.AST | None = None
) -> str:
    """The text from `start` to `end`, which begins on the line of `node`, as a fragment."""
    text = module_of(node).source.text[start:end]
    if "\n" in text:
        for part in ast.walk(within or node):
            if isinstance(part, ast.Constant | ast.JoinedStr) and part.lineno != part.end_lineno:
                first, last = (offset - start for offset in span(part))
                text = text[:first] + _protected(text[first:last]) + text[last:]
    text = replaced(text, [Replacement(first - start, last - start, new) for first, last, new in inner])
    return text.replace("\n" + indent_at(node), "\n")


def indented(text: str, indent: str, *, first_line: bool = True) -> str:
    text = re.sub(r"\n(?=[^\n])", lambda _: "\n" + indent, text)
    return indent + text if first_line and text[:1] not in ("", "\n") else text


def finished(text: str) -> str:
    return text.replace(_BREAK_IN_STRING, "\n")


def block(header: str, body: Sequence[str], like: ast.AST) -> str:
    return "\n".join([header, *(indented(part, style_of(like).indent) for part in body)])


def call(function: str, arguments: Sequence[str], like: ast.AST, *, lead: str = "", tail: str = "") -> str:
    """A call laid out to fit a line that has `lead` before it and `tail` after it."""
    style, joined = style_of(like), ", ".join(arguments)
    if "\n" not in joined and "#" not in joined:
        if style.fits(f"{lead}{function}({joined}){tail}") or not arguments:
            return f"{function}({joined})"
        if style.fits(lead[: len(lead) - len(lead.lstrip())] + style.indent + joined):
            return f"{function}(\n{style.indent}{joined}\n)"
    return block(f"{function}(", [f"{argument}," for argument in arguments], like) + "\n)"


def surroundings(node: ast.AST) -> tuple[str, str]:
    """What stands before `node` on its first line, and after it on its last, comments aside."""
    text, (start, end) = module_of(node).source.text, span(node)
    return text[text.rfind("\n", 0, start) + 1 : start], text[end : line_end(text, end)].partition("#")[0].rstrip()


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def comments(text: str) -> list[str]:
    return [token.string for token in _tokens(finished(text)) if token.type == tokenize.COMMENT] if "#" in text else []


def _tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    # Within parentheses, indentation means nothing. The first line counts as line 1 still.
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(f"({text}\n)").readline)


def _protected(literal: str) -> str:
    """A string literal, or several side by side, with only the line breaks between them left."""
    lines = literal.split("\n")
    between = {token.start[0] for token in _tokens(literal) if token.type == tokenize.NL}
    breaks = ["\n" if row in between else _BREAK_IN_STRING for row in range(1, len(lines))]
    return "".join(line + end for line, end in zip(lines, [*breaks, ""], strict=True))


def parses(text: str) -> bool:
    try:
        ast.parse(finished(text), mode="eval")
    except SyntaxError:
        return False
    return True


def _is_enclosed(text: str) -> bool:
    return text.startswith("(") and text.endswith(")") and parses(f"[{text[1:-1]}]")
