"""What the one reader of saves and loads says of each call."""

import ast

import pytest

from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import Act
from savemend.project.index import Index
from savemend.sources.projects import Project
from snippets import source

ANY_MODEL = "H5 KERAS SAVED_MODEL"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("net.save('a.keras')", [("SAVE", "net", "KERAS")]),
        ("net.save('a', save_format='h5')", [("SAVE", "net", "H5")]),
        ("net.save(*given)", [("SAVE", "net", ANY_MODEL)]),
        ("keep = keras.models.save_model\nkeep(net, f'{folder}/a')", [("SAVE", "net", "SAVED_MODEL")]),
        ("keras.models.load_model(fetch('zoo', 'a.h5'))", [("LOAD", "", "H5")]),
        (
            "cli.add_argument('--path', default='a.h5')\nkeras.models.load_model(cli.parse_args().path)",
            [("LOAD", "", ANY_MODEL)],
        ),
        ("net.save_weights('a')", [("SAVE_WEIGHTS", "net", "CHECKPOINT")]),
        (
            "net.fit(callbacks=[keras.callbacks.ModelCheckpoint('a', save_weights_only=unknown)])",
            [("SAVE", "net", "SAVED_MODEL"), ("SAVE_WEIGHTS", "net", "CHECKPOINT")],
        ),
        ("state = tf.train.Checkpoint()\nstate.write('a')", [("WRITE_CHECKPOINT", "state", "CHECKPOINT")]),
        (
            "out = keras.export.ExportArchive()\nout.add_endpoint('serve', net.call)\nout.write_out('a')",
            [("WRITE_ARCHIVE", "net", "SAVED_MODEL")],
        ),
        ("np.save('a', net)\nopen('a', 'w').write('a')\nnet.set_weights(net.get_weights())", []),
    ],
)
def test_act_subject_and_format(workspace, code, expected):
    workspace.write("main.py", source(f"net = keras.Sequential()\n{code}"))
    index = Index(Project(workspace.root))

    found = [
        (each.act.name, " ".join(map(ast.unparse, each.subjects)), " ".join(sorted(kind.name for kind in each.kinds)))
        for each in accesses.in_project(index, *Act)
    ]

    assert found == expected
