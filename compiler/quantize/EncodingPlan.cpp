#include "compiler/quantize/EncodingPlan.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

/// How much wider than one of its parts a concatenation may be and still be
/// quantized. Where the caller reads the parts, each must stay precise; inside
/// a network, a part that is small also tends to matter less.
static constexpr float kMaxSpreadAtOutput = 4;
static constexpr float kMaxSpreadInside = 64;

static bool isFloat(Value value) { return getElementType(value).isF32(); }

static bool inheritsEncoding(Operation *op) {
  return op && op->hasTrait<KeepsEncoding>();
}

/// The op that alone uses `value`, if it is an `Op`.
template <typename Op>
static Op getOnlyUser(Value value) {
  return value.hasOneUse() ? dyn_cast<Op>(*value.user_begin()) : nullptr;
}

bool needsRange(Value value) {
  return isFloat(value) && !value.use_empty() && !getConstantAttr(value) &&
         !inheritsEncoding(value.getDefiningOp()) &&
         !getOnlyUser<ClampOp>(value);
}

bool hasWeights(Operation *op) {
  return isa<ConvOp, MatMulOp>(op) &&
         llvm::all_of(op->getOperands().drop_front(), getConstantAttr);
}

static bool reachesOutputUnchanged(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return isa<func::ReturnOp>(user) ||
           ((inheritsEncoding(user) || isa<ConcatOp, PadOp>(user)) &&
            reachesOutputUnchanged(user->getResult(0)));
  });
}

EncodingPlan::EncodingPlan(func::FuncOp method,
                           ArrayRef<NamedBackend> backends) {
  method.walk([&](RangeOp op) {
    ranges[op.getInput()].include(
        Interval{op.getMin().convertToFloat(), op.getMax().convertToFloat()});
    op.replaceAllUsesWith(op.getInput());
    op.erase();
  });
  method.walk([&](KernelOp op) { decide(op, backends); });
}

std::optional<Interval> EncodingPlan::getRange(Value value) {
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  if (FailureOr<ConstantData> data = evaluate(value); succeeded(data)) {
    ranges[value].include(data->getValues<float>());
    return ranges[value];
  }
  if (inheritsEncoding(value.getDefiningOp()))
    return getRange(value.getDefiningOp()->getOperand(0));
  // Saturating does the clamp's work, with no rounding in between.
  if (auto clamp = getOnlyUser<ClampOp>(value))
    return ranges.contains(clamp) ? getRange(clamp) : std::nullopt;
  return std::nullopt;
}

bool EncodingPlan::canShareEncoding(ConcatOp concat) {
  std::optional<Interval> whole = getRange(concat);
  float spread =
      reachesOutputUnchanged(concat) ? kMaxSpreadAtOutput : kMaxSpreadInside;
  return whole && whole->isEncodable() &&
         llvm::all_of(concat.getInputs(), [&](Value input) {
           std::optional<Interval> part = getRange(input);
           return part && part->isEncodable() &&
                  (part->getWidth() == 0 ||
                   part->getWidth() * spread >= whole->getWidth());
         });
}

Interval EncodingPlan::getRangeToEncode(Value value) {
  // A part that is computed in the whole's encoding is rounded only once.
  Value part = value;
  if (auto clamp = getOnlyUser<ClampOp>(value))
    part = clamp;
  auto concat = getOnlyUser<ConcatOp>(part);
  return *getRange(concat && canShareEncoding(concat) ? concat : value);
}

bool EncodingPlan::canQuantize(Operation *op) {
  if (op->hasTrait<PlainOnly>() ||
      (isa<ConvOp, MatMulOp>(op) && !hasWeights(op) &&
       (isa<ConvOp>(op) || op->getNumOperands() > 2)))
    return false;
  if (auto concat = dyn_cast<ConcatOp>(op); concat && !canShareEncoding(concat))
    return false;
  if ((inheritsEncoding(op) || isa<ConcatOp, PadOp>(op)) &&
      llvm::any_of(op->getOperands(),
                   [&](Value input) { return keptFloat.contains(input); }))
    return false;

  ValueRange operands = op->getOperands();
  if (isa<GatherOp>(op))
    operands = operands.take_front();
  return llvm::all_of(llvm::concat<Value>(operands, op->getResults()),
                      [&](Value value) {
                        std::optional<Interval> range =
                            isFloat(value) ? getRange(value) : std::nullopt;
                        return range && range->isEncodable() &&
                               getTensorType(value).getNumElements() > 0;
                      });
}

void EncodingPlan::decide(Operation *op, ArrayRef<NamedBackend> backends) {
  Value result = op->getResult(0);
  if (!isFloat(result))
    return;
  if (!canQuantize(op)) {
    keptFloat.insert(result);
    return;
  }

  auto choose = [&](Value value) {
    return chooseActivationEncoding(op->getContext(), getRangeToEncode(value));
  };
  for (Value input :
       op->getOperands().take_front(hasWeights(op) ? 1 : op->getNumOperands()))
    if (isFloat(input) && !encodings.contains(input))
      encodings[input] = choose(input);

  EncodingRules rules;
  for (const auto &[name, backend] : backends)
    if (name == getPlacement(op))
      rules = backend->getEncodingRules(op);
  quant::UniformQuantizedType encoding = rules.fixedResult;
  if (inheritsEncoding(op))
    encoding = encodings.at(op->getOperand(0));
  encodings[result] = encoding ? encoding : choose(result);
  quantizedOps.push_back(op);
}

} // namespace mlir::precast
