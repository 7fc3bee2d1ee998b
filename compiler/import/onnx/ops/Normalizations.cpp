// Ops that rescale a tensor by its own statistics.

#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::Shape;
using Kind = AttributeKind;

static float getEpsilon(Node &node) { return node.getFloat("epsilon", 1e-5f); }

namespace {
/// The attribute "stash_type": the least precision of the statistics.
struct Stash {
  static FailureOr<Stash> read(Node &node) {
    Type type = importElementType(node.getInt("stash_type", 1),
                                  node.getLoc().getContext(),
                                  [&] { return node.emitError(); });
    if (!type)
      return failure();
    if (!isa<FloatType>(type))
      return node.emitError() << "expected a float as \"stash_type\", found "
                              << describeElementType(type);
    return Stash{type};
  }

  /// An input, in the type to compute in.
  Expr getInput(Node &node, size_t index) const {
    return getExpr(node, index)
        .castTo(type.isF64() ? type : getExpr(node).getType());
  }

  Type type;
};
} // namespace

static LogicalResult convertLayerNormalization(Node &node) {
  FailureOr<Stash> stash = Stash::read(node);
  FailureOr<int64_t> axis = getAxis(node, -1);
  if (failed(stash) || failed(axis))
    return failure();
  Expr x = stash->getInput(node, 0), scale = stash->getInput(node, 1);
  Expr y = buildLayerNorm(x, *axis, scale, stash->getInput(node, 2),
                          getEpsilon(node));
  if (failed(node.addResultAs(y, node.getSourceType(0))))
    return failure();
  if (node.getOutputNames().size() == 1)
    return success();

  Moments moments =
      buildMoments(x, llvm::to_vector(llvm::seq(*axis, x.getRank())));
  if (failed(node.addResultAs(moments.mean, stash->type)))
    return failure();
  return node.addResultAs(1 / buildSqrt(moments.variance + getEpsilon(node)),
                          stash->type);
}

static LogicalResult convertRmsNormalization(Node &node) {
  FailureOr<Stash> stash = Stash::read(node);
  FailureOr<int64_t> axis = getAxis(node, -1);
  if (failed(stash) || failed(axis))
    return failure();
  Expr x = stash->getInput(node, 0);
  Expr y = buildRmsNorm(x, *axis, stash->getInput(node, 1), getEpsilon(node));
  return node.addResultAs(y, node.getSourceType(1));
}

/// Without "num_groups", each channel is a group.
template <bool HasParametersPerGroup>
static LogicalResult convertGroupNormalization(Node &node) {
  FailureOr<Stash> stash = Stash::read(node);
  if (failed(stash) || failed(verifyLeastRank(node, 2)))
    return failure();
  Expr x = stash->getInput(node, 0), scale = stash->getInput(node, 1);
  int64_t channels = x.getShape()[1];
  int64_t groups = node.getInt("num_groups", channels);
  Expr y = buildGroupNorm(x, groups, scale, stash->getInput(node, 2),
                          HasParametersPerGroup ? groups : channels,
                          getEpsilon(node));
  return node.addResultAs(y, node.getSourceType(0));
}

/// Normalizes by the batch's own statistics if `isTraining`, and then also
/// gives the running mean and variance.
static LogicalResult addBatchNormalization(Node &node, bool isTraining) {
  graph::Builder &builder = node.getBuilder();
  Expr x = getExpr(node);
  Extents shape = x.getExtents();
  SmallVector<Value, 4> given(node.getInputs().drop_front());
  // Without "spatial", each element of a sample is a channel.
  if (!node.getInt("spatial", 1) && shape.size() > 2) {
    Extent channels = shape.drop_front().getProduct();
    x = x.reshape({shape[0], channels});
    for (Value &parameter : given) {
      if (failed(expectShape(parameter, shape.drop_front(), "parameters",
                             node.getLoc())))
        return failure();
      parameter = builder.reshape(parameter, channels);
    }
  }
  BatchNormParameters parameters{given[0], given[1], given[2], given[3]};
  if (isTraining) {
    Shape axes = llvm::filter_to_vector<4>(
        llvm::seq(x.getRank()), [](int64_t axis) { return axis != 1; });
    Moments moments = buildMoments(x, axes);
    Extent channels = x.getRank() > 1 ? x.getExtents()[1] : 1;
    parameters.mean = moments.mean.reshape(channels);
    parameters.variance = moments.variance.reshape(channels);
    if (!parameters.mean || !parameters.variance ||
        failed(expectShape(given[2], channels, "a mean", node.getLoc())) ||
        failed(expectShape(given[3], channels, "a variance", node.getLoc())))
      return failure();
  }
  Value y = buildBatchNorm(builder, x, parameters, getEpsilon(node));
  if (failed(node.addResult(builder.reshape(y, shape))))
    return failure();
  if (!isTraining)
    return success();

  double momentum = node.getFloat("momentum", 0.9f);
  auto addRunning = [&](size_t index, Value current) {
    Expr before = getExpr(node, index);
    Expr latest =
        x.wrap(current).reshape(before.getExtents()).castTo(before.getType());
    return node.addResultAs(before * momentum + latest * (1 - momentum),
                            node.getSourceType(index));
  };
  if (failed(addRunning(3, parameters.mean)))
    return failure();
  return addRunning(4, parameters.variance);
}

static LogicalResult convertBatchNormalization(Node &node) {
  return addBatchNormalization(node, node.getInt("training_mode"));
}

/// Before opset 14, asking for the statistics is what selects training.
static LogicalResult convertOldBatchNormalization(Node &node) {
  return addBatchNormalization(
      node, llvm::any_of(node.getOutputNames().drop_front(),
                         [](StringRef name) { return !name.empty(); }));
}

static LogicalResult convertLpNormalization(Node &node) {
  int64_t p = node.getInt("p", 2);
  if (p != 1 && p != 2)
    return node.emitError() << "expected 1 or 2 as \"p\", found " << p;
  FailureOr<int64_t> axis = getAxis(node, -1);
  if (failed(axis))
    return failure();
  return node.addResult(buildLpNormalization(getExpr(node), *axis, p));
}

static LogicalResult convertMeanVarianceNormalization(Node &node) {
  Expr x = getExpr(node);
  FailureOr<Shape> axes = normalizeAxes(node.getInts("axes", {0, 2, 3}),
                                        x.getRank(), node.getLoc());
  if (failed(axes))
    return failure();
  if (axes->empty())
    llvm::append_range(*axes, llvm::seq(x.getRank()));
  Moments moments = buildMoments(x, *axes);
  return node.addResult(moments.centered / (buildSqrt(moments.variance) +
                                            node.getFloat("epsilon", 1e-9f)));
}

static LogicalResult convertLrn(Node &node) {
  if (failed(verifyLeastRank(node, 2)))
    return failure();
  return node.addResult(buildLocalResponseNorm(
      getExpr(node), node.getInt("size"), node.getFloat("alpha", 1e-4f),
      node.getFloat("beta", 0.75f), node.getFloat("bias", 1)));
}

ArrayRef<Converter> getNormalizationConverters() {
  static const AttributeSpec axis = {"axis", Kind::Int};
  static const AttributeSpec axes = {"axes", Kind::Ints};
  static const AttributeSpec epsilon = {"epsilon", Kind::Float};
  static const AttributeSpec groups = {"num_groups", Kind::Int, kRequired};
  static const AttributeSpec stash = {"stash_type", Kind::Int};
  static const AttributeSpec momentum = {"momentum", Kind::Float};
  static const Converter rows[] = {
      {"BatchNormalization",
       7,
       {5, 5},
       onFloats<convertOldBatchNormalization>,
       {epsilon, momentum, {"spatial", Kind::Int}}},
      {"BatchNormalization",
       14,
       {5, 5},
       onFloats<convertBatchNormalization>,
       {epsilon, momentum, {"training_mode", Kind::Int}}},
      {"GroupNormalization",
       18,
       {3, 3},
       onFloats<convertGroupNormalization<true>>,
       {epsilon, groups}},
      {"GroupNormalization",
       21,
       {3, 3},
       onFloats<convertGroupNormalization<false>>,
       {epsilon, groups, stash}},
      {"InstanceNormalization",
       7,
       {3, 3},
       onFloats<convertGroupNormalization<false>>,
       {epsilon}},
      {"LayerNormalization",
       17,
       {2, 3},
       onFloats<convertLayerNormalization>,
       {axis, epsilon, stash}},
      {"LpNormalization",
       7,
       {1, 1},
       onFloats<convertLpNormalization>,
       {axis, {"p", Kind::Int}}},
      {"LRN",
       7,
       {1, 1},
       onFloats<convertLrn>,
       {{"alpha", Kind::Float},
        {"beta", Kind::Float},
        {"bias", Kind::Float},
        {"size", Kind::Int, kRequired}}},
      {"MeanVarianceNormalization",
       9,
       {1, 1},
       onFloats<convertMeanVarianceNormalization>,
       {axes}},
      {"MeanVarianceNormalization",
       29,
       {1, 1},
       onFloats<convertMeanVarianceNormalization>,
       {axes, epsilon}},
      {"RMSNormalization",
       23,
       {2, 2},
       onFloats<convertRmsNormalization>,
       {axis, epsilon, stash}},
      // ONNX Runtime's own, which it writes into the default domain.
      {"SimplifiedLayerNormalization",
       7,
       {2, 2},
       onFloats<convertRmsNormalization>,
       {axis, epsilon, stash}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
