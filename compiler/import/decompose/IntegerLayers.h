// Products of 8-bit integers less their zero points, summed exactly to i32.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_INTEGERLAYERS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_INTEGERLAYERS_H

#include "compiler/import/decompose/Windows.h"

namespace mlir::precast {

struct IntegerOperand {
  Value stored;
  /// Null, one value, or one for each row on the left or output on the right.
  Value zeroPoint;
};

/// Under NumPy's rules for vectors and batches.
Value buildIntegerMatMul(graph::Builder &builder, IntegerOperand lhs,
                         IntegerOperand rhs);

/// In the layout of `buildConv`. Padding is the input's zero point.
Value buildIntegerConv(graph::Builder &builder, IntegerOperand input,
                       IntegerOperand filter, WindowOptions window,
                       int64_t groups);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_INTEGERLAYERS_H
