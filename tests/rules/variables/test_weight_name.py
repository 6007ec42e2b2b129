TWINS = """
class Affine(keras.layers.Layer):
    def build(self, shape):
        {first} = self.add_weight(name="w")
        self.offset = self.add_weight(name="w")

tf.saved_model.save(Affine(), "served")
"""


def test_the_last_weight_keeps_the_name(rule):
    fixed = rule.fixed(TWINS.format(first="self.slope"))["main.py"]

    assert 'self.slope = self.add_weight(name="slope")' in fixed
    assert 'self.offset = self.add_weight(name="w")' in fixed


def test_renaming_a_weight_that_no_attribute_holds_is_unsafe(rule):
    assert rule.safety(TWINS.format(first="slope")) == "unsafe"


def test_a_weight_that_checkpoints_lacked_is_unsafe_where_they_are_written(rule):
    code = TWINS.format(first="self.w")

    assert rule.safety(code) == "safe"
    assert rule.safety(f'{code}tf.train.Checkpoint(layer=Affine()).save("runs/net")') == "unsafe"


def test_a_helper_cannot_tell_its_weights_apart(rule):
    rule.refuses(
        "weight-made-by-shared-helper",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                self.gain, self.offset = self.make(), self.make()

            def call(self, x):
                return x * self.gain

            def make(self):
                return self.add_weight(name="w")

        tf.saved_model.save(Scale(), "served")
        """,
    )


def test_a_while_loop_has_no_counter_for_a_name(rule):
    rule.refuses(
        "name-in-uncounted-loop",
        """
        class Scale(keras.layers.Layer):
            def build(self, shape):
                gain, size = 1.0, shape[-1]
                while size > 1:
                    self.gain = self.add_weight(name="gain")
                    size //= 2

            def call(self, x):
                return x * self.gain

        tf.saved_model.save(Scale(), "served")
        """,
    )


def test_a_new_name_is_unsafe_where_weights_are_picked_by_name(rule):
    code = TWINS.format(first="self.slope").replace('"w"', '"kernel"')

    assert rule.safety(f"{code}decayed = [w for w in Affine().weights if 'kernel' in w.name]") == "unsafe"
    assert rule.safety(f"{code}decayed = [w for w in Affine().weights if 'bias' in w.name]") == "safe"


def test_a_build_that_replaces_its_base_s_may_use_the_same_names(rule):
    code = """
        class Base(keras.layers.Layer):
            def build(self, shape):
                super().build(shape)
                self.gain = self.add_weight(name="gain")

        class Heir(Base):
            def build(self, shape):
                self.gain = self.add_weight(name="gain")

        tf.saved_model.save(Heir(), "served")
        """
    assert rule.findings(code) == []
