import pytest

HIDDEN = """
class Net(keras.{base}):
    {name} = None

    def __init__(self):
        super().__init__()
        self.{name} = keras.layers.Dense(2{frozen})
        {other}

{use}
"""


def hidden(base="Model", name="encoder", frozen="", other="", use=""):
    return HIDDEN.format(base=base, name=name, frozen=frozen, other=other, use=use)


def test_a_default_is_no_default_finding_on_keras_3(rule):
    assert rule.findings(hidden(), keras=3, asked=False) == []
    assert rule.safety(hidden(), keras=3) == "safe"


@pytest.mark.parametrize(
    ("base", "name", "safety"),
    [("Model", "encoder", "unsafe"), ("Model", "tower", "safe"), ("layers.Layer", "encoder", "safe")],
)
def test_a_layer_must_keep_its_place_in_the_files_that_held_it(rule, base, name, safety):
    assert rule.safety(hidden(base, name, use='Net().save_weights("net.weights.h5")')) == safety


def test_a_layers_first_weights_renumber_checkpoints(rule):
    use = 'keras.Sequential([Net()]).save_weights("runs/net")'

    assert rule.safety(hidden(use=use)) == "unsafe"
    assert rule.safety(hidden(use=use, other="self.head = keras.layers.Dense(1)")) == "safe"


def test_a_frozen_layer_may_have_lost_nothing(rule):
    assert rule.safety(hidden(frozen=", trainable=False")) == "unsafe"


def test_a_constant_in_the_class_body_is_reported_only_on_request(rule):
    code = "class Net(keras.Model):\n    scale = tf.Variable(2.0, trainable=False)"

    assert rule.findings(code, asked=False) == []
    assert rule.safety(code) == "unsafe"


def test_a_hidden_copy_of_a_model_may_be_a_target_network(rule):
    rule.refuses(
        "default-hides-a-copy",
        """
        class Net(keras.Model):
            target = None

            def __init__(self, online):
                super().__init__()
                self.target = keras.models.clone_model(online)
        """,
    )


def test_a_layer_used_before_the_base_is_ready_stays(rule):
    rule.refuses(
        "member-used-during-base-init",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

            def __init__(self):
                width = self.head.units
                super().__init__(name=f'net_{width}')
        """,
    )


def test_a_subclass_that_reads_it_early_keeps_it_in_place(rule):
    rule.refuses(
        "member-used-early-by-subclass",
        """
        class Net(keras.Model):
            head = None

            def build(self, shape):
                self.head = keras.layers.Dense(2)

        class Wide(Net):
            def __init__(self):
                self.head = None
                super().__init__()
        """,
    )


def test_a_mixins_init_may_never_run(rule):
    rule.refuses(
        "member-of-mixin",
        """
        class Head:
            head = keras.layers.Dense(2)

        class Net(keras.Model, Head):
            pass
        """,
    )


def test_a_layer_made_on_a_condition_stays(rule):
    rule.refuses(
        "member-not-plainly-set",
        """
        class Net(keras.Model):
            if tf.executing_eagerly():
                head = keras.layers.Dense(2)
        """,
    )


def test_a_field_of_a_dataclass_stays(rule):
    rule.refuses(
        "member-is-dataclass-field",
        """
        import dataclasses

        @dataclasses.dataclass
        class Net(keras.Model):
            head: object = keras.layers.Dense(2)
        """,
    )


def test_a_layer_reached_through_the_class_stays(rule):
    rule.refuses(
        "member-used-through-class",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

        print(Net.head.units)
        """,
    )


def test_a_subclass_with_its_own_value_would_lose_it(rule):
    rule.refuses(
        "member-has-rival",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

        class Wide(Net):
            head = keras.layers.Dense(8)
        """,
    )


def test_a_subclass_that_skips_init_would_lack_it(rule):
    rule.refuses(
        "subclass-skips-init",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

        class Bare(Net):
            def __init__(self):
                keras.Model.__init__(self)
        """,
    )


def test_a_layer_that_the_class_body_changes_stays(rule):
    rule.refuses(
        "member-used-by-class-body",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)
            head.trainable = False
        """,
    )


def test_a_setting_that_the_body_changes_is_ambiguous(rule):
    rule.refuses(
        "member-reads-ambiguous-name",
        """
        class Net(keras.Model):
            width = 2
            head = keras.layers.Dense(width)
            width = 8
        """,
    )


def test_a_global_that_init_shadows_cannot_be_read_there(rule):
    rule.refuses(
        "member-reads-shadowed-name",
        """
        width = 2

        class Net(keras.Model):
            head = keras.layers.Dense(width)

            def __init__(self, width):
                super().__init__()
        """,
    )


def test_a_global_that_changes_later_would_give_another_layer(rule):
    rule.refuses(
        "member-reads-rebound-name",
        """
        width = 2

        class Net(keras.Model):
            head = keras.layers.Dense(width)

        width = 8
        """,
    )


def test_an_init_with_no_named_self_gets_no_line(rule):
    rule.refuses(
        "init-has-no-self",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

            def __init__(*args):
                keras.Model.__init__(*args)
        """,
    )


def test_an_init_with_two_ways_to_its_base_gets_no_line(rule):
    rule.refuses(
        "super-init-is-conditional",
        """
        class Net(keras.Model):
            head = keras.layers.Dense(2)

            def __init__(self, name=None):
                if name:
                    super().__init__(name=name)
                else:
                    super().__init__()
        """,
    )


def test_a_generated_init_is_not_replaced(rule):
    rule.refuses(
        "init-written-by-decorator",
        """
        import attrs

        @attrs.define
        class Net(keras.Model):
            head = keras.layers.Dense(2)
        """,
    )


def test_a_new_init_would_hide_a_stock_layers_parameters(rule):
    rule.refuses(
        "new-init-hides-parameters",
        """
        class Net(keras.layers.Dense):
            head = keras.layers.Dense(2)

        Net(4)
        """,
    )


def test_a_computed_default_is_not_repeated(rule):
    rule.refuses(
        "base-signature-not-repeatable",
        """
        class Base(keras.Model):
            def __init__(self, activation=tf.nn.relu):
                super().__init__()

        class Net(Base):
            head = keras.layers.Dense(2)
        """,
    )
