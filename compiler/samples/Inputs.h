// What makes an array one sample for an input.

#ifndef PRECAST_COMPILER_SAMPLES_INPUTS_H
#define PRECAST_COMPILER_SAMPLES_INPUTS_H

#include "compiler/samples/Source.h"
#include "runtime/extensions/numpy/Matching.h"

namespace mlir::precast::samples {

using runtime::numpy::findInput;
using runtime::numpy::getNeededInputs;

inline ArrayRef<int64_t> toArrayRef(runtime::Span<const int64_t> shape) {
  return {shape.data(), shape.size()};
}

/// Whether it is the input's shape, or that without a batch axis of 1.
bool isOneSample(ArrayRef<int64_t> shape, const PortInfo &port);

/// Gives a sample the input's shape. One that holds NaN is refused.
Status conform(runtime::Tensor &tensor, const PortInfo &port);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_INPUTS_H
