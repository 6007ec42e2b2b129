import pytest

from workspace import FAULTY, FIXED

BASE = "from tensorflow.keras.layers import Layer\n\n\nclass Base(Layer):\n    pass\n"


def test_ignored_and_generated_files_are_passed_over(workspace):
    (workspace.root / ".git").mkdir()
    workspace.write(".gitignore", "scratch/\n*_pb2.py\n!keep_pb2.py\n")
    workspace.write("src/.gitignore", "local.py\n")
    workspace.write("myenv/pyvenv.cfg", "")
    workspace.write("src/build/__init__.py", "")
    skipped = ["scratch/a.py", "a_pb2.py", "src/local.py", "myenv/a.py", "build/a.py", ".ipynb_checkpoints/a.py"]
    checked = ["keep_pb2.py", "local.py", "src/build/a.py"]
    for name in skipped + checked:
        workspace.write(name, FAULTY)
    assert workspace.found() == checked
    assert workspace.found("scratch", "a_pb2.py") == ["a_pb2.py", "scratch/a.py"]
    assert workspace.found(cwd="src") == ["build/a.py"]


def test_link_loops_and_dead_links(workspace):
    workspace.write("pkg/net.py", FAULTY)
    (workspace.root / "pkg/up").symlink_to("..")
    (workspace.root / "self.py").symlink_to("self.py")
    (workspace.root / "dead.py").symlink_to("nowhere.py")
    report = workspace.report("check")
    assert [finding["path"] for finding in report["findings"]] == ["pkg/net.py"]
    assert [skipped["path"] for skipped in report["skipped"]] == ["nowhere.py", "self.py"]


def test_a_linked_file_is_fixed_once_and_stays_a_link(workspace):
    workspace.write("net.py", FAULTY)
    link = workspace.root / "alias.py"
    link.symlink_to("net.py")
    assert len(workspace.report("fix")["fixed"]) == 1
    assert link.is_symlink() and workspace.read("alias.py") == FIXED


def test_a_link_out_of_the_given_paths_is_not_written_through(workspace):
    workspace.write("theirs/net.py", FAULTY)
    workspace.write("ours/empty.py", "")
    (workspace.root / "ours/net.py").symlink_to("../theirs/net.py")
    [finding] = workspace.report("fix", "ours")["findings"]
    assert finding["fix"] is None and "outside the paths given" in finding["help"]
    assert workspace.read("theirs/net.py") == FAULTY


def test_a_fix_that_needs_a_file_outside_the_given_paths_is_only_reported(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("use.py", "from net import Scale\n\nScale().gain.read_value()\n")
    before = workspace.files()
    [finding] = workspace.report("fix", "net.py")["findings"]
    assert finding["fix"] is None and "it would change use.py" in finding["help"]
    assert workspace.files() == before


@pytest.mark.parametrize(
    ("base", "user", "statement"),
    [
        ("src/zoo/base.py", "tests/net.py", "from zoo.base import Base"),
        ("company/vision/base.py", "company/text/net.py", "from company.vision.base import Base"),
        ("zoo/base.py", "zoo/nets/net.py", "from ..base import Base"),
        ("scripts/base.py", "scripts/net.py", "from base import *"),
    ],
    ids=["src-layout", "namespace-package", "relative", "script-folder"],
)
def test_layouts_resolve_even_when_one_file_is_named(workspace, base, user, statement):
    workspace.write(base, BASE)
    workspace.write(user, f"{statement}\n" + FAULTY.replace("tf.keras.layers.Layer", "Base"))
    assert workspace.found(user) == [user]


def test_import_cycles_end(workspace):
    workspace.write("a.py", "from b import *\nfrom b import Base\n" + FAULTY.replace("tf.keras.layers.Layer", "Base"))
    workspace.write("b.py", "from a import *\nfrom a import Scale\n\n\nclass Base(Scale):\n    pass\n")
    report = workspace.report("check")
    assert report["findings"] == report["skipped"] == []
