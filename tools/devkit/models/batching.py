"""Turns a model exported for one sample into the same model for several.

An edit keeps every name and weight, unlike a second export, so the same encodings fit both.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from devkit import onnx_runtime, tensors
from devkit.cache import cached_directory
from devkit.tensors import Array, Tensors

MODEL_FILE = "model.onnx"
INPUTS_FILE = "inputs.npz"
_MIN_SQNR_DB = 80


def fetch(name: str, model: Path, samples: Sequence[Path]) -> Path:
    """A folder with the model for as many samples as these, and with them as one input."""

    def fill(directory: Path) -> None:
        singles = [tensors.load(sample) for sample in samples]
        batched = onnx.load(model)
        set_batch(batched.graph, len(singles))
        onnx.save(batched, directory / MODEL_FILE)
        check(model, directory / MODEL_FILE, singles)
        tensors.save(directory / INPUTS_FILE, _join(singles))

    sources = [Path(__file__), *sorted(model.parent.glob(f"{model.name}*")), *samples]
    return cached_directory(f"models/{name}-batch-{len(samples)}", sources, fill)


def set_batch(graph: onnx.GraphProto, batch: int) -> None:
    for port in [*graph.input, *graph.output]:
        port.type.tensor_type.shape.dim[0].dim_value = batch
    del graph.value_info[:]
    constants = {tensor.name: tensor for tensor in graph.initializer}
    edits = {
        name: _EDITS[node.op_type]
        for node in graph.node
        if node.op_type in _EDITS
        for name in (node.input if node.op_type == "Concat" else node.input[1:])
        if name in constants
    }
    for name, edit in edits.items():
        value = numpy_helper.to_array(constants[name])
        constants[name].CopyFrom(numpy_helper.from_array(edit(value, batch), name))


def check(single: Path, batched: Path, samples: Sequence[Tensors]) -> None:
    """The edits suit the exporter's habits, not every graph, so each result must be checked."""
    expected = onnx_runtime.run_each(single, samples)
    for name, actual in onnx_runtime.run_each(batched, [_join(samples)]).items():
        sqnr = tensors.sqnr_db(np.concatenate(expected[name]), actual[0])
        if sqnr < _MIN_SQNR_DB:
            raise RuntimeError(f"as a batch, {single} agrees with itself to only {sqnr:.1f} dB")


def _join(samples: Sequence[Tensors]) -> Tensors:
    return {name: np.concatenate([sample[name] for sample in samples]) for name in samples[0]}


def _widen_shape(shape: Array, batch: int) -> Array:
    return np.array([batch, *shape[1:]], shape.dtype) if shape[0] == 1 else shape


def _repeat(value: Array, batch: int) -> Array:
    return np.repeat(value, batch, axis=0)


def _index_each_sample(indices: Array, batch: int) -> Array:
    repeated = _repeat(indices, batch)
    for sample in range(batch):
        repeated[sample, ..., 0] = sample
    return repeated


# The constants that hold the batch size: shapes, a class token, and the indices into a mask.
_EDITS: dict[str, Callable[[Array, int], Array]] = {
    "Reshape": _widen_shape,
    "Concat": _repeat,
    "GatherND": _index_each_sample,
}
