// Dynamic quantization, which an exported graph spells as a float product.

#include "compiler/import/decompose/IntegerLayers.h"
#include "compiler/import/torch/ops/Quantized.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::torch {

using namespace graph;

static Value skipReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ReshapeOp>())
    value = reshape.getInput();
  return value;
}

/// The 8-bit integers that `value` is converted from, or null.
static Value matchBytes(Value value) {
  auto conversion = skipReshapes(value).getDefiningOp<CastOp>();
  return conversion && getElementType(conversion.getInput()).isInteger(8)
             ? conversion.getInput()
             : Value();
}

Value matchIntegerProduct(Expr lhs, Expr rhs) {
  auto turned = Value(rhs).getDefiningOp<TransposeOp>();
  auto real =
      turned ? turned.getInput().getDefiningOp<DequantizeOp>() : nullptr;
  auto scaled = skipReshapes(lhs).getDefiningOp<MulOp>();
  auto centered = scaled ? scaled.getLhs().getDefiningOp<SubOp>() : nullptr;
  if (!real || !centered || rhs.getRank() != 2 || !lhs.isF32() ||
      getElementCount(scaled.getRhs()) != 1)
    return nullptr;
  Value stored = matchBytes(centered.getLhs()),
        zero = matchBytes(centered.getRhs());
  Value weights = real.getInput();
  Encoding encoding = Encoding::get(weights);
  if (!stored || !zero || getElementCount(zero) != 1 ||
      getElementType(zero) != getElementType(stored) ||
      !getConstantAttr(weights) ||
      !getStorageType(getElementType(weights)).isInteger(8) ||
      encoding.axis > 0 || !encoding.isSymmetric())
    return nullptr;

  graph::Builder &builder = lhs.getBuilder();
  stored = builder.reshape(stored, lhs.getExtents());
  weights = builder.transpose(builder.getStoredValues(weights), {1, 0});
  if (!stored || !weights)
    return nullptr;
  Expr sums =
      lhs.wrap(buildIntegerMatMul(builder, {stored, zero}, {weights, nullptr}));
  Expr scales = lhs.wrap(
      builder.constant(encoding.scales, int64_t(encoding.scales.size())));
  return sums.castTo(lhs.getType()) *
         (scales * lhs.wrap(scaled.getRhs()).reshape({}));
}

} // namespace mlir::precast::torch
