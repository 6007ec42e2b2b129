import pytest

from workspace import FAULTY, FIXED

QUERY = 'Query({paths}).select_function("old_name").rename("new_name").{end}'
USER = "def old_name():\n    pass\n\n\nold_name()  # é\n"


@pytest.fixture
def script(tmp_path):
    def write(body=None, paths="", end="write()"):
        path = tmp_path / "rename.py"
        path.write_text(f"import sys\nfrom bowler import Query\n{(body or QUERY).format(paths=paths, end=end)}\n")
        return str(path)

    return write


@pytest.mark.parametrize(
    ("body", "paths", "end"),
    [
        (QUERY, "", "write()"),
        (QUERY, "sys.argv[1:]", "idiff()"),
        (QUERY, '"pkg", "gone"', "diff()"),
        (QUERY, "ABSOLUTE", "execute(write=True)"),
        (f"def main():\n    {QUERY}", "", "execute()"),
        (f"def main():\n    {QUERY}\nif __name__ == '__main__':\n    main()", "", "write()"),
    ],
)
def test_edits_join_the_change_set(workspace, script, body, paths, end):
    workspace.write("pkg/use.py", USER)
    workspace.write("pkg/net.py", FAULTY)
    before, name = workspace.files(), script(body, paths.replace("ABSOLUTE", repr(str(workspace.root))), end)
    patch = workspace.run("diff", "--bowler", name).stdout_bytes
    assert workspace.files() == before
    workspace.git("apply", stdin=patch)
    assert [workspace.read("pkg/use.py"), workspace.read("pkg/net.py")] == [USER.replace("old_", "new_"), FIXED]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: text.replace(":\n", ":\r\n").rstrip().encode(),
    ],
    ids=["crlf-and-bom", "latin-1", "mixed-with-no-final-newline"],
)
def test_line_ends_and_encodings_survive(workspace, script, saved):
    path = workspace.write("use.py", saved(USER))
    assert workspace.run("fix", "--bowler", script()).exit_code == 0
    assert path.read_bytes() == saved(USER.replace("old_", "new_"))


def test_the_rules_work_on_what_the_script_wrote(workspace, script):
    workspace.write("net.py", FAULTY.replace("(1.0)", "(old_name())") + "\n\n" + USER)
    report = workspace.report("fix", "--bowler", script())
    assert sorted(fix["rule"] for fix in report["fixed"]) == ["bowler", "raw-variable"]
    assert "old_name" not in workspace.read("net.py") and "add_weight" in workspace.read("net.py")


def test_a_file_that_bowler_cannot_parse_is_reported(workspace, script):
    workspace.write("use.py", USER)
    workspace.write("modern.py", "match 1:\n    case _:\n        old_name()\n")
    result = workspace.run("fix", "--bowler", script())
    assert result.exit_code == 1 and "skipped modern.py: Bowler can't parse it" in result.stderr
    assert "new_name" in workspace.read("use.py")


def test_only_the_given_paths_change(workspace, script):
    workspace.write("a/use.py", USER)
    workspace.write("b/use.py", USER)
    workspace.run("fix", "a", "--bowler", script(paths=repr(str(workspace.root))))
    assert "new_name" in workspace.read("a/use.py") and workspace.read("b/use.py") == USER


def test_the_edits_are_verified_with_the_rest(workspace, script):
    workspace.write("use.py", USER)
    report = workspace.report("fix", "--bowler", script(), "--verify", "grep -q old_name use.py")
    assert [run["status"] for run in report["verification"]["runs"]] == ["not-exercised", "failed"]
    assert workspace.read("use.py") == USER


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("pass", "it ran no query"),
        ('Query().select_function("old_name").modify(lambda *a: 1 / 0).write()', "ZeroDivisionError"),
    ],
)
def test_a_script_that_fails_changes_nothing(workspace, script, body, message):
    workspace.write("use.py", USER + FAULTY)
    result = workspace.run("fix", "--bowler", script(body))
    assert result.exit_code == 2 and "rename.py failed" in result.stderr and message in result.stderr
    assert workspace.read("use.py") == USER + FAULTY


def test_the_configuration_cannot_name_a_script(workspace, script):
    workspace.write("use.py", USER)
    workspace.write("pyproject.toml", f"[tool.savemend]\nbowler = {script()!r}")
    assert "unknown option 'bowler'" in workspace.run("fix").stderr
