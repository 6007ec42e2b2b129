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
