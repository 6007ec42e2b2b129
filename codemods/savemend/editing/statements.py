"""Where statements sit on their lines, and how a line that holds several is spread out."""

import ast
import re
from dataclasses import dataclass, field

from savemend.editing import fragments
from savemend.editing.style import indent_at, style_of
from savemend.sources.source import Replacement
from savemend.syntax.tree import Def, block_of, module_of, parent, span


@dataclass
class Plan:
    """What one fix does to one statement."""

    before: list[tuple[int, str]] = field(default_factory=list)  # each with its rank
    after: list[tuple[int, str]] = field(default_factory=list)
    headers: list[str] = field(
        default_factory=list
    )  # of the blocks to put it in, outermost first; "" joins the one above
    removed: bool = False


def line_mates(statement: ast.stmt) -> list[ast.stmt]:
    """The statements that semicolons join to `statement`, itself included."""
    block, text = block_of(statement), module_of(statement).source.text

    def joined(position: int) -> bool:
        return ";" in (gap := text[span(block[position - 1])[1] : span(block[position])[0]]) and "\n" not in gap

    first = last = block.index(statement)
    while first and joined(first):
        first -= 1
    while last + 1 < len(block) and joined(last + 1):
        last += 1
    return block[first : last + 1]


def follows_header(statement: ast.stmt) -> bool:
    """As in `if ready: statement`."""
    return bool(fragments.surroundings(line_mates(statement)[0])[0].strip())


def is_alone(statement: ast.stmt) -> bool:
    return len(line_mates(statement)) == 1 and not follows_header(statement)


def indent_of(statement: ast.stmt) -> str:
    """The indentation that `statement` has, or would have on a line of its own."""
    holder = parent(statement)
    if holder and follows_header(statement):
        return indent_at(holder) + style_of(statement).indent
    return indent_at(line_mates(statement)[0])


def first_offset(statement: ast.stmt, *, with_comments: bool = False) -> int:
    """The start of the first line of `statement`, that of its decorators or of the comments right above it."""
    source = module_of(statement).source
    decorators = statement.decorator_list if isinstance(statement, Def | ast.ClassDef) else []
    row = decorators[0].lineno if decorators else statement.lineno
    block = block_of(statement)
    position = block.index(statement)
    floor = (block[position - 1].end_lineno or 0) if position else getattr(parent(statement), "lineno", row)
    while with_comments and row - 1 > floor and source.line(row - 1).startswith(indent_at(statement) + "#"):
        row -= 1
    return source.line_starts[row - 1]


def last_offset(statement: ast.stmt) -> int:
    """The end of the last line of `statement`, before the line break."""
    return fragments.line_end(module_of(statement).source.text, span(statement)[1])


def trailing_comment(statement: ast.stmt) -> str:
    rest = module_of(statement).source.text[span(statement)[1] : last_offset(statement)]
    return match[1] if (match := re.fullmatch(r"(?:\s*;)?(\s*#.*)", rest)) else ""


def rendered(mates: list[ast.stmt], plans: dict[ast.stmt, Plan], inner: list[Replacement]) -> Replacement:
    """A whole line written anew, one statement to a line. `inner` holds the edits within its statements."""
    text, lines = module_of(mates[0]).source.text, []
    for statement in mates:
        plan, (start, end) = plans.get(statement, Plan()), span(statement)
        own = [edit for edit in inner if start <= edit.start and edit.end <= end]
        code = fragments.excerpt(statement, start, end, own) + trailing_comment(statement)
        for header in reversed(plan.headers):
            code = fragments.block(header, [code], statement).removeprefix("\n")
        kept = [] if plan.removed else [code]
        lines += [*(new for _, new in sorted(plan.before)), *kept, *(new for _, new in sorted(plan.after))]
    start, indent = span(mates[0])[0], indent_of(mates[0])
    body = "\n".join(lines or ["pass"])
    if follows_header(mates[0]):
        start, body = len(text[:start].rstrip(" \t")), "\n" + body.lstrip("\n")
    return Replacement(start, last_offset(mates[-1]), fragments.indented(body, indent, first_line=False))
