// Determinants, by an elimination that is unrolled.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_DETERMINANT_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_DETERMINANT_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

/// Of each square matrix on the last two axes.
Expr buildDeterminant(Expr matrices);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_DETERMINANT_H
