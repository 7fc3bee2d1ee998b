// Conversions to, from and between encodings. These alone take an encoding
// along any axis, and int32.

#include "runtime/kernels/Quantize.h"

#include "runtime/kernels/Arithmetic.h"
#include "runtime/kernels/Checks.h"
#include "runtime/kernels/Kernels.h"
#include "runtime/kernels/LoopNest.h"
#include "runtime/kernels/Staging.h"

namespace precast::kernels {
namespace {

/// The scale and zero point of each element of a contiguous run. Spelling them
/// out gives one vectorizable loop, whichever axis the encoding follows.
struct RunEncoding {
  RunEncoding(const Tensor &tensor, Run run) {
    const runtime::Quantization &encoding = tensor.quantization;
    if (encoding.axis == -1) {
      std::fill_n(scales, run.count, encoding.scales[0]);
      std::fill_n(zeroPoints, run.count, encoding.zeroPoints[0]);
      return;
    }
    AxisSplit split(tensor, encoding.axis);
    for (int64_t done = 0, count = 0; done < run.count; done += count) {
      int64_t offset = run.offset + done;
      int64_t channel = offset / split.inner % split.extent;
      if (split.inner == 1) {
        count = std::min(run.count - done, split.extent - channel);
        std::copy_n(&encoding.scales[channel], count, scales + done);
        std::copy_n(&encoding.zeroPoints[channel], count, zeroPoints + done);
      } else {
        count = std::min(run.count - done, split.inner - offset % split.inner);
        std::fill_n(scales + done, count, encoding.scales[channel]);
        std::fill_n(zeroPoints + done, count, encoding.zeroPoints[channel]);
      }
    }
  }

  float scales[kRunLength];
  int32_t zeroPoints[kRunLength];
};

/// `Real` is float or double.
template <typename Real>
void loadStored(const Tensor &tensor, Run run, const RunEncoding &encoding,
                Real *values) {
  auto load = [&](auto element, auto wide) {
    const auto *source = getData<decltype(element)>(tensor) + run.offset;
    for (int64_t i = 0; i < run.count; ++i)
      values[i] =
          static_cast<Real>(decltype(wide)(source[i]) - encoding.zeroPoints[i]);
  };
  if (tensor.type == ElementType::I32)
    return load(int32_t(), int64_t());
  if (visitNarrowInteger(tensor.type,
                         [&](auto element) { load(element, int32_t()); }))
    return;
  for (int64_t i = 0; i < run.count; ++i)
    values[i] = static_cast<Real>(loadNibble(tensor, run.offset + i) -
                                  encoding.zeroPoints[i]);
}

void storeNarrow(const Tensor &tensor, Run run, const RunEncoding &encoding,
                 const float *values) {
  StoredRange range = getStoredRange(tensor.type);
  visitNarrowInteger(tensor.type, [&](auto element) {
    using Stored = decltype(element);
    Stored *__restrict target = getData<Stored>(tensor) + run.offset;
    for (int64_t i = 0, e = run.count; i < e; ++i)
      target[i] = static_cast<Stored>(roundToStored(
          values[i], encoding.zeroPoints[i], range.lowest, range.highest));
  });
}

/// What roundToStored does, for a range that f32 cannot count through.
int32_t roundToInt32(double value, int32_t zeroPoint) {
  constexpr double kDoubleRoundingBias = 0x1.8p52;
  double low = static_cast<double>(INT32_MIN) - zeroPoint;
  double high = static_cast<double>(INT32_MAX) - zeroPoint;
  value = value > low ? value : low;
  value = value < high ? value : high;
  return static_cast<int32_t>(
      ((value + kDoubleRoundingBias) - kDoubleRoundingBias) + zeroPoint);
}

template <typename Real>
void quantizeRun(const Real *reals, const Tensor &output, Run run) {
  RunEncoding encoding(output, run);
  if (output.type == ElementType::I32) {
    int32_t *target = getData<int32_t>(output) + run.offset;
    for (int64_t i = 0; i < run.count; ++i)
      target[i] =
          roundToInt32(static_cast<double>(reals[i]) / encoding.scales[i],
                       encoding.zeroPoints[i]);
    return;
  }
  float values[kRunLength];
  for (int64_t i = 0; i < run.count; ++i)
    values[i] = static_cast<float>(reals[i]) / encoding.scales[i];
  storeNarrow(output, run, encoding, values);
}

template <typename Real>
void dequantizeRun(const Tensor &input, Run run, Real *reals) {
  RunEncoding encoding(input, run);
  loadStored(input, run, encoding, reals);
  for (int64_t i = 0; i < run.count; ++i)
    reals[i] *= encoding.scales[i];
}

void requantizeRun(const Tensor &input, const Tensor &output, Run run) {
  if (output.type == ElementType::I32) {
    double reals[kRunLength];
    dequantizeRun(input, run, reals);
    return quantizeRun(reals, output, run);
  }
  RunEncoding from(input, run);
  RunEncoding to(output, run);
  float values[kRunLength];
  loadStored(input, run, from, values);
  for (int64_t i = 0; i < run.count; ++i)
    values[i] *= getRescale(from.scales[i], to.scales[i]);
  storeNarrow(output, run, to, values);
}

Status checkQuantize(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const Tensor &input = call.inputs[0];
  PRECAST_RETURN_IF_ERROR(input.isQuantized()
                              ? checkEncoding("input", input)
                              : checkType("input", input, ElementType::F32));
  PRECAST_RETURN_IF_ERROR(checkEncoding("output", call.outputs[0]));
  PRECAST_RETURN_IF_ERROR(checkWholeByte("output", call.outputs[0]));
  return checkShape("output", call.outputs[0], input.getShape());
}

Status runQuantize(const KernelCall &call) {
  const Tensor &input = call.inputs[0];
  const Tensor &output = call.outputs[0];
  forEachPiece(getElementCount(output), [&](int64_t first, int64_t count) {
    if (input.isQuantized())
      requantizeRun(input, output, {first, count});
    else
      quantizeRun(getData<float>(input) + first, output, {first, count});
  });
  return {};
}

Status checkDequantize(const KernelCall &call) {
  PRECAST_RETURN_IF_ERROR(checkSignature(call, {}));
  const Tensor &output = call.outputs[0];
  PRECAST_RETURN_IF_ERROR(checkEncoding("input", call.inputs[0]));
  PRECAST_RETURN_IF_ERROR(checkType("output", output, ElementType::F32));
  return checkShape("output", output, call.inputs[0].getShape());
}

Status runDequantize(const KernelCall &call) {
  const Tensor &output = call.outputs[0];
  forEachPiece(getElementCount(output), [&](int64_t first, int64_t count) {
    dequantizeRun(call.inputs[0], {first, count},
                  getData<float>(output) + first);
  });
  return {};
}

} // namespace

void fillQuantized(const Tensor &tensor, float real) {
  float reals[kRunLength];
  std::fill_n(reals, kRunLength, real);
  forEachPiece(getElementCount(tensor), [&](int64_t first, int64_t count) {
    quantizeRun(reals, tensor, {first, count});
  });
}

const runtime::Kernel kQuantize = {"quantize", checkQuantize, runQuantize};
const runtime::Kernel kDequantize = {"dequantize", checkDequantize,
                                     runDequantize};

} // namespace precast::kernels
