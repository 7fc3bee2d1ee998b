#include "compiler/import/decompose/IntegerLayers.h"

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Expr.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/decompose/Quantization.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

/// Checks the types, and makes a single zero point a scalar.
static LogicalResult normalize(graph::Builder &builder,
                               IntegerOperand &operand) {
  Type type = getElementType(operand.stored);
  if (!type.isInteger(8) ||
      (operand.zeroPoint && getElementType(operand.zeroPoint) != type))
    return emitError(builder.getLoc())
           << "expected 8-bit integers, with zero points of their type";
  if (operand.zeroPoint && getElementCount(operand.zeroPoint) == 1)
    operand.zeroPoint = builder.reshape(operand.zeroPoint, {});
  return success();
}

static bool hasOneZeroPoint(const IntegerOperand &operand) {
  return !operand.zeroPoint || getShape(operand.zeroPoint).empty();
}

static Expr center(graph::Builder &builder, const IntegerOperand &operand,
                   Type type) {
  Expr values = Expr(builder, operand.stored).castTo(type);
  return operand.zeroPoint
             ? values - Expr(builder, operand.zeroPoint).castTo(type)
             : values;
}

/// The operand under an encoding of scale 1. If that cannot hold its zero
/// points, they are subtracted first, which takes 16 bits.
static Value encode(graph::Builder &builder, IntegerOperand operand,
                    bool isWeights) {
  if (!operand.stored)
    return nullptr;
  ArrayRef<int64_t> shape = getShape(operand.stored);
  bool isByOutput = isWeights && operand.zeroPoint &&
                    getShape(operand.zeroPoint) == shape.take_back();
  if (isByOutput || hasOneZeroPoint(operand)) {
    int64_t count = isByOutput ? shape.back() : 1;
    Value ones = builder.constant(SmallVector<float>(count, 1), count);
    if (Type type = matchEncoding(
            builder, {ones, operand.zeroPoint, int64_t(shape.size()) - 1},
            getElementType(operand.stored)))
      return builder.convert<CastOp>(operand.stored, type);
  }
  Type i16 = builder.getOpBuilder().getI16Type();
  Expr centered = center(builder, operand, i16);
  if (centered && centered.getShape() != shape)
    return centered.fail("zero points of shape " +
                         formatShape(getShape(operand.zeroPoint)) +
                         " do not suit " + formatShape(shape));
  return centered.castTo(Encoding{{1}, {0}}.toType(i16));
}

/// Whether the input's zero point is known only at run time, and is best left
/// to the bias, which keeps the products at 8 bits.
static bool suitsBias(const IntegerOperand &input,
                      const IntegerOperand &weights) {
  return input.zeroPoint && hasOneZeroPoint(input) &&
         !getConstantAttr(input.zeroPoint) && getConstantAttr(weights.stored);
}

/// sum((x - z) * w) = sum(x * w) - z * sum(w)
static Value takeBias(graph::Builder &builder, IntegerOperand &input,
                      const IntegerOperand &weights) {
  Type i32 = builder.getOpBuilder().getI32Type();
  ArrayRef<int64_t> shape = getShape(weights.stored);
  Expr sums = center(builder, weights, i32)
                  .apply<ReduceOp>(
                      Combiner::Add,
                      llvm::to_vector(llvm::seq<int64_t>(shape.size() - 1)))
                  .reshape(shape.back());
  Value zeroPoint = std::exchange(input.zeroPoint, nullptr);
  return -sums * Expr(builder, zeroPoint).castTo(i32);
}

Value buildIntegerMatMul(graph::Builder &builder, IntegerOperand lhs,
                         IntegerOperand rhs) {
  if (failed(normalize(builder, lhs)) || failed(normalize(builder, rhs)))
    return nullptr;
  if (lhs.zeroPoint && getShape(lhs.zeroPoint).size() == 1)
    lhs.zeroPoint = addAxis(builder, lhs.zeroPoint, 1);
  return multiplyAsMatrices(
      builder, lhs.stored, rhs.stored, [&](Value left, Value right) -> Value {
        lhs.stored = left;
        rhs.stored = right;
        Value weights = encode(builder, rhs, /*isWeights=*/true);
        if (!weights)
          return nullptr;
        Value bias;
        if (suitsBias(lhs, rhs) &&
            llvm::product_of(getShape(right).drop_back(2)) == 1)
          bias = takeBias(builder, lhs, rhs);
        return builder.createAs<MatMulOp>(
            builder.getOpBuilder().getI32Type(),
            encode(builder, lhs, /*isWeights=*/false), weights, bias);
      });
}

/// Moves the padding of `window` into the input, as its zero point.
static void padInput(graph::Builder &builder, IntegerOperand &input,
                     WindowOptions &window) {
  Shape none(window.size.size(), 0);
  if (window.padsBefore == none && window.padsAfter == none)
    return;
  auto take = [&](Shape &pads) {
    Shape all = std::exchange(pads, none);
    all.insert(all.begin(), 0);
    all.push_back(0);
    return all;
  };
  // Both steps may wrap, and undo each other.
  Expr zeroPoint(builder, input.zeroPoint);
  Value padded = builder.pad(Expr(builder, input.stored) - zeroPoint,
                             take(window.padsBefore), take(window.padsAfter));
  input.stored = Expr(builder, padded) + zeroPoint;
}

Value buildIntegerConv(graph::Builder &builder, IntegerOperand input,
                       IntegerOperand filter, WindowOptions window,
                       int64_t groups) {
  if (failed(normalize(builder, input)) || failed(normalize(builder, filter)))
    return nullptr;
  if (!hasOneZeroPoint(input))
    return Expr(builder, input.stored)
        .fail("expected one zero point for the input");
  input.stored = builder.toChannelsLast(input.stored);
  filter.stored = toOutputsLast(builder, filter.stored);
  Value weights = encode(builder, filter, /*isWeights=*/true);
  if (!weights)
    return nullptr;
  Value bias;
  if (suitsBias(input, filter)) {
    padInput(builder, input, window);
    bias = takeBias(builder, input, filter);
  }
  return builder.toChannelsFirst(
      builder.createAs<ConvOp>(builder.getOpBuilder().getI32Type(),
                               encode(builder, input, /*isWeights=*/false),
                               weights, bias, window.strides, window.dilations,
                               window.padsBefore, window.padsAfter, groups));
}

} // namespace mlir::precast
