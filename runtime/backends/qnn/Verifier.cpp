#include "runtime/backends/qnn/Verifier.h"

#include "runtime/backends/qnn/DataTypes.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"

#include <algorithm>

namespace precast::runtime::qnn {
namespace {

using schema::qnn::Graph;
using schema::qnn::Role;

/// What is wrong, or null.
using Fault = const char *;

/// The lowest has no zero point, since it cannot be negated.
bool isValidOffset(int32_t offset) { return offset != INT32_MIN; }

Fault checkEncoding(const schema::qnn::Tensor &tensor) {
  if (!getInfo(tensor.type()).isFixedPoint)
    return tensor.encoding_type() == schema::qnn::Encoding::NONE
               ? nullptr
               : "it has an encoding, but is not fixed-point";
  if (const auto *whole = tensor.encoding_as_ScaleOffset())
    return isValidOffset(whole->offset()) ? nullptr
                                          : "its offset is out of range";
  const auto *perAxis = tensor.encoding_as_AxisScaleOffset();
  if (!perAxis)
    return "it is fixed-point, but has no known encoding";
  Span<const uint32_t> dimensions = toSpan(tensor.dimensions());
  Span<const int32_t> offsets = toSpan(perAxis->offsets());
  if (perAxis->axis() >= dimensions.size() ||
      perAxis->scales()->size() != dimensions[perAxis->axis()] ||
      offsets.size() != dimensions[perAxis->axis()])
    return "its scales and offsets do not match its axis";
  return std::all_of(offsets.begin(), offsets.end(), isValidOffset)
             ? nullptr
             : "an offset is out of range";
}

Fault checkMemory(const Graph &graph, const schema::qnn::Tensor &tensor,
                  const ArgumentCounts &counts) {
  Tensor described = describeTensor(tensor);
  std::optional<size_t> bytes =
      getByteSize(described.type, described.getShape());
  if (!bytes)
    return "it is too large";
  if (tensor.role() != Role::Native) {
    const auto *argument = tensor.memory_as_Argument();
    size_t count = isOutput(tensor.role()) ? counts.outputs : counts.inputs;
    return argument && argument->index() < count
               ? nullptr
               : "it is not an argument of the call";
  }
  const auto *slot = tensor.memory_as_WorkspaceSlot();
  if (!slot || !fitsWithin(slot->offset(), *bytes, graph.workspace_bytes()))
    return "it is not within the workspace";
  return slot->offset() % getElementBytes(described.type) == 0
             ? nullptr
             : "it is misaligned";
}

Fault checkTensor(const Graph &graph, uint32_t position,
                  const ArgumentCounts &counts) {
  const schema::qnn::Tensor &tensor = *graph.tensors()->Get(position);
  if (tensor.id() != position)
    return "its id is not its position";
  if (tensor.role() > Role::MAX || tensor.type() > DataType::MAX)
    return "its role or its type is unknown";
  Span<const uint32_t> dimensions = toSpan(tensor.dimensions());
  if (dimensions.empty() || dimensions.size() > kMaxRank)
    return "its rank is out of range";
  if (std::count(dimensions.begin(), dimensions.end(), 0) != 0)
    return "it is empty";
  if (Fault fault = checkEncoding(tensor))
    return fault;
  return checkMemory(graph, tensor, counts);
}

Fault checkNode(const Graph &graph, const schema::qnn::Node &node) {
  for (const auto *ids : {node.inputs(), node.outputs()})
    for (uint32_t id : *ids)
      if (id >= graph.tensors()->size())
        return "it refers to an unknown tensor";
  for (uint32_t id : *node.outputs())
    if (Role role = graph.tensors()->Get(id)->role();
        role != Role::Native && role != Role::AppRead)
      return "it writes an input or a constant";
  return nullptr;
}

Status malformed(const char *what, const flatbuffers::String *name,
                 Fault fault) {
  return Status(StatusCode::InvalidFile,
                "the program's qnn graph is malformed: {} \"{}\": {}", what,
                name->c_str(), fault);
}

} // namespace

Status verifyGraph(Span<const uint8_t> blob) {
  flatbuffers::Verifier verifier(blob.data(), blob.size());
  if (!schema::qnn::VerifyGraphBuffer(verifier))
    return Status(StatusCode::InvalidFile,
                  "the program's qnn graph is malformed");
  const Graph &graph = *schema::qnn::GetGraph(blob.data());
  ArgumentCounts counts = countArguments(graph);
  for (uint32_t position = 0; position < graph.tensors()->size(); ++position)
    if (Fault fault = checkTensor(graph, position, counts))
      return malformed("tensor", graph.tensors()->Get(position)->name(), fault);
  for (const schema::qnn::Node *node : *graph.nodes())
    if (Fault fault = checkNode(graph, *node))
      return malformed("node", node->name(), fault);
  return {};
}

Tensor describeTensor(const schema::qnn::Tensor &tensor) {
  Tensor described;
  described.type = getInfo(tensor.type()).storage;
  for (uint32_t extent : *tensor.dimensions())
    described.extents[described.rank++] = extent;
  return described;
}

} // namespace precast::runtime::qnn
