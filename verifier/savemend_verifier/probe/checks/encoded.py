"""Strings for a function that decodes its input, as serving functions often do: images and `tf.train.Example`s."""

from __future__ import annotations

import contextlib
from typing import Any, Iterable

import numpy as np
import tensorflow as tf

IMAGE_DECODERS = frozenset({"DecodeJpeg", "DecodePng", "DecodeImage"})  # each of which takes a JPEG
IMAGE_SIDE = 224
DENSE_KEYS = 3  # the position of that input of ParseExampleV2


def strings_for(graphs: list[Iterable[Any]], words: list[Any]) -> list[Any]:
    """`graphs` are the nodes of the function and of each that it calls. `words` serve where nothing is decoded."""
    operations = {node.op for nodes in graphs for node in nodes}
    if not operations.isdisjoint(IMAGE_DECODERS):
        pixels = np.random.default_rng(0).integers(0, 256, (2, IMAGE_SIDE, IMAGE_SIDE, 3), dtype=np.uint8)
        images = [tf.io.encode_jpeg(image) for image in pixels]
        words = [(tf.io.encode_base64(image) if "DecodeBase64" in operations else image).numpy() for image in images]
    for nodes in graphs:
        for parser in (node for node in nodes if node.op == "ParseExampleV2"):
            with contextlib.suppress(StopIteration, TypeError):  # its keys are no constant
                return [_example(parser, nodes, word) for word in words]
    return words


def _example(parser: Any, nodes: Iterable[Any], word: Any) -> Any:
    """Only fixed-length features are required."""
    keys = next(node for node in nodes if node.name == parser.input[DENSE_KEYS].partition(":")[0])
    names = tf.make_ndarray(keys.attr["value"].tensor)
    example = tf.train.Example()
    for name, dtype, shape in zip(names, parser.attr["Tdense"].list.type, parser.attr["dense_shapes"].list.shape):
        feature = example.features.feature[name.decode()]
        count = int(np.prod([abs(dimension.size) for dimension in shape.dim]))
        if tf.as_dtype(dtype) == tf.string:
            feature.bytes_list.value.extend([tf.compat.as_bytes(word)] * count)
        elif tf.as_dtype(dtype).is_floating:
            feature.float_list.value.extend(np.linspace(0.1, 1, count))
        else:
            feature.int64_list.value.extend([1] * count)
    return example.SerializeToString()
