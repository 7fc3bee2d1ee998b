// The fused ops that ONNX Runtime's optimizer leaves in published models.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

/// `x`, plus the input at `index` if there is one.
static Expr addBias(Node &node, Expr x, size_t index) {
  return node.getInput(index) ? x + getExpr(node, index) : x;
}

template <Expr (*Build)(Expr)>
static LogicalResult convertBiased(Node &node) {
  return node.addResult(Build(addBias(node, getExpr(node), 1)));
}

static LogicalResult convertQuickGelu(Node &node) {
  return node.addResult(
      buildSwish(getExpr(node), node.getFloat("alpha", 1.702f)));
}

static Expr transposeIf(bool condition, Expr x) {
  int64_t rank = x.getRank();
  if (!condition || rank < 2)
    return x;
  auto order = llvm::to_vector(llvm::seq(rank));
  std::swap(order[rank - 2], order[rank - 1]);
  return x.apply<graph::TransposeOp>(order);
}

static LogicalResult convertFusedMatMul(Node &node) {
  for (StringRef flag : {"transBatchA", "transBatchB"})
    if (node.getInt(flag))
      return node.emitError() << '"' << flag << "\" is not supported";
  Expr lhs = transposeIf(node.getInt("transA"), getExpr(node));
  Expr rhs = transposeIf(node.getInt("transB"), getExpr(node, 1));
  Expr product = lhs.wrap(buildMatMul(node.getBuilder(), lhs, rhs));
  float alpha = node.getFloat("alpha", 1);
  return node.addResult(alpha == 1 ? product : product * alpha);
}

static LogicalResult convertSkipLayerNormalization(Node &node) {
  if (failed(verifyLeastRank(node, 2)))
    return failure();
  Expr sum = addBias(node, getExpr(node) + getExpr(node, 1), 4);
  if (!sum)
    return failure();
  int64_t axis = sum.getRank() - 1;
  float epsilon = node.getFloat("epsilon", 1e-12f);
  if (failed(node.addResult(buildLayerNorm(sum, axis, getExpr(node, 2),
                                           getExpr(node, 3), epsilon))))
    return failure();
  if (node.getOutputNames().size() == 1)
    return success();

  Moments moments = buildMoments(sum, axis);
  Type f32 = node.getBuilder().getOpBuilder().getF32Type();
  for (Expr statistic :
       {moments.mean, 1 / buildSqrt(moments.variance + epsilon)})
    if (failed(node.addResultAs(statistic, f32)))
      return failure();
  return node.addResult(sum);
}

ArrayRef<Converter> getMicrosoftConverters() {
  static const Converter rows[] = {
      {"com.microsoft:BiasGelu", 7, {2, 2}, onFloats<convertBiased<buildGelu>>},
      {"com.microsoft:FastGelu",
       7,
       {1, 2},
       onFloats<convertBiased<buildGeluTanh>>},
      {"com.microsoft:FusedMatMul",
       7,
       {2, 2},
       onFloats<convertFusedMatMul>,
       {{"alpha", Kind::Float},
        {"transA", Kind::Int},
        {"transB", Kind::Int},
        {"transBatchA", Kind::Int},
        {"transBatchB", Kind::Int}}},
      {"com.microsoft:Gelu", 7, {1, 1}, onFloats<convertUnary<buildGelu>>},
      {"com.microsoft:QuickGelu",
       7,
       {1, 1},
       onFloats<convertQuickGelu>,
       {{"alpha", Kind::Float}}},
      {"com.microsoft:SkipLayerNormalization",
       7,
       {3, 5},
       onFloats<convertSkipLayerNormalization>,
       {{"epsilon", Kind::Float}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
