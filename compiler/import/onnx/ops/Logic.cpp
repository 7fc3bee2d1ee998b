// Comparisons, and operations on bools and bits.

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::BitOperation;
using Kind = AttributeKind;

template <typename Comparator>
static LogicalResult convertComparison(Node &node) {
  return node.addResult(Comparator()(getExpr(node), getExpr(node, 1)));
}

static LogicalResult convertEqual(Node &node) {
  return node.addResult(isEqual(getExpr(node), getExpr(node, 1)));
}

static LogicalResult convertIsInf(Node &node) {
  Expr x = getExpr(node);
  // Nothing equals NaN.
  double high = node.getInt("detect_positive", 1) ? INFINITY : NAN;
  double low = node.getInt("detect_negative", 1) ? -INFINITY : NAN;
  Expr isHigh = isEqual(x, high);
  return node.addResult(isHigh | isEqual(x, low));
}

template <BitOperation Operation>
static LogicalResult convertBitwise(Node &node) {
  return node.addResult(
      getExpr(node).combine<graph::BitwiseOp>(getExpr(node, 1), Operation));
}

static LogicalResult convertNot(Node &node) {
  return node.addResult(~getExpr(node));
}

static LogicalResult convertBitShift(Node &node) {
  FailureOr<BitOperation> shift = node.getChoice<BitOperation>(
      "direction",
      {{"LEFT", BitOperation::ShiftLeft}, {"RIGHT", BitOperation::ShiftRight}});
  if (failed(shift))
    return failure();
  return node.addResult(
      getExpr(node).combine<graph::BitwiseOp>(getExpr(node, 1), *shift));
}

template <LogicalResult (*Convert)(Node &)>
static LogicalResult onBools(Node &node) {
  if (getExpr(node).isBool())
    return Convert(node);
  return node.emitError() << "expected bool, found "
                          << describeElementType(node.getSourceType(0));
}

ArrayRef<Converter> getLogicConverters() {
  static const Converter rows[] = {
      {"And", 7, {2, 2}, onBools<convertBitwise<BitOperation::And>>},
      {"BitShift",
       11,
       {2, 2},
       convertBitShift,
       {{"direction", Kind::String, kRequired}}},
      {"BitwiseAnd", 18, {2, 2}, convertBitwise<BitOperation::And>},
      {"BitwiseNot", 18, {1, 1}, convertNot},
      {"BitwiseOr", 18, {2, 2}, convertBitwise<BitOperation::Or>},
      {"BitwiseXor", 18, {2, 2}, convertBitwise<BitOperation::Xor>},
      {"Equal", 7, {2, 2}, convertEqual},
      {"Greater", 7, {2, 2}, convertComparison<std::greater<>>},
      {"GreaterOrEqual", 12, {2, 2}, convertComparison<std::greater_equal<>>},
      {"IsInf",
       10,
       {1, 1},
       onFloats<convertIsInf>,
       {{"detect_negative", Kind::Int}, {"detect_positive", Kind::Int}}},
      {"IsNaN", 9, {1, 1}, onFloats<convertUnary<buildIsNaN>>},
      {"Less", 7, {2, 2}, convertComparison<std::less<>>},
      {"LessOrEqual", 12, {2, 2}, convertComparison<std::less_equal<>>},
      {"Not", 7, {1, 1}, onBools<convertNot>},
      {"Or", 7, {2, 2}, onBools<convertBitwise<BitOperation::Or>>},
      {"Xor", 7, {2, 2}, onBools<convertBitwise<BitOperation::Xor>>},
  };
  return rows;
}

} // namespace mlir::precast::onnx
