"""Turns a node test into one for each other element type that its op's schema allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, defs, helper, numpy_helper

from devkit.conformance import freezing
from devkit.tensors import Array, Tensors

PLAIN_TYPES: dict[str, np.dtype[Any]] = {
    name: helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(name.upper()))
    for name in [
        *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
        *("float16", "bfloat16", "float", "double"),
    ]
}
BFLOAT16 = PLAIN_TYPES["bfloat16"]


@dataclass(frozen=True)
class Variant:
    """A model of one node, whose inputs of one type parameter have another type."""

    parameter: str
    type_name: str
    model: onnx.ModelProto
    inputs: Tensors


def is_float(dtype: np.dtype[Any]) -> bool:
    return bool(dtype.kind == "f" or dtype == BFLOAT16)


def variants(model: onnx.ModelProto, inputs: Tensors) -> Iterator[Variant]:
    (node,) = model.graph.node
    schema = defs.get_schema(node.op_type, model.opset_import[0].version)
    for constraint in schema.type_constraints:
        names = [
            name
            for position, name in enumerate(node.input)
            if name
            and schema.inputs[min(position, len(schema.inputs) - 1)].type_str
            == constraint.type_param_str
        ]
        for type_name, dtype in PLAIN_TYPES.items() if names else ():
            is_allowed = f"tensor({type_name})" in constraint.allowed_type_strs
            if is_allowed and dtype != inputs[names[0]].dtype:
                retyped = {**inputs, **{name: _convert(inputs[name], dtype) for name in names}}
                yield Variant(constraint.type_param_str, type_name, model, retyped)


def _convert(values: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.kind == "b":
        return np.asarray(values > (np.median(values) if values.size else 0))
    if not is_float(dtype):
        if is_float(values.dtype) and (values != np.round(values)).any():
            # Small and not zero, so that products fit and quotients exist.
            values = np.round(np.nan_to_num(values * 3).clip(-5, 5))
            values = np.where(values == 0, 1, values)
        values = np.abs(values) if dtype.kind == "u" else values
    with np.errstate(all="ignore"):
        return np.asarray(values).astype(dtype)


def declare(model: onnx.ModelProto, inputs: Tensors) -> tuple[onnx.ModelProto, Tensors]:
    """A copy that takes `inputs`, with the static ones frozen, and the inputs that are left."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for output in copy.graph.output:
        output.ClearField("type")
    return copy, freezing.freeze(copy, inputs)


def join(each: Sequence[Variant], outputs: Sequence[Tensors]) -> tuple[onnx.ModelProto, Tensors]:
    """The variants side by side, with "INDEX/" before each name.

    NumPy's files have no bfloat16, so such inputs and `outputs` are cast from and to float32.
    """
    graph = helper.make_graph([], "variants", [], [])
    given = {}
    for index, (variant, results) in enumerate(zip(each, outputs, strict=True)):
        model, inputs = declare(variant.model, variant.inputs)
        node = model.graph.node[0]
        for tensor in model.graph.initializer:
            values = numpy_helper.to_array(tensor)
            graph.initializer.append(numpy_helper.from_array(values, f"{index}/{tensor.name}"))
        for names in (node.input, node.output):
            names[:] = [name and f"{index}/{name}" for name in names]
        for name, array in inputs.items():
            name = f"{index}/{name}"
            if array.dtype == BFLOAT16:
                array, short, name = array.astype(np.float32), name, f"{name} wide"
                graph.node.append(
                    helper.make_node("Cast", [name], [short], to=TensorProto.BFLOAT16)
                )
            element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
            graph.input.append(helper.make_tensor_value_info(name, element_type, array.shape))
            given[name] = array
        graph.node.append(node)
        for name, array in results.items():
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            kind = TensorProto.FLOAT if array.dtype == BFLOAT16 else kind
            source, name = f"{index}/{name}", f"{index}/{name} result"
            if array.dtype == BFLOAT16:
                graph.node.append(helper.make_node("Cast", [source], [name], to=kind))
            else:
                graph.node.append(helper.make_node("Identity", [source], [name]))
            graph.output.append(helper.make_tensor_value_info(name, kind, array.shape))
    return helper.make_model(graph, opset_imports=each[0].model.opset_import), given
