"""Describes the nodes of an ONNX model, and counts the multiplies that define each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import onnx


@dataclass(frozen=True)
class Node:
    op: str
    # The same for nodes that do the same work.
    shapes: str
    multiplies: int = 0


def describe_nodes(model: onnx.ModelProto) -> dict[str, Node]:
    """By name. The model needs no external weights."""
    graph = onnx.shape_inference.infer_shapes(model).graph
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    for value in [*graph.input, *graph.value_info, *graph.output]:
        tensor = value.type.tensor_type
        if tensor.HasField("shape") and all(dim.HasField("dim_value") for dim in tensor.shape.dim):
            shapes[value.name] = [dim.dim_value for dim in tensor.shape.dim]
    return {node.name: _describe(node, shapes) for node in graph.node}


def _describe(node: onnx.NodeProto, shapes: Mapping[str, Sequence[int]]) -> Node:
    if node.op_type not in ("Conv", "Gemm", "MatMul"):
        return Node(node.op_type, _format(shapes.get(node.output[0], [])))
    operands = [*node.input[:2], node.output[0]]
    if unknown := [name for name in operands if name not in shapes]:
        raise ValueError(f'node "{node.name}": the shape of "{unknown[0]}" is not fixed')
    left, right, output = (shapes[name] for name in operands)
    if node.op_type == "Conv":
        terms = math.prod(right[1:])
    else:
        is_transposed = any(each.name == "transA" and each.i for each in node.attribute)
        terms = left[0] if is_transposed else left[-1]
    description = f"{_format(left)}, {_format(right)} -> {_format(output)}"
    return Node(node.op_type, description, math.prod(output) * terms)


def _format(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))
