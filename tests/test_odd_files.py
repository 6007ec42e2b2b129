"""Files as people save them give the same result as a clean one, in their own conventions."""

import codecs
import stat

import pytest

from workspace import FAULTY, FIXED


def mixed_line_ends(text):
    head, _, rest = text.partition("class")
    return (head + "class" + rest.replace("\n", "\r\n")).encode()


CONVENTIONS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed-line-ends": mixed_line_ends,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "latin-1": lambda text: f"# -*- coding: latin-1 -*-\n# déjà vu\n{text}".replace("learnt", "é").encode("latin-1"),
    "cp932": lambda text: b"# coding: cp932\n# \x87\x90 \x95\x5c\n" + text.encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "form-feed": lambda text: text.replace("\nclass", "\f\nclass").encode(),
    "separators-in-a-string": lambda text: f'"""a\u2028b\x1cc\x85d"""\n{text}'.encode(),
    "non-ascii-before-the-edit": lambda text: text.replace("self.gain = ", "self.größe = self.gain = ").encode(),
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_convention_is_kept_by_fix_and_by_the_patch(workspace, convention):
    saved = CONVENTIONS[convention]
    expected = saved(FIXED).replace(
        b'name="gain"', 'name="größe"'.encode() if "ascii" in convention else b'name="gain"'
    )
    path = workspace.write("net.py", saved(FAULTY))
    patch = workspace.run("diff").stdout_bytes
    assert workspace.run("fix").exit_code == 0
    assert path.read_bytes() == expected
    path.write_bytes(saved(FAULTY))
    workspace.git("apply", stdin=patch)
    assert path.read_bytes() == expected


def test_columns_count_characters(workspace):
    workspace.write("net.py", FAULTY.replace("self.gain = ", "é = '猫'; self.gain = "))
    assert workspace.report("check")["findings"][0]["column"] == 30


def test_two_space_indentation(workspace):
    workspace.write("net.py", FAULTY.replace("    ", "  ").replace("gain", "overall_gain"))
    workspace.run("fix")
    assert workspace.read("net.py") == FIXED.replace("    ", "  ").replace("gain", "overall_gain")


@pytest.mark.parametrize("name", ["my models/résumé net.py", 'a"b\\c.py', "tab\there.py", "-dash.py", "NET.PY"])
def test_odd_paths(workspace, name):
    workspace.write(name, FAULTY)
    assert workspace.found() == [name]
    workspace.git("apply", stdin=workspace.run("diff").stdout_bytes)
    assert workspace.read(name) == FIXED


def test_mode_survives(workspace):
    path = workspace.write("net.py", FAULTY)
    path.chmod(0o751)
    workspace.run("fix")
    assert (workspace.read("net.py"), stat.S_IMODE(path.stat().st_mode)) == (FIXED, 0o751)
