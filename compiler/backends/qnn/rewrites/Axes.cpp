#include "compiler/backends/qnn/rewrites/Rewrites.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::precast::qnn {

using namespace graph;

static Shape insert(ArrayRef<int64_t> values, size_t position, int64_t value) {
  Shape result(values);
  result.insert(result.begin() + position, value);
  return result;
}

/// From one spatial axis to a height of 1 and a width.
template <typename Op>
static Value addHeight(Op op, graph::Builder &builder) {
  if (getShape(op).size() != 3)
    return nullptr;
  SmallVector<Value> operands(op->getOperands());
  if constexpr (std::is_same_v<Op, ConvOp>) {
    if (!getConstantAttr(op.getFilter()))
      return nullptr;
    operands[1] = builder.rearrangeConstant(
        op.getFilter(), /*axis=*/3,
        [&](Value stored) { return builder.expandToRank(stored, 4); });
  }
  operands[0] =
      builder.reshape(op.getInput(), insert(getShape(op.getInput()), 1, 1));
  Value result = builder.rebuild(op, operands, [&](Operation *copy) {
    auto window = cast<Op>(copy);
    window.setStrides(insert(op.getStrides(), 0, 1));
    window.setDilations(insert(op.getDilations(), 0, 1));
    window.setPadsBefore(insert(op.getPadsBefore(), 0, 0));
    window.setPadsAfter(insert(op.getPadsAfter(), 0, 0));
    if constexpr (!std::is_same_v<Op, ConvOp>)
      window.setSize(insert(op.getSize(), 0, 1));
  });
  return builder.reshape(result, getShape(op));
}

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
  addRewrite<AvgPoolOp>(patterns, addHeight<AvgPoolOp>);
  addRewrite<ConvOp>(patterns, addHeight<ConvOp>);
  addRewrite<MaxPoolOp>(patterns, addHeight<MaxPoolOp>);
  addRewrite<SoftmaxOp>(patterns, moveAxisLast<SoftmaxOp>);
  addRewrite<TopKOp>(patterns, moveAxisLast<TopKOp>);
}

} // namespace mlir::precast::qnn
