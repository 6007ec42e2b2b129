"""What holds when a project has files enough to be shared among processes."""

import os

import pytest

from savemend.project import index
from workspace import FAULTY


@pytest.fixture
def large(workspace):
    workspace.write("pyproject.toml", "")
    for number in range(25):
        workspace.write(f"other_{number}.py", "")
    return workspace


def test_one_file_gets_the_findings_that_it_gets_with_the_rest(large):
    large.write("net.py", FAULTY)
    assert large.report("check", "net.py")["findings"] == large.report("check")["findings"] != []


def test_a_crash_of_the_parser_costs_one_file(large, monkeypatch):
    summarise = index.summarise
    monkeypatch.setattr(index, "summarise", lambda text: os._exit(139) if "fatal" in text else summarise(text))
    large.write("bad.py", "fatal = 1\n")
    large.write("net.py", FAULTY)
    report = large.report("fix")
    assert [(each["path"], "crashed" in each["reason"]) for each in report["skipped"]] == [("bad.py", True)]
    assert len(report["fixed"]) == 1


def test_a_lone_surrogate_in_another_file_stops_nothing(large):
    large.write("net.py", FAULTY)
    large.write("odd.py", "# coding: unicode_escape\nx = '\\ud83d'\n")
    assert large.found("net.py") == ["net.py"]


@pytest.mark.parametrize(("bases", "found"), [("Heir7, keras.layers.Layer", ["base.py"]), ("Heir7", [])])
def test_a_mixin_is_found_among_many_heirs(large, bases, found):
    large.write("base.py", "import keras\n\n\nclass Base:\n    dense = keras.layers.Dense(1)\n")
    for number in range(25):
        heir = f"class Heir{number}(Base):\n    def call(self, x):\n        return self.dense(x)\n"
        own = "class Own(keras.layers.Layer): ...\n"
        large.write(f"heir_{number}.py", f"import keras\nfrom base import Base\n{heir}{own}")
    large.write("mixed.py", f"import keras\nfrom heir_7 import Heir7\nclass Mixed({bases}): ...\n")
    assert large.found("--select", "class-attribute", "base.py") == found
