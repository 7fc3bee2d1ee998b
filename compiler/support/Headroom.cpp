#include "compiler/support/Headroom.h"

#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

int64_t getRunLength(Operation *op) {
  ArrayRef<int64_t> shape = graph::getShape(op->getOperand(1));
  int64_t run = shape.end()[-2];
  // The taps of a row of the window adjoin.
  if (auto conv = dyn_cast<graph::ConvOp>(op);
      conv && conv.getGroups() == 1 && conv.getDilations().back() == 1)
    run *= shape.end()[-3];
  return run;
}

bool Headroom::isIn(ArrayRef<int8_t> weights, int64_t columns) const {
  // Two sums are open at a time. Each has its positive and its negative part.
  std::vector<int16_t> parts(4 * columns);
  int16_t greatest = 0;
  for (int64_t row = 0; row * columns < int64_t(weights.size()); ++row) {
    if (getSum(row) == row)
      llvm::fill(parts, 0);
    int16_t *positive = &parts[getSum(row) % 2 * 2 * columns],
            *negative = positive + columns;
    const int8_t *values = &weights[row * columns];
    for (int64_t column = 0; column < columns; ++column) {
      positive[column] += std::max<int16_t>(values[column], 0);
      negative[column] -= std::min<int16_t>(values[column], 0);
      greatest = std::max({greatest, positive[column], negative[column]});
    }
    if (greatest > kLimit)
      return false;
  }
  return true;
}

} // namespace mlir::precast
