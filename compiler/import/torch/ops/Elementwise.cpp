// Arithmetic, logic and activations.

#include "compiler/import/decompose/Activations.h"
#include "compiler/import/decompose/Functions.h"
#include "compiler/import/torch/Converter.h"

namespace mlir::precast::torch {

using graph::MathFunction;

template <Expr (*Build)(Expr)>
static Value convertUnary(Node &node) {
  return Build(node.getPromoted());
}

template <MathFunction Function>
static Value convertMath(Node &node) {
  return node.getPromoted().apply(Function);
}

/// Integers are whole already.
template <MathFunction Function>
static Value convertRounding(Node &node) {
  return node.get().isFloat() ? convertMath<Function>(node) : node.get();
}

template <typename Op>
static Value convertBinary(Node &node) {
  return node.getPromoted().combine<Op>(node.getPromoted("other"));
}

static Expr scaleByAlpha(Node &node, StringRef name) {
  Expr operand = node.getPromoted(name);
  return node.getNumber("alpha", 1) == 1 ? operand
                                         : operand * node.getPromoted("alpha");
}

static Value convertAdd(Node &node) {
  Expr lhs = node.getPromoted(), rhs = scaleByAlpha(node, "other");
  return lhs.isBool() ? lhs | rhs : lhs + rhs;
}

static Value convertMul(Node &node) {
  Expr lhs = node.getPromoted(), rhs = node.getPromoted("other");
  return lhs.isBool() ? lhs & rhs : lhs * rhs;
}

static Value divide(Node &node, StringRef rounding) {
  Expr lhs = node.getPromoted(), rhs = node.getPromoted("other");
  if (rounding.empty())
    return lhs / rhs;
  Expr rest = rounding == "floor" ? buildFloorMod(lhs, rhs)
                                  : lhs.combine<graph::RemOp>(rhs);
  Expr quotient = (lhs - rest) / rhs;
  return quotient.isFloat() ? quotient.apply(MathFunction::Round) : quotient;
}

static Value convertPow(Node &node) {
  if (node.isTensor("exponent"))
    return buildPow(node.getPromoted(), node.getPromoted("exponent"));
  return buildPow(node.getPromoted(), node.getNumber("exponent"));
}

/// A number takes the type of a float tensor, and integers are widened.
static std::pair<Expr, Expr> getComparands(Node &node) {
  Expr lhs = node.get(), rhs = node.get("other");
  if (!lhs.isFloat() && !rhs.isFloat())
    return {lhs.toI64(), rhs.toI64()};
  if (lhs.isFloat() && (!rhs.isFloat() || !node.isTensor("other") ||
                        lhs.getType() == rhs.getType()))
    return {lhs, rhs.castTo(lhs.getType())};
  return {lhs.toF64(), rhs.toF64()};
}

template <graph::Comparison Kind, bool Swapped = false, bool Negated = false>
static Value convertComparison(Node &node) {
  auto [lhs, rhs] = getComparands(node);
  if (Swapped)
    std::swap(lhs, rhs);
  Expr result = node.wrap(node.getBuilder().compare(Kind, lhs, rhs));
  return Negated ? ~result : result;
}

template <graph::BitOperation Kind>
static Value convertBitwise(Node &node) {
  return node.getPromoted().combine<graph::BitwiseOp>(node.getPromoted("other"),
                                                      Kind);
}

static Value convertClamp(Node &node) {
  Expr x = node.getPromoted();
  if (x.isF32() && !node.isTensor("min") && !node.isTensor("max")) {
    float max = node.getNumber("max", INFINITY);
    return x.clamp(std::min<float>(node.getNumber("min", -INFINITY), max), max);
  }
  if (node.has("min"))
    x = x.combine<graph::MaxOp>(node.getPromoted("min"));
  return node.has("max") ? x.combine<graph::MinOp>(node.getPromoted("max")) : x;
}

static Value convertGelu(Node &node) {
  StringRef approximation = node.getString("approximate", "none");
  if (approximation != "none" && approximation != "tanh")
    return node.fail("the approximation \"" + approximation +
                     "\" is not supported");
  return approximation == "tanh" ? buildGeluTanh(node.get())
                                 : buildGelu(node.get());
}

static Value convertDropout(Node &node) {
  if (node.getInt("train") && node.getNumber("p") != 0)
    return node.fail(
        "training mode is not supported; call eval() before exporting");
  return node.get("input");
}

ArrayRef<Converter> getElementwiseConverters() {
  using graph::BitOperation;
  using graph::Comparison;
  constexpr StringLiteral pair = "self other";
  static const Converter rows[] = {
      {"add", "self other alpha", convertAdd},
      {"sub", "self other alpha",
       [](Node &node) -> Value {
         return node.getPromoted() - scaleByAlpha(node, "other");
       }},
      {"rsub", "self other alpha",
       [](Node &node) -> Value {
         return node.getPromoted("other") - scaleByAlpha(node, "self");
       }},
      {"mul", pair, convertMul},
      {"div", "self other rounding_mode",
       [](Node &node) {
         return divide(node, node.getString("rounding_mode", ""));
       }},
      {"floor_divide", pair, [](Node &node) { return divide(node, "floor"); }},
      {"remainder", pair,
       [](Node &node) -> Value {
         return buildFloorMod(node.getPromoted(), node.getPromoted("other"));
       }},
      {"fmod", pair, convertBinary<graph::RemOp>},
      {"maximum", pair, convertBinary<graph::MaxOp>},
      {"minimum", pair, convertBinary<graph::MinOp>},
      {"pow", "self exponent", convertPow},
      {"neg", "self", [](Node &node) -> Value { return -node.get(); }},
      {"square", "self",
       [](Node &node) -> Value { return buildPow(node.getPromoted(), 2); }},
      {"reciprocal", "self",
       [](Node &node) -> Value { return 1 / node.getPromoted(); }},
      {"rsqrt", "self",
       [](Node &node) -> Value { return 1 / buildSqrt(node.getPromoted()); }},
      {"abs", "self", convertUnary<buildAbs>},
      {"sign", "self", convertUnary<buildSign>},
      {"sqrt", "self", convertUnary<buildSqrt>},
      {"exp", "self", convertMath<MathFunction::Exp>},
      {"expm1", "self", convertMath<MathFunction::Expm1>},
      {"log", "self", convertMath<MathFunction::Log>},
      {"log1p", "self", convertMath<MathFunction::Log1p>},
      {"erf", "self", convertMath<MathFunction::Erf>},
      {"sin", "self", convertMath<MathFunction::Sin>},
      {"cos", "self", convertMath<MathFunction::Cos>},
      {"floor", "self", convertRounding<MathFunction::Floor>},
      {"ceil", "self", convertRounding<MathFunction::Ceil>},
      {"round", "self", convertRounding<MathFunction::Round>},

      {"eq", pair, convertComparison<Comparison::Equal>},
      {"ne", pair, convertComparison<Comparison::Equal, false, true>},
      {"lt", pair, convertComparison<Comparison::Less>},
      {"le", pair, convertComparison<Comparison::LessEqual>},
      {"gt", pair, convertComparison<Comparison::Less, true>},
      {"ge", pair, convertComparison<Comparison::LessEqual, true>},
      {"isnan", "self",
       [](Node &node) -> Value { return buildIsNaN(node.get()); }},
      {"bitwise_and logical_and __and__", pair,
       convertBitwise<BitOperation::And>},
      {"bitwise_or logical_or __or__", pair, convertBitwise<BitOperation::Or>},
      {"bitwise_xor logical_xor __xor__", pair,
       convertBitwise<BitOperation::Xor>},
      {"bitwise_not logical_not", "self",
       [](Node &node) -> Value { return ~node.getPromoted(); }},
      {"where", "condition self other",
       [](Node &node) -> Value {
         return select(node.get("condition"), node.getPromoted(),
                       node.getPromoted("other"));
       }},
      {"masked_fill", "self mask value",
       [](Node &node) -> Value {
         return select(node.get("mask"), node.getPromoted("value"), node.get());
       }},

      {"clamp clip clamp_min clamp_max", "self min max", convertClamp},
      {"relu", "self",
       [](Node &node) -> Value { return node.get().clamp(0, INFINITY); }},
      {"relu6", "self",
       [](Node &node) -> Value { return node.get().clamp(0, 6); }},
      {"hardtanh", "self min_val max_val",
       [](Node &node) -> Value {
         return node.get().clamp(node.getNumber("min_val", -1),
                                 node.getNumber("max_val", 1));
       }},
      {"leaky_relu", "self negative_slope",
       [](Node &node) -> Value {
         return buildLeakyRelu(node.get(),
                               node.getNumber("negative_slope", 0.01));
       }},
      {"elu", "self alpha",
       [](Node &node) -> Value {
         return buildElu(node.get(), node.getNumber("alpha", 1));
       }},
      {"hardsigmoid", "self",
       [](Node &node) -> Value {
         return buildHardSigmoid(node.get(), 1.0f / 6, 0.5f);
       }},
      {"silu", "self",
       [](Node &node) -> Value { return buildSwish(node.get(), 1); }},
      {"hardswish", "self", convertUnary<buildHardSwish>},
      {"sigmoid", "self", convertUnary<buildSigmoid>},
      {"tanh", "self", convertUnary<buildTanh>},
      {"mish", "self", convertUnary<buildMish>},
      {"softplus", "self", convertUnary<buildSoftplus>},
      {"gelu", "self approximate", convertGelu},
      {"dropout feature_dropout", "input p train", convertDropout,
       Aliasing::View},
  };
  return rows;
}

} // namespace mlir::precast::torch
