import pytest

from snippets import source


def test_a_layer_in_a_sequential_gets_no_second_input(rule):
    rule.refuses(
        "lambda-is-handed-on",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        keras.Sequential([keras.layers.Lambda(lambda t: t * w)])(x)
        """,
    )


def test_a_call_that_may_apply_another_layer_keeps_its_input(rule):
    rule.refuses(
        "call-may-apply-another-layer",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        gate = keras.layers.Lambda(lambda t: t * w) if input() else keras.layers.Dense(3)
        y = gate(x)
        """,
    )


def test_a_layer_that_is_not_seen_to_be_applied_stays(rule):
    rule.refuses(
        "lambda-is-never-applied",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        gate = keras.layers.Lambda(lambda t: t * w)
        """,
    )


def test_a_number_is_not_made_an_input(rule):
    rule.refuses(
        "capture-is-not-always-a-tensor",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        gain = w if input() else 2.0
        y = keras.layers.Lambda(lambda t: t * gain)(x)
        """,
    )


def test_a_helper_that_reads_the_tensor_is_not_rewritten(rule):
    rule.refuses(
        "tensor-is-read-by-a-helper",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def weigh(t):
            return t * w

        y = keras.layers.Lambda(lambda t: weigh(t) + 1)(x)
        """,
    )


def test_a_mask_does_not_become_a_list(rule):
    rule.refuses(
        "capturing-lambda-handles-a-mask",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t, mask=None: t * w * mask)(x)
        """,
    )


def test_hidden_options_may_hold_an_output_shape(rule):
    rule.refuses(
        "capturing-lambda-takes-a-splat",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def gate(**options):
            return keras.layers.Lambda(lambda t: t * w, **options)(x)
        """,
    )


def test_a_function_of_star_arguments_stays(rule):
    rule.refuses(
        "function-does-not-name-its-input",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda *given: given[0] * w)(x)
        """,
    )


def test_a_method_with_other_users_is_not_copied(rule):
    rule.refuses(
        "shared-closure-is-out-of-reach",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        class Builder:
            def weigh(self, t):
                return t * w

            def build(self):
                return keras.layers.Lambda(self.weigh)(x), self.weigh(x)

        Builder().build()
        """,
    )


def test_a_shared_lambda_is_not_copied_to_where_its_names_mean_other_things(rule):
    rule.refuses(
        "shared-closure-is-in-another-scope",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        gain = 2.0
        weigh = lambda t: t * w * gain
        direct = weigh(x)

        def build(gain):
            return keras.layers.Lambda(weigh)(x) + gain
        """,
    )


def test_a_function_that_assigns_the_tensor_stays(rule):
    rule.refuses(
        "capturing-function-assigns-outside",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def weigh(t):
            global w
            w = w * 2
            return t * w

        y = keras.layers.Lambda(weigh)(x)
        """,
    )


def test_a_tensor_that_comes_through_kwargs_stays(rule):
    rule.refuses(
        "tensor-comes-through-kwargs",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t, **given: t * given["w"], arguments={"w": w})(x)
        """,
    )


def test_a_maker_with_effects_does_not_run_on_each_call(rule):
    rule.refuses(
        "function-maker-has-effects",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def weigher(weights):
            gain = np.random.rand()
            return lambda t: t * weights * gain

        y = keras.layers.Lambda(weigher(w))(x)
        """,
    )


def test_arguments_that_others_use_keep_their_entries(rule):
    rule.refuses(
        "lambda-arguments-are-shared",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        given = {"w": w}
        y = keras.layers.Lambda(lambda t, w: t * w, arguments=given)(x)
        model = keras.Model([x, given["w"]], y)
        """,
    )


def test_an_unseen_output_shape_may_not_take_a_list(rule):
    rule.refuses(
        "output-shape-may-be-a-function",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def gate(shape):
            return keras.layers.Lambda(lambda t: t * w, output_shape=shape)(x)
        """,
    )


def test_a_tensor_that_has_no_name_at_the_call_stays(rule):
    rule.refuses(
        "tensor-is-out-of-reach",
        """
        x, w = keras.Input((3,)), keras.Input((3,))
        def make_weigh():
            gain = keras.layers.Dense(3)(w)
            return lambda t, gain=gain: t * gain

        weigh = make_weigh()
        y = keras.layers.Lambda(weigh)(x)
        """,
    )


def test_a_tensor_of_another_file_stays(rule):
    rule.refuses(
        "tensor-is-in-another-file",
        {
            "gates.py": source("""
                w = keras.Input((3,))

                def weigh(t, w=w):
                    return t * w
            """),
            "main.py": source("""
                from gates import weigh

                y = keras.layers.Lambda(weigh)(keras.Input((3,)))
            """),
        },
    )


def test_an_expression_that_would_crash_libcst_stays(rule):
    terms = " + ".join(["(" + " + ".join(["1"] * 40) + ")"] * 20)
    code = f"w = keras.Input((3,))\nkeras.layers.Lambda(lambda t: t * w * ({terms}))(keras.Input((3,)))"
    rule.refuses("expression-is-too-long", code)


def test_a_captured_tensor_may_be_called_mask(rule):
    code = """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t, mask: t * mask, arguments={"mask": w})(x)
        """
    assert rule.safety(code) == "safe"
    assert "Lambda(lambda inputs: inputs[0] * inputs[1])([x, w])" in rule.fixed(code)["main.py"]


def test_a_mask_that_the_function_did_without_changes_the_outputs(rule):
    code = """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t, mask: t if mask is None else t * mask, arguments={"mask": w})(x)
        """
    assert rule.safety(code) == "unsafe"


@pytest.mark.parametrize(("source", "safety"), [("x", "unsafe"), ("skip", "safe")])
def test_a_model_that_ran_keeps_the_order_of_its_layers(rule, source, safety):
    code = f"""
        x = keras.Input((3,))
        skip = keras.layers.Dense(3)(x)
        deep = keras.layers.Dense(3)({source})
        y = keras.layers.Lambda(lambda t, like: t[:, : like.shape[1]], arguments={{"like": skip}})(deep)
        """
    assert rule.safety(code) == safety


def test_another_branch_may_reorder_weights_that_the_project_loads(rule):
    code = """
        x = keras.Input((3,))
        gate = keras.layers.Dense(3)(x)
        model = keras.Model(x, keras.layers.Lambda(lambda t: t * gate)(keras.layers.Dense(3)(x)))
        """
    assert rule.safety(code) == "safe"
    assert rule.safety(code + 'model.load_weights("published.h5")') == "unsafe"


def test_a_tensor_given_for_its_shape_fails_only_at_a_save(rule):
    code = """
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t, like: t[:, : like.shape[1]], arguments={"like": w})(x)
        """
    assert rule.findings(code, asked=False) == []
    assert len(rule.findings(code + 'keras.Model([x, w], y).save("model.keras")', asked=False)) == 1


def test_graph_mode_lets_a_function_use_any_tensor(rule):
    code = """
        tf.compat.v1.disable_eager_execution()
        x, w = keras.Input((3,)), keras.Input((3,))
        y = keras.layers.Lambda(lambda t: t * w)(x)
        """
    assert rule.findings(code, asked=False) == []
    assert len(rule.findings(code, asked=False, keras=3)) == 1


def test_a_public_method_of_a_package_keeps_its_signature_unless_unsafe(rule):
    code = {
        "zoo/__init__.py": "",
        "zoo/agents.py": source("""
                class Agent:
                    def pick(self, values):
                        return values * self.action

                    def build(self):
                        self.action = keras.Input((3,))
                        return keras.layers.Lambda(self.pick)(keras.Input((3,)))
            """),
    }
    assert rule.safety(code) == "unsafe"
