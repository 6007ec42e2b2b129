"""`--format markdown`, as GitHub's own parser reads it."""

import html
import re

import cmarkgfm
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.actions import notebook
from reports.outcomes import failed_verification
from savemend.engine.settings import Options
from savemend_verifier.results import Check, Run, Runtime, Save, Verification
from savemend_workflows import commands
from savemend_workflows.job import Job
from savemend_workflows.reports import markdown
from savemend_workflows.reports.markdown_text import code, prose
from workspace import FAULTY

BY_HAND = FAULTY.replace("self.gain = tf.Variable(1.0)", "pass").replace("* self.gain", "* tf.Variable(1.0)")
PIECES = [*"`\\*_[]()<>!#&|~$@:-+=.1 a", "``", "<b>", "&lt;", "www.a.invalid", "https://a.invalid", "a@b.invalid"]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


def rendered(text):
    return cmarkgfm.github_flavored_markdown_to_html(text)


def seen(text):
    return html.unescape(re.sub("<[^>]*>", "", rendered(text)))


def sections(text):
    headline, *rest = re.split(r"\n### (.*)\n", text)
    return {"": headline, **dict(zip(rest[::2], rest[1::2], strict=True))}


def test_it_says_what_changed_why_and_what_is_left(workspace):
    for name, content in {"net.py": FAULTY, "book.ipynb": notebook(FAULTY), "hand.py": BY_HAND}.items():
        workspace.write(name, content)
    workspace.write("broken.py", FAULTY + "(")
    parts = sections(workspace.run("fix", "--format", "markdown").stdout)
    assert list(parts) == ["", "What changed", "Not verified", "Left to do", "Skipped files"]
    assert parts[""] == "**2 fixes, not verified.** 1 finding left to do. 1 file skipped.\n"
    assert "`raw-variable` at `book.ipynb:cell 1:6`, `net.py:6`" in parts["What changed"]
    assert "doesn't track" in parts["What changed"] and "**Safe fix:**" in parts["What changed"]
    assert "`hand.py:9`" in parts["Left to do"] and "No automatic fix" in parts["Left to do"]
    assert "`broken.py`" in parts["Skipped files"]


def test_it_says_what_was_verified_on_which_runtime_and_what_was_not(workspace):
    root = workspace.root.resolve()
    workspace.write("net.py", FAULTY)
    workspace.write("unused.py", FAULTY)
    outcome = commands.diff(Job([root], Options(), root))
    checks = (Check("variables", "passed"), Check("reload", "not-made", "no input was seen"))
    save = Save("Model.save", "keras", "m.keras", checks, root / "train.py", 3)
    run = Run("after", "passed", Runtime("2.22.0", "3.16.0", "CPU", False), 0, (save,), (), (), root / "log")
    outcome.verification = Verification(
        "fixed", (run,), (Check("old-files-load", "failed", "one is short", "m.keras"),)
    )
    outcome.exercised = dict(zip(outcome.fixed, (True, False), strict=True))
    parts = sections(markdown.render(outcome))
    assert "2 fixes, 1 verified and 1 not verified" in parts[""]
    for words in "**passed**, on TensorFlow 2.22.0, Keras 3.16.0, CPU", "passed variables", "old-files-load failed":
        assert words in parts["Verification"]
    assert "the fix at `unused.py:6`" in parts["Not verified"] and "no input was seen" in parts["Not verified"]


def test_withheld_fixes_are_not_called_changes(workspace):
    workspace.write("net.py", FAULTY)
    parts = sections(workspace.run("fix", "--format", "markdown", "--verify", "false").stdout)
    assert list(parts) == ["", "Fixes withheld", "Verification"] and "still-failing" in parts["Verification"]


def test_check_lists_findings_with_the_command_that_fixes_them(workspace):
    assert workspace.run("check", "--format", "markdown").stdout == "No findings.\n"
    workspace.write("net.py", FAULTY)
    assert "by `savemend fix`" in sections(workspace.run("check", "--format", "markdown").stdout)["Left to do"]


def test_a_bowler_scripts_edits_are_listed(workspace, tmp_path):
    workspace.write("net.py", "def old():\n    pass\n")
    script = tmp_path / "rename.py"
    script.write_text("from bowler import Query\nQuery('.').select_function('old').rename('new').write()\n")
    text = workspace.run("diff", "--format", "markdown", "--bowler", str(script)).stdout
    assert "1 fix (1 unsafe), not verified" in text and "`bowler` at `net.py:1`" in text


def test_users_code_stays_text_in_the_diff(workspace):
    name, comment = "`[a](b)` <i>_x_.py", "x[int] ``` </details> \x1b[31m"
    workspace.write(name, FAULTY.replace("learnt", f'{comment}\n        """\n````\n{"`" * 300}\n<h1>"""'))
    text = workspace.run("diff", "--format", "markdown").stdout
    assert f"{name}:6" in seen(text) and "# x[int] ``` </details> \\x1b[31m" in seen(text)
    assert "\x1b" not in text and rendered(text).count("<pre") == 1 and seen(text).rstrip().endswith("`" * 60)


def test_a_programs_error_stays_text(tmp_path):
    text = markdown.render(failed_verification(tmp_path, "<Dense name=a_b_c>\n# list[int] *x* &amp; \\[ `a`b`"))
    assert "save-failed: <Dense name=a_b_c> # list[int] *x* &amp; \\[ ab`" in seen(text).replace("`a`", "a")


@settings(max_examples=300)
@given(texts)
@example("1. a")
@example("`a``@b`")
@example("(`a`)@b `c` ")
def test_any_text_shows_as_itself(text):
    assert seen(f"at {code(text)}.") == f"at {text}.\n"
    page = rendered(f"- {prose(text)}")
    assert set(re.findall("<([^>]*)>", page)) <= {"ul", "/ul", "li", "/li", "code", "/code"} and page.count("<li>") == 1
    assert seen(prose(text)).replace("`", "").strip() == text.replace("`", "").strip()
    assert not re.search(r"@|#\d|\$", re.sub("<code>.*?</code>", "", page))


def test_a_very_long_run_of_backticks_does_not_end_a_code_span():
    assert re.fullmatch("<p><code>[^<]*</code></p>\n", rendered(code("`" * 1100 + " *a*")))
