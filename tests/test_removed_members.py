"""Each member and method argument that Keras 3 lacks has a fix, a finding, or a reason here why it needs neither."""

import json
import re
import shutil
from pathlib import Path

import pytest

from runtimes import RUNTIMES
from savemend.catalog import numpy_names, old_arguments, old_members

pytestmark = pytest.mark.tensorflow
PROGRAM = Path(__file__).parent / "programs" / "list_keras_members.py"
# Patterns for `class.member` or `class.method(parameter)`.
REASONS = {
    r"(Model|Sequential)\.(inputs|outputs|history|optimizer|output_names|stop_training|train_tf_function)": (
        "Keras 3 sets it once the model is functional, compiled or fitted"
    ),
    r"Model\.(in|out)put_shape": "a functional model has it, and no other had a value for it",
    r".*\.stateful": "the layers that can be stateful have it, and others are asked with getattr",
    r"(metrics\.\w+|utils\.FeatureSpace)\.\w+": "it was there only because a metric was a layer",
    r".*\.(name|activity_regularizer)": "it is there on an object, and the listing could make none",
    r".*\.(load_weights|save|save_weights)\(\w+\)": "the rules for files deal with it",
    r".*\.add_weight\(\w+\)": "add-weight-arguments deals with it",
    r".*\.add_metric\(\w+\)": "the method itself has a finding",
    r".*\.(get_initial_state\(\w+\)|reset_states\(states\)|call\(constants\))": "initial-state deals with it",
    r"optimizers\.\w+\.(add_variable_from_reference|update_step)\(\w+\)": "only a custom optimizer calls it",
    r".*\.(add_loss|build|compute_mask|compute_output_shape)\(\w+\)|.*\.call\(inputs\)": "it is passed by position",
    r"(Model|layers\.GroupNormalization)\.call\((training|mask)\)": "`__call__` takes it for any layer",
    r"mixed_precision\.Policy\.from_config\(custom_objects\)": "a policy's config holds no object",
}


@pytest.fixture
def listings(run_on, tmp_path):
    if len({runtime.keras for runtime in RUNTIMES}) < 2:
        pytest.skip("it compares two generations")
    found = {}
    for runtime in RUNTIMES:
        (tmp_path / runtime.name).mkdir()
        result = run_on(runtime, Path(shutil.copy(PROGRAM, tmp_path / runtime.name)))
        assert result.exit_code == 0, result.output
        found[runtime.keras] = json.loads((tmp_path / runtime.name / "members.json").read_text())
    return found[2], found[3]


def known_members(cls):
    sort = old_members.sort_of_name(f"keras.{cls}")
    tables = [members for pattern, members in old_members.OF_SOME_CLASSES.items() if re.fullmatch(pattern, cls)]
    return set().union(old_members.MEMBERS.get(sort, ()), *tables)


def removed(cls, old, new):
    """What the catalog says nothing of."""
    if new["is_made"] or not old["is_made"]:
        yield from (f"{cls}.{name}" for name in set(old["members"]) - set(new["members"]) - known_members(cls))
    sort = old_members.sort_of_name(f"keras.{cls}").name.title()
    for method in old["methods"].keys() & new["methods"].keys():
        known = old_arguments.keywords_of(f"{sort}.{method}") | old_arguments.keywords_of(f"{cls}.{method}")
        lacked = set(old["methods"][method]) - set(new["methods"][method]) - known.keys()
        yield from (f"{cls}.{method}({name})" for name in lacked)


def test_whatever_is_gone_is_accounted_for(listings):
    old, new = listings
    shared = old.keys() & new.keys()
    gone = sorted(each for cls in shared for each in removed(cls, old[cls], new[cls]))

    assert [each for each in gone if not any(re.fullmatch(pattern, each) for pattern in REASONS)] == []
    assert [pattern for pattern in REASONS if not any(re.fullmatch(pattern, each) for each in gone)] == []
    for pattern, members in old_members.OF_SOME_CLASSES.items():
        for cls in (cls for cls in shared if re.fullmatch(pattern, cls) and new[cls]["is_made"]):
            assert members.keys().isdisjoint(new[cls]["members"]), cls


def test_numpy_lacks_the_old_names_and_has_the_new():
    import numpy

    assert [name for name in numpy_names.BUILT_IN | numpy_names.RENAMED if name in vars(numpy)] == []
    assert [name for name in numpy_names.RENAMED.values() if not hasattr(numpy, name)] == []
