#include "compiler/quantize/EncodingPlan.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

/// This many products of a byte less its zero point and a weight fit an i32.
static constexpr int64_t kMaxPlainSumRows = INT32_MAX / (255 * 127);

static bool isFloat(Value value) { return getElementType(value).isF32(); }

static bool isFloatConstant(Value value) {
  return isFloat(value) && getConstantAttr(value);
}

EncodingPlan::EncodingPlan(func::FuncOp method, const Recipe &recipe,
                           const NodeNames &names,
                           ArrayRef<NamedBackend> backends)
    : recipe(recipe), names(names), ranges(recipe, names),
      widths(method, recipe, names, backends) {
  selectIntegerOps(method);
  method.walk([&](KernelOp op) {
    std::optional<Layer> layer = Layer::get(op);
    if (integerOps.contains(op)) {
      OpPlan plan = planIntegerOp(op);
      if (layer)
        plan.weights = widths.getWeightFormat(op);
      plans[op] = std::move(plan);
    } else if (layer ? !layer->isBatched() : isTableLookup(op)) {
      // Narrow weights alone would cost an op its delegate, unless they are
      // what the user asked for.
      WeightFormat format = widths.getWeightFormat(op);
      bool isAskedFor =
          !recipe.getPrecision(op, names).needsSamples() && format.bits <= 8;
      if (!widths.getRules(op).allowsFloats && !isAskedFor)
        format = {kFloatBits};
      plans[op] = {{},
                   nullptr,
                   widths.scalesTokens(op) && !keptFloat.contains(op),
                   format,
                   std::nullopt,
                   isAskedFor};
    } else if (isa<MatMulOp>(op) && !keptFloat.contains(op) &&
               recipe.getPrecision(op, names).weightBits != kFloatBits &&
               llvm::any_of(op->getOperands().take_front(2), isFloatConstant)) {
      keepFloat(op, "its weights are not one matrix on the right");
    }
  });
}

void EncodingPlan::keepFloat(Operation *op, const Twine &reason) {
  keptFloat.insert(op);
  MLIRContext *context = op->getContext();
  if (!onlyMovesData(op))
    GraphDialect::KeptFloatAttrHelper(context).setAttr(
        op, StringAttr::get(context, reason));
}

/// The candidates that compute, and those that move data only for such ops,
/// perhaps by way of a state.
static DenseSet<Operation *>
findRoundedAnyway(func::FuncOp method, ArrayRef<Operation *> candidates) {
  // Each state is taken to be read only by such ops, until that proves wrong.
  DenseMap<OpOperand *, Value> states;
  for (const StateUse &state : getStateUses(method))
    if (state.after && !state.before.use_empty())
      states[state.after] = state.before;
  while (true) {
    DenseSet<Operation *> found;
    auto isOnlyRounded = [&](Value value) {
      return llvm::all_of(value.getUses(), [&](OpOperand &use) {
        return found.contains(use.getOwner()) || states.contains(&use);
      });
    };
    for (Operation *op : llvm::reverse(candidates))
      if (!onlyMovesData(op) || isOnlyRounded(op->getResult(0)))
        found.insert(op);
    auto wrong = llvm::filter_to_vector(states.keys(), [&](OpOperand *after) {
      return !isOnlyRounded(states.at(after));
    });
    if (wrong.empty())
      return found;
    for (OpOperand *after : wrong)
      states.erase(after);
  }
}

void EncodingPlan::selectIntegerOps(func::FuncOp method) {
  std::optional<Eligibility> eligibility;
  SmallVector<Operation *> candidates;
  method.walk([&](KernelOp op) {
    if (!isFloat(op->getResult(0)))
      return;
    const Precision &precision = recipe.getPrecision(op, names);
    if (!precision.needsSamples()) {
      if (recipe.scheme->needsSamples() && hasWeights(op))
        keepFloat(op, "its precision is set to " + precision.name);
      return;
    }
    // Floats are the rule in a transformer, and no news.
    bool wantsIntegers = widths.getActivationBits(op) != kFloatBits;
    if (!wantsIntegers && !widths.scalesTokens(op) &&
        op->getParentOp() == method)
      return;
    if (!eligibility)
      eligibility.emplace(method, ranges, widths);
    if (StringRef reason = eligibility->whyNotQuantized(op); !reason.empty())
      keepFloat(op, reason);
    else if (wantsIntegers)
      candidates.push_back(op);
  });

  // Moving data is no reason to round it, unless it has been or will be anyway.
  DenseSet<Operation *> wantsIntegers = findRoundedAnyway(method, candidates);
  auto isRounded = [&](Value input) {
    return !isFloat(input) || integerOps.contains(input.getDefiningOp());
  };
  for (Operation *op : candidates)
    if (wantsIntegers.contains(op) ||
        llvm::all_of(op->getOperands(), isRounded))
      integerOps.insert(op);
}

/// Where types mix freely, a layer gives its result as wide as any user takes
/// it.
unsigned EncodingPlan::getResultBits(Operation *op) const {
  unsigned bits = widths.getActivationBits(op);
  std::optional<Layer> layer = Layer::get(op);
  if (!layer || !widths.getRules(op).allowsFloats)
    return bits;
  bool mayBeFloat = bits == 8 && layer->getRows() <= kMaxPlainSumRows;
  for (Operation *user : op->getUsers())
    if (integerOps.contains(user))
      bits = std::max(bits, widths.getActivationBits(user));
    else if (mayBeFloat && !isa<func::ReturnOp>(user))
      return kFloatBits;
  return bits;
}

Type EncodingPlan::chooseEncoding(Value value, unsigned bits) {
  // A part that is computed in the whole's encoding is rounded only once.
  Value part = value;
  if (auto clamp = getOnlyUser<ClampOp>(value))
    part = clamp;
  auto concat = getOnlyUser<ConcatOp>(part);
  return ranges.chooseEncoding(concat && integerOps.contains(concat) ? concat
                                                                     : value,
                               {bits, /*isSymmetric=*/false});
}

Type EncodingPlan::getOperandEncoding(Value value, unsigned bits) {
  if (!isFloat(value))
    return nullptr;
  auto made = dyn_cast_if_present<quant::QuantizedType>(
      plans.lookup(value.getDefiningOp()).result);
  return made && made.getStorageTypeIntegralWidth() == bits
             ? made
             : chooseEncoding(value, bits);
}

OpPlan EncodingPlan::planIntegerOp(Operation *op) {
  OpPlan plan;
  unsigned bits = widths.getActivationBits(op);
  EncodingRules rules = widths.getRules(op);
  std::optional<Layer> layer = Layer::get(op);
  bool isNorm = isa<LayerNormOp, RmsNormOp>(op);
  // A stack of constant matrices may have to be like any second operand.
  bool isStack =
      layer && layer->isBatched() && rules.secondOperand && !layer->getBias();
  bool keepsWeights = hasWeights(op) && !isStack;
  for (Value input : op->getOperands().take_front(
           keepsWeights || isNorm ? 1 : op->getNumOperands()))
    plan.operands.push_back(getOperandEncoding(input, bits));
  if (isNorm)
    plan.normScale = rules.secondOperand.value_or(
        OperandFormat{bits, /*isSymmetric=*/false});
  else if (std::optional<OperandFormat> format = rules.secondOperand;
           format && !keepsWeights &&
           (format->bits != bits || format->isSymmetric))
    plan.operands[1] = ranges.chooseEncoding(op->getOperand(1), *format);

  plan.result = op->hasTrait<KeepsEncoding>() || rules.keepsEncoding
                    ? plan.operands.front()
                    : rules.fixedResult;
  if (unsigned resultBits = getResultBits(op);
      !plan.result && resultBits != kFloatBits)
    plan.result = chooseEncoding(op->getResult(0), resultBits);
  // These only move stored values, and a select may as well.
  for (auto [input, encoding] : llvm::zip(op->getOperands(), plan.operands))
    if (isa<ConcatOp, PadOp>(op) ||
        (isa<SelectOp>(op) && isFloatConstant(input)))
      encoding = plan.result;
  return plan;
}

} // namespace mlir::precast
