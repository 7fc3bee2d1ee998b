// Arithmetic and logic.

#include "compiler/import/decompose/Functions.h"
#include "compiler/import/torch/Converter.h"
#include "compiler/import/torch/ops/Quantized.h"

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
  return !node.isVariable("alpha") && node.getNumber("alpha", 1) == 1
             ? operand
             : operand * node.getPromoted("alpha");
}

static Value convertAdd(Node &node) {
  Expr lhs = node.getPromoted(), rhs = scaleByAlpha(node, "other");
  return lhs.isBool() ? lhs | rhs : lhs + rhs;
}

static Value convertMul(Node &node) {
  if (Value weights = matchDecomposedDequantize(node))
    return weights;
  Expr lhs = node.getPromoted(), rhs = node.getPromoted("other");
  return lhs.isBool() ? lhs & rhs : lhs * rhs;
}

static Expr buildTruncation(Expr x) {
  return x.isFloat() ? select(x < 0, x.apply(MathFunction::Ceil),
                              x.apply(MathFunction::Floor))
                     : x;
}

static Value divide(Node &node, StringRef rounding) {
  Expr lhs = node.getPromoted(), rhs = node.getPromoted("other");
  if (rounding.empty())
    return lhs / rhs;
  return rounding == "floor" ? buildFloorDiv(lhs, rhs)
                             : buildTruncation(lhs / rhs);
}

static Value convertPow(Node &node) {
  if (node.isVariable("exponent"))
    return buildPow(node.getPromoted(), node.getPromoted("exponent"));
  return buildPow(node.getPromoted(), node.getNumber("exponent"));
}

/// Integers are widened. A tensor of floats gives its type to a number, to
/// integers, and to a tensor of rank 0 if it has axes itself.
static std::pair<Expr, Expr> getComparands(Node &node) {
  Expr lhs = node.get(), rhs = node.get("other");
  if (!lhs.isFloat() && !rhs.isFloat())
    return {lhs.toI64(), rhs.toI64()};
  FloatType left = node.getRecordedFloats("self");
  FloatType right = node.getRecordedFloats("other");
  if (left == right && left)
    return {lhs, rhs};
  if (left && (!right || (lhs.getRank() > 0 && rhs.getRank() == 0)))
    return {lhs, rhs.castTo(left).castTo(lhs.getType())};
  if (right && (!left || (rhs.getRank() > 0 && lhs.getRank() == 0)))
    return {lhs.castTo(right).castTo(rhs.getType()), rhs};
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
  if (x.isF32() && !node.isVariable("min") && !node.isVariable("max")) {
    float max = node.getNumber("max", INFINITY);
    return x.clamp(std::min<float>(node.getNumber("min", -INFINITY), max), max);
  }
  if (node.has("min"))
    x = x.combine<graph::MaxOp>(node.getPromoted("min"));
  return node.has("max") ? x.combine<graph::MinOp>(node.getPromoted("max")) : x;
}

static Value convertRound(Node &node) {
  double unit = std::pow(10.0, node.getInt("decimals", 0));
  if (unit == 1)
    return convertRounding<MathFunction::Round>(node);
  return (node.get() * unit).apply(MathFunction::Round) / unit;
}

static Value convertAtan2(Node &node) {
  Expr y = node.getPromoted(), x = node.getPromoted("other");
  // The reciprocal shows the sign of a zero.
  auto isNegative = [](Expr value) { return (value < 0) | (1 / value < 0); };
  Expr one = select(isNegative(y), y.scalar(-1), y.scalar(1));
  // The quotient of two zeros, or of two infinities, is NaN.
  Expr slope =
      select(isEqual(buildAbs(y), buildAbs(x)),
             select(isNegative(x), -buildSign(y), buildSign(y)), y / x);
  Expr angle = slope.apply(MathFunction::Atan);
  return select(isNegative(x), angle + one * llvm::numbers::pi, angle);
}

static Value convertLogit(Node &node) {
  Expr x = node.getPromoted();
  if (double margin = node.getNumber("eps", -1); margin >= 0)
    x = x.clamp(margin, 1 - margin);
  return (x / (1 - x)).apply(MathFunction::Log);
}

static Value convertNanToNum(Node &node) {
  Expr x = node.get();
  if (!x.isFloat())
    return x;
  FloatType real = node.getRecordedFloats("self");
  if (!real)
    return node.fail("its input has no recorded type");
  double largest =
      APFloat::getLargest(real.getFloatSemantics()).convertToDouble();
  x = select(buildIsNaN(x), x.scalar(node.getNumber("nan", 0)), x);
  Expr capped = select(isEqual(x, INFINITY),
                       x.scalar(node.getNumber("posinf", largest)), x);
  return select(isEqual(x, -INFINITY),
                x.scalar(node.getNumber("neginf", -largest)), capped);
}

template <typename Op>
static Value convertAddScaled(Node &node) {
  Expr term =
      node.getPromoted("tensor1").combine<Op>(node.getPromoted("tensor2"));
  return node.getPromoted() +
         (node.has("value") ? term * node.getPromoted("value") : term);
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
      {"mul multiply", pair, convertMul},
      {"div divide true_divide", "self other rounding_mode",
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
      {"neg negative", "self", [](Node &node) -> Value { return -node.get(); }},
      {"square", "self",
       [](Node &node) -> Value { return buildPow(node.getPromoted(), 2); }},
      {"reciprocal", "self",
       [](Node &node) -> Value { return 1 / node.getPromoted(); }},
      {"rsqrt", "self",
       [](Node &node) -> Value { return 1 / buildSqrt(node.getPromoted()); }},
      {"abs absolute", "self", convertUnary<buildAbs>},
      {"sign sgn", "self", convertUnary<buildSign>},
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
      {"round", "self decimals", convertRound},
      {"trunc fix", "self", convertUnary<buildTruncation>},
      {"frac", "self",
       [](Node &node) -> Value {
         return node.get() - buildTruncation(node.get());
       }},
      {"tan", "self", convertMath<MathFunction::Tan>},
      {"asin", "self", convertMath<MathFunction::Asin>},
      {"acos", "self", convertMath<MathFunction::Acos>},
      {"atan", "self", convertMath<MathFunction::Atan>},
      {"sinh", "self", convertMath<MathFunction::Sinh>},
      {"cosh", "self", convertMath<MathFunction::Cosh>},
      {"asinh", "self", convertMath<MathFunction::Asinh>},
      {"acosh", "self", convertMath<MathFunction::Acosh>},
      {"atanh", "self", convertMath<MathFunction::Atanh>},
      {"atan2", pair, convertAtan2},
      {"erfc", "self",
       [](Node &node) -> Value {
         return 1 - node.getPromoted().toF64().apply(MathFunction::Erf);
       }},
      {"exp2", "self",
       [](Node &node) -> Value {
         Expr x = node.getPromoted();
         return buildPow(x.scalar(2), x);
       }},
      {"log2", "self",
       [](Node &node) -> Value {
         return node.getPromoted().apply(MathFunction::Log) *
                llvm::numbers::log2e;
       }},
      {"log10", "self",
       [](Node &node) -> Value {
         return node.getPromoted().apply(MathFunction::Log) /
                llvm::numbers::ln10;
       }},
      {"logit", "self eps", convertLogit},
      {"nan_to_num", "self nan posinf neginf", convertNanToNum},
      {"lerp", "self end weight",
       [](Node &node) -> Value {
         Expr start = node.getPromoted();
         return start +
                (node.getPromoted("end") - start) * node.getPromoted("weight");
       }},
      {"addcmul", "self tensor1 tensor2 value", convertAddScaled<graph::MulOp>},
      {"addcdiv", "self tensor1 tensor2 value", convertAddScaled<graph::DivOp>},

      {"eq", pair, convertComparison<Comparison::Equal>},
      {"ne", pair, convertComparison<Comparison::Equal, false, true>},
      {"lt", pair, convertComparison<Comparison::Less>},
      {"le", pair, convertComparison<Comparison::LessEqual>},
      {"gt", pair, convertComparison<Comparison::Less, true>},
      {"ge", pair, convertComparison<Comparison::LessEqual, true>},
      {"isnan", "self",
       [](Node &node) -> Value { return buildIsNaN(node.get()); }},
      {"isinf", "self",
       [](Node &node) -> Value {
         return isEqual(buildAbs(node.get().toF64()), INFINITY);
       }},
      {"isfinite", "self",
       [](Node &node) -> Value { return buildIsFinite(node.get().toF64()); }},
      {"bitwise_left_shift __lshift__", pair,
       convertBitwise<BitOperation::ShiftLeft>},
      {"bitwise_right_shift __rshift__", pair,
       convertBitwise<BitOperation::ShiftRight>},
      {"bitwise_and logical_and __and__ __iand__", pair,
       convertBitwise<BitOperation::And>},
      {"bitwise_or logical_or __or__ __ior__", pair,
       convertBitwise<BitOperation::Or>},
      {"bitwise_xor logical_xor __xor__ __ixor__", pair,
       convertBitwise<BitOperation::Xor>},
      {"bitwise_not logical_not", "self",
       [](Node &node) -> Value { return ~node.getPromoted(); }},
      {"masked_fill", "self mask value",
       [](Node &node) -> Value {
         return select(node.get("mask"), node.getPromoted("value"), node.get());
       }},

      {"clamp clip clamp_min clamp_max", "self min max", convertClamp},
  };
  return rows;
}

} // namespace mlir::precast::torch
