// The numbers that tensors of any type and encoding stand for.

#ifndef PRECAST_COMPILER_COMPARE_REALS_H
#define PRECAST_COMPILER_COMPARE_REALS_H

#include "dialects/graph/Types.h"
#include "runtime/core/Value.h"

namespace mlir::precast {

/// A scalar gives one number. Nothing if a tensor's encoding is not valid.
std::vector<double> readReals(const runtime::Value &value);

/// Rounds `reals`, one for each element, to the type and encoding of `tensor`.
LogicalResult writeReals(ArrayRef<double> reals, const runtime::Tensor &tensor);

/// Whether it is floats, or integers with an encoding.
bool holdsReals(const runtime::Tensor &tensor);
bool holdsReals(Value value);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_COMPARE_REALS_H
