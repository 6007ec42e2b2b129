"""Changes to argument lists and dicts that keep their layout and comments.

LibCST only ever sees the fragment in question, and is imported only then: it is slow to load and to run.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from savemend.editing import fragments
from savemend.errors import NoFix
from savemend.syntax.signatures import arguments
from savemend.syntax.tree import module_of, parent, place, span

if TYPE_CHECKING:
    import libcst

# LibCST's parser recurses natively, and crashes the process on an expression of several thousand terms.
_MAX_NODES = 1500


def changed_call(
    call: ast.Call, changes: Mapping[ast.expr, str | None], added: Sequence[str] = (), *, tail: str | None = None
) -> str:
    """`call` with some argument values replaced, those mapped to None dropped, and `name=value` texts added.

    A call on one line is wrapped if it no longer fits before `tail`, by default the rest of that line.
    """
    kept = {node: text for node, text in changes.items() if text is not None}
    if not _needs_libcst(call, [fragments.fragment(call, kept), *(f"f({text})" for text in added)]):
        return fragments.fragment(call, kept)
    tree: Any = _parse(fragments.fragment(call, kept))
    written = sorted(arguments(call), key=place)
    items = [arg for arg, node in zip(tree.args, written, strict=True) if changes.get(node, "") is not None]
    items += [_parse_argument(text) for text in added]
    items = _with_commas(items, tree.args, tree.whitespace_before_args)
    if added and tree.args and changes.get(written[-1], "") is not None:
        items, tree = _with_comment_kept(items, tree, len(items) - len(added) - 1)
    if items and tree.args:
        closing = tree.args[-1].whitespace_after_arg
        items = [item.with_changes(whitespace_after_arg=_cst().SimpleWhitespace("")) for item in items]
        items[-1] = items[-1].with_changes(whitespace_after_arg=closing)
    text = _code(tree.with_changes(args=items))
    if "\n" in text:
        return text
    lead, rest = fragments.surroundings(call)
    bare = [_code(item.with_changes(comma=_cst().MaybeSentinel.DEFAULT)).strip() for item in items]
    return fragments.call(_code(tree.func), bare, call, lead=lead, tail=rest if tail is None else tail)


def has_own_parentheses(argument: ast.expr) -> bool:
    """As in `shape=(n)`. The tree doesn't keep them, so this reads the punctuation before the argument."""
    above = parent(argument)
    if isinstance(above, ast.keyword):
        start, opening = span(above)[0], 0
    elif isinstance(above, ast.Call):
        earlier = [part for part in (*above.args, *above.keywords) if place(part) < place(argument)]
        start, opening = span(max(earlier, key=place, default=above.func))[1], not earlier
    else:
        return False
    gap = module_of(argument).source.text[start : span(argument)[0]]
    return sum(line.partition("#")[0].count("(") for line in gap.split("\n")) > opening


def without_entries(mapping: ast.Dict | ast.Call, values: Collection[ast.expr]) -> str:
    """A dict display, or a call of `dict`, without the entries that have these values."""
    if isinstance(mapping, ast.Call):
        return changed_call(mapping, dict.fromkeys(values), tail="")
    if not _needs_libcst(mapping, [fragments.fragment(mapping)]):
        return fragments.fragment(mapping)
    tree: Any = _parse(fragments.fragment(mapping))
    kept = [element for element, value in zip(tree.elements, mapping.values, strict=True) if value not in values]
    return _code(tree.with_changes(elements=_with_commas(kept, tree.elements, tree.lbrace.whitespace_after)))


def _needs_libcst(node: ast.AST, texts: Sequence[str]) -> bool:
    """Text that Python refuses is left as it is, for the check of the whole file to turn that one fix down."""
    if sum(1 for _ in ast.walk(node)) > _MAX_NODES:
        raise NoFix("expression-is-too-long", "the expression is too long to rewrite")
    return all(map(fragments.parses, texts))


def _with_commas(items: list[Any], originals: Sequence[Any], opening: Any) -> list[Any]:
    """`items`, separated and ended as `originals` were."""
    cst = _cst()
    if not items or not originals:
        return items
    last = originals[-1]
    gap = originals[-2].comma.whitespace_after if len(originals) > 1 else opening
    if isinstance(gap, cst.ParenthesizedWhitespace):
        gap = gap.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
    else:
        gap = cst.SimpleWhitespace(" ")
    separated = [
        item if item is not last and item in originals else item.with_changes(comma=cst.Comma(whitespace_after=gap))
        for item in items[:-1]
    ]
    return [*separated, items[-1].with_changes(comma=last.comma)]


def _with_comment_kept(items: list[Any], call: Any, old_last: int) -> tuple[list[Any], Any]:
    """Leave the comment that ended the last line of arguments beside the argument that it is about."""
    cst, last = _cst(), call.args[-1]
    has_comma = isinstance(last.comma, cst.Comma)
    ending = last.comma.whitespace_after if has_comma else last.whitespace_after_arg
    gap = items[old_last].comma.whitespace_after
    if not all(isinstance(space, cst.ParenthesizedWhitespace) for space in (ending, gap)):
        return items, call
    items, bare = list(items), ending.with_changes(first_line=cst.TrailingWhitespace())
    items[old_last] = items[old_last].with_changes(
        comma=cst.Comma(whitespace_after=gap.with_changes(first_line=ending.first_line))
    )
    if has_comma:
        return [*items[:-1], items[-1].with_changes(comma=cst.Comma(whitespace_after=bare))], call
    return items, call.with_changes(args=[*call.args[:-1], last.with_changes(whitespace_after_arg=bare)])


def _parse_argument(text: str) -> libcst.Arg:
    call: Any = _parse(f"f({text})")
    argument: libcst.Arg = call.args[0]
    return argument


def _parse(text: str) -> libcst.BaseExpression:
    tree: libcst.BaseExpression = _cst().parse_expression(text)
    return tree


def _code(tree: libcst.CSTNode) -> str:
    return str(_cst().Module([]).code_for_node(tree))


def _cst() -> Any:
    import libcst

    return libcst
