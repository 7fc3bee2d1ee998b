// Matches arrays, as people have them, to a method's inputs.

#ifndef PRECAST_COMPILER_SAMPLES_INPUTS_H
#define PRECAST_COMPILER_SAMPLES_INPUTS_H

#include "compiler/samples/Source.h"

namespace mlir::precast::samples {

/// Those that are not fixed.
std::vector<size_t> getNeededInputs(const Method &method);

/// No name stands for the only input that is needed.
Result<size_t> findInput(const Method &method, std::string_view name);

inline ArrayRef<int64_t> toArrayRef(runtime::Span<const int64_t> shape) {
  return {shape.data(), shape.size()};
}

/// Whether it is the input's shape, or that without a batch axis of 1.
bool isOneSample(ArrayRef<int64_t> shape, const PortInfo &port);

/// Gives `array` the input's shape and type, if nothing is lost by that.
Status conform(Array &array, const PortInfo &port);

/// Whether each element is the same number in `type`.
bool convertsExactly(const runtime::Tensor &tensor, ElementType type);

} // namespace mlir::precast::samples

#endif // PRECAST_COMPILER_SAMPLES_INPUTS_H
