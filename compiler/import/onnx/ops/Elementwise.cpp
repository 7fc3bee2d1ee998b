// Arithmetic and mathematical functions.

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/onnx/ops/Formulas.h"

namespace mlir::precast::onnx {

using graph::MathFunction;
using Kind = AttributeKind;

template <MathFunction Function>
static Expr buildMath(Expr x) {
  return x.apply(Function);
}

template <MathFunction Function>
static constexpr auto convertMath = onFloats<convertUnary<buildMath<Function>>>;

/// Before opset 13 it takes integers too.
static Expr buildErf(Expr x) {
  return buildOnReals(x, buildMath<MathFunction::Erf>);
}

static Expr buildNeg(Expr x) { return -x; }
static Expr buildReciprocal(Expr x) { return 1 / x; }

/// Combines any number of inputs, from the left.
template <typename Op>
static Expr combineInputs(Node &node) {
  Expr result = getExpr(node);
  for (Value input : node.getInputs().drop_front())
    result = result.combine<Op>(result.wrap(input));
  return result;
}

template <typename Op>
static LogicalResult convertBinary(Node &node) {
  return node.addResult(combineInputs<Op>(node));
}

static LogicalResult convertMean(Node &node) {
  return node.addResult(combineInputs<graph::AddOp>(node) /
                        node.getInputs().size());
}

static LogicalResult convertMod(Node &node) {
  int64_t truncates = node.getInt("fmod");
  if (truncates != 0 && truncates != 1)
    return node.emitError()
           << "expected 0 or 1 as \"fmod\", found " << truncates;
  if (truncates)
    return convertBinary<graph::RemOp>(node);
  return node.addResult(buildFloorMod(getExpr(node), getExpr(node, 1)));
}

static LogicalResult convertPow(Node &node) {
  Expr base = getExpr(node), exponent = getExpr(node, 1);
  std::optional<float> known = node.matchConstantFloat(1);
  if (!known)
    return node.addResult(buildPow(base, exponent));
  return node.addResult(node.getBuilder().expandToRank(buildPow(base, *known),
                                                       exponent.getRank()));
}

ArrayRef<Converter> getElementwiseConverters() {
  static const Converter rows[] = {
      {"Abs", 7, {1, 1}, convertUnary<buildAbs>},
      {"Acos", 7, {1, 1}, convertMath<MathFunction::Acos>},
      {"Acosh", 9, {1, 1}, convertMath<MathFunction::Acosh>},
      {"Add", 7, {2, 2}, convertBinary<graph::AddOp>},
      {"Asin", 7, {1, 1}, convertMath<MathFunction::Asin>},
      {"Asinh", 9, {1, 1}, convertMath<MathFunction::Asinh>},
      {"Atan", 7, {1, 1}, convertMath<MathFunction::Atan>},
      {"Atanh", 9, {1, 1}, convertMath<MathFunction::Atanh>},
      {"Ceil", 7, {1, 1}, convertMath<MathFunction::Ceil>},
      {"Cos", 7, {1, 1}, convertMath<MathFunction::Cos>},
      {"Cosh", 9, {1, 1}, convertMath<MathFunction::Cosh>},
      {"Div", 7, {2, 2}, convertBinary<graph::DivOp>},
      {"Erf", 9, {1, 1}, convertUnary<buildErf>},
      {"Exp", 7, {1, 1}, convertMath<MathFunction::Exp>},
      {"Expm1", 29, {1, 1}, convertMath<MathFunction::Expm1>},
      {"Floor", 7, {1, 1}, convertMath<MathFunction::Floor>},
      {"Log", 7, {1, 1}, convertMath<MathFunction::Log>},
      {"Log1p", 29, {1, 1}, convertMath<MathFunction::Log1p>},
      {"Max", 7, {1, kVariadic}, convertBinary<graph::MaxOp>},
      {"Mean", 7, {1, kVariadic}, onFloats<convertMean>},
      {"Min", 7, {1, kVariadic}, convertBinary<graph::MinOp>},
      {"Mod", 10, {2, 2}, convertMod, {{"fmod", Kind::Int}}},
      {"Mul", 7, {2, 2}, convertBinary<graph::MulOp>},
      {"Neg", 7, {1, 1}, convertUnary<buildNeg>},
      {"Pow", 7, {2, 2}, convertPow},
      {"Reciprocal", 7, {1, 1}, onFloats<convertUnary<buildReciprocal>>},
      {"Round", 11, {1, 1}, convertMath<MathFunction::Round>},
      {"Sign", 9, {1, 1}, convertUnary<buildSign>},
      {"Sin", 7, {1, 1}, convertMath<MathFunction::Sin>},
      {"Sinh", 9, {1, 1}, convertMath<MathFunction::Sinh>},
      {"Sqrt", 7, {1, 1}, onFloats<convertUnary<buildSqrt>>},
      {"Sub", 7, {2, 2}, convertBinary<graph::SubOp>},
      {"Sum", 7, {1, kVariadic}, convertBinary<graph::AddOp>},
      {"Tan", 7, {1, 1}, convertMath<MathFunction::Tan>},
      {"Tanh", 7, {1, 1}, onFloats<convertUnary<buildTanh>>},
  };
  return rows;
}

} // namespace mlir::precast::onnx
