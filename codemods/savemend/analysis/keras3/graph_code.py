"""Which functions may handle the symbolic tensors of a functional model, told from the text alone."""

import ast
import re
from pathlib import Path

from savemend.analysis import outline
from savemend.analysis.index import Index, file_summary, summary
from savemend.analysis.keras3 import vintage
from savemend.analysis.scopes import scopes_around
from savemend.analysis.tree import Def, module_of

TOP_LEVEL = ""
_GRAPH_ENDS = re.compile(r"\.(?:in|out)puts?\b(?!\s*=[^=])")
_DOCSTRING = re.compile(r'"""[^"]*(?:"(?!"")[^"]*)*"""')
_ON_REAL_TENSORS = re.compile(
    r"\s*def (?:(?:call|update_state|result|(?:train|test|predict)_step)\(|build\(\s*self,\s*(?:\w*shape|_)\w*\s*[:)=])"
)
_LEVELS = 4


class _Part:
    def __init__(self, path: Path, name: str, text: str) -> None:
        self.path, self.name, self.text = path, name, text
        self.called = outline.called_names(text)
        self.has_symbols = ")(" in text or "Input" in text or bool(_GRAPH_ENDS.search(text))


def may_handle_symbols(node: ast.AST) -> bool:
    module = module_of(node)
    outermost = [scope.name for scope in scopes_around(node) if isinstance(scope, Def)][-1:]
    return (outermost[0] if outermost else TOP_LEVEL) in functions(module.index, module.path)


def functions(index: Index, path: Path) -> dict[str, str]:
    """The text of those in one file, by name."""
    return _graph_functions(index).get(path, {})


@summary
def _graph_functions(index: Index) -> dict[Path, dict[str, str]]:
    """Those that make symbolic tensors, and those that call them or are called by them."""
    paths = {path for word in ("keras", "tensorflow", "tf", "K") for path in index.mentioning(word)}
    parts = [part for path in paths for part in _parts(index, path)]
    makers = [part for part in parts if part.has_symbols]
    reached = set(makers)
    for _ in range(1 if vintage.has_keras_3_code(index) else _LEVELS):
        names = {part.name for part in makers} - {"__init__"}
        makers = [part for part in parts if not names.isdisjoint(part.called)]
        reached.update(makers)
        callees = set[str]().union(*[part.called for part in reached]) - {"__init__"}
        reached.update(part for part in parts if part.name in callees)
    reached.update(part for part in parts if part.name == "compute_mask")
    found: dict[Path, dict[str, str]] = {}
    for path, name, text in ((part.path, part.name, part.text) for part in reached):
        found.setdefault(path, {})[name] = found.get(path, {}).get(name, "") + text
    return found


@file_summary
def _parts(index: Index, path: Path) -> list[_Part]:
    text, defined = index.text(path), outline.functions(index, path)
    bounds = [0, *(offset for function in defined for offset in (function.start, function.end)), len(text)]
    between = "".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    # A function's text runs up to the next definition, so it may end with top-level code.
    parts = [(function.name, *re.split(r"\n(?=[^\s#)@])", function.text, maxsplit=1), "") for function in defined]
    own = [(name, body) for name, body, *_ in parts if not _ON_REAL_TENSORS.match(body)]
    own.append((TOP_LEVEL, "\n".join([between, *(rest for _, _, rest, *_ in parts)])))
    return [_Part(path, name, _DOCSTRING.sub("", body)) for name, body in own]
