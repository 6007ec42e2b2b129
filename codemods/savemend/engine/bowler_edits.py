"""Bowler turns CRLF into LF and reads only UTF-8, so it gets clean copies, and only the lines it changed come back."""

import difflib
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from savemend.editing.fixes import Edit, Fix, Span
from savemend.engine.findings import Finding, Skipped
from savemend.engine.scanning import Scan
from savemend.errors import Unreadable, UsageError
from savemend.project.index import Index
from savemend.sources.changes import relative
from savemend.sources.source import Source

RULE = "bowler"
_DECLARED_ENCODING = re.compile(r"\A((?:.*\n)?[ \t\f]*#.*?)coding(?=[:=])")
_HIDDEN_ENCODING = re.compile(r"\A((?:.*\n)?[ \t\f]*#.*?)CODING(?=[:=])")


def require_runnable(script: Path) -> None:
    if not script.is_file():
        raise UsageError(f"--bowler: {script}: no such file")
    if importlib.util.find_spec("bowler") is None:
        raise UsageError("--bowler needs Bowler: install savemend with its `bowler` extra")


def run(script: Path, index: Index, files: Sequence[Path], given: Sequence[Path], cwd: Path) -> Scan:
    """At most one finding, whose fix is all that the script changed: a rename is right only as a whole."""
    sources = []
    for path in (path for path in files if path.suffix == ".py" and path != script.resolve()):
        with suppress(Unreadable):  # the rules' own scan reports it
            sources.append(index.source(path))
    top = Path(os.path.commonpath([cwd, *(source.path.parent for source in sources)]))
    with tempfile.TemporaryDirectory(prefix="savemend-") as folder:
        copy, report = Path(folder).resolve() / "copy", Path(folder, "report.json")
        copies = {copy / source.path.relative_to(top): source for source in sources}
        (copy / cwd.relative_to(top)).mkdir(parents=True)
        for path, source in copies.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_DECLARED_ENCODING.sub(r"\1CODING", _ended(source.text)).encode())
        arguments = [script.resolve(), top, copy, report, *(relative(path, cwd) for path in given)]
        _execute(script, list(map(str, arguments)), copy / cwd.relative_to(top))
        unparsed = [copies[Path(path)] for path in json.loads(report.read_text()) if Path(path) in copies]
        edits = [edit for path, source in copies.items() if path.is_file() for edit in _edits(source, path)]
    skipped = [Skipped(source.path, f"Bowler can't parse it, so {script.name} did not see it") for source in unparsed]
    return Scan([_finding(script, index, edits)] if edits else [], skipped)


def _execute(script: Path, arguments: list[str], cwd: Path) -> None:
    command = [sys.executable, "-B", "-P", "-X", "utf8", "-m", "savemend.engine.bowler_runner", *arguments]
    result = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UsageError(f"--bowler: {script} failed, and nothing was changed: {cause or f'exit {result.returncode}'}")


def _ended(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _edits(source: Source, copy: Path) -> Iterator[Edit]:
    text = _HIDDEN_ENCODING.sub(r"\1coding", copy.read_text("utf-8"))
    if text == _ended(source.text):
        return
    text = text if source.text.endswith("\n") else text.removesuffix("\n")
    old, new = (re.findall(r".*\n|.+", each) for each in (source.text, text))
    starts = [0, *accumulate(map(len, old))]
    for kind, first, last, new_first, new_last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and last - first == new_last - new_first:  # line by line, so that each keeps its ending
            rows = zip(range(first, last), new[new_first:new_last], strict=True)
            yield from (Edit(source.path, starts[row], starts[row + 1], 0, line) for row, line in rows)
        elif kind != "equal":
            yield Edit(source.path, starts[first], starts[last], 0, "".join(new[new_first:new_last]))


def _finding(script: Path, index: Index, edits: list[Edit]) -> Finding:
    first = min(edits)
    source, span = index.source(first.path), Span(first.path, first.start, first.start)
    start, count = source.position(span.start), len({edit.path for edit in edits})
    summary = f"Applies the edits of {script.name} to {count} file{'s' * (count > 1)}. savemend has not judged them."
    fix = Fix(frozenset(edits), "unsafe", summary, Span(first.path, first.start, first.end), is_verbatim=True)
    return Finding(RULE, span, start, start, (source.line(start.line),), f"{script.name} changes this.", fix, "", ())
