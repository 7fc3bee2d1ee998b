#include "runtime/backends/qnn/Verifier.h"

#include "runtime/backends/qnn/Arguments.h"
#include "runtime/backends/qnn/TensorDescription.h"
#include "runtime/core/Sizes.h"

namespace precast::runtime::qnn {
namespace {

using schema::qnn::Graph;

/// What is wrong, or null.
using Fault = const char *;

Fault checkMemory(const Graph &graph, const schema::qnn::Tensor &tensor,
                  const TensorDescription &described,
                  const ArgumentCounts &counts) {
  uint64_t bytes = described.getByteSize();
  if (const auto *owned = tensor.memory_as_Owned();
      owned && tensor.role() == Role::Static)
    return owned->data()->size() == bytes ? nullptr
                                          : "its data has the wrong size";
  if (tensor.role() != Role::Native) {
    const auto *argument = tensor.memory_as_Argument();
    size_t count = isOutput(tensor.role()) ? counts.outputs : counts.inputs;
    return argument && argument->index() < count
               ? nullptr
               : "it is not an argument of the call";
  }
  const auto *slot = tensor.memory_as_WorkspaceSlot();
  if (!slot || !fitsWithin(slot->offset(), bytes, graph.workspace_bytes()))
    return "it is not within the workspace";
  return slot->offset() % getElementBytes(getInfo(tensor.type()).storage) == 0
             ? nullptr
             : "it is misaligned";
}

Fault checkTensor(const Graph &graph, uint32_t position,
                  const ArgumentCounts &counts) {
  const schema::qnn::Tensor &tensor = *graph.tensors()->Get(position);
  if (tensor.id() != position)
    return "its id is not its position";
  TensorDescription described = TensorDescription::read(tensor);
  if (Fault fault = described.findFault())
    return fault;
  return checkMemory(graph, tensor, described, counts);
}

Fault checkNode(const Graph &graph, const schema::qnn::Node &node) {
  for (const auto *ids : {node.inputs(), node.outputs()})
    for (uint32_t id : *ids)
      if (id >= graph.tensors()->size())
        return "it refers to an unknown tensor";
  return nullptr;
}

/// The elements of the arrays that loading walks or copies. Tables may share
/// one, so a small blob could otherwise cost any amount.
uint64_t countElements(const Graph &graph) {
  uint64_t count = 0;
  for (const schema::qnn::Tensor *tensor : *graph.tensors()) {
    Encoding encoding = TensorDescription::read(*tensor).encoding;
    const auto *owned = tensor->memory_as_Owned();
    count += uint64_t(tensor->name()->size()) + encoding.scales.size() +
             encoding.offsets.size() + encoding.multipliers.size() +
             (owned ? owned->data()->size() : 0);
  }
  for (const schema::qnn::Node *node : *graph.nodes())
    count += node->inputs()->size() + node->outputs()->size();
  return count;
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
  if (!schema::qnn::VerifyGraphBuffer(verifier) ||
      countElements(*schema::qnn::GetGraph(blob.data())) > blob.size())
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

} // namespace precast::runtime::qnn
