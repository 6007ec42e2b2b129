SAVES = """
inputs = keras.Input((4,))
keras.Model(inputs, {}(inputs)).save("model.keras")
"""


def layer(parameters, *lines, base="keras.layers.Layer", config=""):
    body = "".join(f"\n        {line}" for line in lines)
    return f"""
class Block({base}):
    def __init__(self, {parameters}, **kwargs):
        super().__init__(**kwargs){body}

    def get_config(self):
        {config or "return super().get_config()"}
"""


def test_a_lambda_cannot_be_written(rule):
    rule.refuses("argument-cannot-be-written", layer("act", "self.act = act") + SAVES.format("Block(lambda x: x)"))


def test_a_config_with_several_returns_is_left(rule):
    config = "if self.built:\n            return super().get_config()\n        return dict(super().get_config())"
    code = layer("size", "self.size = size", config=config) + SAVES.format("Block(3)")
    rule.refuses("config-has-several-returns", code)


def test_a_model_that_is_only_taken_apart_is_not_stored(rule):
    code = layer("net", "self.cut = keras.Model(net.inputs, net.layers[0].output)")
    rule.refuses("argument-would-add-weights", code + SAVES.format("Block(keras.applications.VGG16())"))


def test_nor_is_an_unseen_argument_that_is_used_as_a_model(rule):
    code = layer("net", "self.first = net.layers[0]")
    rule.refuses("argument-would-add-weights", code + SAVES.format("Block(globals()['net'])"))


def test_a_second_hold_on_a_layer_is_unsafe(rule):
    code = layer("inner=None", "self.body = inner if inner is not None else keras.layers.Dense(1)")
    assert rule.safety(code + SAVES.format("Block(keras.layers.Dense(2))")) == "unsafe"


def test_an_unseen_object_is_unsafe_to_write(rule):
    code = layer("settings", "self.size = settings.hidden_size")
    assert rule.safety(code + SAVES.format("Block(globals()['settings'])")) == "unsafe"


def test_an_argument_is_not_stored_over_an_attribute_of_a_stock_layer(rule):
    code = layer("rank", "self.factor = 2 * rank", base="keras.layers.Conv1D")
    text = rule.fixed(code + SAVES.format("Block(3, filters=2, kernel_size=1)"))["main.py"]
    assert "self._rank_arg = rank" in text and "self.rank" not in text


def test_nor_under_a_name_that_the_class_probes_for(rule):
    code = layer("gain", "self.factor = 2 * gain", "self.is_set = hasattr(self, 'gain')")
    assert "self._gain_arg = gain" in rule.fixed(code + SAVES.format("Block(3)"))["main.py"]


MIXIN = """
class Rounded(keras.layers.Layer):
    def __init__(self, *args, steps=8, **kwargs):
        super().__init__(*args, **kwargs)
        self.steps = steps

    def get_config(self):
        return {**super().get_config(), "steps": self.steps}

class Block(%s):
    def __init__(self, units, activation=None, **kwargs):
        super().__init__(units=units, activation=activation, **kwargs)
"""


def test_what_passes_through_a_mixin_to_a_stock_layer_is_in_its_config(rule):
    assert rule.findings(MIXIN % "Rounded, keras.layers.Dense" + SAVES.format("Block(3, 'relu')")) == []


def test_a_mixin_behind_a_stock_layer_is_not_taken_for_the_next_base(rule):
    assert rule.findings(MIXIN % "keras.layers.Dense, Rounded" + SAVES.format("Block(3, 'relu')")) == []


def test_a_subclass_that_is_not_saved_here_must_take_the_new_key(rule):
    code = layer("size", "self.size = size") + SAVES.format("Block(3)")
    heir = "class Wide(Block):\n    def __init__(self, {0}**kwargs):\n        super().__init__(size={1}, **kwargs)\n"
    assert rule.safety(code + heir.format("", 9)) == "unsafe"
    assert rule.safety(code + heir.format("size, ", "size")) == "safe"


def test_older_files_need_not_have_a_new_optional_key(rule):
    code = layer("inner=None", "self.inner = inner") + SAVES.format("Block(keras.layers.Dense(2))")
    assert 'if "inner" in config:' in rule.fixed(code)["main.py"]


def test_a_name_that_the_constructor_makes_a_function_is_not_left_out(rule):
    lines = 'if activation == "squash":', "    activation = squash", "self.size, self._activation = size, activation"
    code = "def squash(x):\n    return x\n" + layer('size, activation="squash"', *lines) + SAVES.format("Block(1)")
    [finding] = rule.findings(code + "def make(size):\n    return Block(size, squash)\n")
    assert finding.fix is None and "activation" in finding.help
