"""Opens a SavedModel for its vocabularies and its outputs, if its graphs do nothing but compute."""

from __future__ import annotations

import functools
import os
import re
from typing import Any, Iterator

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry

from . import names, parts
from .files import File, Refusal

_HARMLESS = re.compile(
    r"VarHandleOp|VarIsInitializedOp|(Read|Assign\w*)VariableOp|DisableCopyOnRead|VariableShape|ResourceGather\w*"
    r"|StatefulPartitionedCall|While|If|Case|Assert|CheckNumerics\w*|(Anonymous)?(Mutable)?HashTable\w*|LookupTable\w+"
    r"|InitializeTable(V2)?|Random\w+|TruncatedNormal|Multinomial|Rng\w+|CudnnRNN\w*|TensorArray\w+|IteratorGetNext"
)
_READS_OR_RUNS = re.compile(r"PyFunc|File|ImmutableConst|Dataset|Print|Debug")
_OF_THE_SAVER = ("SaveV2", "RestoreV2", "MergeV2Checkpoints", "ShardedFilename")
_LOOKUPS = ("TextVectorization", "StringLookup", "IntegerLookup")


def load(file: File) -> Any:
    with open(os.path.join(file.path, "saved_model.pb"), "rb") as source:
        graphs = SavedModel.FromString(source.read()).meta_graphs
    for graph in graphs:
        if not graph.object_graph_def.nodes:
            raise Refusal("it is a SavedModel of TensorFlow 1")
        if op := next(_unsafe_ops(graph), None):
            raise Refusal(f"its graph has the op {op}, which could reach outside it, so it is not run")
    return tf.saved_model.load(file.path)


def _unsafe_ops(graph: Any) -> Iterator[str]:
    functions = graph.graph_def.library.function
    values = [value for function in functions for node in function.node_def for value in node.attr.values()]
    called = {each.name for value in values for each in (value.func, *value.list.func)}
    called |= set(graph.object_graph_def.concrete_functions)
    for function in functions:
        for node in function.node_def:
            definition = op_def_registry.get(node.op)
            if node.op in _OF_THE_SAVER and function.signature.name not in called:
                continue  # every SavedModel has one, and a load doesn't run it
            if (
                not definition
                or _READS_OR_RUNS.search(node.op)
                or (definition.is_stateful and not _HARMLESS.fullmatch(node.op))
            ):
                yield node.op


def vocabularies(file: File, model: Any) -> list[tuple[Any, list[Any]]]:
    records = {
        path: each for path, each in dict(file.records).items() if each.get("class_name") in _LOOKUPS and "." in path
    }
    old = [(path, each["name"], each["class_name"]) for path, each in records.items() if "_lookup_layer" not in path]
    pairs = names.pair_layers(old, [(each, type(each).__name__) for each in parts.lookups_of(model)])
    root = load(file) if pairs else None
    return [(layer, _words(functools.reduce(_child, path.split(".")[1:], root))) for path, layer in pairs]


def _child(holder: Any, name: str) -> Any:
    return holder._trackable_children()[name]


def _words(layer: Any) -> list[Any]:
    table = getattr(layer, "_lookup_layer", layer).lookup_table
    kinds = (tf.string, tf.int64)
    for key_type in kinds:
        try:
            keys, ids = tf.raw_ops.LookupTableExportV2(
                table_handle=table.resource_handle, Tkeys=key_type, Tvalues=tf.int64
            )
        except tf.errors.InvalidArgumentError:
            continue
        words = [word for number, word in sorted(zip(ids.numpy().tolist(), keys.numpy().tolist()))]
        return [each.decode() if isinstance(each, bytes) else each for each in words]
    raise Refusal("an inverted lookup's vocabulary can't be read")
