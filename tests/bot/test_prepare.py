"""The read-only job."""

import subprocess
import sys

import pytest

from workspace import FAULTY, FIXED


def test_it_writes_the_artifact_the_annotations_and_the_summary_and_nothing_else(actions):
    actions.open_pull_request({"src/net.py": FAULTY, "broken.py": FAULTY + "("})
    result = actions.prepare("..", cwd="src")
    assert result.exit_code == 0
    assert "::error file=src/net.py,line=6," in result.stdout and "::warning file=broken.py," in result.stdout
    assert "**1 fix, not verified.** 1 file skipped." in actions.summary.read_text()
    assert (actions.manifest["version"], actions.manifest["head"]) == (1, actions.head)
    assert actions.project.git("status", "--porcelain") == b"" and actions.github.requests == []
    actions.project.git("apply", actions.artifact / "savemend.patch")
    assert actions.project.read("src/net.py") == FIXED


def test_fixes_that_could_not_be_published_are_left_out_and_explained(actions):
    actions.open_pull_request({"net.py": FAULTY, ".github/tool.py": FAULTY, "edited.py": FAULTY})
    actions.project.write("generated.py", FAULTY)
    actions.project.write("edited.py", FAULTY + "# by an earlier step\n")
    assert actions.run().exit_code == 0
    assert actions.github.git("diff", "--name-only", "feature~", "feature") == "net.py\n"
    for reason in "under .github/", "not a file of the head commit", "differs from the head commit":
        assert reason in actions.comment


def test_line_ends_that_the_checkout_converted_are_not_committed(actions):
    crlf = FAULTY.replace("\n", "\r\n").encode()
    actions.open_pull_request({".gitattributes": "net.py text eol=crlf\n", "net.py": crlf, "kept.py": crlf})
    assert actions.run().exit_code == 0
    assert actions.github.read("feature", "net.py") == FIXED
    assert actions.github.read("feature", "kept.py") == FIXED.replace("\n", "\r\n")


def test_changed_since_leaves_older_findings_alone(actions):
    actions.push({"old.py": FAULTY})
    actions.open_pull_request({"net.py": FAULTY})
    assert actions.run("commit", "--changed-since", "HEAD~").exit_code == 0
    assert [actions.github.read("feature", name) for name in ("old.py", "net.py")] == [FAULTY, FIXED]


def test_a_checkout_of_another_commit_is_an_error(actions):
    actions.open_pull_request({"net.py": FAULTY})
    actions.project.git("commit", "--allow-empty", "-m", "Merge")
    result = actions.prepare()
    assert result.exit_code == 2 and "github.event.pull_request.head.sha" in result.stderr


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run", "issue_comment"])
def test_it_runs_no_code_in_a_job_with_secrets(actions, event):
    actions.on(event)
    result = actions.prepare("--verify", f"touch {actions.temp}/ran")
    assert result.exit_code == 2 and "secrets" in result.stderr
    assert not (actions.temp / "ran").exists() and not actions.artifact.exists()


def test_a_wrong_setting_is_named(actions, monkeypatch):
    def error(*arguments):
        result = actions.prepare(*arguments)
        assert result.exit_code == 2
        return result.stderr

    assert "GITHUB_EVENT_NAME is not set" in error()
    assert "--timeout goes with --verify" in error("--timeout", "5")
    assert "--verify needs a command" in error("--verify", " ")
    actions.on("release")
    assert "not release" in error()
    actions.on("pull_request", {})
    assert "event.json: not a pull_request event" in error()
    actions.on_schedule()
    monkeypatch.setenv("GITHUB_REF", "refs/tags/v1")
    assert "refs/tags/v1" in error()


def test_other_commands_import_neither_the_bot_nor_its_client():
    script = "import sys, savemend_cli.main; print({'github', 'savemend_workflows.bot'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
