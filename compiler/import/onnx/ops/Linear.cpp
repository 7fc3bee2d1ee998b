// Matrix products and other affine maps.

#include "compiler/import/onnx/ops/Linear.h"

#include "compiler/import/decompose/Determinant.h"
#include "compiler/import/decompose/Einsum.h"
#include "compiler/import/decompose/Products.h"
#include "compiler/import/onnx/ops/Formulas.h"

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
  return Expr(node.getBuilder(), input) * factor;
}

static Value buildGemm(Node &node, Value lhs, Value rhs, Value offset) {
  graph::Builder &builder = node.getBuilder();
  if (getShape(lhs).empty() || getShape(rhs).size() != 2)
    return getExpr(node).fail("cannot multiply " + formatShape(getShape(lhs)) +
                              " by " + formatShape(getShape(rhs)));
  lhs = transposeIf(node, "transA", lhs);
  rhs = scaleBy(node, "alpha", transposeIf(node, "transB", rhs));
  if (!lhs || !rhs)
    return nullptr;

  // All leading axes of A count as rows.
  Extents shape = getExtents(lhs).drop_back();
  lhs = builder.reshape(lhs, {shape.getProduct(), getExtents(lhs).back()});
  Extent columns = getExtents(rhs).back();
  shape.push_back(columns);
  auto multiply = [&](Value bias) {
    return builder.reshape(buildAffine(builder, lhs, rhs, bias), shape);
  };
  if (!offset || node.getFloat("beta", 1) == 0)
    return multiply(nullptr);

  Value addend =
      builder.expandToRank(scaleBy(node, "beta", offset), shape.size());
  if (!addend)
    return nullptr;
  if (graph::detail::broadcast(getExtents(addend), shape) != shape)
    return getExpr(node).fail("cannot broadcast C from " +
                              formatShape(getExtents(offset)) + " to " +
                              formatShape(shape));
  if (getExtents(addend).back() == columns &&
      getExtents(addend).getProduct() == columns)
    return multiply(builder.reshape(addend, {columns}));
  return builder.binary<graph::AddOp>(multiply(nullptr), addend);
}

Value readGemm(Node &node) {
  Expr lhs = getExpr(node), rhs = getExpr(node, 1), offset = getExpr(node, 2);
  auto isWhole = [&](StringRef name) {
    return node.getFloat(name, 1) == std::trunc(node.getFloat(name, 1));
  };
  if (lhs.isFloat() || (isWhole("alpha") && isWhole("beta")))
    return buildGemm(node, lhs, rhs, offset);
  // Fractions of integers are summed first, and then truncated.
  return lhs.wrap(buildGemm(node, lhs.toF64(), rhs.toF64(), offset.toF64()))
      .castTo(lhs.getType());
}

static LogicalResult convertGemm(Node &node) {
  return node.addResult(readGemm(node));
}

static LogicalResult convertMatrixGemm(Node &node) {
  ArrayRef<int64_t> shape = getShape(node.getInput(0));
  if (shape.size() != 2)
    return node.emitError()
           << "expected a matrix as A, found " << formatShape(shape);
  return convertGemm(node);
}

ArrayRef<Converter> getLinearConverters() {
  static const std::vector<AttributeSpec> gemmAttributes = {
      {"alpha", Kind::Float},
      {"beta", Kind::Float},
      {"transA", Kind::Int},
      {"transB", Kind::Int}};
  static const Converter rows[] = {
      {"Det", 11, {1, 1}, onStatic<onFloats<convertUnary<buildDeterminant>>>},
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
