def test_a_library_that_is_built_on_keras_2_is_not_ported(rule):
    rule.refuses("tied-to-keras-2", "import tensorflow_recommenders as tfrs", keras=3)
