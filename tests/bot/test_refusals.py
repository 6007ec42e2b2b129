"""The second job, given an artifact that it must not trust."""

import pytest

from bot.actions import notebook
from workspace import FAULTY, FIXED

LINE = "x = 1\n"
NO_NEWLINE = "\\ No newline at end of file\n"


def edit(name, old=LINE, new="x = 2\n"):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{old}+{new}"


def header(old, new, *lines):
    return "".join(f"{line}\n" for line in (f"diff --git a/{old} b/{new}", *lines))


REMOVAL = header("pkg/plain.py", "pkg/plain.py", "deleted file mode 100644", "--- a/pkg/plain.py", "+++ /dev/null")
REMOVAL += f"@@ -1 +0,0 @@\n-{LINE}"
PATCHES = {
    edit("../outside.py"): "outside the repository",
    edit("/tmp/outside.py"): "outside the repository",
    edit("pkg/../../outside.py"): "outside the repository",
    edit(".git/hooks/pre-push.py"): "outside the repository",
    edit(".github/tool.py"): "under .github/",
    edit(".GitHub/tool.py"): "under .github/",
    edit("link.py", f"pkg/plain.py\n{NO_NEWLINE}", f"/etc/hostname\n{NO_NEWLINE}"): "symbolic link",
    edit("linked/plain.py"): "symbolic link",
    edit("run.sh"): "neither a Python file nor a notebook",
    "--- /dev/null\n+++ b/conftest.py\n@@ -0,0 +1 @@\n+x = 2\n": "not a file of the head commit",
    REMOVAL: "would remove it",
    header("pkg/plain.py", "pkg/plain.py", "old mode 100644", "new mode 100755"): "type or mode",
    REMOVAL + header("run.sh", "pkg/plain.py", "rename from run.sh", "rename to pkg/plain.py"): "may not change run.sh",
    REMOVAL
    + header("pkg/plain.py", "pkg/plain.py", "new file mode 120000", "--- /dev/null", "+++ b/pkg/plain.py")
    + f"@@ -0,0 +1 @@\n+../run.sh\n{NO_NEWLINE}": "type or mode",
    '--- a/book.ipynb\n+++ b/book.ipynb\n@@ -1,2 +1,2 @@\n-{\n+[\n  "cells": [\n': "may not change book.ipynb",
    edit("pkg/plain.py", "y = 1\n"): "doesn't apply to the head commit",
    "not a patch\n": "doesn't apply to the head commit",
}


def refusal(actions, mode="commit"):
    result = actions.publish(mode)
    assert result.exit_code == 1, result.output
    assert actions.github.writes == []
    [line] = result.stdout.splitlines()
    assert line.startswith("::error title=savemend::Refused to publish: ")
    return line


@pytest.fixture
def prepared(actions):
    (actions.project.root / "link.py").symlink_to("pkg/plain.py")
    (actions.project.root / "linked").symlink_to("pkg")
    plain = dict.fromkeys([".github/tool.py", "pkg/plain.py", "run.sh"], LINE)
    actions.open_pull_request({"net.py": FAULTY, "book.ipynb": notebook(LINE), **plain})
    assert actions.prepare().exit_code == 0
    return actions


@pytest.mark.parametrize(("patch", "reason"), PATCHES.items(), ids=range(len(PATCHES)))
def test_one_forbidden_change_stops_the_whole_patch(prepared, patch, reason):
    file = prepared.artifact / "savemend.patch"
    file.write_text((file.read_text() if patch.startswith(("---", "diff")) else "") + patch)
    assert reason in refusal(prepared)


def test_suggestions_and_fix_pull_requests_are_vetted_too(prepared):
    (prepared.artifact / "savemend.patch").write_text(edit(".github/tool.py"))
    assert "under .github/" in refusal(prepared, "suggest")
    prepared.on_schedule("feature")
    assert "under .github/" in refusal(prepared)


def test_a_malformed_manifest_is_refused_with_its_cause(prepared):
    file = prepared.artifact / "savemend.json"
    good = file.read_text()
    for change, reason in [
        (lambda m: m.update(head="0" * 40), "not for this run's head commit"),
        (lambda m: m.update(version=2), "version is not 1"),
        (lambda m: m.pop("report"), "report is missing"),
        (lambda m: m.update(extents=[]), "one item for each fix"),
        (lambda m: m["extents"][0][0].update(start=True), "extents[0][0].start must be an integer"),
        (lambda m: m["report"].update(left="none"), "report.left must be a list"),
        (lambda m: m["report"]["fixes"][0].update(fix="**safe**"), "fixes[0].fix must be one of safe, unsafe"),
        (lambda m: m["report"].update(verification={"verdict": []}), "verdict must be one of"),
        (lambda m: (m["report"].update(fixes=[]), m.update(extents=[])), "doesn't match the fixes"),
    ]:
        file.write_text(good)
        prepared.edit_manifest(change)
        assert reason in refusal(prepared)
    for text, reason in [("{", "not valid JSON"), ("[" * 100_000, "not valid JSON"), ("[]", "must be an object")]:
        file.write_text(text)
        assert reason in refusal(prepared)
    file.unlink()
    assert "savemend.json: No such file" in refusal(prepared)
    file.symlink_to(prepared.temp / "event.json")
    assert "savemend.json: it is a symbolic link" in refusal(prepared)


def test_a_field_from_a_later_release_is_ignored(prepared):
    prepared.edit_manifest(lambda manifest: manifest["report"].update(later=1))
    assert prepared.publish().exit_code == 0
    assert prepared.github.read("feature", "net.py") == FIXED


@pytest.mark.parametrize(("command", "verdict"), [("false", "still-failing"), ("true", "not-exercised")])
def test_fixes_that_did_not_pass_verification_are_withheld(prepared, command, verdict):
    patch = (prepared.artifact / "savemend.patch").read_bytes()
    assert prepared.prepare("--verify", command).exit_code == 0
    assert (prepared.artifact / "savemend.patch").read_bytes() == b""
    (prepared.artifact / "savemend.patch").write_bytes(patch)
    for mode in "commit", "suggest":
        result = prepared.publish(mode)
        assert result.exit_code == 1 and "verification did not pass" in result.stdout
    assert (prepared.github.tip("feature"), prepared.github.reviews) == (prepared.head, [])
    assert verdict in prepared.comment and "1 fix withheld" in prepared.comment and "```" not in prepared.comment

    prepared.on_schedule("feature")
    prepared.edit_manifest(lambda manifest: manifest["report"]["verification"].update(verdict="fixed"))
    assert "verification did not pass" in refusal(prepared)


def test_a_branch_that_moved_is_left_alone(prepared):
    prepared.push({"more.py": LINE})
    assert "has moved" in refusal(prepared) and "has moved" in refusal(prepared, "suggest")
    prepared.github.git("update-ref", "-d", "refs/heads/feature")
    assert "has moved" in refusal(prepared)


def test_the_repositorys_code_and_settings_are_not_loaded(prepared):
    """Even if someone runs the second job in a checkout."""
    ran = prepared.temp / "ran"
    prepared.publisher = prepared.project
    prepared.project.write("pyproject.toml", "[tool.savemend]\nnot-an-option = 1\n")
    prepared.project.write(".git/hooks/pre-push", f"#!/bin/sh\ntouch {ran}\n").chmod(0o755)
    prepared.project.git("config", "core.fsmonitor", f"touch {ran}")
    assert prepared.publish().exit_code == 0
    assert prepared.github.read("feature", "net.py") == FIXED and not ran.exists()
