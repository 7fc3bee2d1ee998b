// Ops whose results have a size that depends on the data.

#include "compiler/import/decompose/Selection.h"
#include "compiler/import/onnx/ops/Formulas.h"

#include <cmath>

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static Count getCount(Node &node) {
  std::string name(node.getOutputNames().front());
  return {name, node.getOptions().getLimit(name)};
}

static LogicalResult convertNonZero(Node &node) {
  return node.addResult(buildNonZero(getExpr(node), getCount(node)));
}

/// Without "axis", these ops work on the flattened input.
static FailureOr<std::pair<Expr, int64_t>> getAlongAxis(Node &node) {
  if (!node.has("axis"))
    return std::pair(getExpr(node).flatten(), int64_t(0));
  FailureOr<int64_t> axis = getAxis(node, 0);
  if (failed(axis))
    return failure();
  return std::pair(getExpr(node), *axis);
}

static LogicalResult convertCompress(Node &node) {
  auto input = getAlongAxis(node);
  if (failed(input))
    return failure();
  return node.addResult(buildCompress(input->first, input->second,
                                      getExpr(node, 1), getCount(node)));
}

static LogicalResult convertUnique(Node &node) {
  auto input = getAlongAxis(node);
  if (failed(input))
    return failure();
  UniqueSlices unique = buildUnique(input->first, input->second,
                                    node.getInt("sorted", 1), getCount(node));
  for (Expr result :
       {unique.values, unique.firsts, unique.inverse, unique.counts})
    if (failed(node.addResult(result)))
      return failure();
  return success();
}

static LogicalResult convertNonMaxSuppression(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Expr boxes = getExpr(node);
  if (boxes.getRank() != 3 || boxes.getExtents().back() != 4)
    return node.emitError()
           << "expected boxes of shape [batch, count, 4], found "
           << graph::formatShape(boxes.getExtents());
  if (node.getInt("center_point_box")) {
    Expr centers = boxes.wrap(sliceAlong(builder, boxes, 2, 0, 2));
    Expr halves = boxes.wrap(sliceAlong(builder, boxes, 2, 2, 2)) / 2;
    boxes = boxes.wrap(builder.concat({centers - halves, centers + halves}, 2));
  }
  auto getOr = [&](size_t index, double fallback) {
    Expr given = getExpr(node, index);
    return given && given.getExtents().getProduct() != 0
               ? given
               : getExpr(node).scalar(fallback);
  };
  return node.addResult(buildSuppression(boxes, getExpr(node, 1), getOr(2, 0),
                                         getOr(3, 0), getOr(4, -INFINITY),
                                         getCount(node)));
}

ArrayRef<Converter> getSelectionConverters() {
  static const AttributeSpec axis{"axis", Kind::Int};
  static const Converter rows[] = {
      {"Compress", 9, {2, 2}, convertCompress, {axis}, ShortFloats::Keep},
      {"NonMaxSuppression",
       10,
       {2, 5},
       onFloats<convertNonMaxSuppression>,
       {{"center_point_box", Kind::Int}}},
      {"NonZero", 9, {1, 1}, convertNonZero},
      {"Unique", 11, {1, 1}, convertUnique, {axis, {"sorted", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
