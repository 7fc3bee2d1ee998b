#include "compiler/quantize/Scores.h"

#include "compiler/quantize/Ranges.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast {

using namespace graph;

bool needsScoreRange(SoftmaxOp softmax, const Widths &widths) {
  Value scores = softmax.getInput();
  return scores.hasOneUse() && !getConstantAttr(scores) &&
         getElementType(scores).isF32() && getElementCount(scores) != 0 &&
         softmax.getAxis() + 1 == getShape(scores).size() &&
         !widths.getRules(softmax).allowsFloats;
}

void LowestPeak::include(ArrayRef<float> scores, size_t rowLength) {
  for (; !scores.empty(); scores = scores.drop_front(rowLength)) {
    float peak = *llvm::max_element(scores.take_front(rowLength));
    ofAll = std::min(ofAll, peak);
    if (peak > kMaskedScore)
      ofUnmasked = std::min(ofUnmasked.value_or(0), peak);
  }
}

float LowestPeak::get(bool mayBeMasked) const {
  return mayBeMasked ? ofUnmasked.value_or(ofAll) : ofAll;
}

static bool isMaskConstant(Value value) {
  FailureOr<ConstantData> data = getElementType(value).isF32()
                                     ? evaluate(value)
                                     : FailureOr<ConstantData>();
  return succeeded(data) &&
         llvm::any_of(data->getValues<float>(),
                      [](float each) { return each <= kMaskedScore; });
}

static bool findCarriers(Value value, ObservedRange observed, int depth,
                         DenseMap<Value, bool> &known) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  if (getConstantAttr(value) || !getElementType(value).isF32())
    return isMaskConstant(value);
  Operation *op = value.getDefiningOp();
  bool carries = false;
  if (op && depth < kMaxMaskDepth &&
      (isa<AddOp, ConcatOp, PadOp, SelectOp>(op) ||
       op->hasTrait<KeepsEncoding>())) {
    for (Value operand : op->getOperands())
      carries |= findCarriers(operand, observed, depth + 1, known);
  } else if (std::optional<Interval> range = observed(value)) {
    // A mask that comes from outside is all zeros until it hides something.
    carries = range->min <= kMaskedScore ||
              (depth > 0 && range->getWidth() == 0) ||
              (isa_and_nonnull<MulOp>(op) &&
               llvm::any_of(op->getOperands(), isMaskConstant));
  }
  return known[value] = carries;
}

SmallVector<Value> findMaskCarriers(Value scores, ObservedRange observed) {
  DenseMap<Value, bool> known;
  findCarriers(scores, observed, /*depth=*/0, known);
  return llvm::filter_to_vector(
      llvm::make_first_range(known),
      [&](Value value) { return known.lookup(value); });
}

} // namespace mlir::precast
