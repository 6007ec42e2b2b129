"""Tokens and passwords reach no report and no log."""

import shlex
import sys
from pathlib import Path

import pytest

from savemend_verifier.probe.core import secrets
from savemend_workflows.reports import formats

TOKEN = "made-up-7f3a91c2d4e5"
PYTHON = shlex.quote(sys.executable)


@pytest.mark.parametrize(
    ("name", "value", "text", "expected"),
    [
        ("HF_TOKEN", TOKEN, f"Bearer x{TOKEN}", "Bearer x***"),
        ("AWS_SECRET_ACCESS_KEY", "ab/cd+ef gh", "?k=ab%2Fcd%2Bef+gh", "?k=***"),
        ("PGPASSWORD", "1234", "1234 in 512345", "*** in 512345"),
        ("wandb_api_key", "back\\slash", repr("back\\slash"), "'***'"),
        ("DB_PWD", "hunter22", "Basic aHVudGVyMjI=", "Basic ***"),
        ("DATABASE_URL", "postgres://me:p%40ssword@db/x", "me:p%40ssword, p@ssword at db", "me:***, *** at db"),
        ("STORE", "Name=a;AccountKey=abcdefgh==", "abcdefgh== of a", "*** of a"),
        ("DEPLOY_KEY", "first-line\nsecond-line", "second-line", "***"),
        ("AUTH_HEADER", f"Bearer {TOKEN}", TOKEN, "***"),
        ("TOKENIZERS_PARALLELISM", "disabled", "disabled", "disabled"),
        ("MAX_TOKENS", "4096", "shape (4096,)", "shape (4096,)"),
        ("USE_AUTH", "true", "true", "true"),
        ("KEY_FILE", __file__, __file__, __file__),
        ("OLDPWD", "/gone/folder", "/gone/folder", "/gone/folder"),
    ],
)
def test_what_is_masked(name, value, text, expected):
    assert secrets.masked(text, secrets.in_environment([(name, value)])) == expected


@pytest.mark.parametrize("name", ["text", *formats.FORMATS])
def test_no_format_shows_a_secret(workspace, monkeypatch, name):
    monkeypatch.setenv("TRACKER_API_TOKEN", TOKEN)
    workspace.write("train.py", "import os\nraise ConnectionError('refused ' + os.environ['TRACKER_API_TOKEN'])\n")
    result = workspace.run("verify", "--format", name, "--", sys.executable, "train.py")
    assert "ConnectionError: refused" in result.stdout and TOKEN not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "command",
    [
        f"API_KEY={TOKEN} sh -c 'printf $API_KEY; exit 1'",
        f"{PYTHON} dotenv.py",
        f". ./settings.sh; {PYTHON} long.py",
    ],
    ids=["set by the command", "set by the program", "cut in the middle"],
)
def test_secrets_that_the_run_itself_sets_are_masked_in_the_log_too(project, command):
    project.write("settings.sh", f"export API_KEY={TOKEN}")
    project.write(".env", TOKEN)
    project.write("dotenv.py", "import os\nos.environ['API_KEY'] = open('.env').read()\nexit(os.environ['API_KEY'])")
    project.write("long.py", "import os\nraise OSError('.' * 390 + os.environ['API_KEY'])")
    run = project.run(command)
    for text in (run.problems[0].message, Path(run.log).read_text()):
        assert secrets.MASK in text and TOKEN[:7] not in text
