"""The ways to start a program that saves, and to end it early."""

import shlex
import sys

import pytest

from runtimes import RUNTIMES
from savemend_verifier import mirror
from savemend_verifier.errors import CannotVerify
from savemend_verifier.request import ModelFactory

pytestmark = pytest.mark.tensorflow
each_runtime = pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)

LIBRARY = """
import tensorflow as tf

FACTOR = 1.0


class Scale(tf.keras.layers.Layer):
    def call(self, inputs):
        return inputs * FACTOR


def make(*more):
    return tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(2), Scale(), *more])
"""


@each_runtime
def test_earlier_models_survive_and_later_loads_follow(project, runtime):
    project.add_program("absolute_paths.py")
    for folder in (project.outside, project.root / "models"):
        for name in ("model.keras", "export/saved_model.pb", "export/variables/variables.index", "steps/ckpt-7.index"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("earlier")
        (folder / "steps/checkpoint").write_text(
            'model_checkpoint_path: "ckpt-7"\nall_model_checkpoint_paths: "ckpt-7"\n'
            "all_model_checkpoint_timestamps: 2.0\nlast_preserved_timestamp: 1.0\n"
        )
    (project.root / "models/model.keras").write_bytes(b"x" * (mirror.LARGE_FILE_BYTES + 1))
    # Spelt so that the command line itself is not pointed at the mirror.
    inside = project.outside / "../project/models"
    run = project.run([project.use(runtime), "absolute_paths.py", project.outside, inside])
    assert (run.status, run.problems) == ("passed", ()), run.log.read_text()


@each_runtime
def test_tensorflow_reads_back_what_it_wrote_elsewhere(project, runtime):
    project.add_program("data_elsewhere.py")
    for name in ("texts/good/0.txt", "old/deep/notes.txt", "lines.txt"):
        project.write(f"../outside/{name}", "earlier")
    run = project.run([project.use(runtime), "data_elsewhere.py", project.outside])
    assert (run.status, run.problems, run.denied_writes) == ("passed", (), ()), run.log.read_text()


def test_saves_are_seen_in_a_child_process_under_pytest(project):
    runtime = RUNTIMES[0]
    project.write("library.py", LIBRARY)
    test = project.write(
        "test_model.py",
        """
        import library
        import tensorflow as tf


        class Negate(tf.keras.layers.Layer):
            def call(self, inputs):
                return -inputs


        def test_save(tmp_path):
            library.FACTOR = 3.0
            library.make(Negate()).save(tmp_path / "model.keras")
        """,
    )
    if runtime.python != sys.executable:
        pytest.skip("this runtime has no pytest")
    project.write("main.py", "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'pytest'], check=True)\n")
    run = project.run([project.use(runtime), "main.py"])
    [save] = run.saves
    assert (run.status, save.path, save.line) == ("passed", test, 12)
    assert {check.name: check.outcome for check in save.checks} == dict.fromkeys(
        ["save", "variables", "reload"], "passed"
    )


@each_runtime
def test_a_factory_is_saved_in_each_format(project, runtime):
    library = project.write("src/zoo/models.py", LIBRARY)
    run = project.run(ModelFactory(("zoo.models:make",), project.use(runtime)))
    formats = {"keras", "h5", "weights-h5", "saved-model"} | ({"checkpoint"} if runtime.keras == 2 else set())
    assert run.status == "passed"
    assert {save.format for save in run.saves} == formats
    assert {check.outcome for save in run.saves for check in save.checks} == {"passed"}
    assert {save.path for save in run.saves} == {library}


@pytest.mark.parametrize(
    ("reference", "cause"),
    [("zoo.absent:make", "no module 'zoo.absent'"), ("zoo:absent", "has no 'absent'"), ("zoo:needy", "without arg")],
)
def test_a_bad_factory_is_refused(project, reference, cause):
    project.write("zoo/__init__.py", "def needy(width): pass")
    with pytest.raises(CannotVerify, match=cause):
        project.verify(ModelFactory((reference,), project.use(RUNTIMES[0])))


def test_stop_after_save_ends_a_loop(project):
    project.write(
        "main.py",
        """
        import tensorflow as tf

        model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(2)])
        while True:
            model.save_weights("loop.weights.h5")
        """,
    )
    run = project.run(f"{shlex.quote(project.use(RUNTIMES[0]))} main.py; echo went on", stop_after_save=True)
    assert (run.status, run.exit_code, len(run.saves), run.saves[0].repeats) == ("passed", None, 1, 0)
    assert "went on" not in run.log.read_text()


def test_a_failure_after_cut_training_is_inconclusive(project):
    project.write(
        "main.py",
        """
        import tensorflow as tf

        model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
        model.compile("sgd", "mse")
        model.fit(tf.ones((4, 1)), tf.ones((4, 1)), batch_size=1, epochs=3, verbose=0)
        assert model.optimizer.iterations.numpy() == 12
        model.save_weights("model.weights.h5")
        """,
    )
    command = [project.use(RUNTIMES[0]), "main.py"]
    cut = project.run(command)
    assert (cut.status, cut.problems[0].line) == ("inconclusive", 6)
    assert "--full-training" in cut.notes[0]
    full = project.run(command, full_training=True)
    assert (full.status, full.notes) == ("passed", ())
