// Layer and RMS normalization, along the last axis.

#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"

namespace precast::kernels {
namespace {

Status checkNorm(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {2, 3, 0, 1}));
  const Tensor &input = call.inputs[0];
  PRECAST_RETURN_IF_ERROR(checkAxis(0, input));
  for (const Tensor &operand : call.inputs)
    PRECAST_RETURN_IF_ERROR(checkType("input", operand, ElementType::F32));
  for (size_t index = 1; index < call.inputs.size(); ++index)
    PRECAST_RETURN_IF_ERROR(
        checkShape(index == 1 ? "scale" : "bias", call.inputs[index],
                   input.getShape().slice(input.rank - 1, 1)));
  PRECAST_RETURN_IF_ERROR(
      checkType("output", call.outputs[0], ElementType::F32));
  return checkShape("output", call.outputs[0], input.getShape());
}

template <bool Centers>
Status runNorm(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  int64_t width = input.extents[input.rank - 1];
  const float *scale = getData<float>(call.inputs[1]);
  const float *bias =
      call.inputs.size() > 2 ? getData<float>(call.inputs[2]) : nullptr;
  for (int64_t row = 0, e = getElementCount(input); row < e; row += width) {
    const float *values = getData<float>(input) + row;
    double mean = 0, squares = 0;
    for (int64_t i = 0; Centers && i < width; ++i)
      mean += values[i];
    mean /= width;
    for (int64_t i = 0; i < width; ++i)
      squares += (values[i] - mean) * (values[i] - mean);
    double factor = 1 / __builtin_sqrt(squares / width + call.floats[0]);
    float *output = getData<float>(call.outputs[0]) + row;
    for (int64_t i = 0; i < width; ++i)
      output[i] = (values[i] - mean) * factor * scale[i] + (bias ? bias[i] : 0);
  }
  return {};
}

} // namespace

const runtime::Kernel kLayerNorm = {"layer_norm", checkNorm, runNorm<true>};
const runtime::Kernel kRmsNorm = {"rms_norm", checkNorm, runNorm<false>};

} // namespace precast::kernels
