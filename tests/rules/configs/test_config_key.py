def test_a_key_that_the_program_reads_stays(rule):
    rule.refuses(
        "key-read-elsewhere",
        """
        class Block(keras.layers.Layer):
            def __init__(self, **kwargs):
                super().__init__(**kwargs)

            def get_config(self):
                return {**super().get_config(), "version": 2}

        model = keras.Sequential([Block()])
        model.save("model.keras")
        print(model.layers[0].get_config()["version"])
        """,
    )
