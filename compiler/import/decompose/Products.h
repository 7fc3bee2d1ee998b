// Products of matrices. Required operands must not be null.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_PRODUCTS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_PRODUCTS_H

#include "compiler/import/decompose/Axes.h"

namespace mlir::precast {

/// A product under NumPy's rules for vectors and batches.
Value buildMatMul(graph::Builder &builder, Value lhs, Value rhs);

/// The same, where `multiply` takes batches of matrices of one rank.
Value multiplyAsMatrices(graph::Builder &builder, Value lhs, Value rhs,
                         function_ref<Value(Value, Value)> multiply);
/// The product of matrices, or batches of one rank, plus a vector that may be
/// null. Here a null factor gives a null value.
Value buildAffine(graph::Builder &builder, Value lhs, Value rhs, Value bias);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_PRODUCTS_H
