INPUTS = """
ids = keras.Input((3,), dtype="int32")
words = keras.layers.Embedding(5, 2, mask_zero=True)(ids)
tags = keras.layers.Embedding(5, 2, mask_zero=True)(ids)
places = keras.layers.Embedding(3, 2)(ids)
"""


def test_a_list_that_is_made_elsewhere_cannot_be_judged(rule):
    rule.refuses("merge-is-out-of-sight", INPUTS + "def merge(parts):\n    return keras.layers.Add()(parts)")


def test_one_mask_cannot_stand_for_several(rule):
    rule.refuses("merge-has-several-masks", INPUTS + "x = keras.layers.Add()([words, tags, places])")


def test_a_subclass_would_get_another_automatic_name(rule):
    model = "keras.Model(ids, keras.layers.Add()([words, places])).get_layer('add')"
    rule.refuses("merge-is-picked-by-name", INPUTS + model)
