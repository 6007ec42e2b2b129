"""Which functions may handle the symbolic tensors of a functional model, told from the text alone."""

import ast
import re
from pathlib import Path

from savemend.analysis import outline
from savemend.analysis.index import Index, summary
from savemend.analysis.scopes import scopes_around
from savemend.analysis.tree import Def, module_of

TOP_LEVEL = ""
_HAS_SYMBOLS = re.compile(r"Input\b|\)\s?\(|\.(?:in|out)puts?\b(?!\s*=[^=])")
_CALLED = re.compile(r"\b([a-z_]\w*+|[A-Z]\w*+)\(")
_ON_REAL_TENSORS = frozenset({"call", "build", "compute_mask", "train_step", "test_step", "predict_step"})
_LEVELS = 4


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
    parts = [(path, name, text) for path in paths for name, text in _parts(index, path)]
    called = [set(_CALLED.findall(text)) for _, _, text in parts]
    makers = {n for n, (_, _, text) in enumerate(parts) if _HAS_SYMBOLS.search(text)}
    reached = set(makers)
    for _ in range(_LEVELS):
        names = {parts[n][1] for n in makers} - {"__init__"}
        makers |= {n for n in range(len(parts)) if not names.isdisjoint(called[n])}
        reached |= makers
        callees = set[str]().union(*[called[n] for n in reached]) - {"__init__"}
        reached |= {n for n, (_, name, _) in enumerate(parts) if name in callees or name == "__call__"}
    found: dict[Path, dict[str, str]] = {}
    for path, name, text in (parts[n] for n in reached):
        found.setdefault(path, {})[name] = found.get(path, {}).get(name, "") + text
    return found


def _parts(index: Index, path: Path) -> list[tuple[str, str]]:
    text, defined = index.text(path), outline.functions(index, path)
    bounds = [0, *(offset for function in defined for offset in (function.start, function.end)), len(text)]
    between = "".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    # A function's text runs up to the next definition, so it may end with top-level code.
    parts = [(function.name, *re.split(r"\n(?=[^\s#)@])", function.text, maxsplit=1), "") for function in defined]
    own = [(name, body) for name, body, *_ in parts if name not in _ON_REAL_TENSORS]
    return [(TOP_LEVEL, "\n".join([between, *(rest for _, _, rest, *_ in parts)])), *own]
