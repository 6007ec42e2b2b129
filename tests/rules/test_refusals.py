"""Every place that refuses a fix has a name of its own, and a test that reaches it."""

import ast
from collections import Counter
from pathlib import Path

import savemend


def first_arguments(folder, *callees):
    """Those of the calls of these functions or methods, where they are written out."""
    trees = (ast.parse(path.read_bytes()) for path in sorted(folder.rglob("*.py")))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [call.args[0] for call in calls if ast.unparse(call.func).rpartition(".")[2] in callees]


def test_each_refusal_has_its_own_name_and_a_test():
    raised = first_arguments(Path(savemend.__file__).parent, "NoFix", "declined")
    names = Counter(node.value for node in raised if isinstance(node, ast.Constant))
    tested = {ast.literal_eval(node) for node in first_arguments(Path(__file__).parent, "refuses")}

    assert len(raised) - names.total() == 1, "only `declined` may be given the name in a variable"
    assert [name for name, count in names.items() if count > 1] == []
    assert sorted(names.keys() - tested) == []
