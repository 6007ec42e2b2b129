CELL = """
class Cell(keras.layers.Layer):
    state_size = 1

    def get_initial_state(self, {}):
        return {}

    def call(self, inputs, states):
        return inputs, states
"""


def test_required_parameters_get_defaults(rule):
    fixed = rule.fixed(CELL.format("inputs, batch_size, dtype", "tf.zeros((batch_size, 1))"), keras=3)
    assert "(self, inputs=None, batch_size=None, dtype=None)" in fixed["main.py"]


def test_a_stock_cell_gets_the_batch_size_alone(rule):
    code = "keras.layers.GRUCell(2).get_initial_state(batch_size=4, dtype=tf.float32)"
    assert ".get_initial_state(batch_size=4)[0]" in rule.fixed(code, keras=3, unsafe=True)["main.py"]


def test_refusals(rule):
    rule.refuses("state-needs-inputs", CELL.format("inputs=None, batch_size=None", "inputs[:, :1]"), keras=3)
    rule.refuses("state-has-no-batch-size", "keras.layers.GRUCell(2).get_initial_state(inputs=make())", keras=3)
    stack = "keras.layers.StackedRNNCells(cells).get_initial_state(batch_size=4, dtype=kind)"
    rule.refuses("state-has-another-structure", stack, keras=3)
    rule.refuses("constants-are-gone", "keras.layers.RNN(cell)(rows, constants=[memory])", keras=3)
    rule.refuses("reset-to-given-states", "rnn = keras.layers.GRU(2)\nrnn.reset_states(start)", keras=3)
