import pytest


def test_a_layer_that_is_loaded_by_name_keeps_it(rule):
    rule.refuses(
        "layers-loaded-by-name",
        """
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, name="head/scores")])
        model.load_weights("pretrained.h5", by_name=True)
        """,
        keras=3,
    )


def test_a_layer_whose_name_is_a_key_into_a_file_keeps_it(rule):
    rule.refuses(
        "layer-name-is-a-key",
        """
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, use_bias=False, name="head/scores")])
        kernels = np.load("kernels.npz")
        for layer in model.layers:
            layer.set_weights([kernels[layer.name]])
        """,
        keras=3,
    )


def test_two_layers_do_not_get_one_name(rule):
    rule.refuses(
        "name-without-slash-taken",
        """
        keras.Sequential([keras.layers.Dense(2, name="head_scores"), keras.layers.Dense(2, name="head/scores")])
        """,
        keras=3,
    )


def test_a_name_that_may_be_split_keeps_its_slashes(rule):
    rule.refuses(
        "name-split-at-slashes",
        """
        head = keras.layers.Dense(2, name="head/scores")

        def stage_of(part):
            return part.name.split("/")[0]
        """,
        keras=3,
    )


@pytest.mark.parametrize(
    "use", ["print(f'building {prefix}')", "tf.name_scope(prefix)", "tf.nn.gelu(1.0, name=prefix)"]
)
def test_a_prefix_that_is_also_a_label_is_mended_where_it_is_made(rule, use):
    code = f"""
        prefix = "block/mlp"
        {use}
        keras.layers.Dense(4, name=f"{{prefix}}_fc1")
        """
    fixed = rule.fixed(code, keras=3, unsafe=True)["main.py"]
    assert 'prefix = "block_mlp"' in fixed and "replace" not in fixed


def test_a_prefix_with_a_division_in_it_is_mended_once(rule):
    code = """
        def mlp(i):
            prefix = f"block/{i // 2}"
            return keras.layers.Dense(4, name=f"{prefix}_fc1"), keras.layers.Dense(4, name=f"{prefix}_fc2")
        """
    fixed = rule.fixed(code, keras=3, unsafe=True)["main.py"]
    assert 'f"block/{i // 2}".replace("/", "_")' in fixed and fixed.count("replace") == 1


@pytest.mark.parametrize("name", ['prefix and f"{{prefix}}_fc"{}', 'f"{{prefix}}_fc"{} if prefix else None'])
def test_a_name_that_may_be_none_is_mended_only_where_it_is_a_string(rule, name):
    code = f"""
        def head(prefix=None):
            np.load("weights.npz")[prefix]
            return keras.layers.Dense(4, name={name.format("")})

        head("block/mlp")
        """
    assert name.format('.replace("/", "_")') in rule.fixed(code, keras=3, unsafe=True)["main.py"]
