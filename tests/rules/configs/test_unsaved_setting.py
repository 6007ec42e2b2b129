PROGRAM = """
class Softmax(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.temperature = 1.0

    def call(self, x):
        return x / self.temperature

model = keras.Sequential([Softmax(name="soft")])
model.get_layer("soft").temperature = 0.25
model.save("model.keras")
"""


def test_it_is_reported_only_when_asked(rule):
    rule.refuses("setting-may-be-meant", PROGRAM)
    assert rule.findings(PROGRAM, asked=False) == []
