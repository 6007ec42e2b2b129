import json

import pytest

from workspace import FAULTY, FIXED

SECOND = FAULTY.partition("\n")[2].replace("Scale", "Second")


@pytest.fixture
def repository(workspace):
    def commit():
        workspace.git("add", "-A")
        workspace.git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "change")

    workspace.git("init", "-b", "main")
    workspace.write("old.py", FAULTY)
    workspace.commit = commit
    commit()
    workspace.git("switch", "-c", "topic")
    return workspace


def lines(workspace):
    return [(f["path"], f["line"]) for f in workspace.report("check", "--changed-since", "main")["findings"]]


def test_only_the_branchs_own_lines_count(repository):
    assert lines(repository) == []
    repository.write("old.py", FAULTY + SECOND)
    repository.commit()
    repository.write("untracked.py", FAULTY)
    assert lines(repository) == [("old.py", 14), ("untracked.py", 6)]


def test_fix_leaves_older_findings_alone_and_succeeds(repository):
    repository.write("old.py", FAULTY + SECOND)
    assert repository.run("fix", "--changed-since", "main").exit_code == 0
    assert repository.read("old.py") == FAULTY + FIXED.partition("\n")[2].replace("Scale", "Second")


def test_what_the_base_did_later_is_not_the_branchs(repository):
    repository.git("switch", "main")
    repository.write("old.py", FIXED)
    repository.commit()
    repository.git("switch", "topic")
    assert lines(repository) == []


def test_a_rename_and_new_line_ends_are_no_change(repository):
    repository.git("mv", "old.py", "née new.py")
    assert lines(repository) == []
    repository.commit()
    repository.git("mv", "née new.py", "old.py")
    repository.write("old.py", FAULTY.replace("\n", "\r\n").encode())
    assert lines(repository) == []


def test_a_change_that_makes_old_code_faulty_counts(repository):
    repository.git("switch", "main")
    repository.write("base.py", "import keras\n\n\nclass Base(keras.Layer):\n    body = None\n")
    repository.commit()
    repository.git("switch", "-c", "other")
    repository.write(
        "child.py",
        """
        from base import *


        class Child(Base):
            def build(self, input_shape):
                self.body = keras.layers.Dense(1)
        """,
    )
    assert lines(repository) == [("base.py", 5)]


def test_notebooks_are_compared_by_their_code(repository):
    def save(*sources, indent):
        cells = [{"cell_type": "code", "source": source} for source in sources]
        repository.write("n.ipynb", json.dumps({"cells": cells}, indent=indent))

    repository.git("switch", "main")
    save(FAULTY, indent=1)
    repository.commit()
    repository.git("switch", "-c", "other")
    save(FAULTY, SECOND, indent=2)
    assert [f["cell"] for f in repository.report("check", "--changed-since", "main")["findings"]] == [2]


@pytest.mark.parametrize("ref", ["mian", "--output=x"])
def test_an_unknown_ref(repository, ref):
    result = repository.run("check", f"--changed-since={ref}")
    assert result.exit_code == 2 and f"git knows no commit {ref!r}" in result.stderr


def test_outside_a_repository(workspace):
    workspace.write("a.py", FAULTY)
    result = workspace.run("check", "--changed-since", "main")
    assert result.exit_code == 2 and "--changed-since" in result.stderr
