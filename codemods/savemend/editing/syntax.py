"""Changes to argument lists and dicts that keep their layout and comments.

LibCST only ever sees the fragment in question, and is imported only then: it is slow to load and to run.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from savemend.analysis.signatures import arguments
from savemend.analysis.tree import code, place
from savemend.editing import fragments
from savemend.errors import NoFix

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
    if not changes and _is_one_plain_line(call) and "\n" not in "".join(added):
        return _laid_out(call, code(call.func), [*_written_arguments(call), *added], tail)
    kept = {node: text for node, text in changes.items() if text is not None}
    tree: Any = _parse(call, fragments.fragment(call, kept))
    written = sorted(arguments(call), key=place)
    items = [arg for arg, node in zip(tree.args, written, strict=True) if changes.get(node, "") is not None]
    items += [_parse_argument(call, text) for text in added]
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
    bare = [_code(item.with_changes(comma=_cst().MaybeSentinel.DEFAULT)).strip() for item in items]
    return _laid_out(call, _code(tree.func), bare, tail)


def without_entries(mapping: ast.Dict | ast.Call, values: Collection[ast.expr]) -> str:
    """A dict display, or a call of `dict`, without the entries that have these values."""
    if isinstance(mapping, ast.Call):
        return changed_call(mapping, dict.fromkeys(values), tail="")
    tree: Any = _parse(mapping, fragments.fragment(mapping))
    kept = [element for element, value in zip(tree.elements, mapping.values, strict=True) if value not in values]
    return _code(tree.with_changes(elements=_with_commas(kept, tree.elements, tree.lbrace.whitespace_after)))


def _is_one_plain_line(call: ast.Call) -> bool:
    """Such a call has no layout to keep, which spares loading LibCST."""
    text = code(call)
    return "\n" not in text and text == f"{code(call.func)}({', '.join(_written_arguments(call))})"


def _written_arguments(call: ast.Call) -> list[str]:
    return list(map(code, sorted([*call.args, *call.keywords], key=place)))


def _laid_out(call: ast.Call, function: str, texts: Sequence[str], tail: str | None) -> str:
    lead, rest = fragments.surroundings(call)
    return fragments.call(function, texts, call, lead=lead, tail=rest if tail is None else tail)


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


def _parse_argument(like: ast.AST, text: str) -> libcst.Arg:
    call: Any = _parse(like, f"f({text})")
    argument: libcst.Arg = call.args[0]
    return argument


def _parse(node: ast.AST, text: str) -> libcst.BaseExpression:
    cst = _cst()
    if sum(1 for _ in ast.walk(node)) > _MAX_NODES:
        raise NoFix("the expression is too long to rewrite")
    try:
        tree: libcst.BaseExpression = cst.parse_expression(text)
    except cst.ParserSyntaxError:
        raise NoFix("the expression uses syntax that savemend can't rewrite") from None
    return tree


def _code(tree: libcst.CSTNode) -> str:
    return str(_cst().Module([]).code_for_node(tree))


def _cst() -> Any:
    import libcst

    return libcst
