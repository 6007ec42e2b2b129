"""Runs the rules on one file."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from savemend.editing.editor import Editor, span_of
from savemend.editing.fixes import Fix, Span
from savemend.engine import bystanders
from savemend.engine.findings import Finding, Lines, Skipped
from savemend.engine.suppression import ignored_lines
from savemend.errors import NoFix, Unreadable
from savemend.facts.saving import fate
from savemend.inference import classes
from savemend.project import suites
from savemend.project.index import Index
from savemend.rules import Fault, Rule, all_rules
from savemend.syntax.module import Module
from savemend.syntax.tree import Def, ancestors, module_of, statement_of

# Inference recurses through a few Python frames for each step that it follows.
_RECURSION_LIMIT = 6000


def check_file(index: Index, path: Path, rules: Sequence[str]) -> list[Finding] | Skipped:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    index.forget()
    findings: list[Finding] = []
    try:
        module = index.module(path)
    except Unreadable as error:
        return Skipped(path, str(error))
    for name in rules:
        try:
            findings += _findings(module, all_rules()[name])
        except Exception as error:
            return Skipped(path, f"a bug in savemend stopped the rule {name}: {error!r}")
    return findings


def _findings(module: Module, rule: Rule) -> Iterator[Finding]:
    source = module.source
    ignored = ignored_lines(source, rule)
    # One place may be at fault in several ways that read alike.
    faults = {(fault.node, fault.message): fault for fault in rule.check(module)}
    for fault in sorted(faults.values(), key=lambda fault: span_of(fault.node)):
        span = _shown_span(fault.node)
        first, last = source.line_at(span.start), source.line_at(span.end)
        if first in ignored or not _is_met(fault, rule):
            continue
        try:
            fix, advice, refusal = _fix(fault, rule), "", ""
        except NoFix as reason:
            fix, advice, refusal = None, f"{reason}. {fault.by_hand}", reason.name
        yield Finding(
            rule=rule.name,
            span=span,
            start=source.position(span.start),
            end=source.position(span.end),
            excerpt=tuple(source.shown_line(number) for number in range(first, last + 1)),
            message=fault.message,
            fix=fix,
            advice=advice,
            involved=tuple(_lines(statement_of(node)) for node in (fault.node, *fault.involved)),
            refusal=refusal,
            at_load=fault.at_load or rule.at_load,
        )


def _is_met(fault: Fault, rule: Rule) -> bool:
    """Unless the user asked for more, a `reload` fault counts only in a model that the project itself saves."""
    if rule.group != "reload" or module_of(fault.node).index.presumes_saves:
        return True
    if suites.is_test_code(fault.node):
        return False
    cls = next((node for node in (fault.node, *ancestors(fault.node)) if isinstance(node, ast.ClassDef)), None)
    return cls is None or not classes.is_layer(cls) or fate.is_in_saved_model(cls)


def _shown_span(node: ast.AST) -> Span:
    """For a definition, only its name: a finding about a class is not about every line of it."""
    span = span_of(node)
    if not isinstance(node, Def | ast.ClassDef):
        return span
    header = re.compile(rf"(?:def|class)\s+({node.name})").search(module_of(node).source.text, span.start)
    return Span(span.path, *header.span(1)) if header else span


def _fix(fault: Fault, rule: Rule) -> Fix:
    editor = Editor(fault.node)
    fix = editor.fix(fault.fix(editor))
    index = module_of(fault.node).index
    for edit in fix.edits:
        source = index.source(edit.path)
        if edit.start < edit.end and source.line_at(edit.start) in ignored_lines(source, rule):
            raise NoFix("line-opts-out", "it would change a line that opts out of this rule")
    bystanders.protect(fault.node, fix, is_port=rule.group == "keras3")
    return fix


def _lines(statement: ast.stmt) -> Lines:
    return Lines(module_of(statement).path, statement.lineno, statement.end_lineno or statement.lineno)
