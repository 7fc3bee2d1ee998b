// Losses for classification.

#include "compiler/import/decompose/Losses.h"
#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult addLoss(Node &node, Expr logProbabilities) {
  FailureOr<LossReduction> reduction = node.getChoice<LossReduction>(
      "reduction", {{"mean", LossReduction::Mean},
                    {"sum", LossReduction::Sum},
                    {"none", LossReduction::None}});
  if (failed(reduction))
    return failure();
  std::optional<int64_t> ignored;
  if (node.has("ignore_index"))
    ignored = node.getInt("ignore_index");
  return node.addResult(buildNllLoss(logProbabilities, getExpr(node, 1),
                                     getExpr(node, 2), ignored, *reduction));
}

static LogicalResult convertNllLoss(Node &node) {
  if (failed(verifyLeastRank(node, 2)))
    return failure();
  return addLoss(node, getExpr(node));
}

static LogicalResult convertCrossEntropyLoss(Node &node) {
  if (failed(verifyLeastRank(node, 2)))
    return failure();
  Expr logProbabilities = buildLogSoftmax(getExpr(node), /*axis=*/1);
  if (failed(addLoss(node, logProbabilities)))
    return failure();
  return node.addResult(logProbabilities);
}

ArrayRef<Converter> getLossConverters() {
  static const std::vector<AttributeSpec> attributes = {
      {"ignore_index", Kind::Int}, {"reduction", Kind::String}};
  static const Converter rows[] = {
      {"NegativeLogLikelihoodLoss",
       12,
       {2, 3},
       onFloats<convertNllLoss>,
       attributes},
      {"SoftmaxCrossEntropyLoss",
       12,
       {2, 3},
       onFloats<convertCrossEntropyLoss>,
       attributes},
  };
  return rows;
}

} // namespace mlir::precast::onnx
