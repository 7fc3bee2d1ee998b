"""Fixes what an exporter would have fixed: a node test makes every operand a graph input."""

from collections.abc import Iterable

import onnx
from onnx import helper, numpy_helper

from devkit.tensors import Tensors

_REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"

# For each op, the positions of the operands that decide a shape, an axis or a mode.
STATIC_OPERANDS = {
    "AffineGrid": [1],
    "BlackmanWindow": [0],
    "CenterCropPad": [1],
    "Col2Im": [1, 2],
    "ConstantOfShape": [0],
    "CumProd": [1],
    "CumSum": [1],
    "DFT": [1, 2],
    "Dropout": [1, 2],
    "Expand": [1],
    "HammingWindow": [0],
    "HannWindow": [0],
    "Loop": [0, 1],
    "MaxUnpool": [2],
    "MelWeightMatrix": [0, 1],
    "OneHot": [1],
    "Pad": [1, 3],
    "Range": [0, 1, 2],
    "Reshape": [1],
    "Resize": [1, 2, 3],
    "Slice": [1, 2, 3, 4],
    "Split": [1],
    "Squeeze": [1],
    "STFT": [1, 3],
    "Tile": [1],
    "TopK": [1],
    "Unsqueeze": [1],
    "Upsample": [1],
    **{f"Reduce{kind}": [1] for kind in _REDUCTIONS.split()},
}

# The operands whose values an op does not read.
_UNREAD_OPERANDS = {"CastLike": [1], "EyeLike": [0], "Shape": [0], "Size": [0]}


def freeze(model: onnx.ModelProto, inputs: Tensors) -> Tensors:
    """Makes constants of the inputs that static operands are computed from; returns the others."""
    static = _static_names(model.graph)
    remaining = {name: array for name, array in inputs.items() if name not in static}
    del model.graph.input[:]
    for name, array in inputs.items():
        if name in remaining:
            element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
            model.graph.input.append(helper.make_tensor_value_info(name, element_type, array.shape))
        else:
            model.graph.initializer.append(numpy_helper.from_array(array, name))
    return remaining


def _static_positions(node: onnx.NodeProto) -> list[int]:
    # The number of steps is an extent of whatever a loop collects from each.
    if node.op_type == "Loop" and len(node.output) > len(node.input) - 2:
        return [0, 1]
    return STATIC_OPERANDS.get(node.op_type, [])


def _static_names(graph: onnx.GraphProto, static_outputs: Iterable[str] = ()) -> set[str]:
    names = set(static_outputs)
    for node in reversed(graph.node):
        is_static = not names.isdisjoint(node.output)
        for position, name in enumerate(node.input):
            is_read = position not in _UNREAD_OPERANDS.get(node.op_type, [])
            if position in _static_positions(node) or (is_static and is_read):
                names.add(name)
        # A subgraph reads the names around it.
        for body in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
            names |= _static_names(body, [value.name for value in body.output if is_static])
        names.discard("")
    return names
