#include "compiler/quantize/Eligibility.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

/// How much wider than one of its parts a tensor may be and still be quantized.
/// Where the caller reads the parts, each must stay precise; inside a network,
/// a part that is small also tends to matter less.
static constexpr float kMaxSpreadAtOutput = 4;
static constexpr float kMaxSpreadInside = 64;

/// With a wider input, one step of the encoding changes a softmax by two
/// thirds.
static constexpr float kMaxSoftmaxWidth = 128;

/// A constant divisor's entries must all be within this factor of the widest.
static constexpr float kMaxDivisorSpread = 8;

bool onlyMovesData(Operation *op) {
  return op->hasTrait<KeepsEncoding>() || isa<ConcatOp, PadOp>(op);
}

static bool keepsElementsApart(Operation *op) {
  return onlyMovesData(op) || op->hasTrait<Pointwise>();
}

Eligibility::Eligibility(func::FuncOp method, Ranges &ranges,
                         const Widths &widths)
    : ranges(ranges), widths(widths) {
  for (const StateUse &state : getStateUses(method))
    findAccumulated(state);
  for (Block &block : method) {
    for (Operation &op : llvm::reverse(block)) {
      findReadByCaller(&op);
      findSensitive(&op);
    }
    for (Operation &op : block)
      findMixed(&op);
  }
}

void Eligibility::findReadByCaller(Operation *op) {
  if (isa<func::ReturnOp>(op) ||
      (keepsElementsApart(op) && readByCaller.contains(op->getResult(0))))
    readByCaller.insert_range(op->getOperands());
}

/// The limits are for 8 bits, and floats are the safe side where they mix
/// freely. Elsewhere, 16 bits are more precise than the floats on offer.
float Eligibility::getLeeway(Operation *op) const {
  return widths.getActivationBits(op) == 16 && !widths.getRules(op).allowsFloats
             ? 32
             : 1;
}

bool Eligibility::hasUnlikeParts(Operation *op) const {
  Value result = op->getResult(0);
  Interval whole = ranges.lookup(result).value_or(Interval());
  float spread =
      readByCaller.contains(result) ? kMaxSpreadAtOutput : kMaxSpreadInside;
  spread *= getLeeway(op);
  return llvm::any_of(op->getOperands(), [&](Value part) {
    float width = ranges.lookup(part).value_or(whole).getWidth();
    return width > 0 && width * spread < whole.getWidth();
  });
}

void Eligibility::findMixed(Operation *op) {
  auto isMixed = [&](Value value) { return mixed.contains(value); };
  if ((isa<ConcatOp, PadOp>(op) && hasUnlikeParts(op)) ||
      (keepsElementsApart(op) && llvm::any_of(op->getOperands(), isMixed)))
    mixed.insert(op->getResult(0));
}

/// A state that is computed from itself element by element, such as a sum or an
/// LSTM's cell, would lose each change below half a step, on every call.
void Eligibility::findAccumulated(const StateUse &state) {
  if (!state.after)
    return;
  // What has come from the state, and whether arithmetic has changed it.
  DenseMap<Value, bool> isChanged = {{state.before, false}};
  for (KernelOp op : state.getFunction().getOps<KernelOp>())
    for (Value operand : op->getOperands())
      if (keepsElementsApart(op) && isChanged.contains(operand)) {
        bool changes = isChanged.at(operand) || !onlyMovesData(op);
        isChanged[op->getResult(0)] |= changes;
      }
  if (isChanged.lookup(state.after->get()))
    sensitive[state.after->get()] = "its rounding would build up in a state";
}

static bool isSafeDivisor(Value divisor) {
  FailureOr<ConstantData> data = evaluate(divisor);
  if (failed(data))
    return false;
  Interval range;
  range.include(data->getValues<float>());
  return llvm::all_of(data->getValues<float>(), [&](float value) {
    return std::abs(value) * kMaxDivisorSpread > range.getWidth();
  });
}

void Eligibility::findSensitive(Operation *op) {
  if (!isa<KernelOp>(op) || op->getNumOperands() == 0)
    return;
  // What a sensitive tensor is made from, element by element, is so too.
  StringRef inherited = sensitive.lookup(op->getResult(0));
  if (!inherited.empty() &&
      (keepsElementsApart(op) || isa<ReduceMeanOp, ReduceOp>(op)))
    for (Value operand : op->getOperands())
      sensitive.try_emplace(operand, inherited);

  Value input = op->getOperand(0);
  if (!getElementType(input).isF32())
    return;
  if (isa<DivOp>(op) && !isSafeDivisor(op->getOperand(1)))
    sensitive[op->getOperand(1)] = "a divisor could round to zero";
  if (auto math = dyn_cast<MathOp>(op);
      math && !widths.getRules(op).allowsFloats &&
      llvm::is_contained(
          {MathFunction::Ceil, MathFunction::Floor, MathFunction::Round},
          math.getKind()))
    sensitive[input] = "its values become integers";
  if (!isa<FloatType>(getElementType(op->getResult(0))) && isa<CastOp>(op))
    sensitive[input] = "its values become integers";
  if (isa<SoftmaxOp>(op) &&
      ranges.lookup(input).value_or(Interval()).getWidth() >
          kMaxSoftmaxWidth * getLeeway(op))
    sensitive[input] = "a mask or outlier would set the scale before a softmax";
}

StringRef Eligibility::checkTensor(Value value) const {
  std::optional<Interval> range = ranges.lookup(value);
  if (!range || getTensorType(value).getNumElements() == 0)
    return "a tensor has no range";
  if (!isEncodable(*range))
    return "a tensor holds infinite or huge values";
  return {};
}

StringRef Eligibility::whyNotQuantized(Operation *op) const {
  Value result = op->getResult(0);
  if (!widths.hasIntegerForm(op) || isa<DequantizeOp>(op))
    return "this op has no quantized form";
  if (!isa<func::FuncOp>(op->getParentOp()))
    return "calibration does not see inside a branch or a loop";
  if (llvm::any_of(op->getOperands(), isQuantized))
    return "its weights came quantized, for a float input";
  if (isa<ConvOp, MatMulOp>(op) && !hasWeights(op) &&
      (isa<ConvOp>(op) || op->getNumOperands() > 2))
    return "its weights or bias are computed";
  if (isa<LayerNormOp, RmsNormOp>(op) &&
      !llvm::all_of(op->getOperands().drop_front(), getConstantAttr))
    return "its scale or bias is computed";
  if (mixed.contains(result))
    return "it holds parts of very different ranges";

  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    // The indices of a gather.
    if (!getElementType(value).isF32())
      continue;
    if (StringRef reason = checkTensor(value); !reason.empty())
      return reason;
    // A layer reads a quantized copy of its input, which harms no other user.
    // Its result is rounded once, as any layer's is.
    if (!hasWeights(op) && sensitive.contains(value))
      return sensitive.at(value);
  }
  return {};
}

} // namespace mlir::precast
