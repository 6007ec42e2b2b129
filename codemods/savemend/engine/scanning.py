"""Summarises and checks many files, shared among processes."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from savemend.engine import processes, relevance
from savemend.engine.checking import check_file
from savemend.engine.findings import Finding, Skipped
from savemend.project.index import Index
from savemend.syntax.summary import of_unparsed

Progress = Callable[[int, int], None]
Rules = Callable[[Path], Sequence[str]]  # for each file
_CRASHED = "the process that checked it crashed"


class Scan(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


def summarise(index: Index, workers: int, progress: Progress) -> None:
    """Parses each file for the first time, where a crash of the parser costs only that file."""
    paths = index.project.files
    texts = list(map(index.text, paths))  # read once, for all processes
    made = processes.isolated(Index.summary, index, paths, workers)
    for done, (path, text, summary) in enumerate(zip(paths, texts, made, strict=True), 1):
        progress(done, len(paths))
        index.adopt({path: summary or of_unparsed(text, _CRASHED)})


def scan(index: Index, paths: Sequence[Path], rules: Rules, workers: int, progress: Progress) -> Scan:
    """`workers` is the most processes to start. With none, this process checks the files."""
    faults = {path: fault for path in paths if (fault := index.summary(path).fault)}
    result = Scan([], [Skipped(path, fault) for path, fault in faults.items()])
    readable = [path for path in paths if path not in faults]
    for path in readable:
        cells = index.source(path).invalid_cells
        result.skipped.extend(Skipped(path, f"cell {number}, {fault}", number) for number, _, fault in cells)
    todo = [(path, rules(path)) for path in readable if rules(path) and relevance.may_have_findings(index, path)]
    results = processes.isolated(_checked, index, todo, workers)
    for done, ((path, _), checked) in enumerate(zip(todo, results, strict=True), 1):
        progress(done, len(todo))
        if isinstance(checked, list):
            result.findings.extend(checked)
        else:
            result.skipped.append(checked or Skipped(path, _CRASHED))
    result.findings.sort(key=attrgetter("span", "rule"))
    return result


def _checked(index: Index, job: tuple[Path, Sequence[str]]) -> list[Finding] | Skipped:
    """A fix that changes another file must reckon with that file's notebooks too, so its rule looks again."""
    path, rules = job
    result, program = check_file(index.around(path), path, rules), index.programs.get(path)
    while program and not isinstance(result, Skipped):
        edited = [(f.rule, index.programs.get(other, program)) for f in result if f.fix for other in f.fix.paths]
        wider = {rule: other.seen for rule, other in edited if not other.seen <= program.seen}
        if not wider:
            break
        program = program._replace(seen=program.seen.union(*wider.values()))
        again = check_file(index.view(program), path, list(wider))
        result = again if isinstance(again, Skipped) else [f for f in result if f.rule not in wider] + again
    return result
