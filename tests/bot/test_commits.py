"""`--mode commit`, and the summary comment."""

import html
import re

import cmarkgfm

from bot.actions import notebook
from bot.github_server import BOT, REPOSITORY, Reply
from workspace import FAULTY, FIXED


def offered_patch(text):
    [code] = re.findall(r"<code>(--- .*?)</code></pre>", cmarkgfm.github_flavored_markdown_to_html(text), re.DOTALL)
    return html.unescape(code).encode()


def test_one_commit_holds_every_fix_and_says_that_it_is_not_verified(actions, github):
    actions.project.write("tool é.py", FAULTY).chmod(0o755)
    latin = ("# coding: latin-1\n# é\n" + FAULTY).encode("latin-1")
    actions.open_pull_request({"net.py": FAULTY, "book.ipynb": notebook(FAULTY), "latin.py": latin})
    before = actions.head
    assert actions.run().exit_code == 0
    assert github.git("log", "--format=%P %an", "-1", "feature") == f"{before} github-actions[bot]\n"
    assert "Not verified" in github.git("log", "-1", "feature") and "4 fixes, not verified" in actions.comment
    assert github.git("diff", "--summary", before, "feature") == ""
    actions.switch_to("feature")
    assert actions.project.run("check").exit_code == 0
    assert (actions.project.root / "latin.py").read_bytes() == latin.replace(FAULTY.encode(), FIXED.encode())


def test_a_repeated_run_writes_nothing_but_a_missing_comment(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    actions.run()
    comment = actions.comment
    assert (actions.publish().exit_code, github.writes) == (0, [])
    github.comments.clear()
    assert (actions.publish().exit_code, actions.comment, len(github.writes)) == (0, comment, 1)


def test_it_never_reacts_to_its_own_commit(actions, github):
    actions.open_pull_request({"net.py": FAULTY, "other.py": FAULTY})
    actions.run("commit", "net.py")
    patch, report = (actions.artifact / "savemend.patch").read_text(), actions.manifest
    actions.switch_to("feature")
    actions.on_pull_request()
    prepared = actions.prepare("--verify", f"touch {actions.temp}/ran")
    assert "file=other.py" in prepared.stdout and not (actions.temp / "ran").exists()
    assert (actions.publish().exit_code, github.writes) == (0, [])

    (actions.artifact / "savemend.patch").write_text(patch.replace("net.py", "other.py"))
    actions.edit_manifest(lambda manifest: manifest.update(report, head=actions.head))
    assert (actions.publish().exit_code, github.writes) == (0, [])


def test_a_fix_that_was_reverted_is_not_pushed_again(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    actions.run()
    actions.switch_to("feature")
    actions.push({"net.py": "# Keep the variable.\n" + FAULTY})
    actions.on_pull_request()
    assert (actions.run().exit_code, github.tip("feature")) == (0, actions.head)
    assert "they were taken out" in actions.comment


def test_a_push_that_loses_a_race_overwrites_nothing(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.before("POST", "receive-pack", lambda: actions.push({"more.py": ""}))
    result = actions.run()
    assert result.exit_code == 1 and "has moved" in result.stdout
    assert (github.tip("feature"), github.comments) == (actions.head, [])


def test_a_commit_that_its_author_withdrew_is_not_brought_back(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.before("GET", "receive-pack", lambda: github.git("update-ref", "refs/heads/feature", "main"))
    assert (actions.run().exit_code, github.tip("feature")) == (1, github.tip("main"))


def test_a_protected_branch_gets_the_patch(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    hook = github.bare / "hooks/pre-receive"
    hook.parent.mkdir()
    hook.write_text("#!/bin/sh\necho GH006: Protected branch update failed\nexit 1\n")
    hook.chmod(0o755)
    result = actions.run()
    assert (result.exit_code, github.tip("feature")) == (0, actions.head) and "GH006" in result.stdout
    assert b"add_weight" in offered_patch(actions.comment)


def test_the_default_branch_is_never_pushed_to(actions, github):
    actions.push({"net.py": FAULTY})
    actions.pull = github.open_pull("main", base="release")
    actions.on_pull_request()
    assert (actions.run().exit_code, github.tip("main")) == (0, actions.head)
    assert "is the default branch" in actions.comment


def test_a_fork_gets_the_patch_in_the_summary_or_with_a_write_token_in_a_comment(actions, github):
    actions.open_pull_request({"net.py": FAULTY.replace("learnt", "``` </details>")}, from_fork=True)
    github.can_write = False
    for mode in "suggest", "commit":
        result = actions.run(mode)
        assert result.exit_code == 0 and "see the job's summary" in result.stdout
        patch = offered_patch(actions.summary.read_text())
    github.can_write = True
    actions.on_workflow_run()
    assert actions.publish().exit_code == 0 and github.tip("feature") is None
    assert offered_patch(actions.comment) == patch and f"{REPOSITORY}/actions/runs/5)" in actions.comment
    actions.project.git("apply", stdin=patch)
    assert actions.project.read("net.py") == FIXED.replace("learnt", "``` </details>")


def test_a_closed_pull_request_or_another_forks_is_left_alone(actions, github):
    actions.open_pull_request({"net.py": FAULTY}, from_fork=True)
    actions.pull["state"] = "closed"
    assert (actions.run().exit_code, github.writes) == (0, [])
    actions.pull["state"] = "open"
    actions.on_workflow_run(origin="CONTRIBUTOR/other")
    assert (actions.publish().exit_code, github.writes) == (0, [])


def test_a_clean_pull_request_gets_no_comment_and_an_old_one_is_updated(actions, github):
    actions.open_pull_request({"net.py": FIXED})
    assert (actions.run().exit_code, github.writes) == (0, [])
    for content, words in [(FAULTY + "(", "1 file skipped"), (FIXED, "No findings.")]:
        actions.push({"net.py": content})
        actions.on_pull_request()
        assert actions.run().exit_code == 0 and words in actions.comment


def test_its_comment_is_found_on_a_later_page_and_is_not_confused_with_a_copy(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    copy = "<!-- savemend:summary -->\nPasted by a person."
    for _ in range(230):
        github.add_comment(copy)
    kept, _ = (github.add_comment("<!-- savemend:summary -->\nOld.", BOT) for _ in range(2))
    assert actions.run().exit_code == 0
    assert [comment["body"] for comment in github.comments] == [copy] * 230 + [kept["body"]]
    assert "pushed" in kept["body"]


def test_with_a_personal_token_it_knows_its_comment_by_the_login(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.user = {"login": "OWNER", "type": "User"}
    other = github.add_comment("<!-- savemend:summary -->", BOT)
    actions.run()
    assert (actions.publish().exit_code, github.writes, len(github.comments)) == (0, [], 2)
    assert other["body"] == "<!-- savemend:summary -->"


def test_a_comment_that_was_just_deleted_is_written_anew(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.add_comment("<!-- savemend:summary -->", BOT)
    github.before("PATCH", "comments", github.comments.clear)
    assert actions.run().exit_code == 0 and "pushed" in actions.comment


def test_a_comment_that_github_rejects_is_not_sent_twice(actions, github):
    actions.open_pull_request({"net.py": FAULTY}, from_fork=True)
    github.before("POST", "comments", Reply(422, "Validation Failed"))
    result = actions.run()
    assert (result.exit_code, len(github.writes)) == (2, 1) and "422: Validation Failed" in result.stderr


def test_the_artifacts_text_stays_text_and_fits_a_comment(actions, github):
    text = "\n::add-mask::x <img src=x> [a](//example.invalid) @someone Fixes #1 <!-- savemend:summary --> \ud800"

    def flood(manifest):
        fix = manifest["report"]["fixes"][0]
        fix.update(rule=text, place=text, message=text, help=text)
        manifest["report"]["left"] = [fix | {"message": f"{number} {'é<' * 1500}"} for number in range(40)]

    actions.open_pull_request({"net.py": FAULTY})
    actions.prepare()
    actions.edit_manifest(flood)
    result = actions.publish()
    assert result.exit_code == 0 and "add-mask" not in result.output + github.git("log", "feature")
    outside_code = re.sub("<code>.*?</code>", "", cmarkgfm.github_flavored_markdown_to_html(actions.comment))
    assert not re.search("<img|<a |@someone|#1", outside_code)
    assert "40 findings left" in actions.comment and re.search(r"- and \d+ more", actions.comment)
