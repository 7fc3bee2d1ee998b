"""Models that use all, or none, of the optional parts of an op's schema."""

from collections.abc import Collection
from typing import Any, TypeAlias

import onnx
from onnx import TensorProto, defs, helper

_Kind: TypeAlias = defs.OpSchema.AttrType

_SCALAR = helper.make_tensor("", TensorProto.FLOAT, [], [1])
_VALUES: dict[_Kind, Any] = {
    _Kind.FLOAT: 1.0,
    _Kind.FLOATS: [1.0],
    _Kind.GRAPH: helper.make_graph([], "body", [], []),
    _Kind.INT: 1,
    _Kind.INTS: [1],
    _Kind.SPARSE_TENSOR: helper.make_sparse_tensor(_SCALAR, _SCALAR, [1]),
    _Kind.STRING: "",
    _Kind.STRINGS: [""],
    _Kind.TENSOR: _SCALAR,
    _Kind.TYPE_PROTO: helper.make_tensor_type_proto(TensorProto.FLOAT, []),
}
_TEXT_ATTRIBUTES = {"value_string", "value_strings"}


def signatures(op_type: str, opsets: Collection[int]) -> list[onnx.ModelProto]:
    """A model for each distinct fullest and barest node that `opsets` allow.

    Each input is undefined, which the importer finds only once it has accepted the signature.
    """
    models: dict[bytes, onnx.ModelProto] = {}
    for opset in opsets:
        if not defs.has(op_type, opset):
            continue
        for is_full in (True, False):
            node = _node(defs.get_schema(op_type, opset), is_full)
            graph = helper.make_graph([node], "signature", [], [onnx.ValueInfoProto(name="y")])
            model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])
            models.setdefault(node.SerializeToString(), model)
    return list(models.values())


def _node(schema: defs.OpSchema, is_full: bool) -> onnx.NodeProto:
    count = max(len(schema.inputs), schema.min_input) if is_full else schema.min_input
    is_optional = [
        each.option == defs.OpSchema.FormalParameterOption.Optional for each in schema.inputs
    ]
    inputs = [
        "undefined" if is_full or not is_optional[min(index, len(is_optional) - 1)] else ""
        for index in range(count)
    ]
    node = helper.make_node(schema.name, inputs, ["y"])
    for name, attribute in sorted(schema.attributes.items()):
        if (is_full or attribute.required) and name not in _TEXT_ATTRIBUTES:
            node.attribute.append(helper.make_attribute(name, _VALUES[attribute.type]))
    return node
