"""Turns the verifier's sights and problems into the codemods' evidence, so that neither knows the other."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from savemend.errors import Unreadable
from savemend.evidence import sites
from savemend.evidence.values import EarlyUse, Evidence, Failure, Save, Seen, SeenClass, Spot
from savemend.project.index import Index
from savemend.sources.changes import ChangeSet
from savemend.sources.projects import Project
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import dotted, statement_of
from savemend_verifier.causes import cause_of
from savemend_verifier.results import Problem, Run
from savemend_workflows.repair.blame import lines_by_cell

_Sight = Mapping[str, Any]


def evidence_of(run: Run, root: Path, changes: ChangeSet = ()) -> Evidence:
    """`changes` are those that the run had."""
    code = _Code(root, changes)

    def sights(what: str) -> Iterator[_Sight]:
        return (sight for sight in run.sights if sight["what"] == what)

    raised = [code.failure(sight) for sight in sights("failure")]
    # A crash is told in full by its sight.
    found = [code.problem(problem) for problem in run.problems if not (raised and problem.kind == "command-failed")]
    return Evidence(
        spots=tuple(filter(None, (code.spot(sight["spot"]) for sight in sights("values")))),
        failures=(*raised, *found),
        layer_classes=tuple(_class(sight["made_by"]) for sight in sights("layer-class")),
        early_uses=tuple(filter(None, map(code.early_use, sights("unbuilt")))),
        saves=tuple(map(_save, sights("save"))),
    )


class _Code:
    """The files as the run had them."""

    def __init__(self, root: Path, changes: ChangeSet) -> None:
        self._root = root
        self._index = Index(Project(root)).updated({change.path: change.new for change in changes})

    def failure(self, sight: _Sight) -> Failure:
        cause = cause_of(sight["message"])
        spots = tuple(filter(None, map(self.spot, sight["spots"])))
        return Failure("command-failed", sight["message"], spots, cause and cause.name, frozenset(sight["within"]))

    def problem(self, problem: Problem) -> Failure:
        spot = self.spot({"path": problem.path, "line": problem.line, "cell": problem.cell})
        return Failure(problem.kind, problem.message, (spot,) if spot else (), problem.cause)

    def early_use(self, sight: _Sight) -> EarlyUse | None:
        spot, given = self.spot(sight["spot"]), sight["inputs"]
        named = given["kwargs"] if given else {}
        inputs = given and _seen({"kind": "tuple", "items": [*given["args"], *named.values()], "keys": list(named)})
        model, names = _class(sight["made_by"]), tuple(sight["names"])
        return spot and EarlyUse(spot.site, sight["use"], names, model, inputs, sight["is_called_later"])

    def spot(self, place: _Sight) -> Spot | None:
        if not (place["path"] and place["line"] and Path(place["path"]).is_relative_to(self._root)):
            return None
        with suppress(Unreadable, KeyError):  # KeyError: a cell that isn't Python
            module = self._index.module(Path(place["path"]))
            line = lines_by_cell(module.source)[place["cell"], place["line"]] if place["cell"] else place["line"]
            end = (line + place["more_lines"], place["end_column"]) if "column" in place else None
            if node := sites.running(module, line, end, place.get("column")):
                near = _names_near(node)
                return Spot(sites.site_of(node), {n: _seen(v) for n, v in place.get("values", {}).items() if n in near})
        return None


def _names_near(node: ast.AST) -> set[str | None]:
    """What its statement reads, and its function's parameters."""
    function = function_of(node)
    return {
        *map(dotted, ast.walk(statement_of(node))),
        *(p.arg for p in (function and signatures.named(function)) or ()),
    }


def _seen(summary: _Sight) -> Seen:
    return Seen(
        kind=summary["kind"],
        made_by=_class(summary["made_by"]) if "made_by" in summary else None,
        shape=None if summary.get("shape") is None else tuple(summary["shape"]),
        dtype=summary.get("dtype", ""),
        items=tuple(map(_seen, summary.get("items", ()))),
        keys=tuple(summary.get("keys", ())),
        length=summary.get("length"),
    )


def _class(summary: _Sight) -> SeenClass:
    return SeenClass(summary["name"], summary["path"] and Path(summary["path"]), summary["public"])


def _save(sight: _Sight) -> Save:
    held, configured = (tuple(map(_class, sight[key])) for key in ("held", "configured"))
    return Save(sight["format"], sight["has_config"], held, configured)
