// Matrix products and other affine maps.

#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Einsum.h"
#include "compiler/import/onnx/Converter.h"

namespace mlir::precast::onnx {

using graph::formatShape;
using graph::getShape;
using Kind = AttributeKind;

static LogicalResult convertMatMul(Node &node) {
  return node.addResult(
      buildMatMul(node.getBuilder(), node.getInput(0), node.getInput(1)));
}

static LogicalResult convertEinsum(Node &node) {
  return node.addResult(buildEinsum(
      node.getBuilder(), node.getString("equation", ""), node.getInputs()));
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

static Value transposeIf(Node &node, StringRef flag, Value input) {
  size_t rank = getShape(input).size();
  if (!node.getInt(flag) || rank < 2)
    return input;
  auto order = llvm::to_vector(llvm::seq<int64_t>(rank));
  std::swap(order[rank - 2], order[rank - 1]);
  return node.getBuilder().transpose(input, order);
}

static LogicalResult convertGemm(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value lhs = node.getInput(0), rhs = node.getInput(1);
  if (getShape(lhs).empty() || getShape(rhs).size() != 2)
    return node.emitError() << "cannot multiply " << formatShape(getShape(lhs))
                            << " by " << formatShape(getShape(rhs));
  lhs = transposeIf(node, "transA", lhs);
  rhs = scaleBy(node, "alpha", transposeIf(node, "transB", rhs));
  if (!lhs || !rhs)
    return failure();

  // All leading axes of A count as rows.
  graph::Shape shape(getShape(lhs).drop_back());
  lhs = builder.reshape(
      lhs, {ShapedType::getNumElements(shape), getShape(lhs).back()});
  int64_t columns = getShape(rhs).back();
  shape.push_back(columns);
  auto multiply = [&](Value bias) {
    return builder.reshape(builder.create<graph::MatMulOp>(lhs, rhs, bias),
                           shape);
  };
  if (!node.getInput(2) || node.getFloat("beta", 1) == 0)
    return node.addResult(multiply(nullptr));

  Value addend = builder.expandToRank(scaleBy(node, "beta", node.getInput(2)),
                                      shape.size());
  if (!addend)
    return failure();
  if (graph::detail::broadcast(getShape(addend), shape) != shape)
    return node.emitError() << "cannot broadcast C from "
                            << formatShape(getShape(node.getInput(2))) << " to "
                            << formatShape(shape);
  if (getShape(addend).back() == columns &&
      graph::getTensorType(addend).getNumElements() == columns)
    return node.addResult(multiply(builder.reshape(addend, {columns})));
  return node.addResult(
      builder.binary<graph::AddOp>(multiply(nullptr), addend));
}

static LogicalResult convertMatrixGemm(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  if (shape.size() != 2)
    return node.emitError()
           << "expected a matrix as A, found " << formatShape(shape);
  return convertGemm(node);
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
  static const std::vector<AttributeSpec> gemmAttributes = {
      {"alpha", Kind::Float},
      {"beta", Kind::Float},
      {"transA", Kind::Int},
      {"transB", Kind::Int}};
  static const Converter rows[] = {
      {"BatchNormalization",
       7,
       {5, 5},
       convertBatchNormalization,
       {{"epsilon", Kind::Float},
        {"momentum", Kind::Float},
        {"spatial", Kind::Int},
        {"training_mode", Kind::Int}}},
      {"Einsum",
       12,
       {1, kVariadic},
       convertEinsum,
       {{"equation", Kind::String, kRequired}}},
      {"Gemm", 7, {2, 3}, convertMatrixGemm, gemmAttributes},
      {"Gemm", 29, {2, 3}, convertGemm, gemmAttributes},
      {"MatMul", 7, {2, 2}, convertMatMul},
  };
  return rows;
}

} // namespace mlir::precast::onnx
