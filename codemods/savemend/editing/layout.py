"""Wraps a statement that was one line before it was edited. Its own tokens stay as they are."""

import ast
import io
import re
import tokenize
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from savemend.editing import fragments, statements
from savemend.editing.style import Style, indent_at, style_of
from savemend.sources.source import Replacement, replaced
from savemend.syntax.module import Module
from savemend.syntax.tree import span

_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return)
_BREAK = re.compile(r"(?<=[(\[{])\n\s*|,?\n\s*(?=[)\]}])|(?P<gap>\n\s*)")


def tidied(module: Module, spliced: list[Replacement]) -> list[Replacement]:
    """`spliced`, with the replacements inside each such statement joined into one that is laid out well."""
    short = sorted(
        (s for kind in _SIMPLE for s in module.all(kind) if s.lineno == s.end_lineno), key=lambda s: span(s)[0]
    )
    groups: dict[ast.stmt, list[Replacement]] = defaultdict(list)
    for edit in spliced:
        position = bisect_right(short, edit.start, key=lambda statement: span(statement)[0])
        if position and edit.end <= span(short[position - 1])[1] and not adds_lines(edit):
            groups[short[position - 1]].append(edit)
    stand_ins: dict[int, list[Replacement]] = {}
    for statement, edits in groups.items():
        if statements.is_alone(statement) and (joined := _laid_out(module, statement, edits)):
            stand_ins |= {id(edit): [joined] if edit is edits[0] else [] for edit in edits}
    return [new for edit in spliced for new in stand_ins.get(id(edit), [edit])]


def wrapped(line: str, indent: str, like: ast.AST) -> str:
    """A new statement, as a fragment that fits at this indentation."""
    style = style_of(like)
    if "\n" in line or "#" in line or line.rstrip().endswith(":") or style.fits(indent + line):
        return line
    enclosed = _with_value_enclosed(line, ast.parse(fragments.finished(line)).body[0])
    return "\n".join(each.removeprefix(indent) for each in _wrapped(enclosed, indent, style))


def adds_lines(edit: Replacement) -> bool:
    return edit.start == edit.end and (edit.text.startswith("\n") or edit.text.endswith("\n"))


def _laid_out(module: Module, statement: ast.stmt, edits: list[Replacement]) -> Replacement | None:
    (start, end), indent, style = span(statement), indent_at(statement), style_of(statement)
    old = module.source.text[start:end]
    new = replaced(old, [Replacement(first - start, last - start, text) for first, last, text in edits])
    if "\n" not in new and (style.fits(indent + new) or not style.fits(indent + old)):
        return None
    flat = _BREAK.sub(lambda match: " " if match["gap"] else "", new)
    try:
        parsed = ast.parse(flat).body
        if list(map(type, parsed)) != [type(statement)]:
            return None
        flat = flat if style.fits(indent + flat) else _with_value_enclosed(flat, parsed[0])
        text = "\n".join(_wrapped(flat, indent, style)).removeprefix(indent)
        return Replacement(start, end, text) if _is_same(text, new) else None
    except (SyntaxError, tokenize.TokenError, RecursionError):
        return None


def _with_value_enclosed(line: str, statement: ast.stmt) -> str:
    """`a, b` and `a if b else c` read best when broken between their parts, which needs brackets."""
    value = getattr(statement, "value", None)
    if not isinstance(value, ast.Tuple | ast.IfExp):
        return line
    head, rest = (part.decode() for part in (line.encode()[: value.col_offset], line.encode()[value.col_offset :]))
    return line if head.endswith("(") or len(list(_outermost(rest))) == 1 else f"{head}({rest})"


def _is_same(one: str, other: str) -> bool:
    return ast.dump(ast.parse(one)) == ast.dump(ast.parse(other))


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def _wrapped(line: str, indent: str, style: Style) -> list[str]:
    groups = [token for token in _outermost(line) if token.text[0] in "([{" and len(token.text) > 2]
    if style.fits(indent + line) or not groups:
        return [indent + line]
    group = max(groups, key=lambda token: len(token.text))
    body, inner = group.text[1:-1].strip(), indent + style.indent
    parts = _parts(body)
    is_display = group.text[0] != "(" and parts[0].endswith(",")
    if style.fits(inner + body) and not is_display:
        parts = [body]
    lines = [each for part in parts for each in _wrapped(part, inner, style)]
    return [indent + line[: group.start + 1], *lines, indent + line[group.end - 1 :]]


def _parts(body: str) -> list[str]:
    """What brackets hold, split before each clause of a comprehension or a condition, or else after each comma."""
    tokens = list(_outermost(body))
    words = [token.text for token in tokens]
    if "for" in words or ("else" in words and "," not in words):
        clauses = tokens[words.index("for") if "for" in words else 0 :]
        cuts = [token.start for token in clauses if token.text in ("for", "if", "else")]
        return [body[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    cuts, in_parameters = [], False
    for token in tokens:
        in_parameters = token.text == "lambda" or (in_parameters and token.text != ":")
        cuts += [token.end] if token.text == "," and not in_parameters else []
    parts = (body[start:end].strip(", ") for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return [f"{part}," for part in parts if part] if cuts else [body]


def _outermost(line: str) -> Iterator[_Token]:
    """The tokens of `line`, where a pair of brackets or an f-string counts as one with all that it holds."""
    depth = start = 0
    for token in tokenize.generate_tokens(io.StringIO(line).readline):
        kind = token.string if token.type == tokenize.OP else tokenize.tok_name[token.type]
        start = start if depth else token.start[1]
        depth += kind in ("(", "[", "{") or kind.endswith("STRING_START")
        depth -= kind in (")", "]", "}") or kind.endswith("STRING_END")
        if not depth and token.string.strip():
            yield _Token(line[start : token.end[1]], start, token.end[1])
