"""What changing a `Lambda` layer can do to the files that a project writes and reads."""

import ast
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts import tensors
from savemend.facts.saving import accesses, files
from savemend.facts.saving.accesses import Access, Act, FileKind
from savemend.inference import uses
from savemend.inference.values import Result
from savemend.project import imports
from savemend.project.index import Index, per_run
from savemend.rules.lambdas import _captures
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import block_of, call_of, inside, last_name, literal, module_of, parent, statement_of, where


def keeps_layer_order(layer: LambdaLayer, sites: list[ast.Call]) -> bool:
    """Whether `model.layers`, by which files place weights, stays as it is once the captured tensors are inputs."""
    for capture in layer.captures:
        values = inference.values_of(capture.tensor)
        is_input = all(isinstance(value, Result) and value.callee == frameworks.INPUT for value in values)
        if not is_input and not all(tensors.is_computed_from(signatures.arguments(s), values) for s in sites):
            return False
    return True


def renames_served_tensor(layer: LambdaLayer) -> bool:
    """Keras 2 calls a signature's tensors after their layers, and each `Lambda` without a name counts the others."""
    return not _captures.has_name(layer.call) and _serves_automatic_name(module_of(layer.call).index)


@per_run
def _serves_automatic_name(index: Index) -> bool:
    if index.keras == 3 or not files.writes_graphs(index):
        return False
    made = inference.calls_in_project(index, _captures.LAMBDA)
    return any(_is_at_edge(call) for call in made if not _captures.has_name(call)) and _writes_saved_model(index)


def saves_models(index: Index) -> bool:
    """Whole ones, in any format."""
    return files.uses_whole_model_files(index) or _writes_saved_model(index)


@per_run
def _writes_saved_model(index: Index) -> bool:
    paths = files.counted(index, accesses.files_with(index, Act.SAVE, Act.SAVE_GRAPH))
    return any(map(files.saves_graph, accesses.in_files(index, paths, Act.SAVE, Act.SAVE_GRAPH)))


def _is_at_edge(call: ast.Call) -> bool:
    """Whether the layer takes a `Sequential`'s input, or gives a model's output."""
    for use in uses.follow(call, through_self=True):
        stack, passing = parent(use.node), signatures.call_passing(use.node)
        if isinstance(stack, ast.List) and use.node in (stack.elts[0], stack.elts[-1]):
            return True
        if passing and last_name(passing.func) == "add" and not _is_between_adds(statement_of(passing)):
            return True
        results = uses.follow(application) if (application := call_of(use.node)) else []
        takers = filter(None, (signatures.call_passing(result.node) for result in results))
        if any(inference.callee(taker) == frameworks.MODEL or last_name(taker.func) == "__init__" for taker in takers):
            return True
    return False


def _is_between_adds(statement: ast.stmt) -> bool:
    adds = [s for s in block_of(statement) if any(last_name(call.func) == "add" for call in inside(s, ast.Call))]
    return statement in adds[1:-1]


def loader_without_class(layer: LambdaLayer) -> str | None:
    """Who may load the `Lambda` from its bytecode today, and would not know a class of this module."""
    home = module_of(layer.call)
    index = home.index
    if not files.uses_whole_model_files(index):
        return None
    reads_h5 = index.keras != 3 and files.may_use(index, FileKind.H5)
    if not reads_h5 and not any(loader.is_unsafe for loader in files.loaders(index)):
        return None
    loads = [load.call for load in accesses.in_project(index, Act.LOAD)]
    if not loads:
        return "a program outside the project"
    return next((where(load) for load in loads if not _imports(module_of(load), home.path)), None)


def _imports(importer: Module, wanted: Path) -> bool:
    reached = [importer.path]
    for path in reached:
        if path == wanted:
            return True
        found = {file for module in importer.index.modules([path]) for file in _imported_by(module)}
        reached += sorted(found.difference(reached), key=lambda file: (file != wanted, file))
    return False


def _imported_by(module: Module) -> Iterator[Path]:
    named = [(alias.name, 0) for statement in module.all(ast.Import) for alias in statement.names]
    for statement in module.all(ast.ImportFrom):
        named += [(".".join(filter(None, [statement.module, each.name])), statement.level) for each in statement.names]
    for name, level in named:
        parts = name.split(".")
        for length in range(not level, len(parts) + 1):
            location = imports.locate(module, ".".join(parts[:length]), level)
            if location and (file := imports.file_of(module.index, location)):
                yield file


@per_run
def lenient_weight_file(index: Index) -> str | None:
    """The place of a save or load that numbers the layers with weights, and raises nothing if one is added."""
    lenient = (
        each.call for each in accesses.in_project(index, Act.SAVE_WEIGHTS, Act.LOAD_WEIGHTS) if _is_lenient(each)
    )
    return next(map(where, chain(inference.calls_in_project(index, accesses.CHECKPOINT), lenient)), None)


def _is_lenient(access: Access) -> bool:
    skips = "skip_mismatch" in access.given and bool(literal(access.given["skip_mismatch"]))
    return skips or (access.index.keras != 3 and FileKind.CHECKPOINT in access.kinds)
