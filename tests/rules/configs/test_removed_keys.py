"""Keys that a `get_config` takes out of its base's."""

import pytest

from snippets import Snippets

CLASSES = """
class Sum(keras.layers.Layer):
    def __init__(self, scale=1.0, **kwargs):
        super().__init__(**kwargs)
        self.scale = scale

    def get_config(self):
        return {**super().get_config(), "scale": self.scale}

@keras.utils.register_keras_serializable()
class Mean(Sum):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)

    def get_config(self):
        config = super().get_config()
        %s
        return config

"""
SAVED = 'keras.Sequential([Mean(scale=2.0)]).save("model.keras")'


@pytest.fixture
def rule(workspace):
    return Snippets("missing-config", workspace)


@pytest.mark.parametrize("removal", ['config.pop("scale")', 'del config["scale"]'])
def test_one_that_nothing_passes_is_not_missed(rule, removal):
    assert rule.findings(CLASSES % removal) == []


def test_one_that_is_passed_is_not_put_back(rule):
    rule.refuses("key-removed-on-purpose", CLASSES % 'config.pop("scale")' + SAVED)


@pytest.mark.parametrize(
    "change", ['del config["scale"]; config["scale"] = self.scale', 'config["scale"] = float(config.pop("scale"))']
)
def test_one_that_is_written_again_is_there(rule, change):
    assert rule.findings(CLASSES % change + SAVED) == []
