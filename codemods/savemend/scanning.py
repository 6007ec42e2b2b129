"""Checks many files: passes over those that their text rules out, and shares the rest among processes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from savemend import processes
from savemend.analysis.class_graph import Links, class_graph
from savemend.analysis.index import Index
from savemend.checking import check_file
from savemend.errors import Unreadable
from savemend.findings import Finding, Skipped
from savemend.rules import all_rules
from savemend.sources.source import MEGABYTE, Source

Progress = Callable[[int, int], None]
Rules = Callable[[Path], Sequence[str]]  # for each file
# Up to this much text, every file is parsed, so that a syntax error is named wherever it is.
_PARSE_EVERYTHING = MEGABYTE // 2
_TEXT_PER_PROCESS = MEGABYTE // 4
# Neighbours need the same other files, so a process takes long runs of them.
_TASKS_PER_PROCESS = 6
_ORDER = attrgetter("span", "rule")


class Scan(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


class _Job(NamedTuple):
    path: Path
    rules: list[str]
    is_narrowed: bool = True  # to the rules that the file's text doesn't rule out


_Result = list[Finding] | Skipped


def scan(index: Index, paths: Sequence[Path], rules: Rules, workers: int, progress: Progress) -> Scan:
    """`workers` is the most processes to start. With none, this process checks the files."""
    result, readable = Scan([], []), []
    for path in paths:
        try:
            readable.append(index.source(path))
        except Unreadable as error:
            result.skipped.append(Skipped(path, str(error)))
    result.skipped.extend(cell for source in readable for cell in _skipped_cells(source))
    is_small = sum(len(source.text) for source in readable) <= _PARSE_EVERYTHING
    everything = (_Job(source.path, _narrowed(rules(source.path), index, source.path)) for source in readable)
    todo = [job for job in everything if job.rules or is_small]
    size = sum(len(index.text(job.path)) for job in todo)
    count = min(workers, 1 + size // _TEXT_PER_PROCESS)
    results = _run(index, todo, count) if count else (_checked(index, job.path, job.rules) for job in todo)
    for done, checked in enumerate(results, 1):
        progress(done, len(todo))
        if isinstance(checked, Skipped):
            result.skipped.append(checked)
        else:
            result.findings.extend(checked)
    result.findings.sort(key=_ORDER)
    return result


@contextmanager
def class_graph_made_meanwhile(index: Index) -> Iterator[Callable[[], bool]]:
    """Another process makes it while the block runs, and this says whether it has. A crash only loses the time."""
    index.containing("keras")  # reads the project once, for both
    with processes.pool(1, partial(_start_worker, index)) as pool:
        links = pool.submit(_read_links)
        yield links.done
        with suppress(BrokenProcessPool):
            class_graph(index, links.result())


def scan_by_group(index: Index, path: Path, rules: Sequence[str], workers: int) -> Scan:
    """Checks one file with a process for each group of rules, since the groups ask different things of its project."""
    groups = dict.fromkeys(all_rules()[name].group for name in rules)
    todo = [_Job(path, [r for r in rules if all_rules()[r].group == group], is_narrowed=False) for group in groups]
    findings: list[Finding] = []
    for checked in list(_run(index, todo, min(workers, len(todo)))):
        if isinstance(checked, Skipped):
            return Scan([], [checked])
        findings += checked
    return Scan(sorted(findings, key=_ORDER), _skipped_cells(index.source(path)))


def _skipped_cells(source: Source) -> list[Skipped]:
    return [Skipped(source.path, f"cell {number}, {fault}", number) for number, _, fault in source.invalid_cells]


def _narrowed(rules: Sequence[str], index: Index, path: Path) -> list[str]:
    return [name for name in rules if all_rules()[name].may_apply(index.around(path), path)]


def _checked(index: Index, path: Path, rules: Sequence[str]) -> _Result:
    """A fix that changes another file must reckon with that file's notebooks too, so its rule looks again."""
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


def _run(index: Index, todo: list[_Job], count: int) -> Iterator[_Result]:
    """Results in order. Even one process is a separate one, so that a crash in a parser costs only its file."""
    done, chunk = 0, 1 + len(todo) // (count * _TASKS_PER_PROCESS)
    while done < len(todo):
        for result in _until_crash(index, todo[done:], count, chunk):
            done += 1
            yield result
        # Any of the files in flight may be the cause, so go through them one by one.
        suspects = todo[done : done + (count + 1) * chunk]
        survivors = list(_until_crash(index, suspects, 1, 1)) if suspects else []
        done += len(survivors)
        yield from survivors
        if len(survivors) < len(suspects):
            yield Skipped(todo[done].path, "the process that checked it crashed")
            done += 1


def _until_crash(index: Index, todo: list[_Job], count: int, chunk: int) -> Iterator[_Result]:
    with suppress(BrokenProcessPool), processes.pool(count, partial(_start_worker, index)) as pool:
        yield from pool.map(_work, todo, chunksize=chunk)


_worker_index: Index


def _start_worker(index: Index) -> None:
    global _worker_index
    _worker_index = index


def _read_links() -> Links:
    return Links(_worker_index)


def _work(job: _Job) -> _Result:
    rules = job.rules if job.is_narrowed else _narrowed(job.rules, _worker_index, job.path)
    return _checked(_worker_index, job.path, rules)
