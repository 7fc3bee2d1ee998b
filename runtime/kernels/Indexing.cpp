// Ops that take or give the position of each element along an axis.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Combine.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"

#include <algorithm>
#include <cstring>

namespace precast::kernels {
namespace {

Status checkElementIndices(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &indices = call.inputs[1];
  PRECAST_RETURN_IF_ERROR(checkAxis(call.ints[0], input));
  PRECAST_RETURN_IF_ERROR(checkIndexType(indices));
  PRECAST_RETURN_IF_ERROR(checkRank("indices", indices, input.rank));
  for (int64_t axis = 0; axis < input.rank; ++axis)
    if (axis != call.ints[0] && indices.extents[axis] > input.extents[axis])
      return invalid("indices of shape {} reach beyond an input of shape {}",
                     indices.getShape(), input.getShape());
  return checkSameStorage(input, call.outputs[0]);
}

/// Calls `visit` with the offset of each index, and of the element of the input
/// that it names.
template <typename Visitor>
Status forEachIndex(const KernelCall &call, Visitor visit) {
  const Tensor &input = call.inputs[0];
  const Tensor &indices = call.inputs[1];
  int64_t axis = call.ints[0];
  Strides own = getBroadcastStrides(indices);
  Strides named = getBroadcastStrides(input);
  int64_t axisStride = std::exchange(named[axis], 0);
  LoopNest<2> nest;
  for (size_t each = 0; each < input.rank; ++each)
    nest.addLoop(indices.extents[each], {own[each], named[each]});

  int64_t extent = input.extents[axis];
  Status status;
  nest.forEach([&](const LoopNest<2>::Offsets &at) {
    int64_t index = loadIndex(indices, at[0]);
    if (index >= -extent && index < extent)
      visit(at[0], at[1] + (index < 0 ? index + extent : index) * axisStride);
    else if (status.ok())
      status = indexOutOfRange(index, extent);
  });
  return status;
}

Status checkGatherElements(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 2, 1}));
  PRECAST_RETURN_IF_ERROR(checkElementIndices(call));
  return checkShape("output", call.outputs[0], call.inputs[1].getShape());
}

Status runGatherElements(const KernelCall &call) {
  Status status;
  visitBits(call.outputs[0].type, [&](auto element) {
    using T = decltype(element);
    status = forEachIndex(call, [&](int64_t own, int64_t named) {
      getData<T>(call.outputs[0])[own] = getData<T>(call.inputs[0])[named];
    });
  });
  return status;
}

Status checkScatterElements(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {3, 3, 2}));
  PRECAST_RETURN_IF_ERROR(checkElementIndices(call));
  PRECAST_RETURN_IF_ERROR(checkChoice(call.ints[1], Combiner::Count));
  const Tensor &updates = call.inputs[2];
  if (static_cast<Combiner>(call.ints[1]) != Combiner::Replace)
    PRECAST_RETURN_IF_ERROR(checkPlainNumbers(updates, call.outputs[0]));
  PRECAST_RETURN_IF_ERROR(checkSameStorage(updates, call.outputs[0]));
  PRECAST_RETURN_IF_ERROR(
      checkShape("updates", updates, call.inputs[1].getShape()));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

Status runScatterElements(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  if (size_t bytes = getByteSize(output);
      bytes != 0 && output.data != call.inputs[0].data)
    std::memmove(output.data, call.inputs[0].data, bytes);
  auto combiner = static_cast<Combiner>(call.ints[1]);
  Status status;
  auto scatter = [&](auto element) {
    using T = decltype(element);
    status = forEachIndex(call, [&](int64_t own, int64_t named) {
      T &target = getData<T>(output)[named];
      target = combine(combiner, target, getData<T>(call.inputs[2])[own]);
    });
  };
  if (!visitNumber(output.type, scatter))
    visitBits(output.type, scatter);
  return status;
}

} // namespace

const runtime::Kernel kGatherElements = {"gather_elements", checkGatherElements,
                                         runGatherElements};
const runtime::Kernel kScatterElements = {
    "scatter_elements", checkScatterElements, runScatterElements};

} // namespace precast::kernels
