"""What can be told from a file's text without parsing it, which costs fifty times as much.

Every answer errs towards "maybe": rules use these to pass over files, never to decide on a finding.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.analysis import substrings
from savemend.analysis.class_graph import CLASS_HEADER, class_graph
from savemend.analysis.index import Index, file_summary, summary
from savemend.analysis.keras_api import SEEDED_LAYERS, STATELESS_LAYERS
from savemend.analysis.name_text import STRING_OR_COMMENT

_WORD = re.compile(r"\w+")
_CALLED = re.compile(r"\b(\w++) *\(")
_CALLED_BACKWARDS = re.compile(r"\( *(\w+)")
_CLASS_CALLED = re.compile(r"([A-Z]\w*+)\(")
_LOCAL_ASSIGNMENT = re.compile(r"\n[ \t]+(?!self\.)[\w, ]+(?: = |\.append\().*")
_CALLS_ATTRIBUTE = re.compile(r"\w = self\.\w+\(")
_FIRST_CODE_LINE = re.compile(r"\n([ \t\f]*)[^\s#]")
_MEMBER = re.compile(r"(\w+)[ \t]*(?::[^=\n]*)?=(?!=)(.*)")
_HEADER = re.compile(r"\n([ \t]*+)(?:(?:async +)?def +(\w+)|class +\w+.*:)")
_DEF = re.compile(r"def +(\w+)")
_TOP_LEVEL_DEF = re.compile(r"\ndef +(\w+)")
_TARGETS = re.compile(
    r"(?:for (.*?) in |def (\w+)|(.*)\.(?:append|extend|insert|add|update)\(|([^(=]*(?:= *[\w.]+ *)*)=)"
)
_STORES_ON_SELF = re.compile(r"self\.\w+ *(?:[+:]?=|: |\.(?:app|ext|ins|upd|add)|\[|,)|setattr\(")
_LOGGING_WORDS = ("summary.", "histogram(", "scalar(", ".as_default(")
_LOGS = re.compile(
    r"summary\.(?!create)\w+\(|(?<![\w.])(?:histogram|scalar)\(|(?<![Gg]raph\(\))(?<!graph)\.as_default\("
)
_WRAPPED = re.compile(r"function(?<!\wfunction)\(\s*(?:self\.)?(\w+)")
_SAVES = re.compile(r"save|export|write_out|ModelCheckpoint")
_HELPER_LEVELS = 3
_PLAIN_VALUE = re.compile(r"\s*(?:[-\d]|[rbf]?[\"']|(?:None|True|False)\s*(?:#|$))[^(]*$")


def calls(index: Index, path: Path, *functions: str) -> bool:
    """Whether a file calls one of `functions`, under its own name or another that the project gives it."""
    text = index.text(path)
    names = (name for function in functions for name in spellings(index, function))
    return any(name in text and re.search(rf"{name}(?<!\w{name})[\s\\)]*\(", text) for name in names)


@summary
def spellings(index: Index, word: str) -> set[str]:
    """`word`, and the names that the project gives it with `as` or with a plain assignment."""
    found = {word}
    for text in map(index.text, index.mentioning(word)):
        found.update(re.findall(rf"{word} as (\w+)", text))
        for ending in re.finditer(rf"{word}(?<!\w{word})[ \t]*(#.*)?$", text, re.MULTILINE):
            line = text[text.rfind("\n", 0, ending.start()) + 1 : ending.start()]
            found.update(re.findall(r"^\s*(\w+)\s*=\s*(?:\w+\.)*$", line))
    return found


def called_names(text: str) -> set[str]:
    # A search from each parenthesis backwards is far quicker than one from each letter forwards.
    return {word[::-1] for word in set(_CALLED_BACKWARDS.findall(text[::-1]))}


def lines_with(index: Index, part: str) -> Iterator[tuple[Path, str]]:
    """Each line in the project that contains `part`."""
    return ((path, line) for path in index.containing(part) for line in substrings.lines_with(part, index.text(path)))


def may_define_trackable(index: Index, path: Path) -> bool:
    """Whether a class here may be a Keras layer or a `tf.Module`, or be mixed into one."""
    return path in class_graph(index).trackable_files


def may_have_stateful_member(index: Index, path: Path) -> bool:
    """Whether a class body here may make an object, or name an attribute that is later given one."""
    text = index.text(path)
    for cls, name, value in _class_members(text, class_graph(index).trackable):
        if _CALLED.search(value) or any(_is_made_in(text, word) for word in _WORD.findall(value)):
            return True
        if may_be_given_object(index, path, cls, name, value.strip() in ("None", "[]", "{}")):
            return True
    return False


def may_be_given_object(index: Index, path: Path, cls: str, name: str, is_placeholder: bool) -> bool:
    """Whether the class, its heirs or, for a placeholder, its users may put more than a constant in an attribute."""
    others = class_graph(index).heir_files(cls) | set(index.mentioning(cls) if is_placeholder else ())
    return any(_may_assign_object(index, other, name) for other in {path, *others})


def may_keep_closure(index: Index, path: Path) -> bool:
    """Whether a method here may put a function on `self`: its own, or one that another function returns."""
    methods = (f for f in functions(index, path) if f.name not in ("call", "__call__"))
    return any("kept" in _closure_fates(index, method, follow_calls=True) for method in methods)


def may_make_layer_in_call(index: Index, path: Path) -> bool:
    """Whether a `call` here, or a method that it calls, may make a layer with weights."""
    defined = functions(index, path)
    forward = "".join(function.text for function in defined if function.name == "call")
    helpers = "".join(function.text for function in defined if forward and f".{function.name}(" in forward)
    return _may_make_layer(index, forward + helpers)


@summary
def may_return_closure(index: Index, name: str) -> bool:
    """Whether a function or a layer's method of this name may return, or keep, a function that it defines."""
    return any(_closure_fates(index, function, follow_calls=False) for function in _named(index, name))


@summary
def may_log_in_graph(index: Index) -> bool:
    """Whether a layer's `call` or a `tf.function` anywhere may write summaries, itself or through helpers."""
    trackable = class_graph(index).trackable_files

    def is_exported(path: Path, function: _Function) -> bool:
        is_root = function.is_traced() or (function.name in ("call", "__call__") and path in trackable)
        name = path.parent.name if path.stem == "__init__" else path.stem
        return is_root and bool(set(index.mentioning(name)) - {path} or _SAVES.search(index.text(path)))

    logging = {*index.mentioning("summary", r"summary[. ]"), *index.mentioning("as_default")}
    found = [(path, function) for path in logging for function in _logging_functions(index, path)]
    seen: set[str] = set()
    for _ in range(_HELPER_LEVELS):
        if any(is_exported(path, function) for path, function in found):
            return True
        # A helper is called from its own file, or from one that names its module or its class.
        homes = {(path, f.name) for path, f in found if not f.name.startswith("__") and f.name not in seen}
        seen |= {name for _, name in homes}
        users = ((user, home, f"{name}(") for home, name in homes for user in index.containing(f"{name}("))
        calling = {(user, call) for user, home, call in users if _may_depend(index, user, home)}
        found = [(path, f) for path, call in calling for f in functions(index, path) if call in f.text]
    return False


@file_summary
def _logging_functions(index: Index, path: Path) -> "list[_Function]":
    suspects = (f for f in functions(index, path) if any(word in f.text for word in _LOGGING_WORDS))
    return [function for function in suspects if _LOGS.search(function.text)]


@summary
def _may_depend(index: Index, user: Path, home: Path) -> bool:
    return user == home or any(substrings.has_word(index.text(user), word) for word in _names_for(index, home))


@summary
def _names_for(index: Index, path: Path) -> list[str]:
    """The words by which another file may reach this one."""
    words = [path.stem, *(header[1] for header in CLASS_HEADER.finditer(index.text(path)))]
    package = path.parent / "__init__.py"
    is_exported = path == package or substrings.has_word(index.text(package), path.stem)
    return [*words, path.parent.name] if is_exported else words


class _Function(NamedTuple):
    name: str
    file: str
    start: int
    end: int
    has_closure: bool

    @property
    def text(self) -> str:
        return self.file[self.start : self.end]

    def is_traced(self) -> bool:
        """Whether it may be a `tf.function` that a save includes."""
        since_last_def = self.file[max(0, self.start - 3000) : self.start].rpartition("def ")[2]
        is_wrapped = self.name in _WRAPPED.findall(self.file)
        return bool(is_wrapped or re.search(r"@[\w.]*function", since_last_def))


@file_summary
def functions(index: Index, path: Path) -> list[_Function]:
    """The functions and methods that no other function contains."""
    return list(_functions_from(index.text(path), 0))


def _named(index: Index, name: str) -> Iterator[_Function]:
    """The project's functions of this name, without reading the rest of their files."""
    for text in map(index.text, _definitions(index).get(name, ())):
        for header in substrings.matches(re.compile(rf"def +{name}\b"), "def ", text):
            first = next(_functions_from(text, text.rfind("\n", 0, header.start()) + 1), None)
            if first and first.name == name:
                yield first


def _functions_from(text: str, line_start: int) -> Iterator[_Function]:
    start, name, width, has_inner = 0, "", -1, False
    for header in _HEADER.finditer(f"\n{text}\nclass _:", line_start):
        if name and len(header[1]) > width:
            has_inner = True
            continue
        if name:
            has_closure = has_inner or any(
                text.find(word, start, header.start()) >= 0 for word in ("lambda", "partial(")
            )
            yield _Function(name, text, start, header.start(), has_closure)
        start, name, width, has_inner = header.start(), header[2] or "", len(header[1]), False


@summary
def _definitions(index: Index) -> dict[str, set[Path]]:
    """By name, the files that define a function at their top level, or a method of what may be a layer."""
    found = defaultdict(set)
    trackable = class_graph(index).trackable_files
    for path, text in index.texts:
        pattern, lead = (_DEF, "def ") if path in trackable else (_TOP_LEVEL_DEF, "\ndef ")
        for header in substrings.matches(pattern, lead, f"\n{text}"):
            found[header[1]].add(path)
    return {name: paths for name, paths in found.items() if not name.startswith("__") and name not in ("build", "call")}


@summary
def _may_be_factory(index: Index, name: str) -> bool:
    defined = _named(index, name)
    return any(f.has_closure and (_may_make_layer(index, f.text) or _CALLS_ATTRIBUTE.search(f.text)) for f in defined)


def _may_make_layer(index: Index, code: str) -> bool:
    return bool(set(_CLASS_CALLED.findall(code)) & class_graph(index).trackable - STATELESS_LAYERS - SEEDED_LAYERS)


def _closure_fates(index: Index, function: _Function, *, follow_calls: bool) -> set[str]:
    """Whether the functions made in `function` may be "kept" on `self`, or "returned"."""
    text = function.text
    if follow_calls and not _STORES_ON_SELF.search(text):
        return set()
    called = _definitions(index).keys() & called_names(text) if follow_calls else set()
    # A function that makes no layer can hide one only if it is handed one.
    has_local = bool(called) and _may_make_layer(index, "\n".join(_LOCAL_ASSIGNMENT.findall(text)))
    sources = {
        name for name in called if may_return_closure(index, name) and (has_local or _may_be_factory(index, name))
    }
    if not (function.has_closure or sources):
        return set()
    sources |= {"lambda", "partial"}
    fates = set()
    for line in _statements(text)[1:]:
        line = line.strip()
        if line.startswith("def ") or not sources.isdisjoint(_WORD.findall(line)):
            match = _TARGETS.match(line)
            targets = set(_WORD.findall(match[match.lastindex or 0] if match else ""))
            if "self" in targets or line.startswith(("self.", "setattr(")) or ": self." in line:
                fates.add("kept")
            elif line.startswith("return"):
                fates.add("returned")
            sources |= targets - {"self"}
    return fates


def _statements(code: str) -> list[str]:
    """Logical lines with their indentation, without comments, and with every string emptied."""
    lines: list[str] = []
    depth = 0
    for line in STRING_OR_COMMENT.sub(lambda m: "" if m[0][0] == "#" else '""', code).replace("\\\n", " ").split("\n"):
        if depth > 0:
            lines[-1] += line
        elif line.strip():
            indent = line[: len(line) - len(line.lstrip())]
            lines += [indent + part.strip() for part in line.split(";")]
        if line:
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    return lines


def _class_members(text: str, classes: set[str]) -> Iterator[tuple[str, str, str]]:
    """The class, name and value of each assignment in a class body."""
    for header in (header for header in CLASS_HEADER.finditer(text) if header[1] in classes):
        first = _FIRST_CODE_LINE.search(text, header.end())
        code = text[header.end() : first.start() if first else len(text)]
        if first and first[1]:
            code += _without_methods(text, first.start(), first[1])
        for line in _statements(code) if "=" in code else ():
            member = _MEMBER.match(line.strip())
            while member:
                yield header[1], member[1], member[2]
                member = _MEMBER.match(member[2].strip())


def _without_methods(text: str, start: int, indent: str) -> str:
    end = re.compile(rf"\n[ \t]{{0,{len(indent) - 1}}}(?:class|def)\s").search(text, start)
    body = text[start : end.start() if end else len(text)]
    head, *methods = re.split(rf"\n{indent}(?:async +)?def ", body)
    # An assignment between two methods, and whatever follows it.
    between = (re.search(rf"\n{indent}(?:\w+ *[:=]|if )", method) for method in methods)
    return head + "".join(found.string[found.start() :] for found in between if found)


def _is_made_in(text: str, word: str) -> bool:
    return f"\n{word} = " in text and re.search(rf"\n{word} = .*[(\[]", text) is not None


@file_summary
def _may_assign_object(index: Index, path: Path, name: str) -> bool:
    text = index.text(path)
    if f".{name}" not in text:
        return False
    stores = rf"\.{name}\b[ \t]*(?:(?::[^=\n]*|\+|\[.*\] *)?=(?!=)|\.(?:app|ext|ins|upd|setd)|(?:, *[\w.]+)+ = )(.*)"
    return not all(_PLAIN_VALUE.match(value) for value in re.findall(stores, text))
