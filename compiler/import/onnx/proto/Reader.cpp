// Field numbers are those of onnx.proto. As in any protobuf reader, a field of
// an unknown number or an unexpected wire type is skipped.

#include "compiler/import/onnx/proto/Reader.h"

#include "compiler/import/ModelOptions.h"

#include <protozero/pbf_reader.hpp>

namespace mlir::precast::onnx {

using Message = protozero::pbf_reader;
using WireType = protozero::pbf_wire_type;

namespace {
struct PassedLimit {
  size_t limit;
  const char *of;
};
} // namespace

static constexpr uint32_t varint(uint32_t field) {
  return protozero::tag_and_type(field, WireType::varint);
}
static constexpr uint32_t delimited(uint32_t field) {
  return protozero::tag_and_type(field, WireType::length_delimited);
}
static constexpr uint32_t fixed32(uint32_t field) {
  return protozero::tag_and_type(field, WireType::fixed32);
}
static constexpr uint32_t fixed64(uint32_t field) {
  return protozero::tag_and_type(field, WireType::fixed64);
}

/// The current field's value where it lies. It must not be a varint.
static std::string_view readBytes(Message &message) {
  if (message.wire_type() == WireType::length_delimited) {
    protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
  }
  const char *begin = message.data().data();
  message.skip();
  return {begin, static_cast<size_t>(message.data().data() - begin)};
}

static std::string_view readDomain(Message &message) {
  std::string_view domain = readBytes(message);
  return domain == "ai.onnx" ? std::string_view() : domain;
}

/// A writer may or may not pack a repeated field.
static void readIntegers(Message &message, std::vector<int64_t> &values) {
  if (message.wire_type() == WireType::varint)
    return values.push_back(message.get_int64());
  for (int64_t value : message.get_packed_int64())
    values.push_back(value);
}

static void readFloats(Message &message, std::vector<float> &values) {
  if (message.wire_type() == WireType::fixed32)
    return values.push_back(message.get_float());
  for (float value : message.get_packed_float())
    values.push_back(value);
}

static void read(Message message, StringPairProto &pair) {
  while (message.next()) {
    if (message.tag_and_type() == delimited(1))
      pair.key = readBytes(message);
    else if (message.tag_and_type() == delimited(2))
      pair.value = readBytes(message);
    else
      message.skip();
  }
}

static void read(Message message, TensorProto &tensor) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case varint(1):
    case delimited(1):
      readIntegers(message, tensor.dims);
      break;
    case varint(2):
      tensor.dataType = message.get_int32();
      break;
    case fixed32(4):
    case delimited(4):
      tensor.floatData.push_back(readBytes(message));
      break;
    case varint(5):
    case delimited(5):
    case varint(7):
    case delimited(7):
    case varint(11):
    case delimited(11):
      readIntegers(message, tensor.integerData);
      break;
    case delimited(8):
      tensor.name = readBytes(message);
      break;
    case delimited(9):
      tensor.rawData = readBytes(message);
      break;
    case fixed64(10):
    case delimited(10):
      tensor.doubleData.push_back(readBytes(message));
      break;
    case delimited(13):
      read(message.get_message(), tensor.externalData.emplace_back());
      break;
    case varint(14):
      tensor.isExternal = message.get_enum() != 0;
      break;
    default:
      message.skip();
    }
  }
}

static void read(Message message, SparseTensorProto &tensor) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case delimited(1):
      read(message.get_message(), tensor.values);
      break;
    case delimited(2):
      read(message.get_message(), tensor.indices);
      break;
    case varint(3):
    case delimited(3):
      readIntegers(message, tensor.dims);
      break;
    default:
      message.skip();
    }
  }
}

/// `depth` counts the graphs around this one.
static void read(Message message, GraphProto &graph, int depth);

static std::shared_ptr<GraphProto> readSubgraph(Message message, int depth) {
  // As any protobuf reader does, so that a file cannot exhaust the stack.
  constexpr int kMaxDepth = 32;
  if (depth > kMaxDepth)
    throw PassedLimit{kMaxDepth, "nested subgraphs"};
  auto graph = std::make_shared<GraphProto>();
  read(message, *graph, depth);
  return graph;
}

static void read(Message message, AttributeProto &attribute, int depth) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case delimited(1):
      attribute.name = readBytes(message);
      break;
    case fixed32(2):
      attribute.floatValue = message.get_float();
      break;
    case varint(3):
      attribute.intValue = message.get_int64();
      break;
    case delimited(4):
      attribute.string = readBytes(message);
      break;
    case delimited(5):
      read(message.get_message(), attribute.tensor);
      break;
    case delimited(6):
      attribute.graph = readSubgraph(message.get_message(), depth + 1);
      break;
    case fixed32(7):
    case delimited(7):
      readFloats(message, attribute.floats);
      break;
    case varint(8):
    case delimited(8):
      readIntegers(message, attribute.ints);
      break;
    case delimited(9):
      attribute.strings.push_back(readBytes(message));
      break;
    case varint(20):
      attribute.kind = static_cast<AttributeKind>(message.get_enum());
      break;
    case delimited(21):
      attribute.reference = readBytes(message);
      break;
    case delimited(22):
      attribute.sparseTensor = std::make_shared<SparseTensorProto>();
      read(message.get_message(), *attribute.sparseTensor);
      break;
    default:
      message.skip();
    }
  }
  if (attribute.kind == AttributeKind::Graph && !attribute.graph)
    attribute.graph = std::make_shared<GraphProto>();
  if (attribute.kind == AttributeKind::SparseTensor && !attribute.sparseTensor)
    attribute.sparseTensor = std::make_shared<SparseTensorProto>();
}

static void read(Message message, NodeProto &node, int depth) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case delimited(1):
      node.inputs.push_back(readBytes(message));
      break;
    case delimited(2):
      node.outputs.push_back(readBytes(message));
      break;
    case delimited(3):
      node.name = readBytes(message);
      break;
    case delimited(4):
      node.opType = readBytes(message);
      break;
    case delimited(5):
      read(message.get_message(), node.attributes.emplace_back(), depth);
      break;
    case delimited(7):
      node.domain = readDomain(message);
      break;
    case delimited(8):
      node.overload = readBytes(message);
      break;
    default:
      message.skip();
    }
  }
}

static void read(Message message, DimensionProto &dimension) {
  while (message.next()) {
    if (message.tag_and_type() == varint(1))
      dimension.extent = message.get_int64();
    else if (message.tag_and_type() == delimited(2))
      dimension.symbol = readBytes(message);
    else
      message.skip();
  }
}

static void readShape(Message message, std::vector<DimensionProto> &shape) {
  while (message.next(1, WireType::length_delimited))
    read(message.get_message(), shape.emplace_back());
}

static void readTensorType(Message message, ValueInfoProto &info) {
  while (message.next()) {
    if (message.tag_and_type() == varint(1))
      info.dataType = message.get_int32();
    else if (message.tag_and_type() == delimited(2))
      readShape(message.get_message(), info.shape.emplace());
    else
      message.skip();
  }
}

static void readType(Message message, ValueInfoProto &info) {
  constexpr uint32_t kDenotation = 6;
  while (message.next()) {
    if (message.tag_and_type() == delimited(1)) {
      readTensorType(message.get_message(), info);
    } else {
      info.hasNonTensorType |= message.tag() != kDenotation;
      message.skip();
    }
  }
}

static void read(Message message, ValueInfoProto &info) {
  while (message.next()) {
    if (message.tag_and_type() == delimited(1))
      info.name = readBytes(message);
    else if (message.tag_and_type() == delimited(2))
      readType(message.get_message(), info);
    else
      message.skip();
  }
}

static NodeProto &addNode(GraphProto &graph) {
  if (graph.nodes.size() == kMaxNodes)
    throw PassedLimit{kMaxNodes, "nodes"};
  return graph.nodes.emplace_back();
}

static void read(Message message, GraphProto &graph, int depth) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case delimited(1):
      read(message.get_message(), addNode(graph), depth);
      break;
    case delimited(5):
      read(message.get_message(), graph.initializers.emplace_back());
      break;
    case delimited(11):
      read(message.get_message(), graph.inputs.emplace_back());
      break;
    case delimited(12):
      read(message.get_message(), graph.outputs.emplace_back());
      break;
    case delimited(15):
      read(message.get_message(), graph.sparseInitializers.emplace_back());
      break;
    default:
      message.skip();
    }
  }
}

static void read(Message message, OpsetProto &opset) {
  while (message.next()) {
    if (message.tag_and_type() == delimited(1))
      opset.domain = readDomain(message);
    else if (message.tag_and_type() == varint(2))
      opset.version = message.get_int64();
    else
      message.skip();
  }
}

static void read(Message message, FunctionProto &function) {
  while (message.next()) {
    switch (message.tag_and_type()) {
    case delimited(1):
      function.name = readBytes(message);
      break;
    case delimited(4):
      function.body.inputs.emplace_back().name = readBytes(message);
      break;
    case delimited(5):
      function.body.outputs.emplace_back().name = readBytes(message);
      break;
    case delimited(6):
      function.attributes.push_back(readBytes(message));
      break;
    case delimited(7):
      read(message.get_message(), addNode(function.body),
           /*depth=*/0);
      break;
    case delimited(9):
      read(message.get_message(), function.opsets.emplace_back());
      break;
    case delimited(10):
      function.domain = readDomain(message);
      break;
    case delimited(11):
      read(message.get_message(), function.defaults.emplace_back(),
           /*depth=*/0);
      break;
    case delimited(13):
      function.overload = readBytes(message);
      break;
    default:
      message.skip();
    }
  }
}

static void read(Message message, ModelProto &model) {
  while (message.next()) {
    if (message.tag_and_type() == delimited(7))
      read(message.get_message(),
           model.graph ? *model.graph : model.graph.emplace(), /*depth=*/0);
    else if (message.tag_and_type() == delimited(8))
      read(message.get_message(), model.opsets.emplace_back());
    else if (message.tag_and_type() == delimited(25))
      read(message.get_message(), model.functions.emplace_back());
    else
      message.skip();
  }
}

std::optional<ModelProto> readModel(std::string_view bytes,
                                    std::string &passedLimit) {
  try {
    ModelProto model;
    read(Message(bytes.data(), bytes.size()), model);
    return model;
  } catch (const PassedLimit &passed) {
    passedLimit = std::to_string(passed.limit) + " " + passed.of;
    return std::nullopt;
  } catch (const protozero::exception &) {
    return std::nullopt;
  }
}

} // namespace mlir::precast::onnx
