// Ops that take scales and zero points beside their integers. Each becomes its
// float op between conversions, which `absorb-conversions` makes one op again.

#include "compiler/import/decompose/Quantization.h"
#include "compiler/import/onnx/ops/Formulas.h"
#include "compiler/import/onnx/ops/WindowAttributes.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

/// The scale at input `index`, and the zero point after it. Lists of them lie
/// along `axis`.
static FailureOr<QuantizationParameters> getParameters(Node &node, size_t index,
                                                       int64_t axis) {
  if (!node.getInput(index))
    return node.emitError() << "needs a scale as input " << index;
  return QuantizationParameters{node.getInput(index), node.getInput(index + 1),
                                axis};
}

/// The tensor at input `index`, whose parameters follow it.
static Value getReal(Node &node, size_t index, int64_t axis = 1) {
  if (!node.getInput(index)) {
    node.emitError() << "needs a tensor as input " << index;
    return nullptr;
  }
  auto parameters = getParameters(node, index + 1, axis);
  return failed(parameters)
             ? nullptr
             : buildDequantize(node.getBuilder(), node.getInput(index),
                               *parameters);
}

/// Quantizes by the parameters at input `index`. Without a zero point, the type
/// is that of input `like`.
static LogicalResult addQuantized(Node &node, Value real, size_t index,
                                  int64_t axis = 1, size_t like = 0) {
  auto parameters = getParameters(node, index, axis);
  if (!real || failed(parameters))
    return failure();
  Type type = node.getSourceType(parameters->zeroPoint ? index + 1 : like);
  return node.addResult(
      buildQuantize(node.getBuilder(), real, *parameters, type));
}

/// The first result of a standard op with the node's attributes, or null.
static Value applyFloatOp(Node &node, StringRef opType, ArrayRef<Value> inputs,
                          int64_t opset = 13) {
  if (llvm::is_contained(inputs, Value()))
    return nullptr;
  NodeProto standard;
  standard.opType = opType;
  Node inner = node.withInputs(inputs);
  return succeeded(findConverter(standard, opset)->convert(inner))
             ? inner.getResults().front()
             : nullptr;
}

/// An i32 bias, in units of the product of the scales at inputs 1 and 4.
static Expr getRealBias(Node &node, size_t index) {
  Expr scale = getExpr(node, 1) * getExpr(node, 4);
  return getExpr(node, index).castTo(scale.getType()) * scale;
}

static LogicalResult convertQLinearConv(Node &node) {
  SmallVector<Value> inputs{getReal(node, 0), getReal(node, 3, /*axis=*/0)};
  if (node.getInput(8))
    inputs.push_back(getRealBias(node, 8));
  return addQuantized(node, applyFloatOp(node, "Conv", inputs), 6);
}

static LogicalResult convertQLinearMatMul(Node &node) {
  Value product = applyFloatOp(node, "MatMul",
                               {getReal(node, 0, -2), getReal(node, 3, -1)});
  return addQuantized(node, product, 6, -2);
}

static LogicalResult convertQGemm(Node &node) {
  graph::Builder &builder = node.getBuilder();
  Value lhs = getReal(node, 0);
  Value rhs = getReal(node, 3, node.getInt("transB") ? 0 : 1);
  if (node.getInt("transA"))
    lhs = builder.transposeMatrices(lhs);
  if (node.getInt("transB"))
    rhs = builder.transposeMatrices(rhs);
  if (!lhs || !rhs)
    return failure();
  Expr bias = node.getInput(6) ? getRealBias(node, 6) : getExpr(node, 6);
  if (node.getInput(6) && !bias)
    return failure();
  bool isByColumn = bias.getShape() == graph::getShape(rhs).take_back() && bias;
  Expr product(builder, builder.create<graph::MatMulOp>(
                            lhs, rhs, isByColumn ? bias : Value()));
  if (bias && !isByColumn)
    product = product + bias;
  if (float alpha = node.getFloat("alpha", 1); alpha != 1)
    product = product * alpha;
  return node.getInput(7) ? addQuantized(node, product, 7)
                          : node.addResult(product);
}

template <typename Op>
static LogicalResult convertBinary(Node &node) {
  Value lhs = getReal(node, 0);
  return addQuantized(node, node.getBuilder().binary<Op>(lhs, getReal(node, 3)),
                      6);
}

static LogicalResult convertQLinearConcat(Node &node) {
  SmallVector<Value> parts;
  for (size_t index = 2; index < node.getInputs().size(); index += 3)
    parts.push_back(getReal(node, index));
  return addQuantized(node, applyFloatOp(node, "Concat", parts), 0, 1, 2);
}

static LogicalResult convertAs(Node &node, StringRef opType) {
  graph::Builder &builder = node.getBuilder();
  bool isChannelsLast = node.getInt("channels_last");
  Value real = getReal(node, 0);
  real = isChannelsLast ? builder.toChannelsFirst(real) : real;
  int64_t opset =
      std::clamp(node.getInt("opset", 13), kOldestOpset, kNewestOpset);
  real = applyFloatOp(node, opType, real, opset);
  return addQuantized(node,
                      isChannelsLast ? builder.toChannelsLast(real) : real, 3);
}

ArrayRef<Converter> getQLinearConverters() {
  static const Converter rows[] = {
      {"QLinearConv", 10, {8, 9}, convertQLinearConv, getConvAttributes()},
      {"QLinearMatMul", 10, {8, 8}, convertQLinearMatMul},
      {"com.microsoft:QGemm",
       7,
       {6, 9},
       convertQGemm,
       {{"alpha", Kind::Float}, {"transA", Kind::Int}, {"transB", Kind::Int}}},
      {"com.microsoft:QLinearAdd", 7, {2, 8}, convertBinary<graph::AddOp>},
      {"com.microsoft:QLinearAveragePool",
       7,
       {2, 5},
       [](Node &node) { return convertAs(node, "AveragePool"); },
       {{"auto_pad", Kind::String},
        {"ceil_mode", Kind::Int},
        {"channels_last", Kind::Int},
        {"count_include_pad", Kind::Int},
        {"kernel_shape", Kind::Ints, kRequired},
        {"pads", Kind::Ints},
        {"strides", Kind::Ints}}},
      {"com.microsoft:QLinearConcat",
       7,
       {5, kVariadic},
       convertQLinearConcat,
       {{"axis", Kind::Int, kRequired}}},
      {"com.microsoft:QLinearGlobalAveragePool",
       7,
       {5, 5},
       [](Node &node) { return convertAs(node, "GlobalAveragePool"); },
       {{"channels_last", Kind::Int}}},
      {"com.microsoft:QLinearLeakyRelu",
       7,
       {2, 5},
       [](Node &node) { return convertAs(node, "LeakyRelu"); },
       {{"alpha", Kind::Float}}},
      {"com.microsoft:QLinearMul", 7, {2, 8}, convertBinary<graph::MulOp>},
      {"com.microsoft:QLinearSigmoid",
       7,
       {2, 5},
       [](Node &node) { return convertAs(node, "Sigmoid"); }},
      {"com.microsoft:QLinearSoftmax",
       7,
       {2, 5},
       [](Node &node) { return convertAs(node, "Softmax"); },
       {{"axis", Kind::Int, kRequired}, {"opset", Kind::Int, kRequired}}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
