from snippets import Snippets, source


def test_keras_is_not_imported_before_its_version_is_chosen(workspace):
    main = source("""
        model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
        model.compile("sgd", quartic)
        model.save("model.keras")
        """)
    setup = 'import os\nfrom errors import quartic\nos.environ["TF_USE_LEGACY_KERAS"] = "1"\n'
    files = {"errors.py": "def quartic(wanted, found):\n    return (wanted - found) ** 4\n", "main.py": setup + main}
    Snippets("unregistered", workspace).refuses("import-would-precede-setup", files)
