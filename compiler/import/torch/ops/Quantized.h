#ifndef PRECAST_COMPILER_IMPORT_TORCH_OPS_QUANTIZED_H
#define PRECAST_COMPILER_IMPORT_TORCH_OPS_QUANTIZED_H

#include "compiler/import/torch/Node.h"

namespace mlir::precast::torch {

/// If a `mul` ends `(weights.float() - zeros.float()) * scales`, which is what
/// `run_decompositions()` makes of a dequantize, its value with the weights
/// kept as integers. Otherwise null.
Value matchDecomposedDequantize(Node &mul);

/// The product, taken in integers, if `lhs` is dequantized by one scale that is
/// chosen at run time and `rhs` is the transpose of 8-bit weights. Otherwise
/// null.
Value matchIntegerProduct(Expr lhs, Expr rhs);

} // namespace mlir::precast::torch

#endif // PRECAST_COMPILER_IMPORT_TORCH_OPS_QUANTIZED_H
