"""Evidence as a file, so that a case which needs a run can be replayed with no TensorFlow."""

import dataclasses
import json
import shlex
from pathlib import Path

from savemend.engine.survey import survey
from savemend.evidence import sites, values
from savemend_workflows import job
from savemend_workflows.repair.loop import Loop

KINDS = {**vars(values), "Site": sites.Site}
ASKED_FOR = {"call", "compute_output_spec", "from_config", "load_model"}


def record(case, workspace, runtime, monkeypatch):
    """Runs the case's own command, and keeps the evidence from which the last plan was made."""
    run, reached = Loop.run, []
    with monkeypatch.context() as patch:
        patch.setattr(Loop, "run", lambda *arguments: reached.append(run(*arguments)) or reached[-1])
        settings = " ".join(f"{name}={value}" for name, value in runtime.env.items())
        command = f"{settings} {shlex.quote(runtime.python)} main.py"
        if case.spec["run"] == "migrate":
            workspace.run("migrate", "--diff", "--verify", f"{shlex.quote(runtime.python)} main.py")
        else:
            workspace.run("diff", *case.spec["options"], "--verify", command)
    fields = _encoded(reached[0].reached.evidence, workspace.root)["Evidence"]
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
    case.evidence.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def replay(case, workspace, monkeypatch):
    evidence = _decoded({"Evidence": json.loads(case.evidence.read_text())}, workspace.root)

    def informed(subject, options, *arguments, **keywords):
        return survey(subject, dataclasses.replace(options, evidence=evidence), *arguments, **keywords)

    monkeypatch.setattr(job, "survey", informed)


def _encoded(value, root):
    if isinstance(value, values.Failure):  # of Keras's own functions, the rules ask only for these
        value = dataclasses.replace(value, within=value.within & ASKED_FOR)
        value = dataclasses.replace(value, message=value.message[:200])
    if dataclasses.is_dataclass(value):
        fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        given = {name: each for name, each in fields.items() if each or name in ("spots", "shape")}
        return {type(value).__name__: {name: _encoded(each, root) for name, each in given.items()}}
    if hasattr(value, "_fields"):
        return {type(value).__name__: {name: _encoded(each, root) for name, each in value._asdict().items()}}
    if isinstance(value, Path):
        return {"Path": value.relative_to(root).as_posix()}
    if isinstance(value, dict):
        return {"dict": {name: _encoded(each, root) for name, each in value.items()}}
    if isinstance(value, frozenset):
        return {"frozenset": sorted(value)}
    return [_encoded(each, root) for each in value] if isinstance(value, tuple) else value


def _decoded(data, root):
    if isinstance(data, list):
        return tuple(_decoded(each, root) for each in data)
    if not isinstance(data, dict):
        return data
    [(kind, content)] = data.items()
    if kind in ("Path", "frozenset"):
        return root / content if kind == "Path" else frozenset(content)
    fields = {name: _decoded(each, root) for name, each in content.items()}
    return fields if kind == "dict" else KINDS[kind](**fields)
