"""Everything in a project that names one model file: its writers, its readers, and the code around them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from savemend import inference
from savemend.facts.paths import path_matching, path_options, path_text, path_uses
from savemend.facts.paths.path_text import ANY, Literal, Spelling
from savemend.facts.paths.path_uses import Purpose, Sink
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import WRITES, Access, Act
from savemend.inference import classes, uses
from savemend.project import search
from savemend.project.index import Index
from savemend.rules.files import _path_mentions
from savemend.rules.files._file_guards import is_shown_keras
from savemend.rules.files._path_mentions import Mention
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import inside, last_name, module_of, parent

_FROM_ELSEWHERE = re.compile(r"(?i)pre_?train|imagenet|download")


@dataclass
class Group:
    members: dict[Access, list[Spelling]]  # each with those of its paths that name the file
    latest: list[Access] = field(default_factory=list)  # `latest_checkpoint` of its folder
    literals: dict[Literal, str] = field(default_factory=dict)  # those that end its path, each with that path
    sinks: list[Sink] = field(default_factory=list)  # where else those literals go
    commands: list[Literal] = field(default_factory=list)  # longer strings that hold its name
    patterns: dict[Literal, str] = field(default_factory=dict)  # globs and suffix tests that find it
    outside: list[Mention] = field(default_factory=list)

    @property
    def index(self) -> Index:
        return next(iter(self.members)).index

    @property
    def texts(self) -> list[str]:
        return sorted({each.text for found in self.members.values() for each in found})

    @property
    def writers(self) -> list[Access]:
        return self.doing(*WRITES)

    @property
    def is_option(self) -> bool:
        return any(each.is_default for found in self.members.values() for each in found)

    def texts_of(self, access: Access) -> list[str]:
        return [each.text for each in self.members[access]]

    def doing(self, *acts: Act) -> list[Access]:
        return [access for access in self.members if access.act in acts]

    def names(self, text: str) -> bool:
        return any(text == own or path_matching.may_be_same(text, own) for own in self.texts)


def around(seed: Access, paths: list[Spelling]) -> Group:
    group = Group(_members(seed, paths))
    group.literals = {each.end: each.text for found in group.members.values() for each in found if each.end}
    _add_strings(group, seed)
    own = {access.path for access in group.members}
    everywhere = (sink for literal in group.literals for sink in path_uses.sinks(literal))
    group.sinks = [sink for sink in dict.fromkeys(everywhere) if sink.node not in own]
    written = [each for writer in group.doing(Act.SAVE_WEIGHTS) for each in group.members[writer]]
    finders = (each for each in accesses.of_named_files(seed.index) if each.act is Act.LATEST)
    group.latest = [each for each in finders if is_found_by(each, written) and loaders_of(each)]
    group.outside = sorted({found for text in group.texts for found in _path_mentions.outside_python(seed.index, text)})
    return group


def saves_keras_model(save: Access, paths: list[Spelling]) -> bool:
    if is_shown_keras(save):
        return True
    is_other_format = any(re.search(r"\.[a-z]+$", path_matching.stem_of(each.text)) for each in paths)
    may_be_loaded = not is_other_format and save.index.mentioning("load_model")
    return bool(may_be_loaded) and save in _members(save, paths)


def untraced(group: Group, *acts: Act) -> list[Access]:
    """The readers that may read the file, by a path that can't be known."""
    others = (each for each in accesses.of_named_files(group.index) if each not in group.members)
    fed = {access.call for latest in group.latest for access in loaders_of(latest)}
    return [
        access
        for access in others
        if access.act in acts and access.call not in fed and any(_is_open(each, group) for each in access.spellings)
    ]


def loaders_of(latest: Access) -> list[Access]:
    """The calls of `load_weights` that are given what `latest_checkpoint` returns."""
    reached = {use.node for use in uses.follow(latest.call, through_self=True)}
    return [a for a in accesses.of_named_files(latest.index) if a.act is Act.LOAD_WEIGHTS and a.path in reached]


def is_found_by(latest: Access, written: list[Spelling]) -> bool:
    folders = {path_text.folder_of(each.text) for each in written}
    return any(path_matching.is_same_folder(each.text, folder) for each in latest.spellings for folder in folders)


def _is_open(path: Spelling, group: Group) -> bool:
    suffixes = set(map(path_matching.suffix_of, group.texts))
    return not path.has_known_ending or (
        path_matching.is_vague(path.text) and path_matching.suffix_of(path.text) in suffixes
    )


def _members(seed: Access, paths: list[Spelling]) -> dict[Access, list[Spelling]]:
    others = [(a, each) for a in accesses.of_named_files(seed.index) if a.act is not Act.LATEST for each in a.spellings]
    found = [(seed, each) for each in paths]
    for known in found:
        found += [other for other in others if other not in found and _is_same_file(known, other)]
    members: dict[Access, list[Spelling]] = {}
    for access, each in found:
        members.setdefault(access, []).append(each)
    # A tokenizer, say, may be saved to the same folder. But what `load_model` reads, some model must have written.
    writers = [access for access in members if access.act in WRITES]
    is_one_object = len({ast.unparse(writer.model or writer.call) for writer in writers}) == 1
    is_loaded = is_one_object and any(access.act is Act.LOAD for access in members)
    strangers = [] if is_loaded else [w for w in writers if w.act is Act.SAVE and not is_shown_keras(w)]
    return {access: named for access, named in members.items() if access not in strangers}


def _is_same_file(one: tuple[Access, Spelling], other: tuple[Access, Spelling]) -> bool:
    (first, mine), (second, theirs) = one, other
    if (first.act is Act.SAVE_WEIGHTS and second.act in (Act.LOAD_GRAPH, Act.CONVERT)) or not theirs.text:
        return False
    if ANY in mine.text + theirs.text and _is_from_elsewhere(first, mine) != _is_from_elsewhere(second, theirs):
        return False
    if path_matching.may_be_same(mine.text, theirs.text):
        return True
    is_same_code = module_of(first.call) is module_of(second.call) and ast.dump(first.path) == ast.dump(second.path)
    if not mine.has_known_ending and not any(map(classes.is_self, inside(first.path, ast.Name)[:1])):
        is_same_code = is_same_code and function_of(first.call) is function_of(second.call)
    is_same_end = mine.end is not None and theirs.end is not None and _written(mine.end) == _written(theirs.end)
    return mine.text == theirs.text and (is_same_code or (is_same_end and mine.has_known_ending))


def _written(end: Literal) -> str:
    """The code of a path's last part, as in `name + ".h5"`."""
    above = parent(end)
    return ast.unparse(above if isinstance(above, ast.BinOp) else end)


def _is_from_elsewhere(access: Access, path: Spelling) -> bool:
    """By the path's text, or by the key, the command-line option or the function that it comes from."""
    parts = [node for node in ast.walk(access.path) if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)]
    options = (option.name for part in parts if not isinstance(part, ast.Name) for option in path_options.read_by(part))
    keys = (str(constant.value) for constant in inside(access.path, ast.Constant))
    made = (getattr(value, "call", None) for value in inference.values_of_any(parts))
    makers = (last_name(call.func) or "" for call in (*made, *inside(access.path, ast.Call)) if call)
    return any(map(_FROM_ELSEWHERE.search, (path.text, *keys, *options, *makers)))


def _add_strings(group: Group, seed: Access) -> None:
    """The other strings that name the file: for `os.path.exists`, in a glob, or in a shell command."""
    paths = {access.path for access in accesses.of_named_files(seed.index)}
    for text in group.texts:
        named = None if path_matching.is_vague(text) else re.compile(path_matching.as_regex(text))
        suffix = path_matching.suffix_of(text)
        for literal in _strings_with(seed, {path_matching.keyword_of(text), suffix} - {""}):
            if literal in group.literals or path_uses.is_message(literal):
                continue
            own = [each.text for each in path_text.spellings(literal)]
            for sink, found in _reached(literal):
                is_telling = sink.purpose is Purpose.OTHER and sink.node not in paths and re.search("[./]", found)
                if sink.purpose is Purpose.PATTERN and path_matching.globs(found, text):
                    group.patterns[literal] = found
                elif group.names(found) and (sink.purpose in (Purpose.FILE, Purpose.FOLDER) or is_telling):
                    group.literals[literal] = found
            if suffix in own and _tests_listed_names(literal, group):
                group.patterns[literal] = suffix
            is_longer = named and any(named.search(each) and _is_command(each, text) for each in own)
            if is_longer and literal not in group.literals and literal not in group.patterns:
                group.commands.append(literal)


def _is_command(string: str, path: str) -> bool:
    """Whether `string`, which holds the path, is a command line or a path below it, and no sentence."""
    if " " in string:
        return bool(re.search("[./]", path) or re.search(r"\s-", string)) and "\n" not in string
    name = path_matching.parts_of(path)[-1]
    return any(f"{name}{rest}" in string for rest in (".index", ".data-", "/saved_model.pb", "/variables"))


def _tests_listed_names(suffix: Literal, group: Group) -> bool:
    """As in `name.endswith(".hdf5")`, in a file that loads a model from a path that can't be known."""
    call = signatures.call_passing(suffix)
    if not (call and last_name(call.func) == "endswith"):
        return False
    return any(module_of(each.call) is module_of(suffix) for each in untraced(group, Act.LOAD, Act.LOAD_WEIGHTS))


def _reached(literal: Literal) -> Iterator[tuple[Sink, str]]:
    for sink in path_uses.sinks(literal):
        yield from ((sink, each.text) for each in path_text.spellings(sink.node) if each.end is literal)


def _strings_with(seed: Access, words: set[str]) -> Iterator[Literal]:
    wanted = re.compile("|".join(map(_token, sorted(words))))
    for constant in search.strings(seed.index, wanted.search) if words else ():
        above = parent(constant)
        yield above if isinstance(above, ast.JoinedStr) else constant


def _token(word: str) -> str:
    """`word`, where it is not a part of a longer one."""
    return (
        (r"(?<!\w)" if word[0].isalnum() else "") + re.escape(word) + (r"(?![a-zA-Z_])" if word[-1].isalnum() else "")
    )
