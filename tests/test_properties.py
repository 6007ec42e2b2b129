"""What holds for any golden project, however it is saved."""

import ast
import json
import re
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from cases import CASES
from workspace import Workspace, files_in

REWRITES = st.sampled_from([case for case in CASES if case.changes])


def changed(files, change):
    return {name: change(data.decode()).encode() if name.endswith(".py") else data for name, data in files.items()}


def trees(files):
    return changed(files, lambda text: ast.dump(ast.parse(text)))


def fixed(case, files, *, by_patch=False):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "project")
        for name, data in files.items():
            workspace.write(name, data)
        result = workspace.run("diff" if by_patch else "fix", *case.spec["options"])
        if by_patch:
            workspace.git("apply", stdin=result.stdout_bytes)
        return workspace.files()


def with_alias(text, alias):
    return re.sub(r"(?<![\w.\"'])tf\b(?![\"'])", alias, text)


def shows_its_indentation(case):
    before, after = files_in(case.before), files_in(case.after)
    return all(b":\n " in before[name] for name in before if b"\n " in after[name])


def with_indent(text, unit):
    width = min((len(indent) for indent in re.findall(r"(?m)^( +)\S", text)), default=4)
    return re.sub(r"(?m)^ +", lambda match: unit * (len(match[0]) // width), text)


@given(REWRITES, st.sampled_from(["\r\n", "\r"]))
def test_fixing_commutes_with_line_ends(case, ending):
    def change(text):
        return text.replace("\n", ending)

    assert fixed(case, changed(files_in(case.before), change)) == changed(files_in(case.after), change)


@given(REWRITES.filter(shows_its_indentation), st.sampled_from(["\t", "  ", "   ", "        "]))
def test_fixing_commutes_with_indentation(case, unit):
    result = fixed(case, changed(files_in(case.before), lambda text: with_indent(text, unit)))
    # Lines wrap at other places, so the code is compared, and then the indentation.
    expected = changed(files_in(case.after), lambda text: with_indent(text, unit))
    assert trees(result) == trees(expected)
    assert changed(result, lambda text: re.sub(f"(?m)^({unit})+", "", text)) == changed(
        result, lambda text: re.sub(r"(?m)^[ \t]+", "", text)
    )


@given(REWRITES, st.from_regex(r"t[a-e][a-z_]{0,8}flow", fullmatch=True))
def test_fixing_commutes_with_the_import_alias(case, alias):
    def change(text):
        return with_alias(text, alias) if b" as tf" in files[text] else text

    before, after = files_in(case.before), files_in(case.after)
    files = {side[name].decode(): before[name] for side in (before, after) for name in before}
    assert trees(fixed(case, changed(before, change))) == trees(changed(after, change))


@given(REWRITES, st.randoms(use_true_random=False), st.booleans())
def test_git_apply_of_the_diff_equals_fix(case, random, keeps_last_break):
    def change(text):
        text = re.sub("\n", lambda _: random.choice(["\n", "\r\n"]), text)
        return text if keeps_last_break else text.rstrip()

    files = changed(files_in(case.before), change)
    assert fixed(case, files, by_patch=True) == fixed(case, files) != files


@given(REWRITES, st.data())
def test_a_script_cut_into_cells_gets_the_same_fix(case, data):
    files = files_in(case.before)
    lines = files.pop("main.py").decode().splitlines(keepends=True)
    body = ast.parse("".join(lines)).body
    starts = [min([s.lineno, *(d.lineno for d in getattr(s, "decorator_list", []))]) - 1 for s in body]
    cuts = sorted(data.draw(st.sets(st.sampled_from(starts))) | {0})
    sources = ["".join(lines[start:end]).strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
    files["main.ipynb"] = json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}).encode()

    result = fixed(case, files)
    result["main.py"] = "\n".join(cell["source"] for cell in json.loads(result.pop("main.ipynb"))["cells"]).encode()
    assert trees(result) == trees(files_in(case.after))
