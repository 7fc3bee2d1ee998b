#include "compiler/backends/cpu/kernels/Arithmetic.h"

#include "compiler/backends/cpu/kernels/SumBounds.h"
#include "compiler/support/Headroom.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

static Arithmetic forIntegers(const IntegerDot &dot, SumBounds bounds) {
  if (!bounds.isWide())
    return {&dot};
  // An activation as wide as the operand is staged about the middle of its
  // range.
  int64_t operand = std::min(bounds.input, int64_t(1) << (dot.operandBits - 1));
  return {&dot, /*isWide=*/true, INT32_MAX / (operand * bounds.weight)};
}

/// The most steps that the weights of `op` have headroom for, which may be 0.
static int64_t countShortSteps(Operation *op) {
  Value weights = op->getOperand(1);
  if (graph::isPacked(graph::getStorageType(graph::getElementType(weights))))
    return Headroom::kMaxSteps;
  FailureOr<graph::ConstantData> data = graph::evaluate(weights);
  int64_t steps = succeeded(data) ? Headroom::kMaxSteps : 0;
  while (steps > 0 &&
         !Headroom{getRunLength(op), steps}.isIn(
             data->getValues<int8_t>(), graph::getShape(weights).back()))
    --steps;
  return steps;
}

Arithmetic Arithmetic::forOuterProducts(Operation *op, const Target &target) {
  if (!graph::isQuantized(op->getOperand(0)))
    return {};
  SumBounds bounds = SumBounds::get(op);
  graph::Encoding weights = graph::Encoding::get(op->getOperand(1));
  if (!weights.isSymmetric() || weights.highest > INT8_MAX ||
      bounds.input > UINT8_MAX || bounds.isWide())
    return forWideOperands(op, target);
  Arithmetic bytes = forIntegers(target.integerDot, bounds);
  if (bytes.is(IntegerDot::Form::ShortProducts))
    bytes.shortSteps = countShortSteps(op);
  return bytes.shortSteps > 0 ? bytes : forWideOperands(op, target);
}

Arithmetic Arithmetic::forWideOperands(Operation *op, const Target &target) {
  return graph::isQuantized(op->getOperand(0))
             ? forIntegers(target.wideDot, SumBounds::get(op))
             : Arithmetic();
}

Arithmetic Arithmetic::forPlainIntegers(Operation *op) {
  return forIntegers(kPlainMultiply, SumBounds::get(op));
}

double Arithmetic::getSpeed() const {
  // Measured: to widen half as often gains a fifth.
  constexpr double kGainOfShortSums = 1.2;
  return dot ? dot->speed * (shortSteps > 1 ? kGainOfShortSums : 1) : 2;
}

} // namespace mlir::precast::cpu
