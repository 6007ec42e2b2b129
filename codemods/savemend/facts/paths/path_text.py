"""The text of a path, as far as the code tells it, and the string literal that gives it its ending."""

import ast
import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from savemend import inference
from savemend.facts.paths import path_numbers, path_options
from savemend.inference import callers, classes, containers
from savemend.inference.values import External, Frame, Kind, Result, Value, Written, is_none
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, scope_of
from savemend.syntax.tree import Def, is_stored, last_name, literal, parent, per_project

ANY = "\0"  # text that can't be known
NUMBER = "\1"  # a count or a time, which holds neither a folder nor a suffix
Literal = ast.Constant | ast.JoinedStr

JOINS = frozenset(
    {"os.path.join", "posixpath.join", "tensorflow.io.gfile.join", "pathlib.Path", "pathlib.PurePath"},
)
SAME_PATH = frozenset(
    {"builtins.str", "os.fspath", *(f"os.path.{f}" for f in ("abspath", "expanduser", "normpath", "realpath"))},
)
SAME_PATH_METHODS = frozenset({"absolute", "as_posix", "expanduser", "resolve"})
_NUMERIC_CALLS = frozenset({"float", "int", "isoformat", "len", "round", "strftime", "time", "timestamp"})
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}!:]*)([^{}]*)\}")
_PERCENT = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*([a-zA-Z])")
_MAX_LEVELS = 16
_MAX_SPELLINGS = 16


class Spelling(NamedTuple):
    text: str
    end: Literal | None = None  # the literal that the path ends with, and where a suffix can be changed or added
    is_default: bool = False  # whether the user may give another ending on the command line

    @property
    def has_known_ending(self) -> bool:
        return not self.text.rstrip("/").endswith(ANY)


_UNKNOWN = [Spelling(ANY)]


@per_project
def spellings(path: ast.expr) -> list[Spelling]:
    return _spell(path, None, _MAX_LEVELS)


def endings(path: ast.expr, levels: int = 4) -> list[str]:
    """The texts that the path is known to end with. A command-line option may be given any other than its default."""
    known = [each.text for each in spellings(path) if each.has_known_ending and not each.is_default]
    if known or not levels:
        return known
    # What `download(repository, "model.h5")` returns ends as its last argument does.
    calls = (getattr(value, "call", None) for value in inference.values_of(path))
    return [ending for call in calls if call and call.args for ending in endings(call.args[-1], levels - 1)]


def as_template(spelling: Spelling) -> Spelling:
    """A path in which `ModelCheckpoint` fills in fields such as `{epoch:02d}`."""
    return spelling._replace(text=re.sub(r"\{[^{}]*\}", NUMBER, spelling.text))


def is_pathlib(path: ast.expr) -> bool:
    def is_path(value: Value) -> bool:
        is_joined = isinstance(value, Written) and isinstance(getattr(value.node, "op", None), ast.Div)
        return is_joined or getattr(value, "callee", None) == "pathlib.Path"

    values = inference.values_of(path)
    return bool(values) and all(map(is_path, values))


def is_temporary_folder(path: ast.expr) -> bool:
    entered = (
        [getattr(parent(b), "context_expr", path) for b in bindings_of(path)] if isinstance(path, ast.Name) else []
    )
    if entered and all(inference.callee(made) == "tempfile.TemporaryDirectory" for made in entered):
        return True
    return {getattr(value, "callee", None) for value in inference.values_of(path)} == {"tempfile.mkdtemp"}


def shown(text: str) -> str:
    return re.sub(f"[{ANY}{NUMBER}]+", "*", text)


def folder_of(text: str) -> str:
    """The folder that holds a path, or "" for the working directory."""
    folder, slash, name = text.rpartition("/")
    return ANY if not slash and name.startswith(ANY) else folder


@per_project
def _spell(node: ast.expr, frame: Frame | None, levels: int) -> list[Spelling]:
    if not levels:
        return _UNKNOWN
    if isinstance(node, ast.IfExp | ast.BoolOp):
        return _each(node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse], frame, levels)
    if isinstance(node, Literal | ast.BinOp | ast.Call) and (written := _written(node, frame, levels - 1)):
        return written
    values = inference.values_of(node, frame)
    # Inference answers `settings.get(key)` with every entry, so it counts only for a subscript with a known key.
    if any(map(_is_entry, values)) and not (isinstance(node, ast.Subscript) and literal(node.slice) is not ...):
        return _traced(node, frame, levels - 1) or _UNKNOWN
    is_untold = any(value is Kind.UNKNOWN or isinstance(value, External) for value in values)
    if is_untold and (traced := _traced(node, frame, levels - 1)):
        return traced
    return _distinct(s for value in values if not is_none(value) for s in _of_value(value, levels - 1)) or _UNKNOWN


def _is_entry(value: Value) -> bool:
    node = value.node if isinstance(value, Written) else getattr(value, "call", None)
    call = signatures.call_passing(node) if node else None
    return bool(node and isinstance(parent(node), ast.Dict)) or bool(call and last_name(call.func) == "dict")


def _each(nodes: Iterable[ast.expr], frame: Frame | None, levels: int) -> list[Spelling]:
    return _distinct(s for node in nodes if literal(node) is not None for s in _spell(node, frame, levels))


def _distinct(found: Iterable[Spelling]) -> list[Spelling]:
    unique = sorted(set(found), key=lambda each: (each.text, getattr(each.end, "lineno", 0)))
    return unique if len(unique) <= _MAX_SPELLINGS else _UNKNOWN


def _of_value(value: Value, levels: int) -> list[Spelling]:
    if value is Kind.INTEGER:
        return [Spelling(NUMBER)]
    if isinstance(value, Written):
        return _written(value.node, value.frame, levels) or _UNKNOWN
    if isinstance(value, Result) and value.call:
        return _written(value.call, value.frame, levels) or _UNKNOWN
    return _UNKNOWN


def _traced(node: ast.expr, frame: Frame | None, levels: int) -> list[Spelling]:
    """One step back, for what inference gives up on: options, `+=`, and the attributes of a `Path`."""
    match node:
        case ast.Attribute(attr="parent"):
            return _folders(_spell(node.value, frame, levels))
        case ast.Attribute() | ast.Subscript() if defaults := path_options.defaults(node):
            return [each._replace(is_default=True) for each in _each(defaults, None, levels)]
        case ast.Attribute() if classes.is_self(node.value) and (cls := classes.class_around(node)):
            stores = filter(is_stored, classes.references(cls, node.attr))
            return _distinct(s for store in stores for s in _bound(store, None, levels))
        case ast.Name():
            return _distinct(s for binding in bindings_of(node) for s in _bound(binding, frame, levels))
    return []


def _bound(binding: ast.AST, frame: Frame | None, levels: int) -> list[Spelling]:
    match parent(binding):
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return _each([value], frame, levels)
        case ast.AugAssign(target=target, op=ast.Add() | ast.Div() as operator, value=value):
            parts = [_spell(target, frame, levels // 2), _spell(value, frame, levels)]
            return _joined(parts, "/" if isinstance(operator, ast.Div) else "")
    function = scope_of(binding)
    if not (isinstance(binding, ast.arg) and isinstance(function, Def)):
        return _UNKNOWN
    default, sites = signatures.defaults(function).get(binding), callers.nearby_calls(function).sites
    sites = [site for site in sites if frame and site.call is frame.call] or sites
    passed = [signatures.passed_for(binding, function, site.call, site.bound) or default for site in sites]
    return _each(filter(None, passed), None, levels) or _UNKNOWN


def _written(node: ast.expr, frame: Frame | None, levels: int) -> list[Spelling]:
    match node:
        case ast.Constant(value=str() as text):
            return [Spelling(text.replace("\\", "/"), node)]
        case ast.Constant(value=int() | float()):
            return [Spelling(NUMBER)]
        case ast.JoinedStr():
            parts = [_piece(piece, node, frame, levels) for piece in node.values]
            return [each._replace(end=each.end or node) for each in _joined(parts)]
        case ast.BinOp(op=ast.Mod(), left=template, right=given):
            fields = given.elts if isinstance(given, ast.Tuple) else [given]
            return _distinct(s for t in _spell(template, frame, levels) for s in _percent(t, fields, frame, levels))
        case ast.BinOp(op=ast.Add() | ast.Div(), left=left, right=right):
            parts = [_spell(left, frame, levels), _field(right, frame, levels)]
            return _joined(parts, "/" if isinstance(node.op, ast.Div) else "")
        case ast.Call():
            return _called(node, frame, levels)
    return []


def _called(call: ast.Call, frame: Frame | None, levels: int) -> list[Spelling]:
    name = inference.callee(call)
    if last_name(call.func) in _NUMERIC_CALLS:
        return [Spelling(NUMBER)]
    if name in JOINS and call.args:
        return _joined([_spell(part, frame, levels) for part in call.args], "/")
    if name in SAME_PATH and call.args:
        return (_field if name == "builtins.str" else _spell)(call.args[0], frame, levels)
    if name == "os.path.dirname" and call.args:
        return _folders(_spell(call.args[0], frame, levels))
    if name in ("os.getenv", "os.environ.get") and len(call.args) == 2:
        return [each._replace(is_default=True) for each in _each(call.args[1:], frame, levels)]
    match call.func:
        case ast.Attribute(attr="format", value=template):
            return _distinct(s for t in _spell(template, frame, levels) for s in _format(t, call, frame, levels))
        case ast.Attribute(attr="get", value=table) if call.args and isinstance(key := literal(call.args[0]), str):
            entries = containers.item(inference.values_of(table, frame), key)
            found = [each for entry in entries if not is_none(entry) for each in _of_value(entry, levels)]
            return _distinct([*found, *_each(call.args[1:], frame, levels)]) or _UNKNOWN
        case ast.Attribute(attr="joinpath", value=folder):
            return _joined([_spell(part, frame, levels) for part in (folder, *call.args)], "/")
        case ast.Attribute(attr=method, value=path) if method in SAME_PATH_METHODS and not name:
            return _spell(path, frame, levels)
    return []


def _piece(piece: ast.expr, whole: ast.JoinedStr, frame: Frame | None, levels: int) -> list[Spelling]:
    if not isinstance(piece, ast.FormattedValue):
        return [Spelling(str(literal(piece)).replace("\\", "/"), whole)]
    spec = piece.format_spec.values if isinstance(piece.format_spec, ast.JoinedStr) else []
    is_number = spec and not str(literal(spec[-1])).endswith("s")
    return [Spelling(NUMBER)] if is_number else _field(piece.value, frame, levels)


def _field(node: ast.expr, frame: Frame | None, levels: int) -> list[Spelling]:
    """A value that is put into a string."""
    found = _spell(node, frame, levels)
    return [Spelling(NUMBER)] if not any(each.end for each in found) and path_numbers.is_number(node) else found


def _format(template: Spelling, call: ast.Call, frame: Frame | None, levels: int) -> list[Spelling]:
    fields, position = [], 0
    for match in _BRACES.finditer(template.text):
        if (key := match[1]) is None:
            fields.append((match, [Spelling(match[0][0])]))
            continue
        given = signatures.argument(call, int(key) if key.isdigit() else None if key else position, key)
        position += not key
        value = _field(given, frame, levels) if given else _UNKNOWN
        fields.append((match, [Spelling(NUMBER)] if re.fullmatch(":.*[^s]", match[2]) else value))
    return _filled(template, fields)


def _percent(template: Spelling, given: Sequence[ast.expr], frame: Frame | None, levels: int) -> list[Spelling]:
    fields = []
    for position, match in enumerate(_PERCENT.finditer(template.text)):
        value = _field(given[position], frame, levels) if position < len(given) else _UNKNOWN
        fields.append((match, value if match[1] in "sr" else [Spelling(NUMBER)]))
    return _filled(template, fields)


def _filled(template: Spelling, fields: Sequence[tuple[re.Match[str], list[Spelling]]]) -> list[Spelling]:
    parts, start = [], 0
    for match, value in fields:
        parts += [[template._replace(text=template.text[start : match.start()])], value]
        start = match.end()
    found = _joined([*parts, [template._replace(text=template.text[start:])]])
    return [each if each.end else template._replace(text=each.text) for each in found]


def _joined(parts: Sequence[list[Spelling]], separator: str = "") -> list[Spelling]:
    found = [Spelling("")]
    for position, part in enumerate(parts):
        found = _UNKNOWN if position and len(found) * len(part) > _MAX_SPELLINGS else found
        # In `"model" + suffix`, where the suffix may be empty, the first literal is not always the last.
        heads = found if len(part) == 1 else [head._replace(end=None) for head in found]
        found = [
            tail._replace(text=head.text + (separator if head.text else "") + tail.text) if tail.text else head
            for head, tail in product(heads, part)
        ]
    return _distinct(each._replace(text=re.sub(f"{ANY}+", ANY, each.text)) for each in found)


def _folders(found: Iterable[Spelling]) -> list[Spelling]:
    return _distinct(Spelling(folder_of(each.text) or ".") for each in found)
