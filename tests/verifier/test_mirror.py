"""The command runs on a stand-in for the project. `project.verify` itself asserts that no file changed."""

import shlex
import subprocess
import sys
import venv

import pytest

from savemend_verifier import mirror

PYTHON = shlex.quote(sys.executable)
LARGE = b"x" * (mirror.LARGE_FILE_BYTES + 1)


def output(run):
    assert run.exit_code == 0, run.log.read_text()
    return run.log.read_text().strip()


def test_writes_to_the_project_are_seen_only_by_the_command(project):
    project.write("notes.txt", "old")
    project.write("build/a.txt", "old")
    project.write(
        "main.py",
        f"""
        import os, pathlib, shutil, sqlite3
        root = pathlib.Path({str(project.root.parent)!r}) / "project"
        (root / "notes.txt").write_text("new")
        shutil.rmtree(root / "build")
        os.makedirs(root / "made/deep")
        shutil.copy2("notes.txt", root / "made/deep/copy.txt")
        os.replace(root / "made/deep/copy.txt", root / "moved.txt")
        sqlite3.connect(root / "runs.db").execute("create table runs (loss)")
        print(open("moved.txt").read(), sorted(path.name for path in root.iterdir()))
        """,
    )
    assert output(project.run([sys.executable, "main.py"])) == (
        "new ['made', 'main.py', 'moved.txt', 'notes.txt', 'runs.db']"
    )


@pytest.mark.parametrize("whole_folders", [False, True])
def test_large_data_is_linked_and_still_safe_from_python(project, monkeypatch, whole_folders):
    if whole_folders:
        monkeypatch.setattr(mirror, "LINK_BUDGET_FILES", 0)
    (project.root / "big.bin").write_bytes(LARGE)
    (project.root / "other.bin").write_bytes(LARGE)
    for folder in ("images", "cache"):
        (project.root / folder).mkdir()
        for number in range(mirror.LARGE_FOLDER_ENTRIES + 1):
            (project.root / folder / f"{number}.png").write_text("old")
    (project.outside / "table.csv").write_text("old")
    (project.root / "shared").symlink_to(project.outside)
    (project.root / "latest").symlink_to("images")
    project.write(
        "main.py",
        """
        import os, pathlib, shutil
        print(*(os.system(f"test -L {name}") == 0 for name in ["big.bin", "images", "images/0.png"]), end=" ")
        print(open("../outside/table.csv").read())
        assert pathlib.Path("images/0.png").resolve(strict=True).read_text() == "old"
        open("big.bin", "ab").write(b"y")
        open("other.bin", "w").write("y")
        open("latest/2.png", "w").write("new")
        open("images/0.png", "w").write("new")
        os.remove("images/1.png")
        shutil.rmtree("cache")
        open("shared/table.csv", "w").write("new")
        open("../outside/table.csv", "a").write("er")
        print(os.path.getsize("big.bin"), os.path.getsize("other.bin"), len(os.listdir("images")))
        """,
    )
    assert output(project.run([sys.executable, "main.py"])).splitlines() == [
        f"True {whole_folders} {not whole_folders} old",
        f"{len(LARGE) + 1} 1 {mirror.LARGE_FOLDER_ENTRIES}",
    ]


def test_an_earlier_model_elsewhere_survives_its_removal(project):
    (project.outside / "export").mkdir()
    (project.outside / "export/saved_model.pb").write_text("earlier")
    (project.outside / "model.keras").write_text("earlier")
    project.write(
        "main.py",
        f"""
        import os, shutil
        outside = {str(project.outside)!r}
        shutil.rmtree(outside + "/export")
        open("new.keras", "w").write("later")
        shutil.copy("new.keras", outside + "/model.keras")
        shutil.move("new.keras", outside + "/moved.keras")
        print(sorted(os.listdir(outside)), open(outside + "/model.keras").read(), os.path.exists(outside + "/export"))
        """,
    )
    assert output(project.run([sys.executable, "main.py"])) == "['model.keras', 'moved.keras'] later False"


def test_a_linked_folder_is_seen_whole(project, monkeypatch):
    monkeypatch.setattr(mirror, "LINK_BUDGET_FILES", 2)
    for name in ("data/train/cats/1.jpg", "data/train/cats/2.jpg", "data/train/dogs/3.jpg", "../outside/a/b/4.jpg"):
        project.write(name, "")
    (project.root / "data/shortcut").symlink_to("train")
    project.write(
        "main.py",
        f"""
        import os, pathlib, sys
        def count(top):
            walked = [name for _, _, names in os.walk(top) for name in names if name.endswith(".jpg")]
            return len(walked), sum(not path.is_symlink() for path in pathlib.Path(top).rglob("*.jpg"))
        tops = ["data", ".", "../outside", {str(project.outside)!r}]
        print(os.system("test -L data/train"), *map(count, tops))
        for name in ("data/train/5.jpg", "../outside/6.jpg"):
            open(name, "w").close()
        os.rename("data/train/cats", "data/cats")
        print(*map(count, tops))
        """,
    )
    assert output(project.run([sys.executable, "main.py"])).splitlines() == [
        "0 (3, 3) (3, 3) (1, 1) (1, 1)",
        "(4, 4) (4, 4) (2, 2) (2, 2)",
    ]


@pytest.mark.parametrize(("where", "unconfined"), [("{outside}", False), ("linked", False), ("../outside", True)])
def test_python_cannot_tell_that_its_writes_are_redirected(project, where, unconfined):
    script = project.add_program("everyday_writes.py")
    (project.root / "linked").symlink_to(project.outside)
    twin = project.home / "twin"
    for folder in (project.outside, twin):
        subprocess.run([sys.executable, script, "lay-out", folder], check=True)
    plain = subprocess.run([sys.executable, script, "work", twin], check=True, capture_output=True, text=True)
    command = [sys.executable, script.name, "work", where.format(outside=project.outside)]
    run = project.run(command, unconfined=unconfined)
    assert output(run).splitlines() == plain.stdout.splitlines()
    assert run.denied_writes == ()


def test_a_file_that_appears_outside_during_the_run_is_seen(project, tmp_path):
    (tmp_path / "inbox").mkdir()
    project.write(
        "main.py",
        f"""
        import os, subprocess, sys
        inbox = {str(tmp_path / "inbox")!r}
        open(inbox + "/own.txt", "w").close()
        subprocess.run(["sh"], input=f"echo late > {{inbox}}/a.txt; echo late > {{inbox}}/b.txt".encode())
        print(open(inbox + "/a.txt").read().strip(), sorted(os.listdir(inbox)))
        """,
    )
    run = project.run([sys.executable, "main.py"], unconfined=True)
    assert output(run) == "late ['a.txt', 'b.txt', 'own.txt']"


@pytest.mark.parametrize("repository", [".", ".."])
def test_git_commits_in_a_repository_of_its_own(project, monkeypatch, repository):
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{name}", "someone")
    project.write("score.txt", "0.99")
    setup = "git init -q && git add . && git commit -qm first && git gc -q"
    subprocess.run(setup, shell=True, cwd=project.root / repository, check=True)
    run = project.run("echo 0.1 > score.txt && git commit -qam second && git tag v2 && git log --format=%s v2")
    assert (output(run).split(), run.denied_writes) == (["second", "first"], ())


@pytest.mark.parametrize(
    "command",
    [
        "{python} tools/main.py",
        "{python} {root}/tools/main.py",
        "cd tools && {python} -m main",
        "sh absolute.sh",
        "PYTHONPATH=tools {python} -m main",
        "sh exports.sh",
        "{python} parent.py",
    ],
)
def test_the_after_run_uses_the_rewritten_code(project, command, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").symlink_to(sys.executable)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    main = project.write("tools/main.py", "print('old')\nopen('made.txt', 'w')\n")
    project.write("absolute.sh", f"cd {project.root}/tools && {PYTHON} main.py")
    project.write("exports.sh", "export PYTHONPATH=tools\npython -m main")
    project.write("parent.py", "import subprocess, sys\nsubprocess.run([sys.executable, 'tools/main.py'], env={})")
    new = "print('new')\nopen('made.txt', 'w')\nif not print:\n    print('never')\n"
    before, after = project.verify(command.format(python=PYTHON, root=project.root), {main: new}).runs
    assert (output(before), output(after)) == ("old", "new")
    assert after.executed == {main: {1, 2, 3}}


EDITABLE_FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "library":
            return importlib.util.spec_from_file_location(name, {init!r})
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_imports_the_rewritten_code(project, style):
    init = project.write("src/library/__init__.py", "")
    part = project.write("src/library/part.py", "print('old')")
    venv.create(project.root / ".venv", symlinks=True)
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    (packages / "finder.py").write_text(EDITABLE_FINDER.format(init=str(init)))
    (packages / "library.pth").write_text("import finder" if style == "finder" else str(project.root / "src"))
    argv = [project.root / ".venv/bin/python", "-c", "import library.part"]
    assert subprocess.check_output(argv, text=True) == "old\n"

    before, after = project.verify(argv, {part: "print('new')"}).runs
    assert (output(before), output(after)) == ("old", "new")
    assert after.executed == {part: {1}}


def test_the_users_sitecustomize_still_runs(project, monkeypatch):
    (project.outside / "sitecustomize.py").write_text("MARK = 'theirs'")
    monkeypatch.setenv("PYTHONPATH", str(project.outside))
    run = project.run([sys.executable, "-c", "import sitecustomize; print(sitecustomize.MARK)"])
    assert output(run) == "theirs"
    assert run.notes == ()


def test_temporary_files_stay_visible_to_other_programs(project, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    (tmp_path / "temp/earlier.keras").write_text("earlier")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    project.write(
        "main.py",
        """
        import os, subprocess, tempfile
        with tempfile.NamedTemporaryFile("w") as file, tempfile.TemporaryDirectory() as folder:
            print("one", file=file, flush=True)
            for text in ("", "two"):
                open(folder + "/model.keras", "w").write(text)
            subprocess.run(["cat", file.name, folder + "/model.keras"], check=True)
        """,
    )
    assert output(project.run([sys.executable, "main.py"])).split() == ["one", "two"]
