#ifndef PRECAST_COMPILER_QUANTIZE_NUMERICS_OUTERPRODUCTS_H
#define PRECAST_COMPILER_QUANTIZE_NUMERICS_OUTERPRODUCTS_H

#include "llvm/ADT/ArrayRef.h"

namespace mlir::precast {

/// Adds the product of each vector with itself to at least the lower triangle
/// of `products`, a column-major square. A vector is the elements at `places`
/// from one of the `starts`.
///
/// Calibration spends most of its time here. Eigen would be held to the oldest
/// CPU that the compiler is built for, and take three times as long.
void addOuterProducts(llvm::ArrayRef<const float *> starts,
                      llvm::ArrayRef<int64_t> places,
                      llvm::MutableArrayRef<float> products);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_QUANTIZE_NUMERICS_OUTERPRODUCTS_H
