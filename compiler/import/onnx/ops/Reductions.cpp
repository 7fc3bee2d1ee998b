// Ops that combine the elements along whole axes.

#include "compiler/import/decompose/Reductions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::Shape;
using Kind = AttributeKind;

static FailureOr<Shape> getReducedAxes(Node &node) {
  int64_t rank = getExpr(node).getRank();
  FailureOr<Shape> axes = node.getIntsOrInput("axes", 1);
  if (failed(axes))
    return failure();
  if (axes->empty() && !node.getInt("noop_with_empty_axes"))
    llvm::append_range(*axes, llvm::seq(rank));
  return normalizeAxes(*axes, rank, node.getLoc());
}

static LogicalResult addReduced(Node &node, Expr result, Axes axes) {
  return node.addResult(node.getInt("keepdims", 1) ? result
                                                   : dropAxes(result, axes));
}

/// Over no axes, the steps before and after the reduction still apply.
template <Expr (*Build)(Expr, Axes)>
static LogicalResult convertReduce(Node &node) {
  FailureOr<Shape> axes = getReducedAxes(node);
  if (failed(axes))
    return failure();
  return addReduced(node, Build(getExpr(node), *axes), *axes);
}

template <int64_t P>
static Expr buildNorm(Expr x, Axes axes) {
  return buildLpNorm(x, axes, P);
}

static Shape getSpatialAxes(Node &node) {
  return llvm::to_vector<4>(llvm::seq<int64_t>(2, getExpr(node).getRank()));
}

static LogicalResult convertGlobalAveragePool(Node &node) {
  if (failed(verifyLeastRank(node, 3)))
    return failure();
  return node.addResult(buildMean(getExpr(node), getSpatialAxes(node)));
}

static LogicalResult convertGlobalLpPool(Node &node) {
  int64_t p = node.getInt("p", 2);
  if (p < 1)
    return node.emitError() << "expected a positive \"p\", found " << p;
  if (failed(verifyLeastRank(node, 3)))
    return failure();
  return node.addResult(buildLpNorm(getExpr(node), getSpatialAxes(node), p));
}

template <bool Largest>
static LogicalResult convertArgExtreme(Node &node) {
  FailureOr<int64_t> axis = getAxis(node, 0);
  if (failed(axis))
    return failure();
  Expr index = buildArgExtreme(getExpr(node), *axis, Largest,
                               node.getInt("select_last_index"));
  return addReduced(node, index, *axis);
}

/// Without "sorted" any order will do, so the results are always sorted.
static LogicalResult convertTopK(Node &node) {
  Expr x = getExpr(node);
  FailureOr<int64_t> axis = getAxis(node, -1);
  if (failed(axis))
    return failure();
  FailureOr<Extents> k =
      node.has("k") ? Extents(node.getInt("k")) : node.getSizes(1, "K");
  if (failed(k))
    return failure();
  if (k->size() != 1)
    return node.emitError()
           << "expected one integer as \"K\", found " << k->size();
  if (k->front().getMax() < 0 || k->front().getMin() > x.getShape()[*axis])
    return node.emitError()
           << "cannot take " << k->front().str() << " of the "
           << x.getExtents()[*axis].str() << " element(s) on axis " << *axis;
  Value indices =
      node.getBuilder().topK(x, *axis, k->front(), node.getInt("largest", 1));
  if (!indices ||
      failed(node.addResult(x.apply<graph::GatherElementsOp>(indices, *axis))))
    return failure();
  return node.addResult(indices);
}

template <Expr (*Build)(Expr, int64_t, ScanOptions)>
static LogicalResult convertScan(Node &node) {
  Expr x = getExpr(node);
  FailureOr<int64_t> axis = node.getConstantInt(1, "axis");
  if (succeeded(axis))
    axis = normalizeAxis(*axis, x.getRank(), node.getLoc());
  if (failed(axis))
    return failure();
  return node.addResult(Build(
      x, *axis, {node.getInt("exclusive") != 0, node.getInt("reverse") != 0}));
}

template <Expr (*Build)(Expr, int64_t)>
static LogicalResult convertAlongAxis(Node &node) {
  FailureOr<int64_t> axis = getAxis(node, -1);
  if (failed(axis))
    return failure();
  return node.addResult(Build(getExpr(node), *axis));
}

/// Works on "axis" and all axes after it, together.
template <Expr (*Build)(Expr, int64_t)>
static LogicalResult convertFlattened(Node &node) {
  FailureOr<int64_t> axis = getAxis(node, 1);
  if (failed(axis))
    return failure();
  Expr x = getExpr(node);
  Extents flat(x.getExtents().take_front(*axis));
  flat.push_back(x.getExtents().drop_front(*axis).getProduct());
  return node.addResult(Build(x.reshape(flat), *axis).reshape(x.getExtents()));
}

ArrayRef<Converter> getReductionConverters() {
  static const AttributeSpec axis = {"axis", Kind::Int};
  static const AttributeSpec keepDims = {"keepdims", Kind::Int};
  static const std::vector<AttributeSpec>
      byAttribute = {{"axes", Kind::Ints}, keepDims},
      byInput = {{"noop_with_empty_axes", Kind::Int}, keepDims},
      orLast = {axis, keepDims, {"select_last_index", Kind::Int}},
      scan = {{"exclusive", Kind::Int}, {"reverse", Kind::Int}};
  static const Converter rows[] = {
      {"ArgMax", 7, {1, 1}, convertArgExtreme<true>, {axis, keepDims}},
      {"ArgMax", 12, {1, 1}, convertArgExtreme<true>, orLast},
      {"ArgMin", 7, {1, 1}, convertArgExtreme<false>, {axis, keepDims}},
      {"ArgMin", 12, {1, 1}, convertArgExtreme<false>, orLast},
      {"CumProd", 26, {2, 2}, convertScan<buildCumProd>, scan},
      {"CumSum", 11, {2, 2}, convertScan<buildCumSum>, scan},
      {"GlobalAveragePool", 7, {1, 1}, onFloats<convertGlobalAveragePool>},
      {"GlobalLpPool",
       7,
       {1, 1},
       onFloats<convertGlobalLpPool>,
       {{"p", Kind::Int}}},
      {"Hardmax", 7, {1, 1}, onFloats<convertFlattened<buildHardmax>>, {axis}},
      {"Hardmax", 13, {1, 1}, onFloats<convertAlongAxis<buildHardmax>>, {axis}},
      {"LogSoftmax",
       7,
       {1, 1},
       onFloats<convertFlattened<buildLogSoftmax>>,
       {axis}},
      {"LogSoftmax",
       13,
       {1, 1},
       onFloats<convertAlongAxis<buildLogSoftmax>>,
       {axis}},
      {"ReduceL1", 7, {1, 1}, convertReduce<buildNorm<1>>, byAttribute},
      {"ReduceL1", 18, {1, 2}, convertReduce<buildNorm<1>>, byInput},
      {"ReduceL2", 7, {1, 1}, convertReduce<buildNorm<2>>, byAttribute},
      {"ReduceL2", 18, {1, 2}, convertReduce<buildNorm<2>>, byInput},
      {"ReduceLogSum", 7, {1, 1}, convertReduce<buildLogSum>, byAttribute},
      {"ReduceLogSum", 18, {1, 2}, convertReduce<buildLogSum>, byInput},
      {"ReduceLogSumExp",
       7,
       {1, 1},
       convertReduce<buildLogSumExp>,
       byAttribute},
      {"ReduceLogSumExp", 18, {1, 2}, convertReduce<buildLogSumExp>, byInput},
      {"ReduceMax", 7, {1, 1}, convertReduce<buildMaximum>, byAttribute},
      {"ReduceMax", 18, {1, 2}, convertReduce<buildMaximum>, byInput},
      {"ReduceMean", 7, {1, 1}, convertReduce<buildMean>, byAttribute},
      {"ReduceMean", 18, {1, 2}, convertReduce<buildMean>, byInput},
      {"ReduceMin", 7, {1, 1}, convertReduce<buildMinimum>, byAttribute},
      {"ReduceMin", 18, {1, 2}, convertReduce<buildMinimum>, byInput},
      {"ReduceProd", 7, {1, 1}, convertReduce<buildProduct>, byAttribute},
      {"ReduceProd", 18, {1, 2}, convertReduce<buildProduct>, byInput},
      {"ReduceSum", 7, {1, 1}, convertReduce<buildSum>, byAttribute},
      {"ReduceSum", 13, {1, 2}, convertReduce<buildSum>, byInput},
      {"ReduceSumSquare",
       7,
       {1, 1},
       convertReduce<buildSumOfSquares>,
       byAttribute},
      {"ReduceSumSquare",
       18,
       {1, 2},
       convertReduce<buildSumOfSquares>,
       byInput},
      {"Softmax", 7, {1, 1}, onFloats<convertFlattened<buildSoftmax>>, {axis}},
      {"Softmax", 13, {1, 1}, onFloats<convertAlongAxis<buildSoftmax>>, {axis}},
      {"TopK", 7, {1, 1}, convertTopK, {axis, {"k", Kind::Int, kRequired}}},
      {"TopK", 10, {2, 2}, convertTopK, {axis}},
      {"TopK",
       11,
       {2, 2},
       convertTopK,
       {axis, {"largest", Kind::Int}, {"sorted", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
