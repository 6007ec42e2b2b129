"""Gives a model's file another suffix, in all the code that names it."""

import ast
import re

from savemend.errors import NoFix
from savemend.facts.paths import path_matching, path_text, path_uses
from savemend.facts.paths.path_uses import Purpose, Sink
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import Access, Act
from savemend.rules.files import _file_groups, _parsed_names, _path_mentions
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, function_of
from savemend.syntax.tree import call_of, inside, last_name, module_of, parent, place, statement_of, where

_CHECKPOINT_PART = re.compile(r"\.(index|data-.*)$")
_TAKES_APART = frozenset({"File", "splitext", "basename", "split", "sub", "match", "search"})
_COPIES = frozenset({"copy", "copy2", "copyfile", "move", "rename", "replace", "symlink"})
_MAX_LISTED = 3


def require_free(group: Group, *, is_file: bool) -> None:
    """Raises unless the name may change. `is_file` if Keras 2 wrote one HDF5 file, which Keras 3 still reads."""
    if left := [*(mention.where for mention in group.outside), *map(where, group.commands)]:
        raise NoFix(
            "file-named-outside-python", f"{listed(left)} also names the file, and would be left with the old name"
        )
    if is_file and (copy := next(filter(_keeps_old_suffix, group.sinks), None)):
        raise NoFix(
            "file-is-copied",
            f"{where(copy.node)} copies or moves the file, and the other name would no longer tell its format",
        )
    if parser := _parsed_names.first_parser(group):
        raise NoFix(
            "file-name-is-parsed", f"{where(parser)} takes the file's name apart, and may go wrong with another ending"
        )
    readers = [access for access in group.members if access not in group.writers]
    for reader in readers:
        module = module_of(reader.call)
        there = (_path_mentions.on_disk(module.index, module.path, each.text) for each in group.members[reader])
        if is_file and (existing := next(filter(None, there), None)):
            raise NoFix(
                "file-exists-already",
                f"{where(reader.call)} reads {existing.name}, which exists and loads only under that name",
            )
        scope = _scope(reader.call)
        is_first = all(_scope(w.call) is scope and place(w.call) > place(reader.call) for w in group.writers)
        if is_first and (parent(statement_of(reader.call)) is scope or _is_in_other_folder(reader, group)):
            raise NoFix(
                "file-read-before-written",
                f"{where(reader.call)} reads the file before anything writes it, so it must exist already",
            )


def obstacle(group: Group, *, is_file: bool) -> ast.AST | None:
    """What keeps the literals that end the path from being changed, as when they also name something else."""
    for access, named in group.members.items():
        if any(each.end is None or not each.has_known_ending for each in named):
            return access.path
        if any(each.end in group.literals and each not in named for each in access.spellings):
            return access.path
    foreign = {access.path for access in accesses.of_named_files(group.index)}
    for sink in group.sinks:
        if sink.purpose is Purpose.HARMLESS or _checkpoint_part(sink, group):
            continue
        follows = sink.purpose is Purpose.FILE or (is_file and _is_handed_on(sink))
        if sink.node in foreign or _keeps_old_suffix(sink) or not (follows and is_about(sink, group)):
            return sink.node
    return None


def rename(changes: Changes, group: Group, suffix: str, *, is_file: bool) -> str:
    """Returns the new name, for a message."""
    require_free(group, is_file=is_file)
    in_the_way = obstacle(group, is_file=is_file)
    keeps_old = in_the_way is not None or _would_collide(group, suffix)

    def old_suffix(text: str) -> str:
        return "" if keeps_old else path_matching.suffix_of(text)

    def new_suffix(text: str) -> str:
        return f"model{suffix}" if text.endswith("/") else suffix

    if in_the_way:
        _add_at_each_use(changes, group, new_suffix(group.texts[0]), is_file=is_file)
    else:
        for string, text in group.literals.items():
            if not text.endswith(suffix):
                changes.change_ending(string, old_suffix(text), new_suffix(text))
    for sink in group.sinks:
        if part := _checkpoint_part(sink, group):
            changes.put(part, changes.with_suffix(sink.node, suffix) if in_the_way else changes.code(sink.node))
    renamed = [text.removesuffix(old_suffix(text)) + new_suffix(text) for text in group.texts]
    for string, pattern in group.patterns.items():
        _keep_finding(changes, string, pattern, renamed, suffix)
    return path_text.shown(renamed[0].rpartition("/")[2])


def is_about(sink: Sink, group: Group) -> bool:
    return any(each.end in group.literals and group.names(each.text) for each in path_text.spellings(sink.node))


def require_only_this_file(group: Group) -> None:
    for access, named in group.members.items():
        if any(each not in named for each in access.spellings):
            raise NoFix(
                "call-takes-other-files",
                f"{where(access.call)} may also be given other files, which must keep their names",
            )


def what_is_left(group: Group, *acts: Act) -> str:
    """Sentences on what the fix can't reach."""
    readers = [where(access.call) for access in _file_groups.untraced(group, *acts)]
    return f" Left as it is, since its path can't be traced: {listed(readers)}." if readers else ""


def listed(places: list[str]) -> str:
    more = f" and {len(places) - _MAX_LISTED} more" if len(places) > _MAX_LISTED else ""
    return ", ".join(places[:_MAX_LISTED]) + more


def _is_in_other_folder(reader: Access, group: Group) -> bool:
    """Whether the unknown part of its path is given apart from each writer's, as a folder of pretrained models is."""
    if not any(path_text.ANY in text for text in group.texts_of(reader)):
        return False
    return all(_inputs_of(reader.path).isdisjoint(_inputs_of(writer.path)) for writer in group.writers)


def _inputs_of(path: ast.expr, levels: int = 4) -> set[str]:
    """The variables and attributes that a path is made of, and those that these are made of."""
    named: list[ast.Name | ast.Attribute] = [*inside(path, ast.Name), *inside(path, ast.Attribute)]
    parts = [part for part in named if not (call_of(part) or isinstance(parent(part), ast.Attribute))]
    assigned = (parent(binding) for name in inside(path, ast.Name) if name in parts for binding in bindings_of(name))
    sources = (statement.value for statement in assigned if levels and isinstance(statement, ast.Assign))
    return set(map(ast.unparse, parts)).union(*(_inputs_of(source, levels - 1) for source in sources))


def _scope(node: ast.AST) -> ast.AST:
    return function_of(node) or module_of(node).tree


def _add_at_each_use(changes: Changes, group: Group, suffix: str, *, is_file: bool) -> None:
    require_only_this_file(group)
    uses = [access.path for access in group.members]
    for sink in (sink for sink in group.sinks if is_about(sink, group)):
        is_method = isinstance(parent(sink.node), ast.Attribute)
        is_path = is_file or any(re.search("[./]", text) for text in group.texts)
        if sink.purpose is Purpose.FILE and not is_method:
            uses += [sink.node] if is_file else []
        elif sink.purpose is Purpose.FILE or (sink.purpose is Purpose.OTHER and (is_path or _restores(sink))):
            raise NoFix("path-has-other-use", f"{where(sink.node)} uses the path in a way that a new name may break")
    for use in uses:
        changes.put(use, changes.with_suffix(use, suffix))


def _keep_finding(changes: Changes, string: ast.expr, pattern: str, renamed: list[str], suffix: str) -> None:
    is_test = pattern == path_matching.suffix_of(pattern)
    if all(path_matching.globs(f"*{pattern}" if is_test else pattern, text) for text in renamed):
        return
    old = path_matching.suffix_of(pattern)
    changed = pattern.removesuffix(old) + suffix
    # `*.hdf5` in a folder that can't be known may be the data.
    if path_matching.is_vague(pattern.replace("*", path_text.ANY)) or not path_matching.globs(changed, renamed[0]):
        raise NoFix("file-found-by-old-suffix", f"{where(string)} looks for the file by its old suffix")
    changes.change_ending(string, old, suffix)


def _checkpoint_part(sink: Sink, group: Group) -> ast.expr | None:
    """The `path + ".index"` by which code tests for a TensorFlow checkpoint."""
    longer = path_uses.continuation(sink) if group.doing(Act.SAVE_WEIGHTS) else None
    texts = [each.text for each in path_text.spellings(longer)] if longer else []
    is_part = texts and all(_CHECKPOINT_PART.search(t) and group.names(_CHECKPOINT_PART.sub("", t)) for t in texts)
    return longer if is_part else None


def _keeps_old_suffix(sink: Sink) -> bool:
    """Whether the file is copied from another, or to a name that is read as a model's."""
    call = signatures.call_passing(sink.node)
    if not (call and last_name(call.func) in _COPIES and len(call.args) == 2):
        return False
    targets = [each.text for each in path_text.spellings(call.args[1])]
    read = (each.text for access in accesses.of_named_files(module_of(call).index) for each in access.spellings)
    is_read = any(path_matching.may_be_same(text, target) for text in read for target in targets)
    return call.args[1] is sink.node or is_read or any(map(path_matching.suffix_of, targets))


def _is_handed_on(sink: Sink) -> bool:
    call = signatures.call_passing(sink.node)
    return sink.purpose is Purpose.OTHER and call is not None and last_name(call.func) not in _TAKES_APART


def _restores(sink: Sink) -> bool:
    call = signatures.call_passing(sink.node)
    return bool(call and re.search(r"(?i)restore|read|checkpoint|list_variables", last_name(call.func) or ""))


def _would_collide(group: Group, suffix: str) -> bool:
    """As `best.h5` and `best.ckpt` would, if both became `best.weights.h5`."""
    kind = {Act.SAVE_WEIGHTS} if suffix == accesses.WEIGHTS else {Act.SAVE}
    for access in accesses.of_named_files(group.index):
        others = [each for each in access.spellings if each not in group.members.get(access, [])]
        rivals = [s.text for s in others if s.text.endswith(suffix) or (access.act in kind and s in access.refused)]
        stems = [path_matching.stem_of(text) for text in group.texts]
        if any(path_matching.may_be_same(path_matching.stem_of(rival), stem) for rival in rivals for stem in stems):
            return True
    return False
