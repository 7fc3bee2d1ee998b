// Layers that sum products of 8-bit integers, as dynamic quantization makes.

#include "compiler/import/decompose/IntegerLayers.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/onnx/ops/Formulas.h"
#include "compiler/import/onnx/ops/WindowAttributes.h"

namespace mlir::precast::onnx {

static IntegerOperand getOperand(Node &node, size_t stored, size_t zeroPoint) {
  return {node.getInput(stored), node.getInput(zeroPoint)};
}

static LogicalResult convertConvInteger(Node &node) {
  FailureOr<WindowOptions> window = readConvWindow(node);
  if (failed(window))
    return failure();
  return node.addResult(buildIntegerConv(
      node.getBuilder(), getOperand(node, 0, 2), getOperand(node, 1, 3),
      *window, node.getInt("group", 1)));
}

static LogicalResult convertMatMulInteger(Node &node) {
  return node.addResult(buildIntegerMatMul(
      node.getBuilder(), getOperand(node, 0, 2), getOperand(node, 1, 3)));
}

/// The real value of a product, plus the bias at input `bias` if there is one.
static Expr buildRealProduct(Node &node, IntegerOperand lhs, IntegerOperand rhs,
                             Expr scale, size_t bias) {
  Expr sums = scale.wrap(buildIntegerMatMul(node.getBuilder(), lhs, rhs));
  Expr real = sums.castTo(scale.getType()) * scale;
  return node.getInput(bias) ? real + getExpr(node, bias) : real;
}

static LogicalResult convertMatMulIntegerToFloat(Node &node) {
  if (graph::getElementCount(node.getInput(2)) != 1)
    return node.emitError() << "expected one scale for A";
  return node.addResult(
      buildRealProduct(node, getOperand(node, 0, 4), getOperand(node, 1, 5),
                       getExpr(node, 2).reshape({}) * getExpr(node, 3), 6));
}

static LogicalResult convertDynamicQuantizeMatMul(Node &node) {
  FailureOr<DynamicallyQuantized> lhs =
      buildDynamicQuantize(node.getBuilder(), node.getInput(0));
  if (failed(lhs))
    return failure();
  Expr scale = getExpr(node, 2);
  return node.addResult(buildRealProduct(node, {lhs->stored, lhs->zeroPoint},
                                         getOperand(node, 1, 3),
                                         scale.wrap(lhs->scale) * scale, 4));
}

ArrayRef<Converter> getIntegerLayerConverters() {
  static const Converter rows[] = {
      {"ConvInteger", 10, {2, 4}, convertConvInteger, getConvAttributes()},
      {"MatMulInteger", 10, {2, 4}, convertMatMulInteger},
      {"com.microsoft:DynamicQuantizeMatMul",
       7,
       {3, 5},
       convertDynamicQuantizeMatMul},
      {"com.microsoft:MatMulIntegerToFloat",
       7,
       {4, 7},
       convertMatMulIntegerToFloat},
  };
  return rows;
}

} // namespace mlir::precast::onnx
