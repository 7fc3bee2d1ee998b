// Conversions between reals and integers, in models that came quantized.

#include "compiler/import/decompose/Axes.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using graph::getElementType;
using Kind = AttributeKind;

static QuantizationParameters getParameters(Node &node) {
  return {node.getInput(1), node.getInput(2), node.getInt("axis", 1),
          node.getInt("block_size")};
}

/// The type that an attribute names, or else `fallback`. Null after an error.
static Type getTypeAttribute(Node &node, StringRef name, Type fallback) {
  if (node.getInt(name) == 0)
    return fallback;
  return importElementType(node.getInt(name), node.getLoc().getContext(),
                           [&] { return node.emitError(); });
}

static Type getUint8(Node &node) {
  return node.getBuilder().getOpBuilder().getIntegerType(8, /*isSigned=*/false);
}

/// `saturate` bears only on 8-bit floats, which are refused.
static LogicalResult convertQuantizeLinear(Node &node) {
  Value zeroPoint = node.getInput(2);
  Type storage =
      getTypeAttribute(node, "output_dtype",
                       zeroPoint ? getElementType(zeroPoint) : getUint8(node));
  Type precision =
      getTypeAttribute(node, "precision", getElementType(node.getInput(1)));
  if (!storage || !precision)
    return failure();
  QuantizationParameters parameters = getParameters(node);
  // With integer scales, which few models have, the division is still in f32.
  if (isa<FloatType>(precision))
    parameters.precision = precision;
  return node.addResult(
      buildQuantize(node.getBuilder(), node.getInput(0), parameters, storage));
}

static LogicalResult convertDequantizeLinear(Node &node) {
  Type type =
      getTypeAttribute(node, "output_dtype", getElementType(node.getInput(1)));
  if (!type)
    return failure();
  graph::Builder &builder = node.getBuilder();
  return node.addResult(builder.convert<graph::CastOp>(
      buildDequantize(builder, node.getInput(0), getParameters(node)), type));
}

static LogicalResult convertDynamicQuantizeLinear(Node &node) {
  FailureOr<DynamicallyQuantized> result =
      buildDynamicQuantize(node.getBuilder(), node.getInput(0));
  if (failed(result))
    return failure();
  for (Value part : {result->stored, result->scale, result->zeroPoint})
    if (failed(node.addResult(part)))
      return failure();
  return success();
}

ArrayRef<Converter> getQuantizedConverters() {
  static const Converter rows[] = {
      {"DequantizeLinear",
       10,
       {2, 3},
       convertDequantizeLinear,
       {{"axis", Kind::Int},
        {"block_size", Kind::Int},
        {"output_dtype", Kind::Int}}},
      {"DynamicQuantizeLinear", 11, {1, 1}, convertDynamicQuantizeLinear},
      {"QuantizeLinear",
       10,
       {2, 3},
       convertQuantizeLinear,
       {{"axis", Kind::Int},
        {"block_size", Kind::Int},
        {"output_dtype", Kind::Int},
        {"precision", Kind::Int},
        {"saturate", Kind::Int}}},
      {"com.microsoft:DequantizeLinear",
       7,
       {2, 3},
       convertDequantizeLinear,
       {{"axis", Kind::Int}}},
      {"com.microsoft:QuantizeLinear",
       7,
       {2, 3},
       convertQuantizeLinear,
       {{"axis", Kind::Int}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
