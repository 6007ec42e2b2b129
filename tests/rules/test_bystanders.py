"""What savemend can't read is taken to matter, as far as it could."""

import json
import os

import pytest

from notebooks import KERAS, MODEL, notebook
from snippets import Snippets

SCORER = """\
from tensorflow import keras


class Scorer(keras.Model):
    head = keras.layers.Dense(1)

    def call(self, x):
        return self.head(x)
"""
PYTHON_2 = "print 'starting'\n"
READS = "from net import Scorer\n\nScorer.head.units\n"
SAVES = f"{KERAS}\n{MODEL}\nmodel.save_weights('best.h5')\n"
MIGRATE = ("--keras", "3", "--unsafe")
ZOO = "from net import Scorer\n\n\nclass Ranker(Scorer):\n    pass\n\n\ndef build():\n    return Scorer()\n"


def cells(*sources):
    return json.dumps(notebook(*sources), indent=1)


def refusal(workspace, files, *options):
    """Why `net.py` is not fixed, if it is not."""
    for name, content in ({"net.py": SCORER, "zoo.py": ZOO} | files).items():
        workspace.write(name, content)
    findings = workspace.report("diff", *options, "net.py")["findings"]
    return next((finding["help"] for finding in findings if not finding["fix"]), None)


def test_an_invalid_cell_that_uses_the_name_holds_back_the_fix(workspace):
    files = {"net.py": SCORER, "n.ipynb": cells(f"{READS}if x")}
    Snippets("class-attribute", workspace, allows_skips=True).refuses("unread-code-may-matter", files)


def test_a_fix_does_not_reach_into_a_notebook_that_stays_on_keras_2(workspace):
    files = {"train.py": SAVES, "n.ipynb": cells("import os, tf_keras\nos.path.getsize('best.h5')")}
    Snippets("weights-path", workspace).refuses("shared-with-keras-2", files, keras=3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("use.py", READS + PYTHON_2, "line 4 is Python 2"),
        ("tools/use.py", f"import sys; sys.path.append('..'); import net\nnet.Scorer.head\n{PYTHON_2}", "Python 2"),
        ("use.py", f"from zoo import Ranker\n\nclass Own(Ranker):\n    head = None\n{PYTHON_2}", "Python 2"),
        ("use.py", f"from zoo import build\ntype(build()).head\n{PYTHON_2}", "Python 2"),
        ("use.py", f"from zoo import build\nbuild().load_weights(path)\n{PYTHON_2}", "Python 2"),
        ("use.py", f"net = importlib.import_module('net')\nnet.Scorer.head\n{PYTHON_2}", "Python 2"),
        ("use.py", "from net import Scorer\n{{ name }} = Scorer.head\n{% endif %}\n", "not valid Python"),
        ("use.py", READS.encode("utf-16"), "UTF-16"),
        ("use.py", b"x = '\xe9'\n", "not valid utf-8"),
        ("use.ipynb", cells("from net import Scorer", "Scorer.head.units +"), "line 1 is not valid Python"),
        ("use.ipynb", cells("%run net.py", "Scorer.head.units +"), "line 1 is not valid Python"),
        ("use.ipynb", f"<<<<<<< HEAD\n{cells(READS)}", "a damaged notebook"),
        ("use.ipynb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
)
def test_a_file_that_could_be_concerned_is_named_with_its_cause(workspace, name, content, cause):
    reason = refusal(workspace, {name: content})
    assert name in reason and cause in reason


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("old.py", f"import pandas\npandas.read_csv('a').head()\nclass Scorer: pass\n{PYTHON_2}"),
        ("old.py", f"from zoo import VERSION\n# uses Scorer.head\n{PYTHON_2}"),
        ("old.py", f"from keras.layers import net\nmodel.load_weights('other.h5')\n{PYTHON_2}"),
        ("template/setup.py", "from {{ package }} import main\n{% if x %}\n"),
        ("other.ipynb", cells(SCORER, "Scorer.head.units +")),
        ("user.ipynb", cells("from net import Scorer", "TODO try Scorer with a bigger head")),
        ("empty.ipynb", ""),
        ("._net.py", b"\0\5\x16\7\0\2\0\0Mac OS X"),
    ],
)
def test_an_unrelated_file_holds_back_nothing(workspace, name, content):
    assert refusal(workspace, {name: content}) is None


def test_a_helper_that_is_handed_the_object_is_concerned(workspace):
    files = {
        "main.py": "import net, show\nshow.show(net.Scorer())\n",
        "show.py": "def show(m):\n    print type(m).head\n",
    }
    assert "show.py may use `head`" in refusal(workspace, files)


def test_a_link_to_nowhere_holds_back_nothing(workspace):
    (workspace.root / ".#net.py").symlink_to("me@host.123")
    assert refusal(workspace, {}) is None


@pytest.mark.skipif(os.geteuid() == 0, reason="root can open anything")
@pytest.mark.parametrize("closed", ["private", "private/use.py"])
def test_what_can_not_be_opened_could_say_anything(workspace, closed):
    workspace.write("private/use.py", "")
    (workspace.root / closed).chmod(0)
    reason = refusal(workspace, {})
    (workspace.root / closed).chmod(0o700)
    assert f"{closed} may use" in reason and "Permission denied" in reason


def test_it_holds_in_a_project_too_large_to_parse_whole(workspace):
    padding = {f"part_{number}.py": "x = 1\n" * 2000 for number in range(60)}
    assert "use.py" in refusal(workspace, padding | {"use.py": READS + PYTHON_2})
    workspace.run("fix")
    assert workspace.read("net.py") == SCORER


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("serve.py", b"x = '\xe9'\n"),
        ("encoder.py", f"import tensorflow_recommenders\n{PYTHON_2}"),
    ],
)
def test_a_port_needs_no_import_to_concern_a_file(workspace, name, content):
    assert name in refusal(workspace, {"net.py": SAVES, "zoo.py": "", name: content}, *MIGRATE)


def test_a_file_keeps_its_name_for_a_notebook_that_is_unreadable(workspace):
    workspace.write("net.py", SAVES)
    workspace.write("serve.ipynb", "=======\n" + cells('model.load_weights("out/best.h5")'))
    workspace.run("fix", *MIGRATE)
    assert "model.save('best.h5')" in workspace.read("net.py")


def test_a_fix_that_no_other_file_can_see_is_never_held_back(workspace):
    files = {"net.py": f"{KERAS}\nkeras.optimizers.Adam(lr=0.1)\n", "zoo.py": "", "bad.py": b"\xe9"}
    assert refusal(workspace, files, *MIGRATE) is None
