import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from runtimes import RUNTIMES
from savemend.catalog import addons, functions, old_arguments, old_members, old_paths, public_names, successors

PROGRAMS = Path(__file__).parent / "programs"
each_runtime = pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)


def as_data(value):
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else sorted(value)


def run(program, tables, runtime, run_on, tmp_path):
    folder = tmp_path / f"{program}-{runtime.name}"
    folder.mkdir()
    (folder / "tables.json").write_text(json.dumps(tables, default=as_data))
    result = run_on(runtime, Path(shutil.copy(PROGRAMS / f"{program}.py", folder)))
    assert result.exit_code == 0, result.output
    return folder


def successor(path):
    verdict = old_paths.verdict(path)
    return verdict.successor.name if verdict else path


def flat(table):
    return [f"{module}.{name}".lstrip(".") for module, names in table.items() for name in names]


@pytest.mark.tensorflow
@each_runtime
def test_names_agree_with_the_installed_keras(runtime, run_on, tmp_path):
    new = [entry.name for entry in successors.REMOVED.values() if entry.name] + list(successors.RENAMED.values())
    only_3 = {entry.name for entry in addons.SUCCESSORS.values() if "Keras 2 lacks" in entry.caveat}
    tables = {
        "kept": flat(public_names.KEPT),
        "only_in_tensorflow": flat(public_names.ONLY_IN_TENSORFLOW),
        "successors": [*new, *(entry.name for entry in addons.SUCCESSORS.values() if entry.name)],
        "only_on_keras_3": only_3 | successors.NEW_IN_KERAS_3,
        "removed": successors.REMOVED.keys() - successors.STUBS - {"losses.Reduction.AUTO"},
        "stubs": successors.STUBS - {"optimizers.legacy.Optimizer"},
        "old_modules": successors.OLD_MODULES.keys() - {"optimizers.legacy"},
        "still_in_src": successors.STILL_IN_SRC,
        "gone_from_src": successors.GONE_FROM_SRC,
        "in_tensorflow": successors.IN_TENSORFLOW,
        "in_bare_keras": successors.IN_BARE_KERAS,
        "helpers": flat(successors.HELPERS),
        "members": {sort.name: members for sort, members in old_members.MEMBERS.items()},
        "partly_kept": old_members.PARTLY_KEPT,
    }
    run("check_keras3_names", tables, runtime, run_on, tmp_path)


@pytest.mark.tensorflow
@each_runtime
def test_arguments_agree_with_the_installed_keras(runtime, run_on, tmp_path):
    tables = {"keywords": old_arguments.KEYWORDS, "orders": old_arguments.ORDERS, "strings": old_arguments.STRINGS}
    run("check_keras3_arguments", tables, runtime, run_on, tmp_path)


@pytest.mark.tensorflow
@each_runtime
def test_initializers_draw_as_their_successors_do(runtime, run_on, tmp_path):
    tables = {"parameters": functions.PARAMETERS, "old_defaults": functions.OLD_DEFAULTS}
    run("check_keras3_initializers", tables, runtime, run_on, tmp_path)


@pytest.fixture
def listings(run_on, tmp_path):
    """What each generation has, as `programs/list_keras_api.py` finds it."""
    if len({runtime.keras for runtime in RUNTIMES}) < 2:
        pytest.skip("it compares two generations")
    folders = {runtime.keras: run("list_keras_api", {}, runtime, run_on, tmp_path) for runtime in RUNTIMES}
    return [json.loads((folders[generation] / "api.json").read_text()) for generation in (2, 3)]


# Arguments that the tables leave out: Keras 3 takes them through `**kwargs`, or they belong to the rules for saving.
TAKEN_OR_ELSEWHERE = {
    "callbacks.LambdaCallback": {"on_batch_begin", "on_batch_end"},
    "layers.EinsumDense": {"activity_regularizer"},
    "layers.Embedding": {"activity_regularizer", "input_length"},
    "layers.Identity": {"dtype", "name", "trainable"},
    "layers.InputLayer": {"input_shape", "type_spec"},
    "layers.LeakyReLU": {"alpha"},
    "layers.dot": {"normalize"},
    "callbacks.ModelCheckpoint": {"options"},
    "optimizers.Optimizer": {
        *("clipnorm", "clipvalue", "ema_momentum", "ema_overwrite_frequency", "global_clipnorm", "jit_compile"),
        *("name", "use_ema", "weight_decay"),
    },
    "models.save_model": {"save_format"},
}


@pytest.mark.tensorflow
def test_the_tables_cover_the_difference_between_the_generations(listings):
    old, new = listings
    for package in ("tensorflow.keras", "keras"):
        fates = {name: old_paths.verdict(f"{package}.{name}") for name in old["tensorflow.keras"]}
        assert [name for name, fate in fates.items() if not fate and name not in new[package]] == []
        working = [name for name in new[package] if old_paths.verdict(f"{package}.{name}")]
        assert all(name.startswith("optimizers.legacy.") for name in working), working
        for fate in filter(None, fates.values()):
            home, _, name = fate.successor.name.rpartition("keras.")
            assert name in new[f"{home}keras"] if name else fate.successor.advice

    unlisted = {
        name: set(parameters) - set(new["tensorflow.keras"][name]) - old_arguments.keywords_of(name).keys()
        for name, parameters in old["tensorflow.keras"].items()
        if name in new["tensorflow.keras"] and not name.startswith("optimizers.legacy.")
    }
    unlisted = {name: left - TAKEN_OR_ELSEWHERE.get(name, set()) for name, left in unlisted.items()}
    assert {name: left for name, left in unlisted.items() if left} == {}

    still_taken = {name: old_arguments.keywords_of(name).keys() & set(taken) for name, taken in new["keras"].items()}
    assert {name: keywords for name, keywords in still_taken.items() if keywords} == {}

    for module in {homes[0] for homes in successors.OLD_MODULES.values() if len(homes) == 1}:
        below = (name.removeprefix(f"{module}.") for name in new["keras"] if name.startswith(f"{module}."))
        known = public_names.KEPT[module] | public_names.ADDED.get(module, frozenset())
        assert {name.partition(".")[0] for name in below} - known == set()

    missed = [path for path in old["private"] if path not in new["keras"] and not old_paths.verdict(f"keras.{path}")]
    assert [path for path in missed if not path.startswith(("applications.", "backend."))] == []
    # An import from TensorFlow's own copy leads to the very name, however deep that lies.
    for name in old["tensorflow.keras"].keys() & new["tensorflow.keras"].keys():
        verdict = old_paths.verdict(f"{old_paths.PRIVATE_COPY}.{name}")
        if verdict.successor.name:
            assert (verdict.successor.name.rpartition(".")[2], verdict.trailing) == (name.rpartition(".")[2], 0)
    # A private path leads to the very object that it names on Keras 2.
    for private, public in old["private"].items():
        verdict = old_paths.verdict(f"keras.{private}")
        if verdict and verdict.successor.name and not verdict.successor.caveat and not verdict.key:
            assert verdict.successor.name.rpartition("keras.")[2] in public, private
    assert [path for path in new["private"] if old_paths.verdict(f"keras.src.{path}")] == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("keras.engine.topology.Layer", "keras.layers.Layer"),
        ("keras.layers.merging.add.Add", "keras.layers.Add"),
        ("keras.layers.merge.add", "keras.layers.add"),
        ("keras.backend.dot", "tensorflow.keras.backend.dot"),
        ("keras.src.engine.base_layer.Layer", "keras.layers.Layer"),
        ("keras.src.layers.core.dense.Dense", "keras.src.layers.core.dense.Dense"),
        ("tensorflow.compat.v2.keras.experimental.CosineDecay", "tensorflow.keras.optimizers.schedules.CosineDecay"),
        ("tensorflow.compat.v1.losses.mean_squared_error", "tensorflow.compat.v1.losses.mean_squared_error"),
        ("tensorflow.losses.mean_squared_error", "tensorflow.keras.losses.mse"),
        ("tensorflow.python.keras.engine.data_adapter.DataHandler", ""),
        ("tensorflow_addons.activations.gelu.gelu", "tensorflow.keras.activations.gelu"),
    ],
)
def test_where_a_path_leads(path, expected):
    assert successor(path) == expected
