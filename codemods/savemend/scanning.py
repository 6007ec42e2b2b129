"""Checks many files: passes over those that their text rules out, and shares the rest among processes."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index
from savemend.checking import check_file
from savemend.errors import Unreadable
from savemend.findings import Finding, Skipped
from savemend.rules import all_rules
from savemend.sources.source import MEGABYTE

Progress = Callable[[int, int], None]
# Up to this much text, every file is parsed, so that a syntax error is named wherever it is.
_PARSE_EVERYTHING = MEGABYTE // 2
_TEXT_PER_PROCESS = MEGABYTE // 4
_FILES_PER_TASK = 8


class Scan(NamedTuple):
    findings: list[Finding]
    skipped: list[Skipped]


class _Job(NamedTuple):
    path: Path
    rules: list[str]


_Result = list[Finding] | Skipped


def scan(index: Index, paths: Sequence[Path], rules: Sequence[str], jobs: int | None, progress: Progress) -> Scan:
    result, readable = Scan([], []), []
    for path in paths:
        try:
            readable.append(index.source(path))
        except Unreadable as error:
            result.skipped.append(Skipped(path, str(error)))
    is_small = sum(len(source.text) for source in readable) <= _PARSE_EVERYTHING
    everything = (_Job(s.path, [r for r in rules if all_rules()[r].may_apply(index, s.path)]) for s in readable)
    todo = [job for job in everything if job.rules or is_small]
    size = sum(len(index.text(job.path)) for job in todo)
    processes = min(jobs or _cores(), 1 + size // _TEXT_PER_PROCESS)
    for done, checked in enumerate(_run(index, todo, processes), 1):
        progress(done, len(todo))
        if isinstance(checked, Skipped):
            result.skipped.append(checked)
        else:
            result.findings.extend(checked)
    result.findings.sort(key=lambda finding: (finding.span, finding.rule))
    return result


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(index: Index, todo: list[_Job], processes: int) -> Iterator[_Result]:
    """Results in order. Even one process is a separate one, so that a crash in a parser costs only its file."""
    done = 0
    while done < len(todo):
        for result in _until_crash(index, todo[done:], processes, _FILES_PER_TASK):
            done += 1
            yield result
        # Any of the files in flight may be the cause, so go through them one by one.
        suspects = todo[done : done + (processes + 1) * _FILES_PER_TASK]
        survivors = list(_until_crash(index, suspects, 1, 1)) if suspects else []
        done += len(survivors)
        yield from survivors
        if len(survivors) < len(suspects):
            yield Skipped(todo[done].path, "the process that checked it crashed")
            done += 1


def _until_crash(index: Index, todo: list[_Job], processes: int, chunk: int) -> Iterator[_Result]:
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (index,))
    try:
        yield from pool.map(_work, todo, chunksize=chunk)
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(cancel_futures=True)


_worker_index: Index


def _start_worker(index: Index) -> None:
    global _worker_index
    _worker_index = index
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Parsing makes millions of objects that all stay alive, and the collector would keep looking at them.
    gc.freeze()
    gc.disable()


def _work(job: _Job) -> _Result:
    return check_file(_worker_index, job.path, job.rules)
