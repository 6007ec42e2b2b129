from savemend.evidence.values import Evidence, Failure, Seen, Spot
from snippets import failure

ROWS = Seen("list", items=(Seen("float"),))


def test_a_shared_helper_is_mended_at_the_caller_that_failed(rule):
    code = """
        def score(model, inputs):
            return model.predict(inputs)

        score(one, [[1.0, 2.0]])
        score(two, [left, right])
        """

    def seen(site):
        spots = (Spot(site("model.predict(inputs)"), {"inputs": ROWS}), Spot(site("score(one, [[1.0, 2.0]])"), {}))
        return Evidence(failures=(Failure("command-failed", "Unrecognized data type", spots),))

    fixed = rule.fixed(code, keras=3, seen=seen)["main.py"]
    assert "score(one, np.array([[1.0, 2.0]]))" in fixed
    assert fixed.count("np.array") == 1


def test_a_list_of_arrays_is_several_inputs(rule):
    seen = failure("model.fit(rows)", "Unrecognized data type", rows=Seen("list", items=(Seen("array"),)))
    assert rule.findings("model.fit(rows)", keras=3, seen=seen) == []


def test_a_variable_rate_is_left_alone(rule):
    code = "rate = tf.Variable(0.1)\nkeras.optimizers.SGD(rate)"
    seen = failure("keras.optimizers.SGD(rate)", "`learning_rate` should be float", rate=Seen("variable"))
    assert rule.findings(code, keras=3, seen=seen) == []
