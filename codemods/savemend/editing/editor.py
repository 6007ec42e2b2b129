"""Collects the edits of one fix. Rules speak of nodes and fragments; offsets and indentation stay in here."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from savemend.editing import fragments, statements
from savemend.editing.fixes import Edit, Fix, Reach, Safety, Span
from savemend.editing.statements import Plan
from savemend.editing.style import indent_at
from savemend.errors import NoFix
from savemend.sources.source import Replacement
from savemend.syntax.tree import Def, block_of, is_lookup, module_of, parent, span, statement_of

FIRST = -1  # the rank of what must precede everything else that is inserted at one place
LAST = 1 << 30


class Editor:
    def __init__(self, fault: ast.AST) -> None:
        self.safety: Safety = "safe"
        self.reach: Reach = "file"
        self.witness = span_of(statement_of(fault))
        self.claims: set[tuple[str, str]] = set()
        self._rank: int = getattr(fault, "lineno", 0)
        self._replaced: dict[ast.AST, str] = {}
        self._plans: dict[ast.stmt, Plan] = defaultdict(Plan)
        self._edits: set[Edit] = set()

    def replace(self, node: ast.AST, fragment: str, *, moves_comments: bool = False) -> None:
        """Comments inside `node` that `fragment` lacks go above its statement, unless the caller moves them."""
        self._replaced[node] = fragment
        if "\n" in fragment and not statements.is_alone(statement_of(node)):
            self._plans.setdefault(statement_of(node), Plan())
        lost = Counter(fragments.comments(fragments.fragment(node))) - Counter(fragments.comments(fragment))
        if lost and not moves_comments:
            self.insert_before(statement_of(node), "\n".join(lost.elements()), LAST)

    def surround(self, node: ast.AST, opening: str, closing: str) -> None:
        """Put text around an expression, leaving other edits free to change what is inside."""
        path, start, end = span_of(node)
        closing = fragments.indented(closing, indent_at(node), first_line=False)
        # Of several at one place, the longer expression opens first and closes last, before any new statement.
        self._edits.add(Edit(path, start, start, LAST + 1 + LAST - (end - start), opening))
        self._edits.add(Edit(path, end, end, end - start - LAST, closing))

    def append_item(self, last: ast.AST, text: str, *, on_new_line: bool) -> None:
        """Add to a comma-separated list after the item that ends with `last`, and after that item's comment."""
        source, (path, _, end) = _text(last), span_of(last)
        end += (
            len(re.findall(r"^\)*", source[end:])[0])
            if source[span(last)[0] - 1] == "(" and isinstance(last, ast.expr)
            else 0
        )
        rest = source[end : fragments.line_end(source, end)]
        if not on_new_line:
            self._edits.add(Edit(path, end, end, 0, f", {text}"))
        elif match := re.fullmatch(r"(\s*,)?\s*(#.*)?", rest):
            self._edits |= set() if match[1] else {Edit(path, end, end, 0, ",")}
            stop = end + len(rest)
            self._edits.add(Edit(path, stop, stop, 1, f"\n{indent_at(last)}{text}{',' if match[1] else ''}"))
        else:
            self._edits.add(Edit(path, end, end, 0, f",\n{indent_at(last)}{text}"))

    def decorate(self, definition: Def | ast.ClassDef, decorator: str) -> None:
        start = statements.first_offset(definition)
        self._edits.add(
            Edit(module_of(definition).path, start, start, LAST + 1, f"{indent_at(definition)}{decorator}\n")
        )

    def rename(self, function: Def, name: str) -> None:
        path, start, _ = span_of(function)
        start = _text(function).index(function.name, _text(function).index("def", start) + 3)
        self._edits.add(Edit(path, start, start + len(function.name), 0, name))

    def cut_block(self, statement: ast.stmt) -> str:
        """Remove a statement that goes elsewhere, and return it with its decorators and the comments above it."""
        start, end = statements.first_offset(statement, with_comments=True), statements.last_offset(statement)
        self._edits.add(Edit(module_of(statement).path, start, min(end + 1, len(_text(statement))), 0, ""))
        if block_of(statement) == [statement]:
            raise NoFix("statement-is-its-whole-block", "it is all that its block holds")
        return fragments.excerpt(statement, start + len(indent_at(statement)), end)

    def replace_parameters(self, function: Def, text: str) -> None:
        written = [span(node) for node in ast.walk(function.args) if isinstance(node, ast.arg | ast.expr)]
        start, end = min(start for start, _ in written), max(end for _, end in written)
        if lost := fragments.comments(_text(function)[start:end]):
            self.insert_before(function, "\n".join(lost))
        self._edits.add(Edit(module_of(function).path, start, end, 0, text))

    def insert_before(self, statement: ast.stmt, fragment: str, rank: int | None = None) -> None:
        self._add(self._plans[statement].before, fragment, rank)

    def insert_after(self, statement: ast.stmt, fragment: str, rank: int | None = None) -> None:
        self._add(self._plans[statement].after, fragment, rank)

    def wrap(self, statement: ast.stmt, header: str) -> None:
        """Put a simple statement in a block. Later blocks go inside earlier ones."""
        self._plans[statement].headers.append(header)

    def wrap_together(self, chosen: Sequence[ast.stmt], header: str) -> None:
        """Put simple statements in blocks, one for each run of neighbours."""
        for statement in chosen:
            block = block_of(statement)
            previous = block[max(block.index(statement) - 1, 0)]
            is_neighbour = previous is not statement and previous in chosen
            joins = is_neighbour and statements.is_alone(previous) and statements.is_alone(statement)
            self.wrap(statement, "" if joins else header)

    def include(self, other: Fix) -> None:
        """Make the edits of a fix that several findings share."""
        self._edits |= other.edits
        self.claims |= other.claims

    def is_replaced(self, node: ast.AST) -> bool:
        return node in self._replaced

    def is_wrapped(self, statement: ast.stmt) -> bool:
        return statement in self._plans and bool(self._plans[statement].headers)

    def remove(self, statement: ast.stmt) -> None:
        """Remove a simple statement and keep its comments."""
        if kept := fragments.comments(fragments.fragment(statement) + statements.trailing_comment(statement)):
            self.insert_before(statement, "\n".join(kept))
        if block_of(statement) == [statement]:
            self.insert_before(statement, "pass", LAST)
        self._plans[statement].removed = True

    def remove_with_its_block(self, statement: ast.stmt) -> None:
        """Remove a simple statement, and the `for` or `if` that would be left with nothing to do."""
        holder = parent(statement)
        is_idle = isinstance(holder, ast.For | ast.If) and holder.body == [statement] and not holder.orelse
        if not (isinstance(holder, ast.For | ast.If) and is_idle and _has_no_effect(holder)):
            self.remove(statement)
        elif kept := fragments.comments(self.cut_block(holder)):
            self.insert_before(holder, "\n".join(kept))

    def cut(self, statement: ast.stmt) -> tuple[str, str]:
        """Remove a simple statement that goes elsewhere, and return the comments above and beside it."""
        self._plans[statement].removed = True
        above = ""
        if statements.is_alone(statement):
            start, end = statements.first_offset(statement, with_comments=True), statements.first_offset(statement)
            above = "".join(f"{line.strip()}\n" for line in _text(statement)[start:end].split("\n")[:-1])
            self._edits |= {Edit(module_of(statement).path, start, end, 0, "")} if above else set()
        return above, statements.trailing_comment(statement)

    def fix(self, summary: str) -> Fix:
        edits, inner = set(self._edits), dict(self._replaced)
        for mates in self._lines_to_rewrite():
            path, start, end = module_of(mates[0]).path, span(mates[0])[0], span(mates[-1])[1]
            nodes = [node for node in inner if span_of(node).path == path and start <= span(node)[0] < end]
            within = {edit for edit in edits if edit.path == path and start <= edit.start and edit.end <= end}
            edits -= within
            ordered = sorted(within | {_replacement(node, inner.pop(node)) for node in nodes})
            new = statements.rendered(mates, self._plans, [Replacement(e.start, e.end, e.text) for e in ordered])
            edits.add(Edit(path, new.start, new.end, 0, new.text))
        edits.update(_replacement(node, fragment) for node, fragment in inner.items())
        for statement, plan in self._plans.items():
            if statements.is_alone(statement) and not plan.headers:
                edits.update(_line_edits(statement, plan))
        done = frozenset(edit._replace(text=fragments.finished(edit.text)) for edit in edits)
        return Fix(done, self.safety, summary, self.witness, frozenset(self.claims), self.reach)

    def _add(self, insertions: list[tuple[int, str]], fragment: str, rank: int | None) -> None:
        insertion = (self._rank if rank is None else rank, fragment)
        insertions += [insertion] if insertion not in insertions else []

    def _lines_to_rewrite(self) -> list[list[ast.stmt]]:
        crowded = (s for s, plan in self._plans.items() if plan.headers or not statements.is_alone(s))
        return list({mates[0]: mates for mates in map(statements.line_mates, crowded)}.values())


def span_of(node: ast.AST) -> Span:
    return Span(module_of(node).path, *span(node))


def _has_no_effect(holder: ast.For | ast.If) -> bool:
    return len(block_of(holder)) > 1 and is_lookup(holder.iter if isinstance(holder, ast.For) else holder.test)


def _text(node: ast.AST) -> str:
    return module_of(node).source.text


def _replacement(node: ast.AST, fragment: str) -> Edit:
    return Edit(*span_of(node), 0, fragments.indented(fragment, indent_at(node), first_line=False))


def _line_edits(statement: ast.stmt, plan: Plan) -> Iterator[Edit]:
    path, indent = module_of(statement).path, indent_at(statement)
    start, end = statements.first_offset(statement), statements.last_offset(statement)
    top = start if plan.removed else statements.first_offset(statement, with_comments=True)
    for rank, fragment in plan.before:
        yield Edit(path, top, top, rank, fragments.indented(fragment, indent) + "\n")
    if plan.removed:
        yield Edit(path, start, min(end + 1, len(_text(statement))), 0, "")
    for rank, fragment in plan.after:
        if plan.removed:
            yield Edit(path, start, start, rank, fragments.indented(fragment, indent) + "\n")
        else:
            yield Edit(path, end, end, rank, "\n" + fragments.indented(fragment, indent))
