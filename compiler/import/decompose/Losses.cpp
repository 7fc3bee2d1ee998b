#include "compiler/import/decompose/Losses.h"

#include "compiler/import/decompose/Reductions.h"

namespace mlir::precast {

using graph::formatShape;
using graph::Shape;

Expr buildNllLoss(Expr logProbabilities, Expr labels, Expr classWeights,
                  std::optional<int64_t> ignoredLabel,
                  LossReduction reduction) {
  if (!logProbabilities)
    return logProbabilities;
  Shape shape(logProbabilities.getShape());
  int64_t classes = std::exchange(shape[1], 1);
  Shape labelShape = shape;
  labelShape.erase(labelShape.begin() + 1);
  if (labels.isFloat() || labels.isBool() ||
      !labels.getShape().equals(labelShape))
    return labels.fail("expected integers of shape " + formatShape(labelShape) +
                       " as the labels");
  if (classWeights && classWeights.getShape() != ArrayRef(classes))
    return labels.fail("expected weights of shape " + formatShape(classes) +
                       ", found " + formatShape(classWeights.getShape()));

  labels = labels.toI64();
  std::optional<Expr> isIgnored;
  if (ignoredLabel)
    isIgnored = isEqual(labels, labels.integer(*ignoredLabel));
  auto zeroIfIgnored = [&](Expr x) {
    return isIgnored ? select(*isIgnored, x.scalar(0), x) : x;
  };

  Expr indices = zeroIfIgnored(labels);
  Expr losses = -logProbabilities
                     .apply<graph::GatherElementsOp>(
                         Value(indices.reshape(shape)), /*axis=*/1)
                     .reshape(labelShape);
  if (!losses)
    return losses;
  Expr weights = losses.scalar(1).broadcast(labelShape);
  if (classWeights) {
    weights = classWeights.apply<graph::GatherOp>(Value(indices), /*axis=*/0);
    losses = losses * weights;
  }
  losses = zeroIfIgnored(losses);
  if (reduction == LossReduction::None)
    return losses;

  auto axes = llvm::to_vector(llvm::seq(labels.getRank()));
  Expr total = buildSum(losses, axes);
  if (reduction == LossReduction::Mean)
    total = total / buildSum(zeroIfIgnored(weights), axes);
  return total.reshape({});
}

} // namespace mlir::precast
