from snippets import source


def test_export_ignores_what_is_attached(rule):
    rule.refuses(
        "export-takes-only-layers",
        """
        sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s"], [1]), 0)

        class Net(keras.Model):
            def call(self, size):
                return sizes.lookup(size)

        model = Net()
        model.export("exported")
        """,
    )


def test_an_object_without_a_name_gets_nothing(rule):
    rule.refuses(
        "saved-object-has-no-name",
        """
        sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s"], [1]), 0)

        class Net(keras.Model):
            def call(self, size):
                return sizes.lookup(size)

        tf.saved_model.save(Net(), "exported")
        """,
    )


def test_a_table_of_another_function_cannot_be_attached(rule):
    rule.refuses(
        "resource-is-out-of-reach",
        """
        def make_serve():
            sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s"], [1]), 0)

            @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
            def serve(size):
                return sizes.lookup(size)

            return serve

        module = tf.Module()
        tf.saved_model.save(module, "exported", signatures=make_serve())
        """,
    )


def test_a_module_is_imported_only_by_a_proven_path(rule):
    rule.refuses(
        "module-is-not-imported",
        {
            "zoo/__init__.py": source("""
                from zoo.nets import Net
            """),
            "zoo/nets.py": source("""
                sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s"], [1]), 0)

                class Net(keras.Model):
                    def call(self, size):
                        return sizes.lookup(size)
            """),
            "api.py": source("""
                from zoo import Net
            """),
            "main.py": source("""
                from api import Net

                model = Net()
                tf.saved_model.save(model, "exported")
            """),
        },
    )


def test_an_attribute_that_the_program_sets_is_not_replaced(rule):
    code = """
        sizes = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["s"], [1]), 0)

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
        def serve(size):
            return sizes.lookup(size)

        module = tf.Module()
        module.sizes = tf.Variable([1, 2])
        tf.saved_model.save(module, "exported", signatures=serve)
        """
    assert "module.sizes_resource = sizes" in rule.fixed(code)["main.py"]
