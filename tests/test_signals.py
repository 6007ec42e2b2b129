"""A run that is told to end leaves no staged file, no half of a fix and no process."""

import os
import signal
import subprocess
import sys

import pytest

from workspace import FAULTY, FIXED

USER = "from net import Scale\n\nScale().gain.read_value()\n"
ENDINGS = [signal.SIGTERM, signal.SIGHUP]
# Has the program signal its main process at a chosen moment, from whichever process gets there.
INTERRUPTED = """
import os, signal, time
from savemend.engine import scanning
from savemend_cli.__main__ import start

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # `nohup` ignores it
main, original = os.getpid(), {function}
os.environ["MAIN"] = str(main)

def interrupted(*arguments):
    os.kill(main, {number})
    time.sleep(0 if os.getpid() == main else 60)
    return original(*arguments)

{function} = interrupted
start()
"""
SLOW = "import os, time\nos.kill(int(os.environ['MAIN']), {number})\ntime.sleep(60)\n"


def run(workspace, scratch, number, function, *options):
    """Returns once every process that has the program's output open has ended."""
    scratch.mkdir()
    command = [sys.executable, "-B", "-c", INTERRUPTED.format(number=int(number), function=function), "fix", *options]
    environment = os.environ | {"TMPDIR": str(scratch)}
    result = subprocess.run(command, cwd=workspace.root, env=environment, capture_output=True, timeout=40)
    assert list(scratch.iterdir()) == [] and b"Traceback" not in result.stderr
    return result.returncode


@pytest.mark.parametrize("number", ENDINGS)
@pytest.mark.parametrize("function", ["os.fsync", "os.replace"])
def test_a_fix_that_is_being_written_is_finished(workspace, tmp_path, number, function):
    workspace.write("net.py", FAULTY)
    workspace.write("use.py", USER)
    assert run(workspace, tmp_path / "scratch", number, function) == 128 + number
    assert list(workspace.files()) == ["net.py", "use.py"]
    assert workspace.read("net.py") == FIXED and "convert_to_tensor" in workspace.read("use.py")


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker has the replaced function")
@pytest.mark.parametrize("number", [*ENDINGS, signal.SIGKILL])
def test_workers_end_too(workspace, tmp_path, number):
    workspace.write("net.py", FAULTY)
    assert run(workspace, tmp_path / "scratch", number, "scanning.check_file") in (128 + number, -signal.SIGKILL)
    assert workspace.files() == {"net.py": FAULTY.encode()}


@pytest.mark.parametrize("number", ENDINGS)
def test_a_bowler_script_ends_too(workspace, tmp_path, number):
    pid = tmp_path / "pid"
    script = tmp_path / "slow.py"
    script.write_text(f"import os\nopen({str(pid)!r}, 'w').write(str(os.getpid()))\n{SLOW.format(number=int(number))}")
    workspace.write("net.py", FAULTY)
    assert run(workspace, tmp_path / "scratch", number, "os.fsync", "--bowler", str(script)) == 128 + number
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
