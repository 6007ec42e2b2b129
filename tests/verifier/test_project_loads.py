"""What the source says about how the project loads its models."""

import pytest

from savemend_verifier.project_loads import find_project_loads


def loaders(project, source, **others):
    files = [project.write(f"{name}.py", text) for name, text in {"serve": source, **others}.items()]
    return find_project_loads(files).loaders


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("model.save('m')", []),
        ("booster.load_model(p)", []),
        ("load_model(", []),
        ("keras.models.load_model(p, compile=False)", [(None, {"compile": False})]),
        ("load_model('a/m.h5', None, True, False)", [("m.h5", {"safe_mode": False})]),
        ("P = 'm.h5'\nload_model(filepath=P)\nload_model(q)", [("m.h5", {}), (None, {})]),
        ("P = 'm.h5'\ndef f(P): load_model(P)", [(None, {})]),
        ("keras.config.enable_unsafe_deserialization()\nload_model(p)", [(None, {"safe_mode": False})]),
    ],
)
def test_files_and_options(project, source, expected):
    assert [(loader.file, loader.options) for loader in loaders(project, source)] == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("load_model(p)", []),
        ("load_model(p, custom_objects={'A': A})", ["A"]),
        ("T = dict(A=A)\nload_model(p, T)", ["A"]),
        ("with custom_object_scope({'B': B}): load_model(p, {'A': A})", ["A", "B"]),
        ("T = {}\nT['A'] = A\nload_model(p, T)", None),
        ("load_model(p, {**others})", None),
        ("load_model(p, **options)", None),
        ("get_custom_objects().update(A=A)\nload_model(p)", None),
    ],
)
def test_custom_objects(project, source, expected):
    assert loaders(project, source)[0].passed == expected


def test_a_loader_knows_what_its_programs_import(project):
    others = {"app": "import serve\nfrom zoo import net", "net": "class A: pass", "train": "class B: pass"}
    assert loaders(project, "load_model(p)", **others)[0].defined == ["A"]
    assert loaders(project, "importlib.import_module(name)\nload_model(p)", **others)[0].defined is None
