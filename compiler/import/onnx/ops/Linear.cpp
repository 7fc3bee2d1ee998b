// Matrix products and other affine maps.

#include "compiler/import/Decompositions.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using Kind = AttributeKind;

static LogicalResult convertMatMul(Node &node) {
  return node.addResult(
      buildMatMul(node.getBuilder(), node.getInput(0), node.getInput(1)));
}

/// `input` times the attribute `name`.
static Value scaleBy(Node &node, StringRef name, Value input) {
  float factor = node.getFloat(name, 1);
  if (!input || factor == 1)
    return input;
  Type type = graph::getElementType(input);
  if (!isa<FloatType>(type) && factor != std::trunc(factor)) {
    node.emitError() << "a fractional \"" << name
                     << "\" is not supported for integers";
    return nullptr;
  }
  graph::Builder &builder = node.getBuilder();
  return builder.binary<graph::MulOp>(input,
                                      buildScalar(builder, factor, type));
}

static LogicalResult convertGemm(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value lhs = node.getInput(0), rhs = node.getInput(1);
  if (getShape(lhs).size() != 2 || getShape(rhs).size() != 2)
    return node.emitError()
           << "expected two matrices, found " << formatShape(getShape(lhs))
           << " and " << formatShape(getShape(rhs));
  if (node.getInt("transA"))
    lhs = builder.transpose(lhs, {1, 0});
  if (node.getInt("transB"))
    rhs = builder.transpose(rhs, {1, 0});
  rhs = scaleBy(node, "alpha", rhs);
  if (!lhs || !rhs)
    return failure();
  auto multiply = [&](Value bias) {
    return builder.create<graph::MatMulOp>(lhs, rhs, bias);
  };
  if (!node.getInput(2) || node.getFloat("beta", 1) == 0)
    return node.addResult(multiply(nullptr));

  Value addend =
      builder.expandToRank(scaleBy(node, "beta", node.getInput(2)), 2);
  if (!addend)
    return failure();
  int64_t columns = getShape(rhs)[1];
  graph::Shape shape = {getShape(lhs)[0], columns};
  if (graph::detail::broadcast(getShape(addend), shape) != shape)
    return node.emitError() << "cannot broadcast C from "
                            << formatShape(getShape(node.getInput(2))) << " to "
                            << formatShape(shape);
  if (getShape(addend).equals({1, columns}))
    return node.addResult(multiply(builder.reshape(addend, {columns})));
  return node.addResult(
      builder.binary<graph::AddOp>(multiply(nullptr), addend));
}

/// `momentum` bears only on training.
static LogicalResult convertBatchNormalization(Node &node) {
  // Before opset 14, asking for the statistics is what selects training.
  if (node.getInt("training_mode") ||
      llvm::any_of(node.getOutputNames().drop_front(),
                   [](StringRef name) { return !name.empty(); }))
    return node.emitError() << "training mode is not supported; export the "
                               "model for inference";
  if (!node.getInt("spatial", 1))
    return node.emitError() << "\"spatial\" = 0 is not supported";
  return node.addResult(buildBatchNorm(
      node.getBuilder(), node.getInput(0),
      {node.getInput(1), node.getInput(2), node.getInput(3), node.getInput(4)},
      node.getFloat("epsilon", 1e-5f)));
}

ArrayRef<Converter> getLinearConverters() {
  static const Converter rows[] = {
      {"BatchNormalization",
       7,
       {5, 5},
       convertBatchNormalization,
       {{"epsilon", Kind::Float},
        {"momentum", Kind::Float},
        {"spatial", Kind::Int},
        {"training_mode", Kind::Int}}},
      {"Gemm",
       7,
       {2, 3},
       convertGemm,
       {{"alpha", Kind::Float},
        {"beta", Kind::Float},
        {"transA", Kind::Int},
        {"transB", Kind::Int}}},
      {"MatMul", 7, {2, 2}, convertMatMul},
  };
  return rows;
}

} // namespace mlir::precast::onnx
