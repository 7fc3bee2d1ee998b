// Kernels compute on short runs of values that they stage on the stack. Only
// loading and storing a run depend on how a tensor is stored, so no kernel is
// instantiated for each combination of its operands' types.

#ifndef PRECAST_RUNTIME_KERNELS_STAGING_H
#define PRECAST_RUNTIME_KERNELS_STAGING_H

#include "runtime/kernels/Elements.h"
#include "runtime/kernels/Nibbles.h"

#include <algorithm>

namespace precast::kernels {

/// The longest run that a kernel stages.
constexpr int64_t kRunLength = 128;

/// Elements of a tensor, evenly spaced.
struct Run {
  int64_t offset;
  int64_t count;
  int64_t stride = 1;
};

/// Divides [0, total) into pieces and calls `visit(first, count)` on each.
template <int64_t Length = kRunLength, typename Visitor>
void forEachPiece(int64_t total, Visitor visit) {
  for (int64_t first = 0; first < total;) {
    int64_t count = std::min(Length, total - first);
    visit(first, count);
    first += count;
  }
}

/// These two are for a per-tensor encoding, and are neutral without one.
inline float getScale(const Tensor &tensor) {
  return tensor.isQuantized() ? tensor.quantization.scales[0] : 1.0f;
}

inline int32_t getZeroPoint(const Tensor &tensor) {
  return tensor.isQuantized() ? tensor.quantization.zeroPoints[0] : 0;
}

/// Loads an f32 run as it is, or one of 4 to 16 bits less `zeroPoint`.
template <typename Value>
void loadCentered(const Tensor &tensor, Run run, int32_t zeroPoint,
                  Value *__restrict values) {
  auto load = [&](auto element) {
    using Stored = decltype(element);
    const Stored *source = getData<Stored>(tensor) + run.offset;
    if (run.stride == 1)
      for (int64_t i = 0; i < run.count; ++i)
        values[i] = static_cast<Value>(source[i] - zeroPoint);
    else
      for (int64_t i = 0; i < run.count; ++i)
        values[i] = static_cast<Value>(source[i * run.stride] - zeroPoint);
  };
  if constexpr (std::is_same_v<Value, float>)
    if (tensor.type == ElementType::F32)
      return load(float());
  if (visitNarrowInteger(tensor.type, load))
    return;
  for (int64_t i = 0; i < run.count; ++i)
    values[i] = static_cast<Value>(
        loadNibble(tensor, run.offset + i * run.stride) - zeroPoint);
}

// The rest take a tensor that `checkActivations` accepts.

/// Stored values less the zero point, which a float holds exactly.
void loadCentered(const Tensor &tensor, Run run, float *values);

/// The inverse: rounds, adds the zero point and saturates.
void storeCentered(const Tensor &tensor, Run run, const float *values);

/// Dequantizes.
void loadReal(const Tensor &tensor, Run run, float *values);

/// Quantizes, and overwrites `values` on the way.
void storeReal(const Tensor &tensor, Run run, float *values);

/// Stores the means of a run of sums, each of `terms` centered values of
/// `input`. The mean of nothing is zero.
void storeMeans(const Tensor &input, const Tensor &output, Run run,
                const double *sums, int64_t terms);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_STAGING_H
