// Field numbers are those of onnx.proto.

#include "compiler/import/onnx/proto/Writer.h"

#include <protozero/pbf_writer.hpp>

namespace mlir::precast::onnx {

using Message = protozero::pbf_writer;

static constexpr int64_t kIrVersion = 10;

static void add(Message &message, uint32_t field, std::string_view bytes) {
  message.add_bytes(field, bytes.data(), bytes.size());
}

static void write(Message message, const AttributeProto &attribute) {
  add(message, 1, attribute.name);
  if (attribute.kind == AttributeKind::Float)
    message.add_float(2, attribute.floatValue);
  else if (attribute.kind == AttributeKind::Int)
    message.add_int64(3, attribute.intValue);
  else if (attribute.kind == AttributeKind::String)
    add(message, 4, attribute.string);
  for (int64_t value : attribute.ints)
    message.add_int64(8, value);
  message.add_enum(20, static_cast<int32_t>(attribute.kind));
}

static void write(Message message, const NodeProto &node) {
  for (std::string_view input : node.inputs)
    add(message, 1, input);
  for (std::string_view output : node.outputs)
    add(message, 2, output);
  add(message, 3, node.name);
  add(message, 4, node.opType);
  for (const AttributeProto &attribute : node.attributes)
    write({message, 5}, attribute);
}

static void write(Message message, const TensorProto &tensor) {
  for (int64_t extent : tensor.dims)
    message.add_int64(1, extent);
  message.add_int32(2, tensor.dataType);
  add(message, 8, tensor.name);
  add(message, 9, *tensor.rawData);
}

static void write(Message message, const ValueInfoProto &info) {
  // Made apart, as protozero drops an empty submessage, and so a scalar's
  // shape.
  std::string shape;
  Message dimensions(shape);
  for (const DimensionProto &dimension : *info.shape)
    Message(dimensions, 1).add_int64(1, dimension.extent);

  add(message, 1, info.name);
  Message type(message, 2), tensorType(type, 1);
  tensorType.add_int32(1, info.dataType);
  add(tensorType, 2, shape);
}

static void write(Message message, const GraphProto &graph) {
  for (const NodeProto &node : graph.nodes)
    write({message, 1}, node);
  add(message, 2, "main");
  for (const TensorProto &tensor : graph.initializers)
    write({message, 5}, tensor);
  for (const ValueInfoProto &input : graph.inputs)
    write({message, 11}, input);
  for (const ValueInfoProto &output : graph.outputs)
    write({message, 12}, output);
}

std::string writeModel(const GraphProto &graph, int64_t opset) {
  std::string bytes;
  Message model(bytes);
  model.add_int64(1, kIrVersion);
  add(model, 2, "precast");
  write({model, 7}, graph);
  Message(model, 8).add_int64(2, opset);
  return bytes;
}

} // namespace mlir::precast::onnx
