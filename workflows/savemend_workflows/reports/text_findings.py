"""Findings and fixes, for people."""

from collections.abc import Iterator
from pathlib import Path

from savemend.engine.findings import Finding
from savemend.engine.fixing import Applied
from savemend.sources.changes import relative
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.terminal import Terminal, Tone, columns, inert

_MAX_LINES = 4
_MAX_COLUMNS = 200


def location(finding: Finding, cwd: Path) -> str:
    line, column, cell = finding.start
    return f"{relative(finding.path, cwd)}:{f'cell {cell}:' if cell else ''}{line}:{column}"


def describe(finding: Finding, cwd: Path, terminal: Terminal) -> str:
    margin = " " * len(str(finding.start.line + min(len(finding.excerpt), _MAX_LINES) - 1))
    label = f"{finding.fix.safety} fix:" if finding.fix else "no automatic fix:"
    lines = [
        terminal.paragraph(f"{finding.rule}:", finding.message, "bad"),
        f"{margin}{terminal.paint('-->', 'faint')} {inert(location(finding, cwd))}",
        *_code_frame(finding, margin, terminal),
        terminal.paragraph(
            label, finding.fix.summary if finding.fix else finding.advice, "good" if finding.fix else "unsure"
        ),
    ]
    return "\n".join(lines) + "\n"


def describe_proposal(finding: Finding, cwd: Path, terminal: Terminal, exercised: bool | None = None) -> str:
    """What stands above a fix's diff: its rule, its reason, its safety and its evidence."""
    assert finding.fix
    tone: Tone = "good" if finding.fix.safety == "safe" else "unsure"
    lines = [
        terminal.paragraph(f"{location(finding, cwd)}: {finding.rule}:", finding.message, "bad"),
        terminal.paragraph(f"{finding.fix.safety} fix:", finding.fix.summary, tone),
    ]
    if exercised is not None:
        words = "the run exercised it." if exercised else "none: the run did not exercise it."
        lines.append(terminal.paragraph("evidence:", words, "good" if exercised else "unsure"))
    return "\n".join(lines) + "\n"


def describe_fix(applied: Applied, outcome: Outcome, terminal: Terminal) -> str:
    evidence = {True: " (exercised)", False: " (not exercised by the run)", None: ""}[outcome.exercised.get(applied)]
    origin = ", found by the run" * (applied.finding in outcome.from_evidence)
    label = f"{location(applied.finding, outcome.cwd)}: {applied.finding.rule}{origin}{evidence}:"
    return terminal.paragraph(label, applied.fix.summary, "strong", "  ")


def _code_frame(finding: Finding, margin: str, terminal: Terminal) -> Iterator[str]:
    def row(number: str, text: str = "") -> str:
        return f"{terminal.paint(f'{number:>{len(margin)}} |', 'faint')} {text}".rstrip()

    def shown(text: str) -> str:
        return inert(text.expandtabs(4))

    yield row("")
    for offset, line in enumerate(finding.excerpt[:_MAX_LINES]):
        start = finding.start.column - 1 if offset == 0 else 0
        if start > _MAX_COLUMNS // 2 and len(line) > _MAX_COLUMNS:
            line, start = "..." + line[start - 40 :], 43
        line = line if len(line) <= _MAX_COLUMNS else line[:_MAX_COLUMNS] + "..."
        yield row(str(finding.start.line + offset), shown(line))
        if offset == 0:
            length = finding.end.column - finding.start.column if len(finding.excerpt) == 1 else len(line)
            lead = columns(shown(line[:start]))
            yield row("", " " * lead + terminal.paint("^" * (columns(shown(line[: start + length])) - lead), "bad"))
    yield row("", "..." if len(finding.excerpt) > _MAX_LINES else "")
