"""`# savemend: ignore[rule]`, with which a line opts out."""

import io
import re
import tokenize
from contextlib import suppress
from functools import lru_cache

from savemend.rules import Rule
from savemend.sources.source import Source

_COMMENT = re.compile(r"#\s*savemend\s*:\s*ignore\b\s*(?:\[(?P<names>[^\]]*)\]|(?!\[))")


@lru_cache(maxsize=8)
def ignored_lines(source: Source, rule: Rule) -> set[int]:
    """The lines of each statement that opts out of `rule`. Formatters move comments within a statement."""
    if "savemend" not in source.text:
        return set()
    lines: set[int] = set()
    first, opted_out = None, False
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source.text).readline):
            if token.type == tokenize.COMMENT:
                opted_out |= first is not None and _names(token.string, rule)
            elif token.type == tokenize.NEWLINE:
                lines.update(range(first, token.end[0] + 1) if first and opted_out else ())
                first, opted_out = None, False
            elif token.type not in (tokenize.NL, tokenize.INDENT, tokenize.DEDENT):
                first = first or token.start[0]
    return lines


def _names(comment: str, rule: Rule) -> bool:
    for match in _COMMENT.finditer(comment):
        if match["names"] is None or {rule.name, rule.group} & set(re.split(r"[\s,]+", match["names"])):
            return True
    return False
