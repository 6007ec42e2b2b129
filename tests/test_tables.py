import json
import shutil
from pathlib import Path

import pytest

from runtimes import RUNTIMES
from savemend.catalog import keras_api
from savemend.rules.variables import _initial_values, _variable_uses


@pytest.mark.tensorflow
@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_tables_agree_with_the_installed_keras(runtime, run_on, tmp_path):
    tables = {
        "layers": keras_api.LAYERS,
        "weightless": keras_api.STATELESS_LAYERS | keras_api.SEEDED_LAYERS,
        "reserved": keras_api.RESERVED_ATTRIBUTES,
        "makers": _initial_values.MAKERS,
        "tolerant": _variable_uses.TOLERANT_OPS | _variable_uses.TAKES_LIST,
    }
    folder = tmp_path / "program"
    folder.mkdir()
    (folder / "tables.json").write_text(json.dumps(tables, default=sorted))
    result = run_on(runtime, Path(shutil.copy(Path(__file__).parent / "programs/check_tables.py", folder)))
    assert result.exit_code == 0, result.output
