RETRIEVER = """
        import tensorflow_recommenders as tfrs

        def metrics(tower):
            return tfrs.metrics.FactorizedTopK(tf.data.Dataset.range(9).batch(3).map(tower))

        class Retriever(tfrs.Model):
            def __init__(self):
                super().__init__()
                self.tower = keras.layers.Embedding(9, 4)
                self.task = tfrs.tasks.Retrieval(metrics=metrics(self.tower))
        """


def test_a_task_at_no_known_place_stays(rule):
    rule.refuses(
        "task-has-no-name",
        RETRIEVER
        + """
        class Ensemble(keras.Model):
            def __init__(self):
                super().__init__()
                self.members = [Retriever() for _ in range(2)]

        model = Ensemble()
        model.save("exported")
        """,
    )


def test_a_save_of_other_models_too_stays(rule):
    rule.refuses(
        "save-may-lack-the-task",
        RETRIEVER
        + """
        model = Retriever() if input() else keras.Sequential()
        model.save("exported")
        """,
    )


def test_a_metric_that_the_model_keeps_too_stays(rule):
    rule.refuses(
        "metric-has-another-holder",
        RETRIEVER
        + """
        class Keeper(tfrs.Model):
            def __init__(self):
                super().__init__()
                self.top = metrics(keras.layers.Embedding(9, 4))
                self.task = tfrs.tasks.Retrieval(metrics=self.top)

        model = Keeper()
        model.save("exported")
        """,
    )


def test_a_model_is_not_made_twice(rule):
    rule.refuses(
        "retrieval-model-has-no-name",
        RETRIEVER
        + """
        Retriever().save("exported")
        """,
    )


def test_a_save_on_a_condition_is_not_wrapped(rule):
    rule.refuses(
        "save-is-not-a-statement",
        RETRIEVER
        + """
        model = Retriever()
        input() and model.save("exported")
        """,
    )


def test_a_save_method_is_not_forced_on_subclasses(rule):
    rule.refuses(
        "callback-saves-several-classes",
        RETRIEVER
        + """
        class Ranker(Retriever):
            def __init__(self):
                super().__init__()
                self.task = tfrs.tasks.Ranking()

        model = Retriever()
        model.fit(data, callbacks=[keras.callbacks.ModelCheckpoint("exported")])
        """,
    )
