// Ops that combine the elements along whole axes.

#include "compiler/import/Decompositions.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::getShape;
using graph::Shape;
using Kind = AttributeKind;

static FailureOr<Shape> getReducedAxes(Node &node) {
  int64_t rank = getShape(node.getInput(0)).size();
  FailureOr<Shape> axes = node.getIntsOrInput("axes", 1);
  if (failed(axes))
    return failure();
  if (axes->empty() && !node.getInt("noop_with_empty_axes"))
    llvm::append_range(*axes, llvm::seq(rank));
  return normalizeAxes(*axes, rank, node.getLoc());
}

static LogicalResult convertReduceMean(Node &node) {
  FailureOr<Shape> axes = getReducedAxes(node);
  if (failed(axes))
    return failure();
  if (axes->empty())
    return node.addResult(node.getInput(0));
  return node.addResult(buildMean(node.getBuilder(), node.getInput(0), *axes,
                                  node.getInt("keepdims", 1)));
}

static LogicalResult convertGlobalAveragePool(Node &node) {
  Value input = node.getInput(0);
  int64_t rank = getShape(input).size();
  if (rank < 3)
    return node.emitError() << "expected an input of rank 3 or more, found "
                            << graph::formatShape(getShape(input));
  return node.addResult(buildMean(node.getBuilder(), input,
                                  llvm::to_vector(llvm::seq<int64_t>(2, rank)),
                                  /*keepAxes=*/true));
}

static LogicalResult convertSoftmax(Node &node) {
  Value input = node.getInput(0);
  FailureOr<int64_t> axis = normalizeAxis(
      node.getInt("axis", -1), getShape(input).size(), node.getLoc());
  if (failed(axis))
    return failure();
  return node.addResult(
      node.getBuilder().create<graph::SoftmaxOp>(input, *axis));
}

/// Normalizes over `axis` and all axes after it, together.
static LogicalResult convertFlatSoftmax(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0);
  ArrayRef<int64_t> shape = getShape(input);
  FailureOr<int64_t> axis =
      normalizeAxis(node.getInt("axis", 1), shape.size(), node.getLoc());
  if (failed(axis))
    return failure();
  Shape flat(shape.take_front(*axis));
  flat.push_back(ShapedType::getNumElements(shape.drop_front(*axis)));
  Value result =
      builder.create<graph::SoftmaxOp>(builder.reshape(input, flat), *axis);
  return node.addResult(builder.reshape(result, shape));
}

ArrayRef<Converter> getReductionConverters() {
  static const Converter rows[] = {
      {"GlobalAveragePool", 7, {1, 1}, convertGlobalAveragePool},
      {"ReduceMean",
       7,
       {1, 1},
       convertReduceMean,
       {{"axes", Kind::Ints}, {"keepdims", Kind::Int}}},
      {"ReduceMean",
       18,
       {1, 2},
       convertReduceMean,
       {{"keepdims", Kind::Int}, {"noop_with_empty_axes", Kind::Int}}},
      {"Softmax", 7, {1, 1}, convertFlatSoftmax, {{"axis", Kind::Int}}},
      {"Softmax", 13, {1, 1}, convertSoftmax, {{"axis", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
