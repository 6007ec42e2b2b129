"""Healthy saves pass, and lossy ones fail at the right line."""

import re

import pytest

from runtimes import RUNTIMES

pytestmark = pytest.mark.tensorflow
each_runtime = pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)


def not_passed(run):
    return {(save.target, check.name) for save in run.saves for check in save.checks if check.outcome != "passed"}


@each_runtime
def test_healthy_keras_models_pass_every_check(project, runtime):
    project.add_program("healthy_keras.py")
    run = project.run([project.use(runtime), "healthy_keras.py"])
    assert (run.status, run.problems) == ("passed", ())
    assert not_passed(run) == set()
    assert [(save.call, save.format, save.repeats) for save in run.saves] == [
        ("ModelCheckpoint", "weights-h5", 1),
        ("Model.save", "keras", 0),
        ("save_model", "h5", 0),
        ("Model.save", "keras", 0),
        ("Model.save", "keras", 0),
        ("Model.export", "saved-model", 0),
        ("Model.save_weights", "weights-h5", 0),
        ("CheckpointManager.save", "checkpoint", 2),
        ("Model.save", "keras", 0),
    ]
    assert run.runtime.keras.startswith(f"{runtime.keras}.")
    assert run.notes == ("training was cut short",)


@each_runtime
def test_healthy_modules_pass_and_do_not_notice(project, runtime):
    project.add_program("healthy_modules.py")
    run = project.run([project.use(runtime), "healthy_modules.py"], device="cpu")
    assert (run.status, run.problems, run.runtime.device) == ("passed", (), "CPU")
    assert len(run.saves) == 11
    assert not_passed(run) == {("dice", "batch-size"), ("thrown", "batch-size")}
    in_part = [save.target for save in run.saves for check in save.checks if "in part" in (check.reason or "")]
    assert in_part == ["counter", "thrown"]
    [note] = run.notes
    assert re.fullmatch(r"healthy_modules.py:\d+: the Dense layer .* \(Player.criticize\)\. .* no failure", note)
    assert {save.target for save in run.saves for check in save.checks if "noise" in (check.reason or "")} == {"thrown"}


@each_runtime
def test_lossy_saves_are_blamed_on_their_lines(project, runtime):
    program = project.add_program("lossy.py")
    expected = {
        "closure": ("weight-not-saved", "only a closure holds it (Gated.apply_gate)"),
        "class-body": ("untracked-resource", "class attribute Shared.hidden"),
        "global": ("weight-not-saved", "global variable 'offset'"),
        "writer": ("untracked-resource", "summary writer"),
        "config": ("outputs-differ", "Soften.temperature was 4.0 and came back as 1.0"),
        "argument": ("reload-failed", "factor"),
        "batch": ("batch-size-fixed", "works at 2, but fails at 4"),
        "second": ("outputs-differ", "a second time"),
        "branch": ("weight-not-saved", "only a closure holds it (Routed.for_large)"),
        "mode": ("weight-not-saved", "only a closure holds it (Routed.for_export)"),
        "limit": ("setting-not-saved", "Clip.limit was 50.0 and came back as 1000.0"),
        "array": ("outputs-differ", "Center.mean came back with other values"),
        "fresh": ("weight-not-saved", "made anew on every call"),
    }
    if runtime.keras == 3:
        expected["late"] = ("weight-not-restored", "they don't come back")
        expected["raw"] = ("weight-not-saved", "plain tf.Variable attribute (Gain.order)")
    else:
        expected["first"] = ("weight-not-saved", "lacks weights that a second save would hold")
        expected["default"] = ("weight-not-saved", "class attribute of the same name hides Hidden.dense")
    lines = program.read_text().splitlines()

    run = project.run([project.use(runtime), "lossy.py"])

    assert (run.status, run.exit_code) == ("failed", 0)
    assert {problem.path for problem in run.problems} == {program}
    blamed = {
        re.sub(".*# blame: ", "", lines[problem.line - 1]): problem
        for problem in run.problems
        if problem.kind != "save-failed"
    }
    assert blamed.keys() == expected.keys()
    for name, (kind, words) in expected.items():
        assert blamed[name].kind == kind
        assert words in blamed[name].message
    assert all(any(check.outcome == "failed" for check in save.checks) for save in run.saves)


@each_runtime
def test_weights_are_restored_into_a_newly_built_model(project, runtime):
    program = project.add_program("new_models.py")
    expected = {
        "drawn": ("state-not-saved", "the array Fourier.projection is no weight"),
        "array": ("state-not-saved", "the array Center.mean is no weight"),
        "annealed": ("state-not-saved", "Center.gain was 0.5 and came back as 1.0"),
        "adapted": ("state-not-saved", "what adapt() taught the TextVectorization layer"),
        "noisy-drawn": ("state-not-saved", "the array Noisy.shift is no weight"),
        "noisy-whole": ("outputs-differ", "Noisy.shift came back with other values"),
    }
    if runtime.keras == 3:
        expected["stack"] = ("weight-not-restored", "don't come back in a newly built model")
    lines = program.read_text().splitlines()

    run = project.run([project.use(runtime), "new_models.py"], device="cpu")

    assert run.exit_code == 0
    blamed = {re.sub(".*# blame: ", "", lines[problem.line - 1]): problem for problem in run.problems}
    assert {name: problem.kind for name, problem in blamed.items()} == {name: k for name, (k, _) in expected.items()}
    assert [name for name, (_, words) in expected.items() if words not in blamed[name].message] == []
    unchecked = ("locked-array", "sketch", "noisy-head-drawn")
    assert {target.partition(".")[0] for target, _ in not_passed(run)} == {*expected, *unchecked}
    remarks = {
        save.target.partition(".")[0]: check.reason
        for save in run.saves
        for check in save.checks
        if check.name in ("restore", "reload") and check.reason and check.outcome != "failed"
    }
    qualified = {
        "given": "was given the same one",
        "adapted-again": "the project's own loader",
        "plain": "nothing to call",
        "sketch": "a new model lacks the array Sketch.basis",
        "locked": "in the live model",
        "locked-array": "may depend on the array Locked.offset",
        "noisy": "only with custom_objects",
        "noisy-head": "only in part: some outputs draw noise",
        "noisy-head-drawn": "a new model lacks the array Fourier.projection",
        "placed-whole": "only with custom_objects",
    }
    assert remarks.keys() == qualified.keys()
    assert [name for name, words in qualified.items() if words not in remarks[name]] == []


def test_a_save_that_cannot_be_checked_is_inconclusive(project):
    main = project.write(
        "main.py",
        """
        import tensorflow as tf

        checkpoint = tf.train.Checkpoint(weight=tf.Variable(1.0))
        tf.function(lambda: checkpoint.write("traced"))()
        """,
    )
    verification = project.verify([project.use(RUNTIMES[0]), "main.py"])
    [problem] = verification.runs[0].problems
    assert (verification.verdict, problem.kind, problem.path, problem.line) == ("inconclusive", "not-checked", main, 4)
    assert "inside a tf.function" in problem.message


@each_runtime
def test_no_class_is_lent_that_the_projects_loader_lacks(project, runtime):
    project.write(
        "net.py",
        """
        from tensorflow import keras

        class Plain(keras.layers.Layer):
            def call(self, x):
                return 2 * x
        """,
    )
    project.write(
        "main.py",
        """
        from tensorflow import keras
        from net import Plain

        @keras.utils.register_keras_serializable()
        class Registered(keras.layers.Layer):
            def call(self, x):
                return 2 * x

        for name, layer in {"bare": Plain, "passed": Plain, "unseen": Registered, "imported": Registered}.items():
            keras.Sequential([keras.Input((2,)), keras.layers.Dense(2), layer()]).save(f"{name}.h5")
        """,
    )
    project.write("bare.py", "import net\nload_model('models/bare.h5')")
    project.write("passed.py", "import net\nOBJECTS = {'Plain': net.Plain}\nload_model('passed.h5', OBJECTS)")
    project.write("unseen.py", "load_model('unseen.h5')")
    project.write("imported.py", "import main\nload_model('imported.h5')")
    run = project.run([project.use(runtime), "main.py"])
    assert not_passed(run) == {("bare.h5", "reload"), ("unseen.h5", "reload")}
    assert [problem.cause for problem in run.problems] == ["unknown-object"] * 2
    assert "as bare.py:2 loads it" in run.problems[0].message


@pytest.mark.parametrize("runtime", [r for r in RUNTIMES if r.keras == 2], ids=lambda runtime: runtime.name)
def test_keras_2_saved_models_and_retrieval(project, runtime):
    program = project.add_program("keras2_only.py")
    run = project.run([project.use(runtime), "keras2_only.py"])
    [problem] = run.problems
    assert problem.kind == "save-failed"
    assert "# blame" in program.read_text().splitlines()[problem.line - 1]
    assert {target for target, _ in not_passed(run)} == {"with-metrics"}
    assert len(run.saves) == 6


def test_a_model_is_loaded_as_the_project_loads_it(project):
    runtime = RUNTIMES[0]
    project.write(
        "main.py",
        """
        import tensorflow as tf

        layers = tf.keras.layers
        model = tf.keras.Sequential([tf.keras.Input((2,)), layers.Dense(2), layers.Lambda(lambda x: -x)])
        model.save("loaded.keras")
        model.save("never-loaded.keras")
        model.save("weights-taken.keras")
        load = tf.keras.models.load_model
        load("loaded.keras", safe_mode=False)
        model.load_weights("weights-taken.keras")
        """,
    )
    run = project.run([project.use(runtime), "main.py"])
    assert not_passed(run) == {("never-loaded.keras", "reload")}
    assert [problem.kind for problem in run.problems] == ["reload-failed"]
