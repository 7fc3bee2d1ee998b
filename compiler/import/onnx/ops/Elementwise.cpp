// Arithmetic, activations and conversions.

#include "compiler/import/onnx/Converter.h"
#include "compiler/import/onnx/Types.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

template <typename Op>
static LogicalResult convertUnary(Node &node) {
  return node.addResult(node.getBuilder().create<Op>(node.getInput(0)));
}

/// Combines any number of inputs, from the left.
template <typename Op>
static LogicalResult convertBinary(Node &node) {
  Value result = node.getInput(0);
  for (Value input : node.getInputs().drop_front())
    result = node.getBuilder().binary<Op>(result, input);
  return node.addResult(result);
}

static LogicalResult convertRelu(Node &node) {
  return node.addResult(node.getBuilder().clamp(node.getInput(0), 0, INFINITY));
}

static LogicalResult convertHardSigmoid(Node &node) {
  return node.addResult(node.getBuilder().create<graph::HardSigmoidOp>(
      node.getInput(0), APFloat(node.getFloat("alpha", 0.2f)),
      APFloat(node.getFloat("beta", 0.5f))));
}

/// If the bounds cross, the upper one wins.
static LogicalResult addClamp(Node &node, float min, float max) {
  return node.addResult(
      node.getBuilder().clamp(node.getInput(0), std::min(min, max), max));
}

static LogicalResult convertClipByAttributes(Node &node) {
  return addClamp(node, node.getFloat("min", -INFINITY),
                  node.getFloat("max", INFINITY));
}

static LogicalResult convertClip(Node &node) {
  Value result = node.getInput(0);
  Type type = graph::getElementType(result);
  for (Value bound : node.getInputs().drop_front())
    if (bound && (graph::getTensorType(bound).getNumElements() != 1 ||
                  graph::getElementType(bound) != type))
      return node.emitError() << "expected one " << describeElementType(type)
                              << " as a bound, found "
                              << describeType(graph::getTensorType(bound));

  Value low = node.getInput(1), high = node.getInput(2);
  std::optional<float> min = low ? node.matchConstantFloat(1) : -INFINITY;
  std::optional<float> max = high ? node.matchConstantFloat(2) : INFINITY;
  if (min && max)
    return addClamp(node, *min, *max);

  graph::Builder &builder = node.getBuilder();
  if (low)
    result = builder.binary<graph::MaxOp>(result, builder.reshape(low, {}));
  if (high)
    result = builder.binary<graph::MinOp>(result, builder.reshape(high, {}));
  return node.addResult(result);
}

/// `saturate` and `round_mode` bear only on 8-bit floats, which are refused.
static LogicalResult convertCast(Node &node) {
  Type type = importElementType(node.getInt("to"), node.getLoc().getContext(),
                                [&] { return node.emitError(); });
  if (!type)
    return failure();
  return node.addResult(
      node.getBuilder().convert<graph::CastOp>(node.getInput(0), type));
}

static LogicalResult convertIdentity(Node &node) {
  return node.addResult(node.getInput(0));
}

/// The ratio and the seed bear only on training.
static LogicalResult convertDropout(Node &node) {
  if (node.getInput(2) && node.matchConstantFloat(2) != 0.0f)
    return node.emitError() << "\"training_mode\" must be the constant false; "
                               "export the model for inference";
  return convertIdentity(node);
}

ArrayRef<Converter> getElementwiseConverters() {
  static const Converter rows[] = {
      {"Add", 7, {2, 2}, convertBinary<graph::AddOp>},
      {"Cast",
       7,
       {1, 1},
       convertCast,
       {{"to", Kind::Int, kRequired},
        {"saturate", Kind::Int},
        {"round_mode", Kind::String}}},
      {"Clip",
       7,
       {1, 1},
       convertClipByAttributes,
       {{"min", Kind::Float}, {"max", Kind::Float}}},
      {"Clip", 11, {1, 3}, convertClip},
      {"Div", 7, {2, 2}, convertBinary<graph::DivOp>},
      {"Dropout", 7, {1, 1}, convertDropout, {{"ratio", Kind::Float}}},
      {"Dropout", 12, {1, 3}, convertDropout, {{"seed", Kind::Int}}},
      {"HardSigmoid",
       7,
       {1, 1},
       convertHardSigmoid,
       {{"alpha", Kind::Float}, {"beta", Kind::Float}}},
      {"HardSwish", 14, {1, 1}, convertUnary<graph::HardSwishOp>},
      {"Identity", 7, {1, 1}, convertIdentity},
      {"Max", 7, {1, kVariadic}, convertBinary<graph::MaxOp>},
      {"Min", 7, {1, kVariadic}, convertBinary<graph::MinOp>},
      {"Mul", 7, {2, 2}, convertBinary<graph::MulOp>},
      {"Relu", 7, {1, 1}, convertRelu},
      {"Sigmoid", 7, {1, 1}, convertUnary<graph::SigmoidOp>},
      {"Sqrt", 7, {1, 1}, convertUnary<graph::SqrtOp>},
      {"Sub", 7, {2, 2}, convertBinary<graph::SubOp>},
      {"Tanh", 7, {1, 1}, convertUnary<graph::TanhOp>},
  };
  return rows;
}

} // namespace mlir::precast::onnx
