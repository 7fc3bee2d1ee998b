#ifndef PRECAST_RUNTIME_CORE_TENSOR_H
#define PRECAST_RUNTIME_CORE_TENSOR_H

#include "runtime/core/ElementType.h"
#include "runtime/core/Span.h"

namespace precast::runtime {

constexpr size_t kMaxRank = 8;

/// real = (stored - zeroPoint) * scale. Empty if the tensor is not quantized.
struct Quantization {
  Span<const float> scales;
  Span<const int32_t> zeroPoints;
  /// -1 if one scale serves the whole tensor.
  int32_t axis = -1;
};

/// A dense row-major tensor. It owns neither its data nor its scales.
struct Tensor {
  ElementType type = ElementType::F32;
  uint32_t rank = 0;
  int64_t extents[kMaxRank] = {};
  Quantization quantization;
  void *data = nullptr;

  Span<const int64_t> getShape() const { return {extents, rank}; }
  bool isQuantized() const { return !quantization.scales.empty(); }
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_TENSOR_H
