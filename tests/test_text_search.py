"""The shortcuts through text give the answers of the plain, slow ways."""

import ast
import re
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from savemend.analysis import name_text, substrings
from savemend.analysis.index import Index
from savemend.analysis.word_search import WordSearch
from savemend.sources.projects import Project
from savemend.sources.source import Source
from savemend.sources.walking import Patterns, is_valid_pattern
from workspace import FAULTY


def joined(*pieces, at_least=0, at_most=8):
    return st.lists(st.sampled_from(pieces), min_size=at_least, max_size=at_most).map("".join)


# The long piece carries a match past the first vector of bytes.
TEXTS = joined("ab", "a", "é", "\ud83d", "🤗", "?", " ", "\n", "-" * 61)
PARTS = joined("ab", "a", "é", "?", " ", at_least=1, at_most=2)
PLACES = st.integers(0, 200)


@given(TEXTS, PARTS, PLACES, PLACES)
def test_find_is_that_of_str(text, part, start, length):
    assert substrings.find(text, part, start, start + length) == text.find(part, start, start + length)


@given(TEXTS)
def test_matches_are_those_of_re(text):
    pattern = re.compile(r"a(?<!ba)\w* ?a?")
    assert [m.span() for m in substrings.matches(pattern, "a", text)] == [m.span() for m in pattern.finditer(text)]


@given(st.lists(TEXTS, max_size=4), PARTS, st.sampled_from(["a", "ab", "aé"]))
def test_searches_of_many_texts(texts, part, word):
    by_path = {Path(f"{number}.py"): text for number, text in enumerate(texts)}
    search = WordSearch(by_path)
    assert search.containing(part) == [path for path, text in by_path.items() if part in text]
    assert search.mentioning(word) == [path for path, text in by_path.items() if re.search(rf"\b{word}\b", text)]


@given(st.lists(TEXTS, max_size=4), PARTS, PARTS)
def test_long_strings_that_start_alike(texts, first, second):
    start = "long_start_"
    by_path = {Path(f"{number}.py"): text.replace("a", start, 1) for number, text in enumerate(texts)}
    search = WordSearch(by_path)
    for part in start + first, start + second, first + start:
        assert search.containing(part) == [path for path, text in by_path.items() if part in text]


@given(
    st.lists(joined("ab", "c", "*", "**", "/", "?", "[ac]", "!", "\\", ".", " ", "#", at_most=4), max_size=3),
    st.lists(st.sampled_from(["ab", "c", "a", "ab.c", "abc"]), min_size=1, max_size=3).map("/".join),
    st.booleans(),
)
def test_ignore_patterns_agree_with_pathspec(lines, path, is_folder):
    lines = list(filter(is_valid_pattern, lines))
    expected = GitIgnoreSpec.from_lines(lines).check_file(path + "/" * is_folder).include
    assert Patterns.of(Path("/top"), lines).verdict(f"/top/{path}", is_folder) == expected


def index_of(workspace, code):
    workspace.write("user.py", code)
    return Index(Project(workspace.root)), workspace.root / "user.py"


@pytest.mark.parametrize(
    ("code", "is_read"),
    [
        ("from net import Block\n__all__ = ['Block']\n", False),
        ("from net import (\n    Other,\n    Block,\n)\n", False),
        ("# Copied from net.Block\nclass Block:\n    def Block(self): ...\n", False),
        ("from net import Block as B\n", True),
        ("from net import (\n    Block\n    as B,\n)\n", True),
        ("from net import Block; Block()\n", True),
        ("from net import (Block)\nstack(\n    Block,\n)\n", True),
        ("from net import *\nBlock\n", True),
        ("import net\nx = '#', net.Block\n", True),
        ('x = f"""\n# {Block}"""\n', True),
        ('x = """\n#""", Block\n', True),
        ("class Heir(Block): ...\n", True),
        ('"""As in Block(...)."""\nx = 1  # not "a" Block\n', False),
        ('x = "#"; y = \'"\'; Block; z = "#"\n', True),
        ('x = f"{d["a"]} {Block}"\n', True),
        ("import os\nimport tensorflow as tf\ntf.keras.layers.Block()\n", False),
        ("import os\nimport tensorflow as tf\ndef make(tf): tf.Block()\n", True),
        ("import os\nimport tensorflow as tf\nself.tf.Block(), tf.keras.Block\n", True),
        ("import os\nimport net as tf\ntf.Block()\n", True),
        ("# Copied from net.Block\ndef Block(): pass\nBlock()\n", False),
        ("import net\ndef Block(): ...\nmake = (net.\n    Block)\n", True),
        ("import os\ndef Block(): ...\nfrom net import *\nBlock()\n", True),
        ("import os\ndef Block(): ...\nif new:\n    Block = pick()\nBlock()\n", True),
    ],
)
def test_only_a_file_that_may_read_a_name_is_parsed_for_it(workspace, code, is_read):
    assert name_text.may_read(*index_of(workspace, code), "Block") == is_read


QUOTED = st.tuples(
    st.sampled_from(["", "r", "f", "rf"]),
    st.sampled_from(["'", '"', "'''", '"""']),
    joined("Block()", "{Block()}", "'", '"', "\\", "#", "\n", " ", at_most=3),
).map(lambda parts: "{0}{1}{2}{1}".format(*parts))


@settings(max_examples=500)
@given(st.lists(QUOTED | st.sampled_from(["Block()", "net.Block()", "# '\n0", '# """\n0']), min_size=1, max_size=4))
def test_no_string_or_comment_hides_a_call(items):
    code = f"[{', '.join(items)}]\n"
    try:
        with warnings.catch_warnings(action="ignore"):
            is_called = any(isinstance(node, ast.Call) for node in ast.walk(ast.parse(code)))
    except SyntaxError:
        return
    path = Path("/top/user.py")
    index = Index(Project(path.parent)).updated({path: Source(path, code.encode())})
    assert not is_called or (
        name_text.may_read(index, path, "Block") and name_text.may_call_class(index, path, "Block")
    )


@pytest.mark.parametrize(
    ("code", "is_mentioned", "is_set"),
    [
        ("class Heir(Base):\n    size = 1\n", True, True),
        ("class Heir(Base):\n    def grow(self):\n        self.size.append(1)\n", True, True),
        ("class Heir(Base):\n    def grow(self):\n        self.size()\n", True, False),
        ("def make():\n    class Heir(Base):\n        def size(self): ...\n", True, True),
        ('class Heir(Base):\n    """\ndef example():\n    """\n    size = 1\n', True, True),
        ("class Heir(Base):\n    sizes = 1\nclass Other:\n    size = 1\ndef size(): ...\n", False, False),
    ],
)
def test_only_a_subclass_that_may_have_a_name_is_parsed_for_it(code, is_mentioned, is_set):
    assert name_text.may_be_in_class(code, "size", {"Heir"}, counts_calls=True) == is_mentioned
    assert name_text.may_be_in_class(code, "size", {"Heir"}, counts_calls=False) == is_set


@pytest.mark.parametrize(
    ("more", "may_call"),
    [
        ("Block()\n", False),
        ("net.Block()\n", True),
        ("def make():\n    from net import Block\n    return Block()\n", True),
        ("from net import Block as Theirs\n", True),
        ("from net import *\nBlock()\n", True),
        ("Block = net.Block\nBlock()\n", True),
    ],
)
def test_a_namesake_class_hides_no_call_of_the_other(workspace, more, may_call):
    index, path = index_of(workspace, f"import net\nclass Block(Layer): pass\n{more}")
    assert name_text.may_call_class(index, path, "Block") == may_call


@pytest.mark.parametrize(("megabytes", "searched"), [(1, ["net.py", "other.py"]), (9, ["net.py"])])
def test_only_a_large_project_passes_over_other_frameworks(workspace, megabytes, searched):
    workspace.write("net.py", FAULTY)
    workspace.write("other.py", "import os\nimport torch\n" + "#" * (megabytes << 20))
    fresh, used = Index(Project(workspace.root)), Index(Project(workspace.root))
    used.source(workspace.root / "other.py")
    assert [path.name for path, _ in fresh.texts] == [path.name for path, _ in used.texts] == searched


def test_a_lone_surrogate_in_a_file_stops_no_search(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("odd.py", "# coding: unicode_escape\nx = '\\ud83d'\n")
    assert workspace.found("net.py") == ["net.py"]
