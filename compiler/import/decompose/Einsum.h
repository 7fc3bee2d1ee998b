#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_EINSUM_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_EINSUM_H

#include "dialects/graph/Builder.h"

namespace mlir::precast {

/// Einstein summation in NumPy's notation, as matrix products taken from left
/// to right. There is at least one operand.
Value buildEinsum(graph::Builder &builder, StringRef equation,
                  ArrayRef<Value> operands);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_EINSUM_H
