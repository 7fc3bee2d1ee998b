// Ops that combine the elements along whole axes.

#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/decompose/Normalizations.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

static Expr dropUnlessKept(Node &node, Expr result, Axes axes) {
  return node.getInt("keepdim", 0) ? result : dropAxes(result, axes);
}

/// No axes means all of them.
static graph::Shape getReducedAxes(Node &node, Expr x) {
  if (x.getRank() == 0 || node.getInts("dim").empty())
    return llvm::to_vector<4>(llvm::seq(x.getRank()));
  return node.getAxes("dim", x.getRank());
}

static Value reduce(Node &node, Expr x, function_ref<Expr(Expr, Axes)> build) {
  graph::Shape axes = getReducedAxes(node, x);
  if (!x || node.hasFailed())
    return nullptr;
  return dropUnlessKept(node, build(x, axes), axes);
}

template <Expr (*Build)(Expr, Axes)>
static Value convertReduction(Node &node) {
  return reduce(node, node.getPromoted(), Build);
}

template <bool TakesRoot>
static Value convertVariance(Node &node) {
  if (node.isResultUsed(1))
    node.furtherResults = {convertReduction<buildMean>(node)};
  double correction = node.getNumber("correction", node.getInt("unbiased", 1));
  return reduce(node, node.getPromoted(), [&](Expr x, Axes axes) {
    Expr count =
        node.wrap(buildIndex(node.getBuilder(), countReduced(x, axes))).toF64();
    Expr variance = buildMoments(x, axes).variance;
    if (correction != 0)
      variance =
          variance *
          (count / (count - correction).combine<graph::MaxOp>(count.scalar(0)))
              .castTo(x.getType());
    return TakesRoot ? buildSqrt(variance) : variance;
  });
}

static Expr buildNorm(Expr x, Axes axes, double order) {
  if (std::isinf(order))
    return (order > 0 ? buildMaximum : buildMinimum)(buildAbs(x), axes);
  if (order == 0)
    return buildSum((~isEqual(x, 0)).castTo(x.getType()), axes);
  return buildLpNorm(x, axes, order);
}

static Value convertNorm(Node &node) {
  double order = node.getNumber(node.has("ord") ? "ord" : "p", 2);
  return reduce(node, node.getPromoted(),
                [&](Expr x, Axes axes) { return buildNorm(x, axes, order); });
}

/// Between each row of one matrix and each of another.
static Value convertDistances(Node &node) {
  Expr lhs = node.get("x1"), rhs = node.get("x2");
  if (lhs.getRank() < 2 || rhs.getRank() < 2)
    return node.fail("expected matrices");
  graph::Builder &builder = node.getBuilder();
  Expr differences = lhs.wrap(addAxis(builder, lhs, lhs.getRank() - 1)) -
                     rhs.wrap(addAxis(builder, rhs, rhs.getRank() - 2));
  if (!differences)
    return nullptr;
  int64_t last = differences.getRank() - 1;
  return dropAxes(buildNorm(differences, last, node.getNumber("p", 2)), last);
}

template <bool Largest>
static Value convertArgExtreme(Node &node) {
  Expr x = node.get();
  if (!node.has("dim"))
    x = x.flatten();
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed())
    return nullptr;
  Expr index = buildArgExtreme(x, axis, Largest, /*preferLast=*/false);
  if (!node.has("dim") && node.getInt("keepdim", 0))
    return index.reshape(Extents(node.get().getRank(), 1));
  return dropUnlessKept(node, index, axis);
}

/// With an axis, these give the positions too.
template <bool Largest>
static Value convertExtreme(Node &node) {
  if (node.has("other"))
    return node.getPromoted()
        .combine<std::conditional_t<Largest, graph::MaxOp, graph::MinOp>>(
            node.getPromoted("other"));
  if (node.has("dim"))
    node.furtherResults = {convertArgExtreme<Largest>(node)};
  return convertReduction<(Largest ? buildMaximum : buildMinimum)>(node);
}

template <Expr (*Build)(Expr, int64_t)>
static Value convertAlongAxis(Node &node) {
  Expr x = node.getPromoted();
  int64_t axis = node.getAxis("dim", x.getRank());
  return node.hasFailed() ? Value() : Build(x, axis);
}

static Expr buildRunningSum(Expr x, int64_t axis) {
  return buildCumSum(x, axis, {/*isExclusive=*/false, /*isReversed=*/false});
}

static Expr buildRunningProduct(Expr x, int64_t axis) {
  return buildCumProd(x, axis, {/*isExclusive=*/false, /*isReversed=*/false});
}

/// A row of minus infinities gives zeros.
static Expr buildSafeSoftmax(Expr x, int64_t axis) {
  return select(isEqual(buildMaximum(x, axis), -INFINITY), x.scalar(0),
                buildSoftmax(x, axis));
}

/// Always stable.
static Value convertArgSort(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), -1);
  return node.hasFailed()
             ? Value()
             : node.getBuilder().topK(x, axis, x.getExtents()[axis],
                                      node.getInt("descending", 0));
}

static Value convertSort(Node &node) {
  Expr x = node.get();
  node.furtherResults = {convertArgSort(node)};
  return x.apply<graph::GatherElementsOp>(node.furtherResults.front(),
                                          node.getAxis("dim", x.getRank(), -1));
}

static Value convertDiff(Node &node) {
  graph::Builder &builder = node.getBuilder();
  int64_t axis = node.getAxis("dim", node.get().getRank(), -1);
  SmallVector<Value> parts;
  for (StringRef name : {"prepend", "self", "append"})
    if (node.has(name))
      parts.push_back(node.getPromoted(name));
  int64_t order = node.getInt("n", 1);
  if (node.hasFailed() || failed(verifyStepCount(order, node.getLoc())))
    return nullptr;
  Expr x = node.wrap(builder.concat(parts, axis));
  for (; x && order > 0 && x.getShape()[axis] > 0; --order) {
    Extent count = max(x.getExtents()[axis] - 1, 0);
    Expr later = x.wrap(sliceAlong(builder, x, axis, 1, count));
    Expr earlier = x.wrap(sliceAlong(builder, x, axis, 0, count));
    x = x.isBool() ? later ^ earlier : later - earlier;
  }
  return x;
}

/// The results are always sorted, which is allowed either way.
static Value convertTopK(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), -1);
  Value indices = node.getBuilder().topK(x, axis, node.getSize("k"),
                                         node.getInt("largest", 1));
  node.furtherResults = {indices};
  return x.apply<graph::GatherElementsOp>(indices, axis);
}

ArrayRef<Converter> getReductionConverters() {
  constexpr StringLiteral reduces = "self dim keepdim";
  static const Converter rows[] = {
      {"sum", reduces, convertReduction<buildSum>},
      {"prod", reduces, convertReduction<buildProduct>},
      {"mean", reduces, convertReduction<buildMean>},
      {"logsumexp", reduces, convertReduction<buildLogSumExp>},
      {"amax any", reduces, convertReduction<buildMaximum>},
      {"amin all", reduces, convertReduction<buildMinimum>},
      {"argmax", reduces, convertArgExtreme<true>},
      {"argmin", reduces, convertArgExtreme<false>},
      {"max", "self other dim keepdim", convertExtreme<true>},
      {"min", "self other dim keepdim", convertExtreme<false>},
      {"softmax _softmax", "self dim half_to_float",
       convertAlongAxis<buildSoftmax>},
      {"log_softmax _log_softmax", "self dim half_to_float",
       convertAlongAxis<buildLogSoftmax>},
      {"cumsum", "self dim", convertAlongAxis<buildRunningSum>},
      {"topk", "self k dim largest sorted", convertTopK},
      {"sort", "self dim descending stable", convertSort},
      {"argsort", "self dim descending stable", convertArgSort},
      {"_safe_softmax", "self dim", convertAlongAxis<buildSafeSoftmax>},
      {"cumprod", "self dim", convertAlongAxis<buildRunningProduct>},
      {"diff", "self n dim prepend append", convertDiff},
      {"var var_mean", "self dim keepdim unbiased correction",
       convertVariance<false>},
      {"std std_mean", "self dim keepdim unbiased correction",
       convertVariance<true>},
      {"linalg_vector_norm norm", "self dim keepdim ord p", convertNorm},
      {"cdist _cdist_forward", "x1 x2 p compute_mode", convertDistances},
      {"aminmax", reduces,
       [](Node &node) {
         node.furtherResults = {convertReduction<buildMaximum>(node)};
         return convertReduction<buildMinimum>(node);
       }},
      {"count_nonzero", "self dim",
       [](Node &node) {
         return reduce(node, (~isEqual(node.get(), 0)).toI64(), buildSum);
       }},
  };
  return rows;
}

} // namespace mlir::precast::torch
