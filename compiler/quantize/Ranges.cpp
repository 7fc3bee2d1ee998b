#include "compiler/quantize/Ranges.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

static bool inheritsRange(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->hasTrait<KeepsEncoding>();
}

bool needsRange(Value value) {
  return getElementType(value).isF32() && !value.use_empty() &&
         !getConstantAttr(value) && !inheritsRange(value) &&
         !getOnlyUser<ClampOp>(value);
}

Ranges::Ranges(func::FuncOp method) {
  method.walk([&](RangeOp op) {
    known[op.getInput()].include(
        Interval{op.getMin().convertToFloat(), op.getMax().convertToFloat()});
    op.replaceAllUsesWith(op.getInput());
    op.erase();
  });
}

std::optional<Interval> Ranges::lookup(Value value) {
  while (!known.contains(value) && inheritsRange(value))
    value = value.getDefiningOp()->getOperand(0);
  if (auto found = known.find(value); found != known.end())
    return found->second;
  if (!getElementType(value).isF32())
    return std::nullopt;
  if (FailureOr<ConstantData> data = evaluate(value); succeeded(data)) {
    known[value].include(data->getValues<float>());
    return known[value];
  }
  // Saturating does the clamp's work, with no rounding in between.
  if (auto clamp = getOnlyUser<ClampOp>(value))
    return lookup(clamp);
  return std::nullopt;
}

} // namespace mlir::precast
