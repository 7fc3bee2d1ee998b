// Ops that combine the elements along whole axes. Axes are normalized and in
// any order, and a reduced axis remains with extent 1.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_REDUCTIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_REDUCTIONS_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

using Axes = ArrayRef<int64_t>;

Expr dropAxes(Expr x, Axes axes);

/// How many elements make one of the result.
Extent countReduced(Expr x, Axes axes);

Expr buildSum(Expr x, Axes axes);
Expr buildProduct(Expr x, Axes axes);
/// These two take bools too.
Expr buildMaximum(Expr x, Axes axes);
Expr buildMinimum(Expr x, Axes axes);
/// That of integers is truncated.
Expr buildMean(Expr x, Axes axes);
Expr buildSumOfSquares(Expr x, Axes axes);
Expr buildLpNorm(Expr x, Axes axes, double p);
Expr buildLogSum(Expr x, Axes axes);
Expr buildLogSumExp(Expr x, Axes axes);

/// The i64 index of the largest or the smallest element.
Expr buildArgExtreme(Expr x, int64_t axis, bool largest, bool preferLast);

// These keep the shape of `x`.

Expr buildSoftmax(Expr x, int64_t axis);
Expr buildLogSoftmax(Expr x, int64_t axis);
/// One at the first largest element, and zero elsewhere.
Expr buildHardmax(Expr x, int64_t axis);

struct ScanOptions {
  /// Leaves each element out of its own total.
  bool isExclusive;
  bool isReversed;
};
Expr buildCumSum(Expr x, int64_t axis, ScanOptions options);
Expr buildCumProd(Expr x, int64_t axis, ScanOptions options);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_REDUCTIONS_H
