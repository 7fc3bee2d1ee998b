// Elementwise ops of one operand.

#include "runtime/kernels/Arithmetic.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Exponential.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

template <size_t FloatCount>
Status checkUnary(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 0, FloatCount}));
  PRECAST_RETURN_IF_ERROR(checkActivations(call.inputs[0], call.outputs[0]));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

template <typename Function>
Status mapReals(const KernelCall &call, Function function) {
  const Tensor &output = call.outputs[0];
  forEachPiece(getElementCount(output), [&](int64_t first, int64_t count) {
    float values[kRunLength];
    loadReal(call.inputs[0], {first, count}, values);
    for (int64_t i = 0; i < count; ++i)
      values[i] = function(values[i]);
    storeReal(output, {first, count}, values);
  });
  return {};
}

template <float (*Function)(float)>
Status runUnary(const KernelCall &call) {
  return mapReals(call, [](float value) { return Function(value); });
}

Status runHardSigmoid(const KernelCall &call) {
  float alpha = call.floats[0];
  float beta = call.floats[1];
  return mapReals(call,
                  [=](float value) { return hardSigmoid(value, alpha, beta); });
}

/// IEEE 754 fixes its rounding, so the machine's own serves.
float squareRoot(float value) { return __builtin_sqrtf(value); }

Status checkClamp(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {1, 1, 0, 2}));
  if (__builtin_isnan(call.floats[0]) || __builtin_isnan(call.floats[1]))
    return invalid("a bound is NaN");
  PRECAST_RETURN_IF_ERROR(
      checkNumbersOrActivations(call.inputs[0], call.outputs[0]));
  return checkShape("output", call.outputs[0], call.inputs[0].getShape());
}

template <typename T>
void clampPlain(const KernelCall &call) {
  T low = convertFromDouble<T>(call.floats[0]);
  T high = convertFromDouble<T>(call.floats[1]);
  const T *input = getData<T>(call.inputs[0]);
  T *output = getData<T>(call.outputs[0]);
  for (int64_t i = 0, e = getElementCount(call.outputs[0]); i < e; ++i) {
    T value = input[i] < low ? low : input[i];
    output[i] = value > high ? high : value;
  }
}

/// Rounding is monotonic, so clamping before it is clamping the stored values
/// between the quantized bounds. With a shared encoding the rescale is 1.
void clampQuantized(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  float rescale = getRescale(getScale(call.inputs[0]), getScale(output));
  float low = call.floats[0] / getScale(output);
  float high = call.floats[1] / getScale(output);
  forEachPiece(getElementCount(output), [&](int64_t first, int64_t count) {
    float values[kRunLength];
    loadCentered(call.inputs[0], {first, count}, values);
    for (int64_t i = 0; i < count; ++i)
      values[i] = clamp(values[i] * rescale, low, high);
    storeCentered(output, {first, count}, values);
  });
}

Status runClamp(const KernelCall &call) {
  if (call.outputs[0].isQuantized())
    clampQuantized(call);
  else
    visitNumber(call.outputs[0].type,
                [&](auto element) { clampPlain<decltype(element)>(call); });
  return {};
}

} // namespace

const runtime::Kernel kClamp = {"clamp", checkClamp, runClamp};
const runtime::Kernel kHardSigmoid = {"hard_sigmoid", checkUnary<2>,
                                      runHardSigmoid};
const runtime::Kernel kHardSwish = {"hard_swish", checkUnary<0>,
                                    runUnary<hardSwish>};
const runtime::Kernel kSigmoid = {"sigmoid", checkUnary<0>, runUnary<sigmoid>};
const runtime::Kernel kTanh = {"tanh", checkUnary<0>,
                               runUnary<hyperbolicTangent>};
const runtime::Kernel kSilu = {"silu", checkUnary<0>, runUnary<silu>};
const runtime::Kernel kGelu = {"gelu", checkUnary<0>, runUnary<gelu>};
const runtime::Kernel kGeluTanh = {"gelu_tanh", checkUnary<0>,
                                   runUnary<geluByTanh>};
const runtime::Kernel kSqrt = {"sqrt", checkUnary<0>, runUnary<squareRoot>};

} // namespace precast::kernels
