"""What the bot says and does when a run, or GitHub, goes wrong."""

import re

import pytest

from bot.github_server import Reply
from workspace import FAULTY


def test_a_failed_commands_log_is_shown_and_kept(actions, monkeypatch):
    monkeypatch.setenv("DATA_TOKEN", "hunter2hunter2")
    actions.open_pull_request({"net.py": FAULTY})
    command = "echo first $DATA_TOKEN; printf '::add-%s::x\\r\\033[2J\\n' mask; echo last; exit 1"
    output, log = actions.prepare("--verify", command).stdout, (actions.artifact / "savemend.log").read_text()

    folded = re.search(r"^::group::.*\n::stop-commands::(\w+)\n(?s:(.*))\n::\1::\n::endgroup::$", output, re.MULTILINE)
    assert "first" in folded[2] and "::add-mask::x" in folded[2] and "first" in log
    assert "hunter2" not in output + log and "\x1b" not in output
    assert "withheld" in actions.publish().output

    actions.prepare()
    assert not (actions.artifact / "savemend.log").exists()


@pytest.mark.parametrize(
    ("method", "path", "reply"),
    [("GET", "/files", Reply(422, "The diff is too large")), ("POST", "/reviews", Reply(502, "Bad gateway"))],
)
def test_the_patch_is_offered_where_suggestions_fail(actions, github, method, path, reply):
    actions.open_pull_request({"net.py": FAULTY})
    github.before(method, path, reply, times=9)
    assert actions.run("suggest").exit_code == 0
    assert "suggested nothing" in actions.comment and "add_weight" in actions.comment


def test_a_post_that_did_not_arrive_is_sent_again(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    for path in "/reviews", "/issues/1/comments":
        github.before("POST", path, Reply(502, "Bad gateway"))
    assert actions.run("suggest").exit_code == 0
    assert len(github.reviews) == 1 and "suggested 1 fix" in actions.comment


def test_a_post_whose_reply_was_lost_is_not(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.lost_replies += ["/reviews", "/issues/1/comments"]
    assert actions.run("suggest").exit_code == 0
    assert (len(github.reviews), len(github.comments), github.lost_replies) == (1, 1, [])


def test_nor_is_a_pull_request_opened_twice(actions, github):
    actions.push({"net.py": FAULTY})
    actions.on_schedule()
    github.lost_replies.append("/pulls")
    assert (actions.run().exit_code, len(github.pulls)) == (0, 1)


@pytest.mark.parametrize("is_scheduled", [False, True])
def test_a_branch_that_moved_is_no_failure_with_nothing_to_publish(actions, github, is_scheduled):
    if is_scheduled:
        actions.on_schedule()
    else:
        actions.open_pull_request({"net.py": "x = 1\n"})
    actions.prepare()
    actions.push({"more.py": "y = 2\n"})
    assert (actions.publish().exit_code, github.writes) == (0, [])


@pytest.mark.parametrize("other", ["savemend", "savemend/main/old"])
def test_a_branch_in_the_way_is_named(actions, github, other):
    actions.push({"net.py": FAULTY})
    github.git("branch", other, "main")
    actions.on_schedule()
    result = actions.run()
    assert result.exit_code == 2 and f"Rename or delete {other}." in result.stderr
