"""`--mode suggest`."""

import pytest

from bot.actions import notebook
from bot.github_server import Reply
from workspace import FAULTY, FIXED

GAP = "".join(f"    limit_{number} = {number}\n" for number in range(10))
# Its fix removes a line at the top of the class, and adds one far below.
SPREAD = f"""\
import tensorflow as tf


class Block(tf.keras.layers.Layer):
    norm = tf.keras.layers.LayerNormalization()
{GAP}
    def __init__(self):
        super().__init__()

    def call(self, inputs):
        scaled = inputs * self.limit_2
        shifted = scaled + self.limit_1
        return self.norm(shifted)
"""
SECOND = "\n\n" + FAULTY.partition("\n\n\n")[2]


def fixed(actions, name):
    actions.project.run("fix", name)
    return actions.project.read(name)


def test_accepting_the_suggestions_gives_what_fix_writes(actions, github):
    files = {"block.py": SPREAD + SECOND, "net.py": FAULTY.replace("learnt", "```")}
    actions.open_pull_request(files)
    assert actions.run("suggest").exit_code == 0
    assert (len(github.reviews), github.tip("feature")) == (1, actions.head)
    assert "suggested 3 fixes" in actions.comment and "git apply" not in actions.comment
    bodies = [comment["body"] for comment in github.review_comments]
    assert all("**Not verified:**" in body for body in bodies) and sum(" of 2:" in body for body in bodies) == 2
    assert [actions.with_suggestions(name) for name in files] == [fixed(actions, name) for name in files]


def test_a_fix_that_is_partly_outside_the_diff_is_offered_as_a_patch(actions, github):
    actions.push({"block.py": SPREAD.replace("tf.keras.layers.LayerNormalization()", "abs")})
    actions.open_pull_request({"block.py": SPREAD + "\n" * 9 + SECOND})
    assert actions.run("suggest").exit_code == 0
    assert actions.with_suggestions("block.py") == SPREAD + "\n" * 9 + "\n\n" + FIXED.partition("\n\n\n")[2]
    assert "suggested 1 of 2 fixes" in actions.comment and "+        self.norm =" in actions.comment


def test_fixes_that_share_lines_go_together_and_leave_the_others_free(actions, github):
    both = SPREAD.replace("    limit_5", "    dense = tf.keras.layers.Dense(2)\n    limit_5")
    both = both.replace("self.norm(shifted)", "self.dense(self.norm(shifted))")
    actions.push({"block.py": both.replace("super().__init__()", "pass").replace("layers.Dense(2)", "layers.Dense(3)")})
    actions.open_pull_request({"block.py": both + SECOND})
    assert actions.run("suggest").exit_code == 0 and "suggested 1 of 3 fixes" in actions.comment
    assert actions.with_suggestions("block.py") == both + "\n\n" + FIXED.partition("\n\n\n")[2]


def test_extents_that_do_not_match_the_patch_give_no_suggestion(actions, github):
    actions.open_pull_request({"block.py": SPREAD})
    actions.prepare()
    actions.edit_manifest(lambda manifest: manifest["extents"][0].pop())
    assert (actions.publish("suggest").exit_code, github.reviews) == (0, [])


def test_a_fix_across_two_hunks_is_not_suggested(actions, github):
    long = FAULTY.replace("1.0)  # learnt", "  # first\n" + "\n" * 12 + "            1.0  # last\n        )")
    actions.push({"net.py": long.replace("# first", "# 1").replace("# last", "# 2")})
    actions.open_pull_request({"net.py": long})
    assert actions.run("suggest").exit_code == 0
    assert "suggested 0 of 1 fix" in actions.comment and len(github.writes) == 1


def test_what_a_suggestion_cannot_reproduce_is_offered_as_a_download(actions, github):
    files = {
        "book.ipynb": notebook(FAULTY),
        "crlf.py": FAULTY.replace("\n", "\r\n").encode(),
        "latin.py": ("# coding: latin-1\n" + FAULTY.replace("learnt", "é")).encode("latin-1"),
        "unended.py": FAULTY.partition("\n\n    def call")[0],
        "large.py": FAULTY,
    }
    actions.open_pull_request(files)
    github.hidden_diffs.add("large.py")
    assert (actions.run("suggest").exit_code, github.reviews) == (0, [])
    assert "suggested 0 of 5" in actions.comment and "git apply savemend.patch" in actions.comment
    assert "```" not in actions.comment


def test_a_suggestion_is_made_once_even_when_its_lines_move(actions, github):
    actions.open_pull_request({"net.py": FAULTY + SECOND})
    for _ in range(120):
        github.add_review_comment({"body": "A remark.", "line": 1})
    actions.run("suggest")
    assert (actions.publish("suggest").exit_code, github.writes) == (0, [])
    actions.push({"net.py": "import os\n" + FAULTY + SECOND})
    actions.on_pull_request()
    assert (actions.run("suggest").exit_code, len(github.reviews), len(github.review_comments)) == (0, 1, 122)


def test_stale_suggestions_go_unless_someone_replied_and_outdated_ones_are_renewed(actions, github):
    actions.open_pull_request(dict.fromkeys(["a.py", "b.py", "c.py"], FAULTY))
    actions.run("suggest")
    _, answered, outdated = github.review_comments
    github.add_review_comment({"path": "b.py", "body": "Why?", "line": 6, "in_reply_to_id": answered["id"]})
    outdated["line"] = None
    actions.push({"a.py": FIXED, "b.py": FIXED})
    actions.on_pull_request()
    assert actions.run("suggest").exit_code == 0
    assert [(c["path"], c["line"]) for c in github.review_comments] == [("b.py", 6), ("b.py", 6), ("c.py", 6)]

    actions.run("suggest", "--verify", "false")
    assert [comment["path"] for comment in github.review_comments] == ["b.py", "b.py"]


def test_a_large_pull_request_gets_thirty_suggestions_and_the_patch(actions, github):
    actions.open_pull_request({f"data/{number}.txt": "x\n" for number in range(110)} | {"net.py": FAULTY + SECOND * 31})
    assert (actions.run("suggest").exit_code, len(github.review_comments)) == (0, 30)
    assert "suggested 30 of 32 fixes" in actions.comment and "git apply" in actions.comment


def test_a_review_that_github_rejects_becomes_the_patch(actions, github):
    actions.open_pull_request({"net.py": FAULTY})
    github.before("POST", "reviews", Reply(422, "Line could not be resolved"))
    result = actions.run("suggest")
    assert result.exit_code == 0 and "Line could not be resolved" in result.stdout
    assert [path.rpartition("/")[2] for _, path in github.writes] == ["reviews", "comments"]
    assert "```diff" in actions.comment


def test_a_fork_gets_suggestions_from_a_workflow_run(actions):
    actions.open_pull_request({"net.py": FAULTY}, from_fork=True)
    actions.prepare()
    actions.on_workflow_run()
    assert (actions.publish("suggest").exit_code, actions.with_suggestions("net.py")) == (0, FIXED)


@pytest.mark.parametrize(("exercised", "label"), [(True, "Verified, with"), (False, "did not exercise")])
def test_each_suggestion_says_whether_the_run_reached_it(actions, github, exercised, label):
    def verified(manifest):
        run = {"label": "after", "status": "passed", "runtime": None, "saves": [], "problems": []}
        manifest["report"]["verification"] = {"verdict": "fixed", "runs": [run], "comparisons": [], "gaps": []}
        manifest["report"]["fixes"][0]["exercised"] = exercised

    actions.open_pull_request({"net.py": FAULTY})
    actions.prepare()
    actions.edit_manifest(verified)
    actions.publish("suggest")
    assert label in github.review_comments[0]["body"]
    assert ("1 fix, verified" if exercised else "1 fix, not verified") in actions.comment
