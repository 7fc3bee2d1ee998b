#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast::qnn {

using namespace graph;

template <typename Op>
static Value moveAxisLast(Op op, graph::Builder &builder) {
  int64_t axis = op.getAxis(), last = op.getType().getRank() - 1;
  if constexpr (std::is_same_v<Op, TopKOp>)
    if (op.getK() == 1)
      return nullptr;
  if (axis == last)
    return nullptr;
  auto order = llvm::to_vector(llvm::seq(last + 1));
  std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
  Value result =
      builder.rebuild(op, builder.transpose(op.getInput(), order),
                      [&](Operation *copy) { cast<Op>(copy).setAxis(last); });
  return builder.transpose(result, invertPermutationVector(order));
}

void addAxisRewrites(RewritePatternSet &patterns) {
  addRewrite<SoftmaxOp>(patterns, moveAxisLast<SoftmaxOp>);
  addRewrite<TopKOp>(patterns, moveAxisLast<TopKOp>);
}

} // namespace mlir::precast::qnn
