import textwrap

import pytest

from snippets import IMPORTS


def layer(build, call="return x", rest=""):
    build, call = (textwrap.indent(body, 8 * " ") for body in (build, call))
    methods = f"    def build(self, shape):\n{build}\n\n    def call(self, x):\n{call}\n"
    return f"class Block(keras.layers.Layer):\n{methods}\n{rest}"


def safeties(rule, code, **options):
    return [finding.fix and finding.fix.safety for finding in rule.findings(code, **options)]


IN_TURN = layer(
    """self.ups, self.downs = [], []
for _ in range(2):
    self.ups.append(tf.Variable(1.0))
    self.downs.append(tf.Variable(1.0))"""
)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        ("a = tf.Variable(1.0)\nb = tf.Variable(1.0)\nself.a, self.b = a, b", ["safe", "safe"]),
        ("a = tf.Variable(1.0)\nb = tf.Variable(1.0)\nself.b = b\nself.a = a", ["unsafe", "unsafe"]),
        ("self.w = {key: tf.Variable(1.0) for key in 'ba'}", ["unsafe"]),
        ("self.w = [tf.Variable(1.0) for _ in range(3)]", ["safe"]),
        ("self.w = []\nself.w.append(tf.Variable(1.0))\nself.b = self.add_weight(name='b')", ["unsafe"]),
        ("self.w = []\nself.w.append(tf.Variable(1.0))\nself.b = self.add_weight(trainable=False)", ["safe"]),
        ("self.b = self.add_weight(name='b')\nself.w = []\nself.w.append(tf.Variable(1.0))", ["safe"]),
        ("self.w = []\nfor _ in range(2):\n    self.w.insert(0, tf.Variable(1.0))", ["unsafe"]),
        ("self.w = [tf.Variable([1.0], shape=[None]), tf.Variable(1.0)]", [None, "unsafe"]),
        (
            "self.a = tf.Variable(1.0)\nself.b = tf.Variable(1.0)\nself._trainable_weights = [self.b, self.a]",
            ["unsafe"] * 2,
        ),
    ],
)
def test_a_fix_is_safe_only_if_the_weight_keeps_its_place(rule, build, expected):
    assert safeties(rule, layer(build)) == expected


def test_the_order_on_keras_2_matters_unless_the_pins_say_keras_3(rule):
    assert safeties(rule, IN_TURN, keras=3) == ["unsafe", "unsafe"]
    assert safeties(rule, {"main.py": IMPORTS + IN_TURN, "requirements.txt": "keras>=3.3"}) == ["safe", "safe"]


def test_a_dict_is_sorted_unless_it_is_walked_over(rule):
    build = 'self.w = {"q": tf.Variable(1.0), "k": tf.Variable(2.0)}'
    fixed = rule.fixed(layer(build, 'return x * self.w["q"]'))["main.py"]

    assert fixed.index('"k":') < fixed.index("2.0") < fixed.index('"q":')
    assert safeties(rule, layer(build, "return [x * w for w in self.w.values()]")) == ["unsafe", "unsafe"]


def test_a_later_item_of_a_list_takes_the_earlier_ones_along(rule):
    _, second = rule.findings(layer("self.w = [tf.Variable(1.0), tf.Variable(1.0)]"))

    assert sum("add_weight" in edit.text for edit in second.fix.edits) == 2


def test_a_name_does_not_take_another_weights_key(rule):
    fixed = rule.fixed(layer('self.a = self.add_weight(name="w")\nself.b = tf.Variable(1.0, name="w")'))["main.py"]

    assert fixed.count('name="w"') == 1


@pytest.mark.parametrize("made", ["2.0, trainable=False", "np.arange(shape[-1]), trainable=False", "3"])
def test_a_constant_is_reported_only_on_request_and_its_fix_is_unsafe(rule, made):
    code = layer(f"self.fixed = tf.Variable({made})", "return x * self.fixed")

    assert rule.findings(code, asked=False) == []
    assert rule.safety(code) == rule.safety(code, asked=False, keras=3) == "unsafe"


@pytest.mark.parametrize(
    ("made", "call", "rest"),
    [
        ("tf.random.normal([2])", "return x * self.state", ""),
        ("np.random.default_rng().normal(size=2)", "return x * self.state", ""),
        ("0.0", "return x * self.state.assign_add(1.0)", ""),
        ("0.0", "return x * self.state", "def anneal(model):\n    model.layers[0].state.assign(0.5)"),
    ],
)
def test_a_frozen_variable_that_is_random_or_changed_is_state(rule, made, call, rest):
    code = layer(f"self.state = tf.Variable({made}, trainable=False)", call, rest)

    assert rule.safety(code, asked=False) == "safe"


def test_on_keras_2_only_a_variable_that_it_misses_is_a_default_finding(rule):
    tracked = layer("self.gain = tf.Variable(1.0)")
    captured = layer("gain = tf.Variable(1.0)\nself.scale = lambda x: x * gain")

    assert rule.findings(tracked, keras=2, asked=False) == []
    assert rule.safety({"main.py": IMPORTS + tracked, "old.keras": b"PK"}, keras=2) == "safe"
    assert len(rule.findings(captured, keras=2, asked=False)) == 1


def test_a_use_that_opts_out_is_not_rewritten(rule):
    rule.refuses(
        "line-opts-out",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain.read_value()  # savemend: ignore
        """,
    )


def test_a_static_method_has_no_self_to_add_to(rule):
    rule.refuses(
        "variable-in-static-method",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = self.make()

            def call(self, x):
                return x * self.gain

            @staticmethod
            def make():
                return tf.Variable(1.0)
        """,
    )


def test_a_mixin_of_a_module_too_has_no_add_weight(rule):
    rule.refuses(
        "variable-in-shared-mixin",
        """
        class Gain:
            def build(self, shape):
                self.gain = tf.Variable(1.0)

        class Scale(Gain, keras.layers.Layer):
            pass

        class Plain(Gain, tf.Module):
            pass
        """,
    )


def test_a_variable_made_in_call_comes_too_late(rule):
    rule.refuses(
        "variable-made-after-build",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = None

            def call(self, x):
                if self.gain is None:
                    self.gain = tf.Variable(1.0)
                return x * self.gain
        """,
    )


def test_a_variable_made_before_the_base_is_ready_stays(rule):
    rule.refuses(
        "variable-before-super-init",
        """
        class Scale(keras.layers.Layer):
            def __init__(self):
                self.gain = tf.Variable(1.0)
                super().__init__()

            def call(self, x):
                return x * self.gain
        """,
    )


def test_a_layer_that_never_initialises_its_base_stays(rule):
    rule.refuses(
        "variable-without-super-init",
        """
        class Scale(keras.layers.Layer):
            def __init__(self):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain
        """,
    )


def test_a_variable_made_by_a_stored_function_stays(rule):
    rule.refuses(
        "variable-in-deferred-function",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                def reset():
                    self.gain = tf.Variable(1.0)

                self.reset = reset

            def call(self, x):
                return x * self.gain
        """,
    )


def test_an_overridden_add_weight_may_do_anything(rule):
    rule.refuses(
        "add-weight-is-overridden",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

            def add_weight(self, **kwargs):
                return tf.round(super().add_weight(**kwargs))
        """,
    )


def test_a_variable_that_is_only_computed_from_stays(rule):
    rule.refuses(
        "variable-is-not-kept",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0) * 2

            def call(self, x):
                return x * self.gain
        """,
    )


def test_a_stock_layers_kernel_is_not_doubled(rule):
    rule.refuses(
        "variable-replaces-stock-weight",
        """
        class Scale(keras.layers.Dense):
            def build(self, shape):
                super().build(shape)
                self.kernel = tf.Variable(tf.eye(3))

            def call(self, x):
                return x @ self.kernel
        """,
    )


def test_a_variable_that_is_replaced_later_stays(rule):
    rule.refuses(
        "variable-is-reassigned",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

            def freeze(self):
                self.gain = tf.constant(self.gain.numpy())
        """,
    )


def test_a_slash_that_code_looks_for_stays(rule):
    rule.refuses(
        "variable-is-found-by-name",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0, name="scale/gain")

            def call(self, x):
                return x * self.gain

        def gains(model):
            return [w for w in model.weights if "scale/gain" in w.name]
        """,
    )


def test_a_use_on_an_unknown_layer_cannot_be_rewritten(rule):
    rule.refuses(
        "variable-may-be-used-outside",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

        def report(model):
            return model.layers[1].gain.read_value()
        """,
    )


def test_a_property_that_lists_it_would_list_it_twice(rule):
    rule.refuses(
        "variable-listed-by-property",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

            @property
            def trainable_weights(self):
                return [*super().trainable_weights, self.gain]
        """,
    )


def test_a_variable_that_outside_code_replaces_stays(rule):
    rule.refuses(
        "variable-assigned-from-outside",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

        layer = Scale()
        layer.gain = tf.Variable(2.0)
        """,
    )


def test_a_variable_listed_as_frozen_by_hand_stays(rule):
    rule.refuses(
        "variable-listed-by-hand",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)
                self._non_trainable_weights.append(self.gain)

            def call(self, x):
                return x * self.gain
        """,
    )


def test_an_op_that_needs_the_variable_itself_keeps_it(rule):
    rule.refuses(
        "variable-passed-to-unknown",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                tf.compat.v1.assign(self.gain, 2.0)
                return x * self.gain
        """,
    )


def test_an_augmented_assignment_would_replace_the_weight(rule):
    rule.refuses(
        "variable-replaced-by-operator",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                self.gain *= 0.9
                return x * self.gain
        """,
    )


def test_an_optional_variable_tested_for_truth_stays(rule):
    rule.refuses(
        "variable-tested-for-truth",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0) if shape[-1] > 1 else None

            def call(self, x):
                return x * self.gain if self.gain else x
        """,
    )


def test_chained_assignments_need_a_variable(rule):
    rule.refuses(
        "variable-assign-result-used",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                self.gain.assign(1.0).assign_add(0.5)
                return x * self.gain
        """,
    )


def test_a_member_that_keras_3_lacks_keeps_the_variable(rule):
    rule.refuses(
        "variable-member-is-missing",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                print({self.gain.ref(): 1})
                return x * self.gain
        """,
    )


def test_hidden_arguments_cannot_be_carried_over(rule):
    rule.refuses(
        "variable-arguments-hidden",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0, **self.options)

            def call(self, x):
                return x * self.gain
        """,
    )


def test_an_open_shape_has_no_weight(rule):
    rule.refuses(
        "variable-has-odd-argument",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable([1.0], shape=[None])

            def call(self, x):
                return x * self.gain
        """,
    )


def test_a_complex_value_has_no_initializer(rule):
    rule.refuses(
        "variable-is-text-or-complex",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(np.exp(shape[-1] * 1j), dtype=tf.complex64)

            def call(self, x):
                return x * self.gain
        """,
    )


def test_a_named_sparse_read_has_no_rewrite(rule):
    rule.refuses(
        "variable-use-has-no-equivalent",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(tf.ones(3))

            def call(self, x):
                return x * self.gain.sparse_read([0], "first")
        """,
    )


def test_mixed_precision_needs_a_known_target(rule):
    rule.refuses(
        "variable-under-mixed-precision",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0)

            def call(self, x):
                return x * self.gain

        keras.mixed_precision.set_global_policy("mixed_float16")
        """,
    )


def test_a_constraint_that_may_be_absent_cannot_be_wrapped(rule):
    rule.refuses(
        "constraint-is-not-always-a-function",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain = tf.Variable(1.0, constraint=tf.nn.relu if shape[-1] > 1 else None)

            def call(self, x):
                return x * self.gain
        """,
    )


POLICY = """
class Policy(keras.Model):
    def __init__(self):
        super().__init__()
        self.log_std = tf.Variable(0.0)

    def call(self, x):
        return x * self.log_std

    def own(self):
        return [self.log_std]
"""


@pytest.mark.parametrize(
    "listing",
    [
        "policy.trainable_variables + [policy.log_std]",
        "[*policy.trainable_weights, policy.log_std]",
        "list(policy.trainable_variables)\ntrained.append(policy.log_std)",
    ],
)
def test_a_variable_that_is_trained_by_hand_would_be_updated_twice(rule, listing):
    program = f"policy = Policy()\ntrained = {listing}\noptimizer.apply_gradients(zip(gradients, trained))\n"
    rule.refuses("variable-added-to-weights", POLICY + program)


@pytest.mark.parametrize(
    "use",
    [
        "    def all(self, names):\n        return tf.stack([getattr(self, name) for name in names])",
        "floats = [v for v in load().get_layer('policy').own() if v.dtype.is_floating]",
        "found = [v for v in vars(Policy()).values() if isinstance(v, tf.Variable)]",
    ],
)
def test_a_use_that_may_be_of_the_variable_makes_the_fix_unsafe(rule, use):
    assert rule.safety(POLICY) == "safe"
    assert rule.safety(f"{POLICY}\n{use}\n") == "unsafe"
