#include "runtime/backends/qnn/FinalizedGraph.h"

#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"

#include <algorithm>
#include <memory>

namespace precast::runtime::qnn {
namespace {

using schema::qnn::Graph;
using schema::qnn::Node;
using schema::qnn::Role;

// A FlatBuffer has under 2^31 bytes, so neither sum is near overflowing.
uint64_t countOperands(const Graph &graph) {
  uint64_t count = 0;
  for (const Node *node : *graph.nodes())
    count += node->inputs()->size() + node->outputs()->size();
  return count;
}

uint64_t countScales(const Graph &graph) {
  uint64_t count = 0;
  for (const schema::qnn::Tensor *tensor : *graph.tensors()) {
    const auto *perAxis = tensor->encoding_as_AxisScaleOffset();
    count += perAxis ? perAxis->scales()->size() : 1;
  }
  return count;
}

template <typename T>
T *takeArray(char *&memory, size_t count) {
  T *array = reinterpret_cast<T *>(memory);
  std::uninitialized_value_construct_n(array, count);
  memory += count * sizeof(T);
  return array;
}

template <typename... Arguments>
Status invalid(const char *format, const Arguments &...arguments) {
  return Status(StatusCode::InvalidFile, format, arguments...);
}

template <typename T>
bool isEqual(Span<const T> lhs, Span<const T> rhs) {
  return std::equal(lhs.begin(), lhs.end(), rhs.begin(), rhs.end());
}

bool sharesWorkspace(const schema::qnn::Tensor &lhs,
                     const schema::qnn::Tensor &rhs) {
  const auto *left = lhs.memory_as_WorkspaceSlot();
  const auto *right = rhs.memory_as_WorkspaceSlot();
  return left && right &&
         left->offset() < right->offset() + getByteSize(describeTensor(rhs)) &&
         right->offset() < left->offset() + getByteSize(describeTensor(lhs));
}

/// A call may pass bare stored values, as it does for constants.
Status checkArgument(Tensor given, const Tensor &expected) {
  if (given.rank == 0)
    given.extents[given.rank++] = 1;
  if (given.type != expected.type ||
      !isEqual(given.getShape(), expected.getShape()))
    return invalid("expected {} {}, but the call has {} {}",
                   getInfo(expected.type).name, expected.getShape(),
                   getInfo(given.type).name, given.getShape());
  const auto &[scales, zeroPoints, axis] = expected.quantization;
  if (given.isQuantized() &&
      (given.quantization.axis != axis ||
       !isEqual(given.quantization.scales, scales) ||
       !isEqual(given.quantization.zeroPoints, zeroPoints)))
    return invalid("the call has it in another encoding");
  return {};
}

Status blame(const Node &node, const Status &error) {
  return error.withContext("qnn node \"{}\"", node.name()->c_str());
}

Status blame(const schema::qnn::Tensor &tensor, const Status &error) {
  return error.withContext("qnn tensor \"{}\"", tensor.name()->c_str());
}

} // namespace

uint64_t FinalizedGraph::getByteSize(const Graph &graph) {
  return sizeof(FinalizedGraph) +
         uint64_t(graph.tensors()->size()) * sizeof(TensorState) +
         uint64_t(graph.nodes()->size()) * sizeof(Step) +
         countOperands(graph) * sizeof(Tensor) +
         countScales(graph) * (sizeof(int32_t) + sizeof(float));
}

Status FinalizedGraph::create(const Graph &graph, void *memory) {
  static_assert(sizeof(FinalizedGraph) % alignof(TensorState) == 0 &&
                    alignof(TensorState) == alignof(Step),
                "the arrays follow one another with no padding");
  auto *self = new (memory) FinalizedGraph(graph);
  auto *rest = reinterpret_cast<char *>(self + 1);
  self->tensors = takeArray<TensorState>(rest, graph.tensors()->size());
  self->steps = takeArray<Step>(rest, graph.nodes()->size());
  auto *operands = takeArray<Tensor>(rest, countOperands(graph));
  auto *zeroPoints = takeArray<int32_t>(rest, countScales(graph));
  auto *scales = takeArray<float>(rest, countScales(graph));

  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    self->addTensor(*tensor, zeroPoints, scales);
  Step *step = self->steps;
  for (const Node *node : *graph.nodes())
    if (Status status = self->addNode(*node, *step++, operands); !status.ok())
      return blame(*node, status);
  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    if (!self->tensors[tensor->id()].hasValue)
      return blame(*tensor, invalid("no node writes it"));
  return {};
}

void FinalizedGraph::addTensor(const schema::qnn::Tensor &declared,
                               int32_t *&zeroPoints, float *&scales) {
  auto &[tensor, hasValue] = tensors[declared.id()];
  tensor = describeTensor(declared);
  hasValue =
      declared.role() == Role::AppWrite || declared.role() == Role::Static;

  auto encode = [&](Span<const float> given, Span<const int32_t> offsets,
                    int32_t axis) -> Quantization {
    Quantization encoding = {
        {scales, given.size()}, {zeroPoints, offsets.size()}, axis};
    scales = std::copy(given.begin(), given.end(), scales);
    for (int32_t offset : offsets)
      *zeroPoints++ = -offset;
    return encoding;
  };
  if (const auto *whole = declared.encoding_as_ScaleOffset()) {
    float scale = whole->scale();
    int32_t offset = whole->offset();
    tensor.quantization = encode({&scale, 1}, {&offset, 1}, -1);
  } else if (const auto *perAxis = declared.encoding_as_AxisScaleOffset()) {
    tensor.quantization = encode(toSpan(perAxis->scales()),
                                 toSpan(perAxis->offsets()), perAxis->axis());
  }
}

Status FinalizedGraph::addNode(const Node &node, Step &step,
                               Tensor *&operands) {
  if (node.inputs()->size() == 0 || node.outputs()->size() != 1)
    return invalid("expected some inputs and one output, found {} and {}",
                   node.inputs()->size(), node.outputs()->size());
  const schema::qnn::Tensor &output =
      *graph.tensors()->Get(node.outputs()->Get(0));
  step.operands = {operands, node.inputs()->size() + 1};
  for (uint32_t id : *node.inputs()) {
    const schema::qnn::Tensor &input = *graph.tensors()->Get(id);
    if (!tensors[id].hasValue)
      return invalid("it reads \"{}\" before any node writes it",
                     input.name()->c_str());
    if (sharesWorkspace(input, output))
      return invalid("its output overlaps \"{}\"", input.name()->c_str());
    *operands++ = tensors[id].tensor;
  }
  if (std::exchange(tensors[output.id()].hasValue, true))
    return invalid("it writes \"{}\" again", output.name()->c_str());
  *operands++ = tensors[output.id()].tensor;
  return prepareStep(node, step);
}

Status FinalizedGraph::bind(const DelegateCall &call) {
  bool hasWorkspace = graph.workspace_bytes() != 0;
  size_t outputCount = arguments.outputs + (hasWorkspace ? 1 : 0);
  if (call.inputs.size() != arguments.inputs ||
      call.outputs.size() != outputCount)
    return invalid("the qnn graph takes {} inputs and {} outputs, but the call "
                   "has {} and {}",
                   arguments.inputs, outputCount, call.inputs.size(),
                   call.outputs.size());
  char *workspace = nullptr;
  if (hasWorkspace) {
    const Tensor &given = call.outputs[arguments.outputs];
    workspace = static_cast<char *>(given.data);
    if (runtime::getByteSize(given) < graph.workspace_bytes() ||
        !isAligned(workspace, kWorkspaceAlignment))
      return invalid(
          "the qnn graph needs a workspace of {} bytes, aligned to {}",
          graph.workspace_bytes(), kWorkspaceAlignment);
  }

  for (const schema::qnn::Tensor *declared : *graph.tensors()) {
    Tensor &tensor = tensors[declared->id()].tensor;
    if (const auto *slot = declared->memory_as_WorkspaceSlot()) {
      tensor.data = workspace + slot->offset();
      continue;
    }
    Span<const Tensor> side =
        isOutput(declared->role()) ? call.outputs : call.inputs;
    const Tensor &given = side[declared->memory_as_Argument()->index()];
    if (Status status = checkArgument(given, tensor); !status.ok())
      return blame(*declared, status);
    tensor.data = given.data;
  }
  return {};
}

Status FinalizedGraph::execute(const DelegateCall &call) {
  PRECAST_RETURN_IF_ERROR(bind(call));
  const Step *step = steps;
  for (const Node *node : *graph.nodes()) {
    Tensor *operand = step->operands.data();
    for (const auto *ids : {node->inputs(), node->outputs()})
      for (uint32_t id : *ids)
        operand++->data = tensors[id].tensor.data;
    if (Status status = step->kernel->run(step->getCall()); !status.ok())
      return blame(*node, status);
    ++step;
  }
  return {};
}

} // namespace precast::runtime::qnn
