from snippets import failure

RAISED = failure("np.int", "AttributeError: module 'numpy' has no attribute 'int'.")


def test_it_waits_for_a_run(rule):
    assert rule.findings("kind = np.int", keras=3) == []


def test_a_shadowed_built_in(rule):
    rule.refuses("built-in-is-shadowed", "int = 3\nkind = np.int", keras=3, seen=RAISED)
