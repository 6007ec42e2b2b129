"""The hooks, installed and run by pre-commit itself."""

import shutil
import subprocess
import sys
from pathlib import Path

from bot.actions import notebook
from workspace import FAULTY, FIXED, Workspace

REPOSITORY = Path(__file__).parents[2]


def commit_all(workspace):
    workspace.git("init")
    workspace.git("add", "--all")
    identity = ("-c", "user.name=Author", "-c", "user.email=author@example.invalid", "-c", "commit.gpgSign=false")
    workspace.git(*identity, "commit", "--no-verify", "-m", "Work")
    return workspace.git("rev-parse", "HEAD").decode().strip()


def test_the_check_hook_reports_and_the_fix_hook_rewrites(workspace, tmp_path, monkeypatch):
    def run(hook):
        command = [sys.executable, "-m", "pre_commit", "run", hook, "--all-files"]
        result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
        return result.returncode, result.stdout

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PIP_CONSTRAINT", (REPOSITORY / "constraints/tools.txt").as_uri())
    # pre-commit installs from a commit, and this checkout may have none of its own, or changes beyond it.
    hooks = Workspace(tmp_path / "hooks")
    for name in ".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(REPOSITORY / name, hooks.root)
    for name in "codemods", "verifier", "workflows", "cli":
        shutil.copytree(REPOSITORY / name, hooks.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    listed = "[{id: savemend-check}, {id: savemend-fix}]"
    settings = f"repos: [{{repo: '{hooks.root}', rev: '{commit_all(hooks)}', hooks: {listed}}}]"
    workspace.write(".pre-commit-config.yaml", settings)
    workspace.write("pyproject.toml", '[tool.savemend]\nexclude = ["vendor"]\n')
    for name, content in {"net.py": FAULTY, "book.ipynb": notebook(FAULTY), "vendor/net.py": FAULTY}.items():
        workspace.write(name, content)
    commit_all(workspace)

    status, output = run("savemend-check")
    assert status == 1 and "net.py:6" in output and "book.ipynb:cell 1:6" in output, output
    assert workspace.read("net.py") == FAULTY
    status, output = run("savemend-fix")
    assert status == 1 and "files were modified" in output
    assert (workspace.read("net.py"), workspace.read("vendor/net.py")) == (FIXED, FAULTY)
    assert "add_weight" in workspace.read("book.ipynb")
    status, output = run("savemend-check")
    assert status == 0 and "Passed" in output
