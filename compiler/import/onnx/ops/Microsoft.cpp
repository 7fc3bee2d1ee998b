// The fused ops that ONNX Runtime's optimizer leaves in published models.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/onnx/ops/Formulas.h"
#include "compiler/import/onnx/ops/Linear.h"
#include "compiler/import/onnx/ops/WindowAttributes.h"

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

static LogicalResult convertFusedMatMul(Node &node) {
  for (StringRef flag : {"transBatchA", "transBatchB"})
    if (node.getInt(flag))
      return node.emitError() << '"' << flag << "\" is not supported";
  Expr lhs = transposeIf(node, "transA", node.getInput(0));
  Expr rhs = transposeIf(node, "transB", node.getInput(1));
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

/// The mean and the inverse deviation are for training, and must be left out.
static LogicalResult convertSkipRmsNormalization(Node &node) {
  if (failed(verifyLeastRank(node, 2)))
    return failure();
  Expr sum = addBias(node, getExpr(node) + getExpr(node, 1), 3);
  if (!sum || failed(node.addResult(
                  buildRmsNorm(sum, sum.getRank() - 1, getExpr(node, 2),
                               node.getFloat("epsilon", 1e-12f)))))
    return failure();
  node.skipResults(2);
  return node.addResult(sum);
}

static LogicalResult convertEmbedLayerNormalization(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Location loc = node.getLoc();
  if (!node.getInput(2) || !node.getInput(3) || !node.getInput(5) ||
      !node.getInput(1) != !node.getInput(4))
    return node.emitError() << "expected embeddings of words and positions, a "
                               "scale, and segments only with their embeddings";
  Expr words = getExpr(node);
  if (failed(expectRank(words, 2, "\"input_ids\"", loc)))
    return failure();
  auto embed = [&](size_t table, Value ids) {
    return words.wrap(gatherAlong(builder, node.getInput(table), 0, ids));
  };
  Value positions = node.getInput(8)
                        ? node.getInput(8)
                        : buildPositions(builder, words.getExtents()[1]);
  Expr sum = embed(2, words) + embed(3, positions);
  if (node.getInput(1))
    sum = sum + embed(4, node.getInput(1));
  if (!sum || failed(expectRank(sum, 3, "embeddings", loc)) ||
      failed(node.addResult(buildLayerNorm(sum, 2, getExpr(node, 5),
                                           getExpr(node, 6),
                                           node.getFloat("epsilon", 1e-12f)))))
    return failure();

  // How many words of each sequence the mask keeps.
  Expr lengths = words.scalar(0).broadcast(words.getExtents()[0]);
  if (Expr mask = getExpr(node, 7)) {
    if (failed(expectShape(mask, words.getExtents(), "a mask", loc)))
      return failure();
    lengths = dropAxes(buildSum(isEqual(mask, 1).castTo(mask.getType()), 1), 1);
  }
  return failed(node.addResult(lengths)) ? failure() : node.addResult(sum);
}

/// Applies the op that "activation" names, with its attributes in order.
static LogicalResult addActivated(Node &node, Expr x, float first,
                                  float second) {
  StringRef name = node.getString("activation", "");
  if (!x || name.empty())
    return node.addResult(x);
  if (name == "Clip")
    return node.addResult(x.clamp(first, second));
  if (name == "HardSigmoid")
    return node.addResult(buildHardSigmoid(x, first, second));
  if (name == "LeakyRelu")
    return node.addResult(buildLeakyRelu(x, first));
  if (name == "Relu")
    return node.addResult(x.clamp(0, std::numeric_limits<float>::infinity()));
  if (name == "Sigmoid")
    return node.addResult(buildSigmoid(x));
  if (name == "Tanh")
    return node.addResult(buildTanh(x));
  return node.emitError() << "the activation \"" << name
                          << "\" is not supported";
}

static LogicalResult convertFusedConv(Node &node) {
  StringRef name = node.getString("activation", "");
  size_t expected =
      name == "Clip" || name == "HardSigmoid" ? 2 : size_t(name == "LeakyRelu");
  SmallVector<float, 2> given(node.getFloats("activation_params"));
  if (given.size() < expected)
    return node.emitError()
           << "expected " << expected
           << " value(s) as \"activation_params\", found " << given.size();
  given.resize(2);
  Expr sum = addBias(node, getExpr(node).wrap(readConv(node)), 3);
  return addActivated(node, sum, given[0], given[1]);
}

static LogicalResult convertFusedGemm(Node &node) {
  bool isLeaky = node.getString("activation", "") == "LeakyRelu";
  return addActivated(node, getExpr(node).wrap(readGemm(node)),
                      node.getFloat("activation_alpha", isLeaky ? 0.01f : 0.2f),
                      node.getFloat("activation_beta", 0.5f));
}

ArrayRef<Converter> getMicrosoftConverters() {
  static const Converter rows[] = {
      {"com.microsoft:BiasGelu", 7, {2, 2}, onFloats<convertBiased<buildGelu>>},
      {"com.microsoft:EmbedLayerNormalization",
       7,
       {1, 9},
       convertEmbedLayerNormalization,
       {{"epsilon", Kind::Float}, {"mask_index_type", Kind::Int}}},
      {"com.microsoft:FastGelu",
       7,
       {1, 2},
       onFloats<convertBiased<buildGeluTanh>>},
      {"com.microsoft:FusedConv",
       7,
       {2, 4},
       onFloats<convertFusedConv>,
       withWindow({{"activation", Kind::String},
                   {"activation_params", Kind::Floats},
                   {"group", Kind::Int},
                   {"kernel_shape", Kind::Ints}})},
      {"com.microsoft:FusedGemm",
       7,
       {2, 3},
       onFloats<convertFusedGemm>,
       {{"activation", Kind::String},
        {"activation_alpha", Kind::Float},
        {"activation_beta", Kind::Float},
        {"alpha", Kind::Float},
        {"beta", Kind::Float},
        {"transA", Kind::Int},
        {"transB", Kind::Int}}},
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
      {"com.microsoft:SkipSimplifiedLayerNormalization",
       7,
       {3, 4},
       onFloats<convertSkipRmsNormalization>,
       {{"epsilon", Kind::Float}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
