// What the kernels over plain, broadcast operands share.

#ifndef PRECAST_RUNTIME_KERNELS_POINTWISE_H
#define PRECAST_RUNTIME_KERNELS_POINTWISE_H

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/LoopNest.h"

namespace precast::kernels {

/// The output has the shape to which all the inputs broadcast.
inline Status checkPointwiseShapes(const KernelCall &call) {
  Tensor expected = call.inputs[0];
  for (const Tensor &input : call.inputs) {
    PRECAST_RETURN_IF_ERROR(checkRank("input", input, expected.rank));
    for (size_t axis = 0; axis < input.rank; ++axis) {
      int64_t &extent = expected.extents[axis];
      if (extent == 1)
        extent = input.extents[axis];
      else if (input.extents[axis] != 1 && input.extents[axis] != extent)
        return invalid("shapes {} and {} do not broadcast",
                       call.inputs[0].getShape(), input.getShape());
    }
  }
  return checkShape("output", call.outputs[0], expected.getShape());
}

/// Calls `visit` for each element of the output, with the offsets of the first
/// `Inputs` inputs and then its own.
template <size_t Inputs, typename Visitor>
void forEachElement(const KernelCall &call, Visitor visit) {
  using Nest = LoopNest<Inputs + 1>;
  const Tensor &output = call.outputs[0];
  Strides strides[Inputs + 1];
  for (size_t operand = 0; operand <= Inputs; ++operand)
    strides[operand] =
        getBroadcastStrides(operand < Inputs ? call.inputs[operand] : output);
  Nest nest;
  for (size_t axis = 0; axis < output.rank; ++axis) {
    typename Nest::Offsets steps;
    for (size_t operand = 0; operand <= Inputs; ++operand)
      steps[operand] = strides[operand][axis];
    nest.addLoop(output.extents[axis], steps);
  }
  typename Nest::Loop row = nest.takeInnermost();
  nest.forEach([&](typename Nest::Offsets offsets) {
    for (int64_t i = 0; i < row.extent; ++i) {
      visit(offsets);
      for (size_t operand = 0; operand <= Inputs; ++operand)
        offsets[operand] += row.strides[operand];
    }
  });
}

template <typename T, typename Result = T, typename Function>
void mapPairs(const KernelCall &call, Function function) {
  const T *lhs = getData<T>(call.inputs[0]);
  const T *rhs = getData<T>(call.inputs[1]);
  Result *output = getData<Result>(call.outputs[0]);
  forEachElement<2>(call, [&](const auto &at) {
    output[at[2]] = static_cast<Result>(function(lhs[at[0]], rhs[at[1]]));
  });
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_POINTWISE_H
