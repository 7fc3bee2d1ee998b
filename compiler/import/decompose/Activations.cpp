#include "compiler/import/decompose/Activations.h"

#include "compiler/import/decompose/Functions.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::precast {

using graph::MathFunction;

Expr buildSigmoid(Expr x) {
  if (x.isF32())
    return x.apply<graph::SigmoidOp>();
  return 1 / ((-x).apply(MathFunction::Exp) + 1);
}

Expr buildHardSigmoid(Expr x, double alpha, double beta) {
  if (x.isF32())
    return x.apply<graph::HardSigmoidOp>(APFloat(float(alpha)),
                                         APFloat(float(beta)));
  return (x * alpha + beta).clamp(0, 1);
}

Expr buildHardSwish(Expr x) {
  if (x.isF32())
    return x.apply<graph::HardSwishOp>();
  return x * (x / 6 + 0.5).clamp(0, 1);
}

Expr buildSwish(Expr x, double alpha) {
  if (x.isF32() && alpha == 1)
    return x.apply<graph::SiluOp>();
  return x * buildSigmoid(x * alpha);
}

Expr buildGelu(Expr x) {
  if (x.isF32())
    return x.apply<graph::GeluOp>();
  return ((x / llvm::numbers::sqrt2).apply(MathFunction::Erf) + 1) * 0.5 * x;
}

Expr buildGeluTanh(Expr x) {
  if (x.isF32())
    return x.apply<graph::GeluTanhOp>();
  Expr inner =
      (x + buildPow(x, 3) * 0.044715) * std::sqrt(2 / llvm::numbers::pi);
  return (buildTanh(inner) + 1) * 0.5 * x;
}

// The rectifiers avoid `select`, which only delegates quantize.

Expr buildLeakyRelu(Expr x, double slope) {
  if (slope > 0 && slope <= 1)
    return x.combine<graph::MaxOp>(x * slope);
  return buildPRelu(x, x.scalar(slope));
}

Expr buildPRelu(Expr x, Expr slope) {
  Expr negative = x.clamp(-INFINITY, 0) * slope;
  if (!negative)
    return negative;
  if (negative.getShape() != x.getShape())
    return x.fail("cannot broadcast the slope from " +
                  graph::formatShape(slope.getShape()) + " to " +
                  graph::formatShape(x.getShape()));
  return x.clamp(0, INFINITY) + negative;
}

Expr buildThresholdedRelu(Expr x, double threshold) {
  return select(x > threshold, x, x.scalar(0));
}

Expr buildShrink(Expr x, double threshold, double bias) {
  Expr unlessLow = select(x > threshold, x - bias, x.scalar(0));
  return select(x < -threshold, x + bias, unlessLow);
}

Expr buildElu(Expr x, double alpha) {
  return select(x < 0, x.apply(MathFunction::Expm1) * alpha, x);
}

Expr buildCelu(Expr x, double alpha) {
  return select(x < 0, (x / alpha).apply(MathFunction::Expm1) * alpha, x);
}

Expr buildSoftplus(Expr x) {
  Expr excess =
      (-buildAbs(x)).apply(MathFunction::Exp).apply(MathFunction::Log1p);
  return x.clamp(0, INFINITY) + excess;
}

Expr buildSoftsign(Expr x) { return x / (buildAbs(x) + 1); }

Expr buildMish(Expr x) { return x * buildTanh(buildSoftplus(x)); }

} // namespace mlir::precast
