#include "compiler/import/decompose/Determinant.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

/// Eliminates the first column of [batch, size, size], leaving one row and one
/// column fewer. Gives the factor that this takes out of the determinant.
static Expr eliminate(Expr &matrices, int64_t batch, int64_t size) {
  graph::Builder &builder = matrices.getBuilder();
  auto first = [&](Expr x, int64_t axis) {
    return x.wrap(sliceAlong(builder, x, axis, 0, 1));
  };
  auto rest = [&](Expr x, int64_t axis) {
    return x.wrap(sliceAlong(builder, x, axis, 1, size - 1));
  };
  // The row with the largest lead trades places with the first.
  Expr best = buildArgExtreme(buildAbs(first(matrices, 2)), 1, /*largest=*/true,
                              /*preferLast=*/false);
  Expr row = matrices.apply<graph::GatherElementsOp>(
      Value(best.broadcast({batch, 1, size})), 1);
  Expr isBest = isEqual(best.wrap(buildPositions(builder, size, 1)), best);
  Expr others = rest(select(isBest, first(matrices, 1), matrices), 1);
  Expr pivot = first(row, 2);
  Expr divisor = select(isEqual(pivot, 0), pivot.scalar(1), pivot);
  matrices = rest(others, 2) - first(others, 2) / divisor * rest(row, 2);
  return select(isEqual(best, 0), pivot, -pivot);
}

Expr buildDeterminant(Expr matrices) {
  ArrayRef<int64_t> shape = matrices.getShape();
  if (shape.size() < 2 || shape.back() != shape[shape.size() - 2])
    return matrices.fail("expected square matrices, found " +
                         graph::formatShape(shape));
  if (failed(verifyStepCount(shape.back(), matrices.getBuilder().getLoc())))
    return matrices.wrap(nullptr);
  int64_t batch = ShapedType::getNumElements(shape.drop_back(2));
  // In f64, as a part of the product may overflow where the whole does not.
  Expr left = matrices.toF64().reshape({batch, shape.back(), shape.back()});
  Expr product = left.scalar(1).broadcast({batch, 1, 1});
  for (int64_t size = shape.back(); size > 0 && product; --size)
    product = product * eliminate(left, batch, size);
  return product.reshape(shape.drop_back(2)).castTo(matrices.getType());
}

} // namespace mlir::precast
