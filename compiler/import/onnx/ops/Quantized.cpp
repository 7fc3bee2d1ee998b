// The ops of models that were quantized before they came here.

#include "compiler/import/decompose/Decompositions.h"
#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using graph::getElementType;
using Kind = AttributeKind;

/// The scale at input `index`, and the zero point after it.
static QuantizationParameters getParameters(Node &node, size_t index,
                                            int64_t axis) {
  return {node.getInput(index), node.getInput(index + 1),
          node.getInt("axis", axis), node.getInt("block_size")};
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
  if (!precision.isF32())
    return node.emitError() << "dividing in " << describeElementType(precision)
                            << " is not supported";
  return node.addResult(buildQuantize(node.getBuilder(), node.getInput(0),
                                      getParameters(node, 1, /*axis=*/1),
                                      storage));
}

static LogicalResult convertDequantizeLinear(Node &node) {
  Type type =
      getTypeAttribute(node, "output_dtype", getElementType(node.getInput(1)));
  if (!type)
    return failure();
  graph::Builder &builder = node.getBuilder();
  return node.addResult(builder.convert<graph::CastOp>(
      buildDequantize(builder, node.getInput(0),
                      getParameters(node, 1, /*axis=*/1)),
      type));
}

static LogicalResult convertDynamicQuantizeLinear(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value input = node.getInput(0);
  if (!getElementType(input).isF32())
    return node.emitError() << "expected float32";
  auto axes =
      llvm::to_vector(llvm::seq<int64_t>(graph::getShape(input).size()));
  auto findExtreme = [&](graph::Combiner kind) {
    return builder.reshape(builder.create<graph::ReduceOp>(input, kind, axes),
                           {});
  };
  Value min = builder.clamp(findExtreme(graph::Combiner::Min), -INFINITY, 0);
  Value max = builder.clamp(findExtreme(graph::Combiner::Max), 0, INFINITY);
  Value scale = builder.binary<graph::DivOp>(
      builder.binary<graph::SubOp>(max, min), builder.constant(255.0f, {}));
  if (!scale)
    return failure();
  Value depth = builder.binary<graph::SubOp>(builder.constant(0.0f, {}), min);
  Value zeroPoint =
      buildQuantize(builder, depth, {scale, nullptr}, getUint8(node));
  if (!zeroPoint)
    return failure();
  for (Value result :
       {buildQuantize(builder, input, {scale, zeroPoint}, getUint8(node)),
        scale, zeroPoint})
    if (failed(node.addResult(result)))
      return failure();
  return success();
}

/// An op whose inputs are two quantized tensors, each with its scale and zero
/// point, and then those of the result.
static LogicalResult
convertQuantizedPair(Node &node, function_ref<Value(Value, Value)> build) {
  graph::Builder &builder = node.getBuilder();
  for (size_t index : {0, 1, 3, 4, 6})
    if (!node.getInput(index))
      return node.emitError() << "input " << index << " is required";
  // Lists are for the rows of the first and the columns of the second.
  Value lhs =
      buildDequantize(builder, node.getInput(0), getParameters(node, 1, -2));
  Value rhs =
      buildDequantize(builder, node.getInput(3), getParameters(node, 4, -1));
  if (!lhs || !rhs)
    return failure();
  Value typed = node.getInput(7) ? node.getInput(7) : node.getInput(0);
  return node.addResult(buildQuantize(builder, build(lhs, rhs),
                                      getParameters(node, 6, -2),
                                      getElementType(typed)));
}

static LogicalResult convertQLinearMatMul(Node &node) {
  return convertQuantizedPair(node, [&](Value lhs, Value rhs) {
    return buildMatMul(node.getBuilder(), lhs, rhs);
  });
}

template <typename Op>
static LogicalResult convertQLinearBinary(Node &node) {
  return convertQuantizedPair(node, [&](Value lhs, Value rhs) {
    return node.getBuilder().binary<Op>(lhs, rhs);
  });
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
      {"QLinearMatMul", 10, {8, 8}, convertQLinearMatMul},
      {"QuantizeLinear",
       10,
       {2, 3},
       convertQuantizeLinear,
       {{"axis", Kind::Int},
        {"block_size", Kind::Int},
        {"output_dtype", Kind::Int},
        {"precision", Kind::Int},
        {"saturate", Kind::Int}}},
      {"com.microsoft:QLinearAdd",
       7,
       {2, 8},
       convertQLinearBinary<graph::AddOp>},
      {"com.microsoft:QLinearMul",
       7,
       {2, 8},
       convertQLinearBinary<graph::MulOp>},
  };
  return rows;
}

} // namespace mlir::precast::onnx
