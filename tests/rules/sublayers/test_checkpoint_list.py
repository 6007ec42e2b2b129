NET = """
class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.blocks = []
        for _ in range(2):
            self.blocks.append(keras.layers.Dense(2))

    def call(self, rows):
        return self.blocks[0](rows)
"""
SAVE = "\ntf.train.Checkpoint(net=Net()).save('run')\n"


def test_the_list_is_held_once_it_is_full(rule):
    fixed = rule.fixed(NET + SAVE, keras=3, unsafe=True)["main.py"]
    assert "Dense(2))\n        self.blocks_checkpoint = " in fixed


def test_a_model_that_is_in_no_checkpoint_has_no_finding(rule):
    assert rule.findings(NET + "\nNet().save_weights('w.weights.h5')\ntf.train.Checkpoint(step=step)", keras=3) == []


def test_a_list_that_grows_later(rule):
    grow = "\n    def grow(self):\n        self.blocks.append(keras.layers.Dense(2))\n"
    rule.refuses("list-is-filled-elsewhere", NET + grow + SAVE, keras=3)
