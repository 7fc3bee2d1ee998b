// Ops that combine the elements along whole axes.

#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

static Expr dropUnlessKept(Node &node, Expr result, Axes axes) {
  return node.getInt("keepdim", 0) ? result : dropAxes(result, axes);
}

/// No axes means all of them.
template <Expr (*Build)(Expr, Axes)>
static Value convertReduction(Node &node) {
  Expr x = node.getPromoted();
  graph::Shape given = node.getInts("dim");
  if (given.empty() || x.getRank() == 0)
    given = llvm::to_vector(llvm::seq(x.getRank()));
  FailureOr<graph::Shape> axes =
      normalizeAxes(given, x.getRank(), node.getLoc());
  if (failed(axes) || node.hasFailed())
    return nullptr;
  return dropUnlessKept(node, Build(x, *axes), *axes);
}

template <bool Largest>
static Value convertArgExtreme(Node &node) {
  Expr x = node.get();
  if (!node.has("dim"))
    x = x.reshape(llvm::product_of(x.getShape()));
  int64_t axis = node.getAxis("dim", x.getRank(), 0);
  if (node.hasFailed())
    return nullptr;
  return dropUnlessKept(
      node, buildArgExtreme(x, axis, Largest, /*preferLast=*/false), axis);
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

/// The results are always sorted, which is allowed either way.
static Value convertTopK(Node &node) {
  Expr x = node.get();
  int64_t axis = node.getAxis("dim", x.getRank(), -1);
  Value indices = node.getBuilder().topK(x, axis, node.getInt("k"),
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
  };
  return rows;
}

} // namespace mlir::precast::torch
