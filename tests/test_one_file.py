"""One file of a large project, whose groups of rules are shared among processes."""

import os

import pytest

from savemend import scanning

LAYER = """\
import keras
import tensorflow as tf


class Scale(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.factor = tf.Variable(1.0)

    def call(self, x):
        return x * self.factor


model = keras.Sequential([keras.Input((1,)), Scale()])
keras.saving.save_model(model, "model.keras")
"""


@pytest.fixture
def large(workspace):
    workspace.write("pyproject.toml", "[tool.savemend]\nkeras = 3\n")
    for number in range(60):
        workspace.write(f"other_{number}.py", "")
    return workspace


@pytest.mark.parametrize("jobs", ["1", "2", "5"])
def test_it_gets_the_findings_that_it_gets_with_the_rest(large, jobs):
    large.write("net.py", LAYER)
    findings = large.report("check", "--jobs", jobs, "net.py")["findings"]
    assert {"raw-variable", "unregistered"} <= {finding["rule"] for finding in findings}
    assert findings == large.report("check")["findings"]


@pytest.mark.parametrize(("more", "reason"), [("print 'x'\n", "Python 2"), ("\0", "binary")])
def test_it_is_skipped_once_if_it_cannot_be_parsed(large, more, reason):
    large.write("net.py", LAYER + more)
    [skipped] = large.report("check", "net.py")["skipped"]
    assert reason in skipped["reason"]


def test_a_crash_while_the_class_graph_is_made_costs_nothing(large, monkeypatch):
    large.write("net.py", LAYER)
    expected = large.report("check", "--jobs", "2", "net.py")
    monkeypatch.setattr(scanning, "Links", lambda index: os._exit(139))
    assert large.report("check", "--jobs", "2", "net.py") == expected
    assert expected["findings"]


@pytest.mark.parametrize(("bases", "found"), [("Heir7, keras.layers.Layer", ["base.py"]), ("Heir7", [])])
def test_a_mixin_is_found_among_many_heirs(large, bases, found):
    large.write("base.py", "import keras\n\n\nclass Base:\n    dense = keras.layers.Dense(1)\n")
    for number in range(25):
        heir = f"class Heir{number}(Base):\n    def call(self, x):\n        return self.dense(x)\n"
        large.write(
            f"heir_{number}.py", f"import keras\nfrom base import Base\n{heir}class Own(keras.layers.Layer): ...\n"
        )
    large.write("mixed.py", f"import keras\nfrom heir_7 import Heir7\nclass Mixed({bases}): ...\n")
    assert large.found("--select", "class-attribute", "base.py") == found
