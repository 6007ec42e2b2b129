"""Parses Python, and says in plain words why some can't be."""

import ast
import re
import sys
import warnings

MAX_NESTING = 1000
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_PYTHON_2 = re.compile(r"\s*(print\s+[\"'\w]|exec\s+[\"'\w]|except\s+[\w.]+\s*,\s*[a-z_]\w*\s*:)")
# What Python has gained since 3.11: type parameters and aliases, freer f-strings, t-strings and bare `except A, B`.
_MAY_BE_NEWER = re.compile(
    r"""\btype\s+\w+\s*[=\[]|\b(?:def|class)\s+\w+\s*\[|\b[rR]?[fFtT][rR]?["']|\bexcept\b.*,|\blazy\s+(?:import|from)"""
)


def parse(text: str) -> ast.Module:
    """Raises only `SyntaxError`, which has no line if the fault is in no one place."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError(f"its code is {TOO_DEEP}") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


def error_in(text: str) -> SyntaxError | None:
    try:
        parse(text)
    except SyntaxError as error:
        return error.with_traceback(None)
    return None


def describe(error: SyntaxError, text: str) -> str:
    if not error.lineno:
        return error.msg
    lines = text.removesuffix("\n").split("\n")
    row = min(error.lineno, len(lines))
    if _PYTHON_2.match(lines[row - 1]):
        return f"line {row} is Python 2"
    if _is_newer(error, lines[row - 1], text):
        running = f"{sys.version_info.major}.{sys.version_info.minor}"
        return f"line {row} has syntax that Python {running} lacks: install and run savemend on a newer Python"
    return f"line {row} is not valid Python: {error.msg}"


def _is_newer(error: SyntaxError, line: str, text: str) -> bool:
    """LibCST knows the latest grammar on any Python. It also lets some mistakes by, so it only confirms."""
    if "unicode error" in error.msg or not (error.msg.startswith("f-string") or _MAY_BE_NEWER.search(line)):
        return False
    import libcst

    try:
        libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, libcst.CSTLogicError, RecursionError):
        return False
    return True
