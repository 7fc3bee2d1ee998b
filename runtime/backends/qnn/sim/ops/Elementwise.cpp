// Ops that compute each element alone. Operands have one rank, and broadcast.

#include "runtime/backends/qnn/sim/Ops.h"

namespace precast::runtime::qnn {
namespace {

using namespace kernels;

template <const Kernel &Function>
void lowerUnary(Lowering &node) {
  node.emitOnAny(Function, {node.takeInput(0)}, node.getOutput());
}

template <const Kernel &Function>
void lowerBinary(Lowering &node) {
  node.emitOnAny(Function, {node.takeInput(0), node.takeInput(1)},
                 node.getOutput());
}

template <MathFunction Function>
void lowerMath(Lowering &node) {
  node.store(node.compute(Function, node.toPlain(node.takeInput(0))),
             node.getOutput());
}

void lowerPower(Lowering &node) {
  Operand inputs[] = {node.takeInput(0), node.takeInput(1)};
  node.emitOnPlain(kPow, inputs, node.getOutput());
}

Operand negate(Lowering &node, const Operand &plain) {
  return node.compute(kMul, {plain, node.makeInteger(-1, plain)});
}

void lowerNeg(Lowering &node) {
  node.store(negate(node, node.toPlain(node.takeInput(0))), node.getOutput());
}

void lowerAbs(Lowering &node) {
  Operand input = node.toPlain(node.takeInput(0));
  if (isFloat(input.type))
    input = node.compute(MathFunction::Abs, input);
  else if (getInfo(input.type).kind == ElementKind::Signed)
    input = node.compute(kMax, {input, negate(node, input)});
  node.store(input, node.getOutput());
}

void lowerRsqrt(Lowering &node) {
  Operand root = node.compute(kSqrt, {node.toPlain(node.takeInput(0))});
  node.store(node.compute(kDiv, {node.makeInteger(1, root), root}),
             node.getOutput());
}

void lowerRelu(Lowering &node) {
  node.emitOnAny(kClamp, {node.takeInput(0)}, node.getOutput(), {},
                 {0, std::numeric_limits<float>::infinity()});
}

void lowerReluMinMax(Lowering &node) {
  node.emitOnAny(kClamp, {node.takeInput(0)}, node.getOutput(), {},
                 {node.parameters.getReal("min_value"),
                  node.parameters.getReal("max_value")});
}

void lowerNeuron(Lowering &node) {
  node.parameters.getChoice("operation", {"HARD_SIGMOID"});
  node.emitOnAny(
      kHardSigmoid, {node.takeInput(0)}, node.getOutput(), {},
      {node.parameters.getReal("alpha"), node.parameters.getReal("beta")});
}

/// The slope may leave out leading axes.
void lowerPrelu(Lowering &node) {
  Operand input = node.toPlain(node.takeInput(0));
  Operand slope = node.toPlain(node.takeInput(1));
  Ints shape;
  while (shape.size() + slope.rank < input.rank)
    shape.add(1);
  slope = node.reshape(slope, shape.add(slope.getShape()));
  Operand isNegative =
      node.emit(kCompare, {input, node.makeInteger(0, input)},
                node.makeTemporary(ElementType::Bool, input.getShape()),
                {static_cast<int64_t>(Comparison::Less)});
  Operand scaled = node.compute(kMul, {input, slope});
  node.store(node.compute(kSelect, {isNegative, scaled, input}),
             node.getOutput());
}

Operand toComparable(Lowering &node, const Operand &operand) {
  if (operand.type != ElementType::Bool)
    return node.toPlain(operand);
  return node.emit(kCast, {operand},
                   node.makeTemporary(ElementType::U8, operand.getShape()));
}

template <Comparison Kind, bool IsSwapped = false>
void lowerComparison(Lowering &node) {
  Operand lhs = toComparable(node, node.takeInput(IsSwapped ? 1 : 0));
  Operand rhs = toComparable(node, node.takeInput(IsSwapped ? 0 : 1));
  node.emit(kCompare, {lhs, rhs}, node.getOutput(),
            {static_cast<int64_t>(Kind)});
}

template <BitOperation Kind>
void lowerLogic(Lowering &node) {
  Operand output = node.getOutput();
  node.check(checkType("output", output, ElementType::Bool));
  // Not is an exclusive or with true.
  Operand rhs = node.getInputCount() == 2 ? node.takeInput(1)
                                          : node.makeInteger(1, output);
  node.emit(kBitwise, {node.takeInput(0), rhs}, output,
            {static_cast<int64_t>(Kind)});
}

void lowerSelect(Lowering &node) {
  Operand output = node.getOutput();
  node.emit(kSelect,
            {node.takeInput(0), node.encodeLike(node.takeInput(1), output),
             node.encodeLike(node.takeInput(2), output)},
            output);
}

/// The four conversions differ in which of their sides are fixed-point.
template <bool FromFixed, bool ToFixed>
void lowerConversion(Lowering &node) {
  Operand input = node.takeInput(0), output = node.getOutput();
  // Blocks are already real by now.
  bool isFixed = input.isQuantized() || node.hasBlocks(0);
  if (isFixed != FromFixed || output.isQuantized() != ToFixed)
    node.check(invalid("expected a {} input and a {} output",
                       FromFixed ? "fixed-point" : "plain",
                       ToFixed ? "fixed-point" : "plain"));
  if (!FromFixed && !ToFixed)
    node.emit(kCast, {input}, output);
  else if (FromFixed && ToFixed)
    node.emit(kQuantize, {input}, output);
  else
    node.store(node.toPlain(input), output);
}

constexpr SimulatedOp kOps[] = {
    {"ElementWiseAdd", lowerBinary<kAdd>, 2},
    {"ElementWiseSubtract", lowerBinary<kSub>, 2},
    {"ElementWiseMultiply", lowerBinary<kMul>, 2},
    {"ElementWiseDivide", lowerBinary<kDiv>, 2},
    {"ElementWiseMaximum", lowerBinary<kMax>, 2},
    {"ElementWiseMinimum", lowerBinary<kMin>, 2},
    {"ElementWisePower", lowerPower, 2},
    {"ElementWiseEqual", lowerComparison<Comparison::Equal>, 2},
    {"ElementWiseLess", lowerComparison<Comparison::Less>, 2},
    {"ElementWiseLessEqual", lowerComparison<Comparison::LessEqual>, 2},
    {"ElementWiseGreater", lowerComparison<Comparison::Less, true>, 2},
    {"ElementWiseAnd", lowerLogic<BitOperation::And>, 2},
    {"ElementWiseOr", lowerLogic<BitOperation::Or>, 2},
    {"ElementWiseXor", lowerLogic<BitOperation::Xor>, 2},
    {"ElementWiseNot", lowerLogic<BitOperation::Xor>},
    {"ElementWiseSelect", lowerSelect, 3},
    {"ElementWiseCeil", lowerMath<MathFunction::Ceil>},
    {"ElementWiseCos", lowerMath<MathFunction::Cos>},
    {"ElementWiseExp", lowerMath<MathFunction::Exp>},
    {"ElementWiseFloor", lowerMath<MathFunction::Floor>},
    {"ElementWiseLog", lowerMath<MathFunction::Log>},
    {"ElementWiseRound", lowerMath<MathFunction::Round>},
    {"ElementWiseSin", lowerMath<MathFunction::Sin>},
    {"ElementWiseAbs", lowerAbs},
    {"ElementWiseNeg", lowerNeg},
    {"ElementWiseNeuron", lowerNeuron},
    {"ElementWiseRsqrt", lowerRsqrt},
    {"ElementWiseSquareRoot", lowerUnary<kSqrt>},
    {"Gelu", lowerUnary<kGelu>},
    {"HardSwish", lowerUnary<kHardSwish>},
    {"Sigmoid", lowerUnary<kSigmoid>},
    {"Tanh", lowerUnary<kTanh>},
    {"Prelu", lowerPrelu, 2},
    {"Relu", lowerRelu},
    {"ReluMinMax", lowerReluMinMax},
    {"Cast", lowerConversion<false, false>},
    {"Convert", lowerConversion<true, true>},
    {"Dequantize", lowerConversion<true, false>},
    {"Quantize", lowerConversion<false, true>},
};

} // namespace

Span<const SimulatedOp> getElementwiseOps() { return kOps; }

} // namespace precast::runtime::qnn
