#include "compiler/import/decompose/Reductions.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"

namespace mlir::precast {

using graph::Combiner;
using graph::MathFunction;
using graph::Shape;

Expr dropAxes(Expr x, Axes axes) {
  Extents shape;
  for (auto [axis, extent] : llvm::enumerate(x.getExtents()))
    if (!llvm::is_contained(axes, int64_t(axis)))
      shape.push_back(extent);
  return x.reshape(shape);
}

static Shape sortAxes(Axes axes) {
  Shape ascending(axes);
  llvm::sort(ascending);
  return ascending;
}

static Expr reduce(Expr x, Combiner combiner, Axes axes) {
  return x.apply<graph::ReduceOp>(combiner, sortAxes(axes));
}

Expr buildSum(Expr x, Axes axes) { return reduce(x, Combiner::Add, axes); }

Expr buildProduct(Expr x, Axes axes) { return reduce(x, Combiner::Mul, axes); }

static Expr reduceToExtreme(Expr x, Combiner combiner, Axes axes) {
  if (!x.isBool())
    return reduce(x, combiner, axes);
  // Unsigned, so that the maximum of nothing is false and the minimum true.
  Type byte = x.getBuilder().getOpBuilder().getIntegerType(8, false);
  return reduce(x.castTo(byte), combiner, axes).castTo(x.getType());
}

Expr buildMaximum(Expr x, Axes axes) {
  return reduceToExtreme(x, Combiner::Max, axes);
}

Expr buildMinimum(Expr x, Axes axes) {
  return reduceToExtreme(x, Combiner::Min, axes);
}

Extent countReduced(Expr x, Axes axes) {
  Extent count = 1;
  for (int64_t axis : axes)
    count = count * x.getExtents()[axis];
  return count;
}

Expr buildMean(Expr x, Axes axes) {
  if (!x || axes.empty())
    return x;
  if (x.isF32())
    return x.apply<graph::ReduceMeanOp>(sortAxes(axes));
  // The sum of narrow integers may not fit where their mean does.
  Expr wide = x.getType().getIntOrFloatBitWidth() < 64 ? x.toI64() : x;
  return (buildSum(wide, axes) / wide.integer(countReduced(x, axes)))
      .castTo(x.getType());
}

Expr buildSumOfSquares(Expr x, Axes axes) { return buildSum(x * x, axes); }

Expr buildLpNorm(Expr x, Axes axes, double p) {
  if (p == 1)
    return buildSum(buildAbs(x), axes);
  return buildOnReals(x, [&](Expr real) {
    Expr powers = buildPow(std::fmod(p, 2) == 0 ? real : buildAbs(real), p);
    return buildPow(buildSum(powers, axes), 1.0 / p);
  });
}

Expr buildLogSum(Expr x, Axes axes) {
  return buildOnReals(x, [&](Expr real) {
    return buildSum(real, axes).apply(MathFunction::Log);
  });
}

Expr buildLogSumExp(Expr x, Axes axes) {
  return buildOnReals(x, [&](Expr real) {
    // Subtracting an infinite maximum would give NaN.
    Expr maximum = buildMaximum(real, axes);
    Expr shift = select(buildIsFinite(maximum), maximum, real.scalar(0));
    return buildLogSum((real - shift).apply(MathFunction::Exp), axes) + shift;
  });
}

static Expr reverse(Expr x, int64_t axis) {
  return x.wrap(reverseAlong(x.getBuilder(), x, axis));
}

Expr buildArgExtreme(Expr x, int64_t axis, bool largest, bool preferLast) {
  if (!x)
    return x;
  Extent extent = x.getExtents()[axis];
  if (extent == 0)
    return x.fail("axis " + Twine(axis) + " has no element to pick");
  Expr index = x.wrap(x.getBuilder().topK(preferLast ? reverse(x, axis) : x,
                                          axis, /*k=*/1, largest));
  return preferLast ? index.integer(extent - 1) - index : index;
}

Expr buildSoftmax(Expr x, int64_t axis) {
  if (x.isF32())
    return x.apply<graph::SoftmaxOp>(axis);
  Expr powers = (x - buildMaximum(x, axis)).apply(MathFunction::Exp);
  return powers / buildSum(powers, axis);
}

Expr buildLogSoftmax(Expr x, int64_t axis) {
  Expr shifted = x - buildMaximum(x, axis);
  return shifted - buildLogSum(shifted.apply(MathFunction::Exp), axis);
}

Expr buildHardmax(Expr x, int64_t axis) {
  if (!x || x.getShape()[axis] == 0)
    return x;
  Expr positions = x.wrap(buildPositions(x.getBuilder(), x.getExtents()[axis],
                                         x.getRank() - 1 - axis));
  Expr best = buildArgExtreme(x, axis, /*largest=*/true, /*preferLast=*/false);
  return isEqual(positions, best).castTo(x.getType());
}

/// Moves the elements `distance` places along `axis`, with `fill` behind them.
static Expr shiftAlong(Expr x, int64_t axis, int64_t distance, float fill) {
  if (!x || x.getShape()[axis] == 0)
    return x;
  Shape zeros(x.getRank(), 0), ones(x.getRank(), 1), before = zeros;
  before[axis] = distance;
  graph::Builder &builder = x.getBuilder();
  return x.wrap(builder.slice(builder.pad(x, before, zeros, fill), zeros, ones,
                              x.getExtents()));
}

/// `accumulate` is the inclusive scan, forwards.
static Expr scan(Expr x, int64_t axis, ScanOptions options, float identity,
                 function_ref<Expr(Expr)> accumulate) {
  if (options.isReversed)
    x = reverse(x, axis);
  if (options.isExclusive)
    x = shiftAlong(x, axis, 1, identity);
  x = accumulate(x);
  return options.isReversed ? reverse(x, axis) : x;
}

Expr buildCumSum(Expr x, int64_t axis, ScanOptions options) {
  return scan(x, axis, options, 0,
              [&](Expr terms) { return terms.apply<graph::CumSumOp>(axis); });
}

/// Each step doubles the number of factors that an element covers.
Expr buildCumProd(Expr x, int64_t axis, ScanOptions options) {
  return scan(x, axis, options, 1, [&](Expr factors) {
    for (int64_t span = 1; factors && span < x.getShape()[axis]; span *= 2)
      factors = factors * shiftAlong(factors, axis, span, 1);
    return factors;
  });
}

} // namespace mlir::precast
