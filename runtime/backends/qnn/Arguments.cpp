#include "runtime/backends/qnn/Arguments.h"

#include <algorithm>

namespace precast::runtime::qnn {

template <typename T>
static bool isEqual(Span<const T> lhs, Span<const T> rhs) {
  return std::equal(lhs.begin(), lhs.end(), rhs.begin(), rhs.end());
}

ArgumentCounts countArguments(const schema::qnn::Graph &graph) {
  ArgumentCounts counts;
  for (const schema::qnn::Tensor *tensor : *graph.tensors())
    if (tensor->memory_as_Argument())
      ++(isOutput(tensor->role()) ? counts.outputs : counts.inputs);
  return counts;
}

Status checkArgumentCounts(const DelegateCall &call,
                           const schema::qnn::Graph &graph,
                           const ArgumentCounts &counts) {
  size_t outputs = counts.outputs + (graph.workspace_bytes() != 0 ? 1 : 0);
  if (call.inputs.size() == counts.inputs && call.outputs.size() == outputs)
    return {};
  return Status(StatusCode::InvalidFile,
                "the qnn graph takes {} inputs and {} outputs, but the call "
                "has {} and {}",
                counts.inputs, outputs, call.inputs.size(),
                call.outputs.size());
}

bool isSameShape(Span<const int64_t> given, Span<const int64_t> expected) {
  static constexpr int64_t kScalar[] = {1};
  return isEqual(given.empty() ? kScalar : given, expected);
}

Result<const Tensor *> findArgument(const DelegateCall &call,
                                    const schema::qnn::Tensor &declared,
                                    const Tensor &expected) {
  Span<const Tensor> side =
      isOutput(declared.role()) ? call.outputs : call.inputs;
  const Tensor &given = side[declared.memory_as_Argument()->index()];
  if (given.type != expected.type ||
      !isSameShape(given.getShape(), expected.getShape()))
    return Status(StatusCode::InvalidFile,
                  "qnn tensor \"{}\": expected {} {}, but the call has {} {}",
                  declared.name()->c_str(), getInfo(expected.type).name,
                  expected.getShape(), getInfo(given.type).name,
                  given.getShape());
  const auto &[scales, zeroPoints, axis] = expected.quantization;
  if (given.isQuantized() && expected.isQuantized() &&
      (given.quantization.axis != axis ||
       !isEqual(given.quantization.scales, scales) ||
       !isEqual(given.quantization.zeroPoints, zeroPoints)))
    return Status(StatusCode::InvalidFile,
                  "qnn tensor \"{}\": the call has it in another encoding",
                  declared.name()->c_str());
  return &given;
}

} // namespace precast::runtime::qnn
