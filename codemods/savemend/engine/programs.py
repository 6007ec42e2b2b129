"""Each notebook is a program of its own, and the modules are one more. This says which notebooks each must know of."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from savemend.engine.shared_files import Sharing
from savemend.project import anchors, reach
from savemend.project.index import Index, Program


def of_files(index: Index, paths: Iterable[Path]) -> dict[Path, Program]:
    """Empty in a project without notebooks, which is all one program."""
    notebooks = frozenset(index.notebooks)
    if not notebooks:
        return {}
    sharing = Sharing(index)
    used = {notebook: reach.used_by(index, notebook) for notebook in notebooks}

    @cache
    def ties(path: Path) -> frozenset[Path]:
        """What runs in one process with it, and what must be able to read their model files."""
        together = {path}.union(*(files for files in used.values() if path in files))
        return frozenset(reach.closure(together, sharing.partners))

    def program(own: Iterable[Path], joined: set[Path]) -> Program:
        onlookers = {notebook for writer in joined for notebook in sharing.onlookers(writer)}
        return Program(notebooks & (joined | onlookers), notebooks.intersection(own))

    modules = index.summaries.keys() - notebooks
    users = {notebook for notebook in notebooks if not modules.isdisjoint(used[notebook])}
    of_modules = program((), reach.closure(modules.union(*map(ties, users)), sharing.partners))
    # A notebook's choice of Keras 2 holds for the modules that it uses, and not for the others.
    choosers = {path: ties(path) for path in of_modules.seen if anchors.may_choose(index, path)}
    found = {}
    for path in paths:
        if path in notebooks:
            found[path] = program(ties(path), set(ties(path)))
        else:
            found[path] = of_modules._replace(ties=frozenset(each for each in choosers if path in choosers[each]))
    return found
