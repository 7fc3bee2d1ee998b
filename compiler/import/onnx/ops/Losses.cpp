// Losses for classification.

#include "compiler/import/math/Losses.h"
#include "compiler/import/math/Reductions.h"
#include "compiler/import/onnx/ops/Formulas.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult addLoss(Node &node, Expr logProbabilities) {
  StringRef name = node.getString("reduction", "mean");
  auto reduction = llvm::StringSwitch<std::optional<LossReduction>>(name)
                       .Case("none", LossReduction::None)
                       .Case("sum", LossReduction::Sum)
                       .Case("mean", LossReduction::Mean)
                       .Default(std::nullopt);
  if (!reduction)
    return node.emitError()
           << "expected none, sum or mean as \"reduction\", found \"" << name
           << '"';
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
