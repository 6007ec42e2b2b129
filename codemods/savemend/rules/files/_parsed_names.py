"""Code that finds a model's file in its folder and reads something, such as the epoch, out of the file's name."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.facts.paths import path_matching, path_text
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import Act
from savemend.inference import uses
from savemend.inference.uses import Role
from savemend.inference.values import Closure
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.scopes import reads_of
from savemend.syntax.tree import call_of, inside, last_name, literal, module_of, parent

_LISTINGS = words("listdir scandir iterdir")
_GLOBS = words("glob iglob rglob")
# What these return still ends as the name does, or holds a part that does.
_FUNCTIONS = words("Path basename enumerate filter join list map max min natsorted reversed sorted split splitext str")
_METHODS = words("lower lstrip partition removeprefix removesuffix replace rpartition rsplit rstrip split strip")
_SEARCHES = words("findall fullmatch match search sub")


def first_parser(group: Group) -> ast.expr | None:
    """An expression that would go wrong if the file's name had another ending."""
    suffixes = {path_matching.suffix_of(text).rpartition(".")[2] for text in group.texts} - {""}
    pending = [*(latest.call for latest in group.latest), *_listings(group)]
    found: list[ast.expr] = list(pending)
    for start in found:
        for node in (use.node for use in uses.follow(start, through_self=True) if use.role in (Role.USED, Role.LOST)):
            if _depends_on_ending(node, suffixes):
                return node
            found += [step for step in _steps(node, suffixes) if step not in found]
    return None


def _listings(group: Group) -> Iterator[ast.Call]:
    """Those that may find the file, in the modules that write or load a model."""
    loads = (each for each in accesses.of_named_files(group.index) if each.act in (Act.LOAD, Act.LOAD_WEIGHTS))
    for module in dict.fromkeys(module_of(each.call) for each in (*group.members, *loads)):
        for word in sorted(_LISTINGS | _GLOBS):
            named: list[ast.expr] = [*module.attributes(word), *module.names(word)]
            yield from (call for call in map(call_of, named) if call and _finds(call, word, group))


def _finds(call: ast.Call, word: str, group: Group) -> bool:
    given = call.args[0] if call.args else getattr(call.func, "value", None)
    texts = [each.text for each in path_text.spellings(given)] if given else ["."]
    if word in _GLOBS:
        known = (pattern for pattern in texts if not pattern.endswith(path_text.ANY))
        return any(path_matching.globs(pattern, text) for pattern in known for text in group.texts)
    return any(path_matching.is_same_folder(each, path_text.folder_of(text)) for each in texts for text in group.texts)


def _depends_on_ending(node: ast.expr, suffixes: set[str]) -> bool:
    call = signatures.call_passing(node)
    name = last_name(call.func) if call else None
    if call and name in _SEARCHES:
        return any(_has_suffix(argument, suffixes) or str(literal(argument)).endswith("$") for argument in call.args)
    return name in ("int", "float")


def _steps(node: ast.expr, suffixes: set[str]) -> Iterator[ast.expr]:
    """The expressions that have the name's ending in them, if `node` has."""
    above, call = parent(node), signatures.call_passing(node)
    match above:
        case ast.For(target=target) | ast.comprehension(target=target):
            yield from (read for name in inside(target, ast.Name) for read in reads_of(name))
        case ast.Subscript() if above.value is node and not _cuts_ending_off(above, suffixes):
            yield above
        case ast.Attribute(attr="name" | "path" | "stem"):
            yield above
        case ast.Attribute(attr=method) if (called := call_of(above)) and method in _METHODS:
            yield called
        case ast.Attribute(attr="sort") if called := call_of(above):
            yield from _in_key(called)
        case _ if call and last_name(call.func) in _FUNCTIONS:
            yield call
            yield from _in_key(call)


def _cuts_ending_off(item: ast.Subscript, suffixes: set[str]) -> bool:
    """As `name.split(".")[0]` and `name[2:5]` do, whatever the ending is."""
    match item:
        case ast.Subscript(value=ast.Call(ast.Attribute(attr="split" | "partition"), [separator, *_]) as call):
            is_of_string = not inference.callee(call)
            return is_of_string and literal(item.slice) == 0 and not _has_suffix(separator, suffixes)
        case ast.Subscript(slice=ast.Slice(upper=ast.Constant(value=int()))):
            return True
    return False


def _in_key(call: ast.Call) -> Iterator[ast.expr]:
    key = signatures.argument(call, 0 if last_name(call.func) in ("map", "filter") else None, "key")
    for function in (value.node for value in (inference.values_of(key) if key else ()) if isinstance(value, Closure)):
        yield from (read for parameter in signatures.positional(function)[:1] for read in reads_of(parameter))


def _has_suffix(node: ast.expr, suffixes: set[str]) -> bool:
    return isinstance(text := literal(node), str) and any(suffix in text for suffix in suffixes)
