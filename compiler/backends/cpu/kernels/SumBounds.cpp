#include "compiler/backends/cpu/kernels/SumBounds.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

using namespace graph;

int64_t getGreatestCentered(Value tensor) {
  Encoding encoding = Encoding::get(tensor);
  return encoding.highest - encoding.lowest;
}

static int64_t findGreatestBias(Operation *op) {
  if (op->getNumOperands() <= 2)
    return 0;
  FailureOr<ConstantData> bias = evaluate(op->getOperand(2));
  if (failed(bias))
    return -int64_t(INT32_MIN);
  int64_t greatest = 0;
  for (int64_t value : bias->getValues<int32_t>())
    greatest = std::max(greatest, std::abs(value));
  return greatest;
}

SumBounds SumBounds::get(Operation *op) {
  Value weights = op->getOperand(1);
  Encoding encoding = Encoding::get(weights);
  ArrayRef<int64_t> shape = getShape(weights).drop_back();
  return {getGreatestCentered(op->getOperand(0)),
          encoding.isSymmetric() ? std::max(-encoding.lowest, encoding.highest)
                                 : getGreatestCentered(weights),
          findGreatestBias(op),
          isa<ConvOp>(op) ? llvm::product_of(shape) : shape.back(),
          !isQuantized(op->getResult(0))};
}

bool SumBounds::areProductsWithin(Operation *op, int64_t limit) {
  if (get(op).getProducts() <= limit)
    return true;
  Value weights = op->getOperand(1);
  FailureOr<ConstantData> data = evaluate(weights);
  if (failed(data) || !Encoding::get(weights).isSymmetric() ||
      !getStorageType(getElementType(weights)).isSignlessInteger(8))
    return false;
  size_t channels = getShape(weights).back();
  std::vector<int64_t> totals(channels), magnitudes(channels);
  for (ArrayRef<int8_t> rest = data->getValues<int8_t>(); !rest.empty();
       rest = rest.drop_front(channels))
    for (auto [total, magnitude, weight] :
         llvm::zip(totals, magnitudes, rest)) {
      total += weight;
      magnitude += std::abs(weight);
    }
  // Each activation is the middle of its range, give or take half the range.
  Encoding input = Encoding::get(op->getOperand(0));
  int64_t twiceMiddle = input.highest + input.lowest - 2 * input.getZeroPoint();
  return llvm::all_of(llvm::seq(channels), [&](size_t channel) {
    return std::abs(twiceMiddle * totals[channel]) +
               (input.highest - input.lowest) * magnitudes[channel] <=
           2 * limit;
  });
}

} // namespace mlir::precast::cpu
