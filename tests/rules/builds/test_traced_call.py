import json

LAYER = """
class Clip(keras.layers.Layer):
    def call(self, x):
        if tf.reduce_max(x) > 1:
            x = x / 2
        return x
"""


def test_a_decorated_call_is_not_converted(rule):
    rule.refuses("call-has-own-decorator", LAYER.replace("    def call", "    @tf.custom_gradient\n    def call"))


def test_a_compiled_call_stays_a_function(rule):
    rule.refuses(
        "call-must-stay-traced",
        """
        class Block(keras.layers.Layer):
            def __init__(self):
                super().__init__()
                self.dense = keras.layers.Dense(3)

            @tf.function(jit_compile=True)
            def call(self, x):
                return self.dense(x)
        """,
    )


def test_a_private_name_is_beyond_autograph(rule):
    rule.refuses("autograph-refuses-syntax", LAYER.replace("x / 2", "x / self.__scale"))


def test_a_timed_cell_keeps_no_source(rule):
    source = "%%time\nimport tensorflow as tf\nfrom tensorflow import keras\n" + LAYER
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": source}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}
    rule.refuses("autograph-lacks-source", {"main.ipynb": json.dumps(notebook, indent=1)})
