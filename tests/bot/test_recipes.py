"""action.yml, and the YAML that docs/ci.md gives to paste."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from check_jsonschema import main as check_jsonschema
from click.testing import CliRunner

from workspace import FAULTY, FIXED

REPOSITORY = Path(__file__).parents[2]
ACTION = (REPOSITORY / "action.yml").read_text()
RECIPES = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL))
WORKFLOWS = [".github/workflows/savemend.yml", ".github/workflows/savemend-publish.yml"]


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ("github-actions", ACTION),
        *(("github-workflows", RECIPES[name]) for name in WORKFLOWS),
        ("gitlab-ci", RECIPES[".gitlab-ci.yml"]),
    ],
    ids=["action", *WORKFLOWS, "gitlab"],
)
def test_each_file_fits_its_services_schema(workspace, schema, text):
    file = workspace.write("recipe.yml", text)
    result = CliRunner().invoke(check_jsonschema, ["--builtin-schema", f"vendor.{schema}", str(file)])
    assert result.exit_code == 0, result.output


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_passes(workspace):
    workspace.git("init")
    workspace.write("action.yml", ACTION)
    for name in WORKFLOWS:  # named as a local action, it is checked too
        workspace.write(name, RECIPES[name].replace("OWNER/savemend@VERSION", "./"))
    # actionlint looks into the steps of workflows only, so the action's are lent to one.
    action = yaml.safe_load(ACTION)
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    workspace.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    result = subprocess.run(["actionlint"], cwd=workspace.root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_only_the_job_that_checks_nothing_out_can_write():
    workflow = yaml.safe_load(RECIPES[WORKFLOWS[0]])
    prepare, publish = workflow["jobs"]["prepare"], workflow["jobs"]["publish"]
    assert (
        prepare["permissions"] == {"contents": "read"} and prepare["steps"][0]["with"]["persist-credentials"] is False
    )
    assert [step["with"]["job"] for step in publish["steps"]] == ["publish"]


def test_the_gitlab_recipe_leaves_the_report_and_the_patch(workspace, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    workspace.write("net.py", FAULTY)
    job = yaml.safe_load(RECIPES[".gitlab-ci.yml"])["savemend"]
    script = "\n".join(job["script"]).replace(' --verify "python train.py"', "")
    assert subprocess.run(["sh", "-ec", script], cwd=workspace.root, capture_output=True).returncode == 1
    [entry] = json.loads(workspace.read(job["artifacts"]["reports"]["codequality"]))
    workspace.git("apply", *job["artifacts"]["paths"])
    assert (entry["check_name"], workspace.read("net.py")) == ("raw-variable", FIXED)
