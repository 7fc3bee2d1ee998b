#include "compiler/quantize/EncodingPlan.h"

namespace mlir::precast {

using namespace graph;

static bool isFloat(Value value) { return getElementType(value).isF32(); }

EncodingPlan::EncodingPlan(func::FuncOp method, ArrayRef<NamedBackend> backends)
    : ranges(method) {
  selectOps(method);
  for (Operation *op : quantizedOps)
    chooseEncodings(op, backends);
}

void EncodingPlan::selectOps(func::FuncOp method) {
  Eligibility eligibility(method, ranges);
  SmallVector<Operation *> candidates;
  method.walk([&](KernelOp op) {
    if (!isFloat(op->getResult(0)))
      return;
    StringRef reason = eligibility.whyNotQuantized(op);
    MLIRContext *context = op.getContext();
    if (reason.empty())
      candidates.push_back(op);
    else if (!onlyMovesData(op))
      GraphDialect::KeptFloatAttrHelper(context).setAttr(
          op, StringAttr::get(context, reason));
  });

  // Moving data is no reason to round it, unless it has been or will be anyway.
  DenseSet<Operation *> wantsIntegers;
  for (Operation *op : llvm::reverse(candidates))
    if (!onlyMovesData(op) ||
        llvm::all_of(op->getUsers(), [&](Operation *user) {
          return wantsIntegers.contains(user);
        }))
      wantsIntegers.insert(op);
  auto isRounded = [&](Value input) {
    return !isFloat(input) || quantizedOps.contains(input.getDefiningOp());
  };
  for (Operation *op : candidates)
    if (wantsIntegers.contains(op) ||
        llvm::all_of(op->getOperands(), isRounded))
      quantizedOps.insert(op);
}

Interval EncodingPlan::getRangeToEncode(Value value) {
  // A part that is computed in the whole's encoding is rounded only once.
  Value part = value;
  if (auto clamp = getOnlyUser<ClampOp>(value))
    part = clamp;
  auto concat = getOnlyUser<ConcatOp>(part);
  return *ranges.lookup(concat && quantizedOps.contains(concat) ? concat
                                                                : value);
}

void EncodingPlan::chooseEncodings(Operation *op,
                                   ArrayRef<NamedBackend> backends) {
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
  if (op->hasTrait<KeepsEncoding>())
    encoding = encodings.at(op->getOperand(0));
  Value result = op->getResult(0);
  encodings[result] = encoding ? encoding : choose(result);
}

} // namespace mlir::precast
