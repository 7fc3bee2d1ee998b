#include "compiler/import/decompose/Functions.h"

#include "compiler/import/decompose/Axes.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::precast {

using graph::MathFunction;

Expr buildOnReals(Expr x, function_ref<Expr(Expr)> function) {
  return x.isFloat() ? function(x) : function(x.toF64()).castTo(x.getType());
}

Expr buildAbs(Expr x) {
  if (x.isFloat())
    return x.apply(MathFunction::Abs);
  if (!x || x.getType().isUnsignedInteger())
    return x;
  return x.combine<graph::MaxOp>(-x);
}

/// Zero and NaN are their own signs.
Expr buildSign(Expr x) {
  Expr unlessPositive = select(x < 0, x.integer(-1), x);
  return select(x > 0, x.integer(1), unlessPositive);
}

Expr buildSqrt(Expr x) {
  return x.isF32() ? x.apply<graph::SqrtOp>() : x.apply(MathFunction::Sqrt);
}

Expr buildTanh(Expr x) {
  return x.isF32() ? x.apply<graph::TanhOp>() : x.apply(MathFunction::Tanh);
}

Expr buildIsNaN(Expr x) { return ~isEqual(x, x); }

Expr buildIsFinite(Expr x) { return buildAbs(x) < INFINITY; }

Expr buildPow(Expr base, Expr exponent) {
  Type type = base.getType();
  if (type == exponent.getType())
    return base.combine<graph::PowOp>(exponent);
  if (base.isFloat() || exponent.isFloat())
    return base.toF64().combine<graph::PowOp>(exponent.toF64()).castTo(type);
  return base.toI64().combine<graph::PowOp>(exponent.toI64()).castTo(type);
}

Expr buildPow(Expr base, double exponent) {
  if (exponent == 1)
    return base;
  if (exponent == 2)
    return base * base;
  if (exponent == 3)
    return base * base * base;
  // A double cannot hold every power of an integer.
  if (base && !base.isFloat() && exponent == std::trunc(exponent))
    return buildPow(
        base,
        (base.getType().isInteger(64) ? base : base.toI64()).scalar(exponent));
  return buildOnReals(base, [&](Expr x) {
    return exponent == 0.5 ? buildSqrt(x) : buildPow(x, x.scalar(exponent));
  });
}

Expr buildFloorMod(Expr dividend, Expr divisor) {
  Expr remainder = dividend.combine<graph::RemOp>(divisor);
  if (!remainder || remainder.getType().isUnsignedInteger())
    return remainder;
  Expr isNegative = divisor < 0;
  Expr hasOtherSign = (remainder < 0) ^ isNegative;
  Expr moved = select(hasOtherSign, remainder + divisor, remainder);
  Expr zero = remainder.scalar(0);
  if (zero.isFloat())
    zero = select(isNegative, -zero, zero);
  return select(isEqual(remainder, 0), zero, moved);
}

Expr buildFloorDiv(Expr dividend, Expr divisor) {
  Expr quotient = (dividend - buildFloorMod(dividend, divisor)) / divisor;
  if (!quotient.isFloat())
    return quotient;
  return select(isEqual(divisor, 0), dividend / divisor,
                quotient.apply(MathFunction::Round));
}

Expr buildCosineWindow(graph::Builder &builder, int64_t count, int64_t period,
                       ArrayRef<double> coefficients) {
  Expr positions(builder, buildPositions(builder, count));
  Expr angle = positions.toF64() * (2 * llvm::numbers::pi) / period;
  Expr sum = angle.scalar(coefficients.front());
  for (size_t order = 1; order < coefficients.size(); ++order)
    sum = sum + (angle * order).apply(MathFunction::Cos) * coefficients[order];
  return sum;
}

} // namespace mlir::precast
