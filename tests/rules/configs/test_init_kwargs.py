CODE = """
class Block(keras.layers.Layer):
    def __init__({parameters}):
        {calling}
        self.size = size

keras.Sequential([Block(3)]).save("model.keras")
"""


def test_a_base_that_is_set_up_in_a_nested_function_is_left(rule):
    calling = "set_up = lambda: keras.layers.Layer.__init__(self)\n        set_up()"
    rule.refuses("base-init-not-called-plainly", CODE.format(parameters="self, size", calling=calling))


def test_positional_only_parameters_are_left(rule):
    rule.refuses("init-is-positional-only", CODE.format(parameters="self, size, /", calling="super().__init__()"))
