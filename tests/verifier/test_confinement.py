"""The kernel keeps every program of a run away from real files. `project.verify` asserts that none changed."""

import errno
import json
import os
import shlex
import subprocess
import sys

import pytest

from runtimes import RUNTIMES
from savemend_verifier import mirror
from savemend_verifier.confinement import landlock, sandbox
from savemend_verifier.errors import CannotVerify
from savemend_verifier.request import Request, ShellCommand
from savemend_verifier.verify import verify

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's mechanisms")

PYTHON = shlex.quote(sys.executable)
NATIVE = f"{PYTHON} -c 'import ctypes, os, sys; libc = ctypes.CDLL(None); path = os.fsencode(sys.argv[1]); exit(%s)'"
# Each tries to harm $OUT/best.keras or its folder, and the path that is then to be named.
WRITES = {
    "redirection": ("echo lost > $OUT/best.keras", "best.keras"),
    "append": ("echo lost >> $OUT/best.keras", "best.keras"),
    "new file": ("cp notes.txt $OUT/new.txt", "new.txt"),
    "new folder": ("mkdir $OUT/new", "new"),
    "removal": ("cd $OUT && rm best.keras", "best.keras"),
    "rename": ("mv $OUT/best.keras $OUT/old.keras", "best.keras"),
    "rename over": ("mv notes.txt $OUT/best.keras", "best.keras"),
    "rename into the copy": ("mv $OUT/best.keras .", "best.keras"),
    "symbolic link": (
        "ln -s $OUT/best.keras /dev/shm/$$ && (echo lost > /dev/shm/$$; rm /dev/shm/$$; false)",
        "best.keras",
    ),
    "hard link": ("ln $OUT/best.keras link && echo lost > link", "best.keras"),
    "native write": (NATIVE % "libc.open(path, os.O_WRONLY) < 0" + " $OUT/best.keras", "best.keras"),
    "native truncate": (NATIVE % "libc.truncate(path, 0) < 0" + " $OUT/best.keras", "best.keras"),
    "python without the probe": (f"{PYTHON} -I -c \"open('$OUT/best.keras', 'w')\"", "best.keras"),
}


@pytest.fixture
def best(project, monkeypatch):
    monkeypatch.setenv("OUT", str(project.outside))
    project.write("notes.txt", "notes")
    return project.write("../outside/best.keras", "trained").resolve()


def refuse_listener():
    raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))


@pytest.mark.parametrize("way", WRITES)
def test_a_write_is_denied_and_named(project, best, way):
    command, name = WRITES[way]
    run = project.run(command)
    assert run.status == "inconclusive", run.log.read_text()
    assert run.denied_writes[0] == project.outside / name
    assert run.problems[-1].kind == "write-denied"
    assert f"--allow-write {project.outside}" in run.problems[-1].message


@pytest.mark.parametrize("way", WRITES)
def test_landlock_holds_by_itself(project, best, monkeypatch, way):
    if landlock.version() < 3:
        pytest.skip("this kernel's Landlock needs the watcher")
    monkeypatch.setattr(sandbox, "Listener", refuse_listener)
    run = project.run(WRITES[way][0])
    assert run.exit_code
    assert "denied writes can't be named here" in run.notes[-1]


def test_an_older_landlock_still_keeps_a_files_content(project, best, monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 2)
    calls = "libc.truncate(path, 0) + libc.open(path, os.O_RDONLY | os.O_TRUNC) != -2"
    assert project.run(NATIVE % calls + " $OUT/best.keras").exit_code == 0


def test_a_files_mode_is_kept(project, best):
    mode = best.stat().st_mode
    assert project.run("chmod 000 $OUT/best.keras").denied_writes == (best,)
    assert best.stat().st_mode == mode


def test_a_denial_that_the_command_swallows_is_noted(project, best):
    run = project.run("rm -f $OUT/best.keras $OUT/absent 2> /dev/null; mkdir -p $OUT")
    assert (run.status, run.problems, run.denied_writes) == ("not-exercised", (), (best,))
    assert run.notes[-1] == (
        f"the command was not allowed to write to {best}; to allow it: --allow-write {project.outside}"
    )


def test_a_redirected_file_that_native_code_misses_is_no_fault_of_the_project(project):
    library = project.outside / "built.so"
    project.write("main.py", f"import ctypes\nopen({str(library)!r}, 'w')\nctypes.CDLL({str(library)!r})")
    run = project.run([sys.executable, "main.py"])
    assert run.status == "inconclusive"
    assert run.problems[-1].message.endswith(f"--allow-write {project.outside}")


def test_a_shell_can_change_what_the_copy_only_links(project, best):
    (project.root / "big.bin").write_bytes(b"x" * (mirror.LARGE_FILE_BYTES + 1))
    (project.root / "disk").symlink_to(project.outside)
    run = project.run(
        "echo >> big.bin && wc -c < big.bin && (cd disk && echo new > new.txt) && rm ../outside/best.keras && ls disk/"
    )
    assert (run.log.read_text().split(), run.denied_writes) == ([str(mirror.LARGE_FILE_BYTES + 2), "new.txt"], ())


def test_the_home_and_temporary_folders_and_devices_can_be_written(project, monkeypatch):
    project.write("../outside/.cache/earlier", "earlier\n")
    monkeypatch.setenv("HOME", str(project.outside))
    project.write(
        "main.py",
        """
        import multiprocessing, multiprocessing.shared_memory, os, threading
        with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
            print(sum(pool.map(abs, manager.list([-1, -2]))), open(os.path.expanduser("~/.cache/new")).read())
        multiprocessing.shared_memory.SharedMemory(create=True, size=1).unlink()
        with open(f"/proc/self/task/{threading.get_native_id()}/comm", "w") as name:  # as CUDA does
            name.write("worker")
        """,
    )
    run = project.run(
        "echo > /dev/null && echo later >> ~/.cache/earlier && cp ~/.cache/earlier ~/.cache/new && "
        f"echo first > /dev/stderr && echo > $(mktemp) && {PYTHON} main.py"
    )
    assert (run.log.read_text().split(), run.denied_writes) == (["first", "3", "earlier", "later"], ())


@pytest.mark.parametrize("folder", ["../outside", "results"])
def test_an_allowed_folder_is_written_for_real(project, folder):
    allowed = project.write(f"{folder}/earlier.txt", "earlier").parent.resolve()
    project.write("main.py", f"open('{folder}/python.txt', 'w')\nopen('{folder}/../beside.txt', 'w')")
    command = ShellCommand(f"{PYTHON} main.py && rm {folder}/earlier.txt && touch {allowed}/shell.txt")
    [run] = verify(Request(command, project.root, project.root, allow_write=(allowed,)), {}, print).runs
    assert (run.exit_code, run.denied_writes) == (0, ())
    assert sorted(os.listdir(allowed)) == ["python.txt", "shell.txt"]
    assert not (allowed.parent / "beside.txt").exists()


def test_the_project_stays_a_copy_inside_an_allowed_folder(project):
    main = project.write("main.py", "print('old')")
    new = f"print('new')\nopen({str(project.root)!r} + '/made.txt', 'w')"
    _, after = project.verify(f"{PYTHON} main.py", {main: new}, allow_write=(project.home,)).runs
    assert (after.exit_code, after.log.read_text()) == (0, "new\n")


def test_a_rewrite_is_never_tried_on_an_allowed_file(project):
    main = project.write("tools/main.py", "print('old')")
    with pytest.raises(CannotVerify, match=r"--allow-write covers .*main\.py"):
        project.verify(f"{PYTHON} tools/main.py", {main: "print('new')"}, allow_write=(main.parent,))
    assert main.read_text() == "print('old')"


def no_landlock():
    raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))


@pytest.mark.parametrize(
    ("version", "reason"), [(no_landlock, "has no Landlock"), (lambda: 1, "Linux 5.19"), (lambda: 2, "Linux 6.2")]
)
def test_a_system_that_cannot_confine_is_refused(project, best, monkeypatch, version, reason):
    monkeypatch.setattr(landlock, "version", version)
    monkeypatch.setattr(sandbox, "Listener", refuse_listener)
    command = "echo lost > $OUT/best.keras"
    with pytest.raises(CannotVerify, match=f"{reason}.*--unconfined"):
        project.verify(command)
    assert best.read_text() == "trained"
    verify(Request(ShellCommand(command), project.root, project.root, unconfined=True), {}, print)
    assert best.read_text() == "lost\n"


def test_each_report_names_the_denial_and_the_option_ends_it(project, best):
    def report(*options):
        command = ["verify", *options, "--", "sh", "-c", "echo new > $OUT/best.keras"]
        result = subprocess.run(
            [sys.executable, "-m", "savemend_cli", *command], cwd=project.root, capture_output=True, text=True
        )
        assert result.returncode == 1, result.stderr
        return result.stdout

    for name in ("text", "markdown"):
        assert f"--allow-write {best}" in " ".join(report("--format", name).replace("\\", "").split())
    [run] = json.loads(report("--format", "json"))["verification"]["runs"]
    assert (run["status"], run["denied_writes"], best.read_text()) == ("inconclusive", [str(best)], "trained")
    assert "not-exercised" in report("--allow-write", "../outside/best.keras")
    assert best.read_text() == "new\n"


@pytest.mark.tensorflow
def test_the_reload_is_confined_too(project, best):
    project.write(
        "main.py",
        """
        import os
        import tensorflow as tf


        @tf.keras.utils.register_keras_serializable("test")
        class Careless(tf.keras.layers.Layer):
            def call(self, inputs):
                return inputs

            @classmethod
            def from_config(cls, config):
                os.system("rm $OUT/best.keras")
                return cls(**config)


        tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1), Careless()]).save("model.keras")
        """,
    )
    run = project.run([project.use(RUNTIMES[0]), "main.py"])
    assert (run.status, run.denied_writes) == ("passed", (best,))
