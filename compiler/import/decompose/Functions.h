// Elementwise mathematics. On f32 these use the ops that have generated code
// and quantized forms, where there are such.

#ifndef PRECAST_COMPILER_IMPORT_DECOMPOSE_FUNCTIONS_H
#define PRECAST_COMPILER_IMPORT_DECOMPOSE_FUNCTIONS_H

#include "compiler/import/decompose/Expr.h"

namespace mlir::precast {

/// Calls `function` on floats. Integers go through f64, and are truncated.
Expr buildOnReals(Expr x, function_ref<Expr(Expr)> function);

Expr buildAbs(Expr x);
Expr buildSign(Expr x);
Expr buildSqrt(Expr x);
Expr buildTanh(Expr x);
Expr buildIsNaN(Expr x);
Expr buildIsFinite(Expr x);

/// The result has the type of `base`; that of `exponent` may differ.
Expr buildPow(Expr base, Expr exponent);
Expr buildPow(Expr base, double exponent);

/// The remainder of a quotient that is rounded down. It has the divisor's sign.
Expr buildFloorMod(Expr dividend, Expr divisor);
/// That quotient, as Python computes it.
Expr buildFloorDiv(Expr dividend, Expr divisor);

/// `count` f64 samples of c0 + c1 cos(t) + c2 cos(2t) + ..., where t goes from
/// 0 to 2 pi in `period` steps.
Expr buildCosineWindow(graph::Builder &builder, int64_t count, int64_t period,
                       ArrayRef<double> coefficients);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_IMPORT_DECOMPOSE_FUNCTIONS_H
