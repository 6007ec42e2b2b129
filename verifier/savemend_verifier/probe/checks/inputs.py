"""Candidate inputs for a model or a traced function: real ones first, then ones made from the signature."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any, Callable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from ..core import examples, kinds
from ..core.examples import Call, is_tensor

ROWS = 4
OPEN_SIZES = (8, 32, 224)  # tried in turn for dimensions that the signature leaves open
WORDS = ("a", "the", "0", "1")


def for_module(module: Any, words: Sequence[Any]) -> Iterator[Call]:
    seen = examples.seen(module)
    sources: list[Callable[[], Call | None]] = [
        lambda: seen.call,
        lambda: None if seen.batch is None else _without_labels(seen.batch),
        lambda: _from_data(seen.data),
    ]
    for source in sources:
        variants: list[Call] = []
        with contextlib.suppress(Exception):
            call = source()
            variants = _variants(call) if call else []
        yield from (for_inference(module, call) for call in variants)
    for specs in (seen.specs, _declared_specs(module)):
        if specs:
            yield from (for_inference(module, call) for call in _made(specs, words))


def for_signature(specs: Call, known: Sequence[Call], words: Sequence[Any]) -> Iterator[Call]:
    for call in known:
        for variant in _variants(call):
            fitted = _fit(variant, specs)
            if fitted:
                yield fitted
    yield from _made(specs, words)


def tensors(call: Call) -> list[Any]:
    return [leaf for leaf in tf.nest.flatten(call) if is_tensor(leaf)]


def rows(call: Call) -> int | None:
    """The batch size, if all the tensors that have a first dimension agree on it."""
    sizes = {int(tensor.shape[0]) for tensor in tensors(call) if len(tensor.shape)}
    return sizes.pop() if len(sizes) == 1 else None


def doubled(call: Call) -> Call:
    def twice(tensor: Any) -> Any:
        if isinstance(tensor, tf.SparseTensor):
            return tf.sparse.concat(0, [tensor, tensor])
        return tf.concat([tensor, tensor], 0)

    return _map_batched(twice, call)


def _map_batched(function: Callable[[Any], Any], call: Call) -> Call:
    mapped: Call = tf.nest.map_structure(lambda x: function(x) if is_tensor(x) and len(x.shape) else x, call)
    return mapped


def _variants(call: Call) -> list[Call]:
    """A few rows before the whole batch, and noise before zeros, on which most weights have no effect."""
    call = tf.nest.map_structure(_as_tensor, call)
    variants = [call]
    if (rows(call) or 0) > 2 * ROWS and not any(isinstance(x, tf.SparseTensor) for x in tensors(call)):
        variants.insert(0, _map_batched(lambda tensor: tensor[:ROWS], call))
    if any(_is_blank(tensor) for tensor in tensors(variants[0])):
        random = np.random.default_rng(0)
        noisy = _map_batched(
            lambda x: tf.cast(random.uniform(0.05, 1, x.shape), x.dtype) if _is_blank(x) else x, variants[0]
        )
        variants.insert(0, noisy)
    return variants


def _as_tensor(value: Any) -> Any:
    if hasattr(value, "to_numpy"):  # pandas
        value = value.to_numpy()
    return tf.convert_to_tensor(value) if isinstance(value, (np.ndarray, tf.Variable)) else value


def _is_blank(tensor: Any) -> bool:
    return isinstance(tensor, tf.Tensor) and tensor.dtype.is_floating and not np.any(tensor.numpy() != 0)


def _from_data(data: Any) -> Call | None:
    if data is None:
        return None
    if isinstance(data, tf.data.Dataset):
        return _without_labels(next(iter(data)))
    if kinds.inherits(data, "Sequence", "PyDataset"):
        return _without_labels(data[0])
    first_rows = tf.nest.map_structure(lambda array: array[:ROWS], data)
    return Call((first_rows,), {})


def _without_labels(batch: Any) -> Call:
    return Call((batch[0] if isinstance(batch, tuple) else batch,), {})


def for_inference(module: Any, call: Call) -> Call:
    method = getattr(module, "call", module) if kinds.is_layer(module) else module
    try:
        names = list(inspect.signature(method).parameters)
    except (TypeError, ValueError):
        names = []
    if "training" in names[: len(call.args)]:
        position = names.index("training")
        return Call((*call.args[:position], False, *call.args[position + 1 :]), call.kwargs)
    if "training" in names or "training" in call.kwargs:
        return Call(call.args, {**call.kwargs, "training": False})
    return call


def _declared_specs(module: Any) -> Call | None:
    with contextlib.suppress(Exception):
        for name in ("_inputs_struct", "_nested_inputs", "inputs", "_saved_model_inputs_spec"):
            declared = getattr(module, name, None)
            if declared is not None and tensors(Call((declared,), {})):
                if name == "inputs" and len(declared) == 1:
                    declared = declared[0]
                return Call((tf.nest.map_structure(examples.spec_of, declared),), {})
        shapes = getattr(module, "_build_shapes_dict", None) or {"": module._build_input_shape}
        return Call(tuple(tf.TensorSpec(shape, module.compute_dtype) for shape in shapes.values()), {})
    return None


def _made(specs: Call, words: Sequence[Any]) -> Iterator[Call]:
    shapes = [spec.shape for spec in tensors(specs)]
    is_open = any(shape.rank and None in shape.as_list()[1:] for shape in shapes)
    for size in OPEN_SIZES if is_open else OPEN_SIZES[:1]:
        for lowest in (-1.0, 0.05):
            random = np.random.default_rng(0)
            try:
                made = [_made_tensor(spec, size, lowest, words, random) for spec in tf.nest.flatten(specs)]
            except (TypeError, ValueError):
                return
            yield tf.nest.pack_sequence_as(specs, made)


def _made_tensor(spec: Any, size: int, lowest: float, words: Sequence[Any], random: Any) -> Any:
    if not isinstance(spec, tf.TypeSpec):
        return spec
    if not is_tensor(spec):
        raise TypeError(f"can't make a value for {spec}")
    declared = spec.shape.as_list() if spec.shape.rank is not None else [None]
    shape = [dimension if dimension is not None else size if axis else ROWS for axis, dimension in enumerate(declared)]
    if spec.dtype == tf.string:
        choices = np.array([tf.compat.as_bytes(word) for word in words], dtype=object)
        tensor = tf.constant(np.resize(choices, shape), tf.string)
    elif spec.dtype.is_floating or spec.dtype.is_complex:
        tensor = tf.cast(np.asarray(random.uniform(lowest, 1, shape)), spec.dtype)
    else:  # 0 and 1 are valid as ids, masks and labels
        tensor = tf.cast(np.resize([1, 0, 1], shape), spec.dtype)
    if isinstance(spec, tf.RaggedTensorSpec):
        return tf.RaggedTensor.from_tensor(tensor, ragged_rank=spec.ragged_rank, row_splits_dtype=spec.row_splits_dtype)
    return tf.sparse.from_dense(tensor) if isinstance(spec, tf.SparseTensorSpec) else tensor


def _fit(call: Call, specs: Call) -> Call | None:
    """Arrange the tensors of a known call as a signature wants them."""
    unused = tensors(call)
    if len(unused) != len(tensors(specs)):
        return None
    fitted = []
    for spec in tf.nest.flatten(specs):
        if isinstance(spec, tf.TypeSpec):
            position = next((i for i, tensor in enumerate(unused) if _suits(tensor, spec)), None)
            if position is None:
                return None
            tensor = unused.pop(position)
            spec = tensor if tensor.dtype == spec.dtype else tf.cast(tensor, spec.dtype)
        fitted.append(spec)
    arranged: Call = tf.nest.pack_sequence_as(specs, fitted)
    return arranged


def _suits(tensor: Any, spec: Any) -> bool:
    return (
        type(examples.spec_of(tensor)).__name__ == type(spec).__name__
        and (tensor.dtype == tf.string) == (spec.dtype == tf.string)
        and (spec.dtype.is_floating or not tensor.dtype.is_floating)
        and bool(spec.shape.is_compatible_with(tensor.shape))
    )
