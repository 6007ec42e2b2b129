"""On a schedule or by hand."""

import pytest

from bot.github_server import Reply
from workspace import FAULTY, FIXED

BRANCH = "savemend/main"


@pytest.fixture
def opened(actions):
    actions.push({"net.py": FAULTY})
    actions.on_schedule()
    assert "Opened #1" in actions.run().stdout
    return actions


def run_after(actions, files):
    actions.switch_to("main")
    actions.push(files)
    actions.on_schedule()
    return actions.run()


def test_it_opens_one_pull_request_and_updates_it_only_when_the_fixes_change(opened, github):
    assert (github.read(BRANCH, "net.py"), github.tip("main")) == (FIXED, opened.head)
    assert "1 fix, not verified" in github.pulls[0]["body"]
    assert (run_after(opened, {"notes.txt": ""}).exit_code, github.writes) == (0, [])
    assert run_after(opened, {"net.py": FAULTY + "# More.\n"}).exit_code == 0
    assert github.read(BRANCH, "net.py") == FIXED + "# More.\n"
    assert run_after(opened, {"other.py": FAULTY}).exit_code == 0
    [pull] = github.pulls
    assert "2 fixes" in pull["body"] and github.git("rev-parse", f"{BRANCH}~").strip() == opened.head


@pytest.mark.parametrize("how", ["added", "amended", "under the bot's commit"])
def test_it_never_force_pushes_over_a_persons_work(opened, github, how):
    opened.switch_to(BRANCH)
    if how == "amended":
        opened.project.write("net.py", FIXED + "# Mine.\n")
        opened.project.git("commit", "--all", "--amend", "--no-edit")
        opened.force_push()
    else:
        opened.push({"mine.py": FAULTY})
    if how == "under the bot's commit":
        opened.pull = github.pulls[0]
        opened.on_pull_request()
        assert "pushed" in opened.run().stdout
    theirs = github.tip(BRANCH)
    result = run_after(opened, {"other.py": FAULTY})
    assert (result.exit_code, github.writes, github.tip(BRANCH)) == (1, [], theirs)
    assert "someone else's commits" in result.stdout


def test_a_commit_that_arrives_during_the_push_survives(opened, github):
    def intervene():
        opened.switch_to(BRANCH)
        opened.push({"mine.py": ""})

    github.before("GET", "receive-pack", intervene)
    assert (run_after(opened, {"other.py": FAULTY}).exit_code, github.tip(BRANCH)) == (1, opened.head)


def test_a_merged_branch_is_used_again(opened, github):
    opened.switch_to(BRANCH)
    opened.push({"mine.py": ""})
    github.pulls[0].update(state="closed", merged_at="2026-01-01T00:00:00Z")
    assert "Opened #2" in run_after(opened, {"net.py": FIXED, "mine.py": "", "other.py": FAULTY}).stdout


def test_fixes_that_were_turned_down_are_not_proposed_again(opened, github):
    github.pulls[0]["state"] = "closed"
    assert (run_after(opened, {"net.py": "import os\n" + FAULTY}).exit_code, github.writes) == (0, [])


def test_it_closes_a_pull_request_that_is_no_longer_needed(opened, github):
    run_after(opened, {"net.py": FAULTY + "("})
    assert github.writes == []
    assert "Closed #1" in run_after(opened, {"net.py": FIXED}).stdout
    assert "Opened #2" in run_after(opened, {"net.py": FAULTY}).stdout
    assert [pull["state"] for pull in github.pulls] == ["closed", "open"]


def test_it_proposes_nothing_for_its_own_branch_or_a_base_that_moved(opened, github):
    opened.switch_to("main")
    opened.push({"other.py": FAULTY})
    assert (opened.publish().exit_code, github.writes) == (1, [])
    opened.switch_to(BRANCH)
    opened.on_schedule(BRANCH)
    assert "bot's own" in opened.run().stdout and github.writes == []


def test_two_runs_that_race_share_one_pull_request(actions, github, monkeypatch):
    actions.push({"net.py": FAULTY})
    actions.on_schedule()
    monkeypatch.setenv("GITHUB_EVENT_NAME", "workflow_dispatch")
    github.before("POST", "/pulls", lambda: github.open_pull(BRANCH))
    assert actions.run().exit_code == 0
    [pull] = github.pulls
    assert "raw-variable" in pull["body"]


def test_a_repository_that_forbids_it_gets_githubs_reason_and_the_next_run_recovers(actions, github):
    actions.push({"net.py": FAULTY})
    actions.on_schedule()
    github.before("POST", "/pulls", Reply(403, "GitHub Actions is not permitted to create or approve pull requests."))
    result = actions.run()
    assert result.exit_code == 2 and "not permitted to create" in result.stderr
    assert "Opened #1" in actions.publish().stdout
