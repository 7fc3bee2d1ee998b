#include "compiler/backends/qnn/Faults.h"

#include "compiler/simplify/Matchers.h"

namespace mlir::precast::qnn {

bool isSoundCast(Type from, Type to) {
  if (to.isInteger(1))
    return !from.isInteger(32) && !from.isInteger(64);
  return to.isInteger(64) ? from.isInteger(32)
                          : !to.isF32() || !from.isInteger(8);
}

bool padsSoundly(graph::PadOp op) {
  ArrayRef<int64_t> before = op.getBefore(), after = op.getAfter();
  // The HTP drops axes of extent 1 first.
  while (!before.empty() && graph::getShape(op)[before.size() - 1] == 1) {
    before = before.drop_back();
    after = after.drop_back();
  }
  return before.empty() || before.back() > 0 || after.back() == 0;
}

bool isPaddingNarrow(const graph::Window &window) {
  return llvm::all_of(llvm::seq(window.size.size()), [&](size_t axis) {
    return std::max(window.padsBefore[axis], window.padsAfter[axis]) <
           window.getSpan(axis);
  });
}

bool averagesSoundly(graph::AvgPoolOp op) {
  return !op.getCeilMode() && llvm::product_of(op.getDilations()) == 1 &&
         llvm::sum_of(op.getPadsBefore()) + llvm::sum_of(op.getPadsAfter()) ==
             0;
}

bool comparesSoundly(graph::CompareOp op) {
  auto isInfinite = [](Value operand) {
    return std::isinf(matchScalar(operand).value_or(0));
  };
  return op.getKind() != graph::Comparison::Equal ||
         !graph::getElementType(op.getLhs()).isF32() ||
         (op.getLhs() != op.getRhs() &&
          llvm::none_of(op->getOperands(), isInfinite));
}

} // namespace mlir::precast::qnn
