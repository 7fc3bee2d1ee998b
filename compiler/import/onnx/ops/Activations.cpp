// Elementwise activation functions.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using Kind = AttributeKind;

static LogicalResult convertRelu(Node &node) {
  return node.addResult(getExpr(node).clamp(0, INFINITY));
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

/// For the functions of one input and "alpha", which is 1 by default.
template <Expr (*Build)(Expr, double)>
static LogicalResult convertWithAlpha(Node &node) {
  return node.addResult(Build(getExpr(node), node.getFloat("alpha", 1)));
}

static LogicalResult convertHardSigmoid(Node &node) {
  return node.addResult(buildHardSigmoid(getExpr(node),
                                         node.getFloat("alpha", 0.2f),
                                         node.getFloat("beta", 0.5f)));
}

static LogicalResult convertLeakyRelu(Node &node) {
  return node.addResult(
      buildLeakyRelu(getExpr(node), node.getFloat("alpha", 0.01f)));
}

static LogicalResult convertPRelu(Node &node) {
  return node.addResult(buildPRelu(getExpr(node), getExpr(node, 1)));
}

static LogicalResult convertSelu(Node &node) {
  Expr elu = buildElu(getExpr(node), node.getFloat("alpha", 1.67326319f));
  return node.addResult(elu * node.getFloat("gamma", 1.05070102f));
}

static LogicalResult convertShrink(Node &node) {
  return node.addResult(buildOnReals(getExpr(node), [&](Expr x) {
    return buildShrink(x, node.getFloat("lambd", 0.5f), node.getFloat("bias"));
  }));
}

static Expr applyGelu(Node &node) {
  Expr x = getExpr(node);
  StringRef approximation = node.getString("approximate", "none");
  if (approximation == "none")
    return buildGelu(x);
  if (approximation == "tanh")
    return buildGeluTanh(x);
  return x.fail("expected none or tanh as \"approximate\", found \"" +
                approximation + "\"");
}

static Expr applySwish(Node &node) {
  return buildSwish(getExpr(node), node.getFloat("alpha", 1));
}

static LogicalResult convertGelu(Node &node) {
  return node.addResult(applyGelu(node));
}

template <Expr (*ApplyToGate)(Node &)>
static LogicalResult convertGatedUnit(Node &node) {
  Expr gate = getExpr(node), value = getExpr(node, 1);
  if (gate.getShape() != value.getShape())
    return node.emitError() << "expected inputs of one shape, found "
                            << graph::formatShape(gate.getShape()) << " and "
                            << graph::formatShape(value.getShape());
  return node.addResult(ApplyToGate(node) * value);
}

ArrayRef<Converter> getActivationConverters() {
  static const AttributeSpec alpha = {"alpha", Kind::Float};
  static const AttributeSpec approximate = {"approximate", Kind::String};
  static const Converter rows[] = {
      {"Celu", 12, {1, 1}, onFloats<convertWithAlpha<buildCelu>>, {alpha}},
      {"Clip",
       7,
       {1, 1},
       convertClipByAttributes,
       {{"min", Kind::Float}, {"max", Kind::Float}}},
      {"Clip", 11, {1, 3}, convertClip},
      {"Elu", 7, {1, 1}, onFloats<convertWithAlpha<buildElu>>, {alpha}},
      {"GeGLU",
       29,
       {2, 2},
       onFloats<convertGatedUnit<applyGelu>>,
       {approximate}},
      {"Gelu", 20, {1, 1}, onFloats<convertGelu>, {approximate}},
      {"HardSigmoid",
       7,
       {1, 1},
       onFloats<convertHardSigmoid>,
       {alpha, {"beta", Kind::Float}}},
      {"HardSwish", 14, {1, 1}, onFloats<convertUnary<buildHardSwish>>},
      {"LeakyRelu", 7, {1, 1}, onFloats<convertLeakyRelu>, {alpha}},
      {"Mish", 18, {1, 1}, onFloats<convertUnary<buildMish>>},
      {"PRelu", 7, {2, 2}, convertPRelu},
      {"Relu", 7, {1, 1}, convertRelu},
      {"Selu",
       7,
       {1, 1},
       onFloats<convertSelu>,
       {alpha, {"gamma", Kind::Float}}},
      {"Shrink",
       9,
       {1, 1},
       convertShrink,
       {{"bias", Kind::Float}, {"lambd", Kind::Float}}},
      {"Sigmoid", 7, {1, 1}, onFloats<convertUnary<buildSigmoid>>},
      {"Softplus", 7, {1, 1}, onFloats<convertUnary<buildSoftplus>>},
      {"Softsign", 7, {1, 1}, onFloats<convertUnary<buildSoftsign>>},
      {"SwiGLU", 28, {2, 2}, onFloats<convertGatedUnit<applySwish>>, {alpha}},
      {"Swish", 24, {1, 1}, onFloats<convertWithAlpha<buildSwish>>, {alpha}},
      {"ThresholdedRelu",
       10,
       {1, 1},
       onFloats<convertWithAlpha<buildThresholdedRelu>>,
       {alpha}},
  };
  return rows;
}

} // namespace mlir::precast::onnx
