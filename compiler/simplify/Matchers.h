// What several of the simplifying passes look for.

#ifndef PRECAST_COMPILER_SIMPLIFY_MATCHERS_H
#define PRECAST_COMPILER_SIMPLIFY_MATCHERS_H

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

/// The value of an f32 or f64 constant whose elements are all equal.
std::optional<float> matchScalar(Value value);

/// The quantized tensor of which `value` holds the real values, or null.
Value getDequantized(Value value);

/// Whether `type` is 8 or 16 bits, with one scale.
bool isActivationEncoding(Type type);

/// What the second operand of a conv or matmul is dequantized from, if the op
/// could take that in its place.
Value getQuantizedWeights(Operation *op);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SIMPLIFY_MATCHERS_H
