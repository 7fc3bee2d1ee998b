#include "compiler/simplify/Passes.h"
#include "dialects/graph/Builder.h"
#include "dialects/graph/Constants.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::precast {

#define GEN_PASS_DEF_SINKTRANSPOSESPASS
#include "compiler/simplify/Passes.h.inc"

using namespace graph;

/// The transpose that makes the largest operand of `op`, if any does.
static TransposeOp findLeadingTranspose(Operation *op) {
  TransposeOp leader;
  for (Value operand : op->getOperands())
    if (auto transpose = operand.getDefiningOp<TransposeOp>())
      if (!leader || getElementCount(transpose) > getElementCount(leader))
        leader = transpose;
  return leader;
}

/// Whether giving `operand` the `inverse` of the leader's permutation costs
/// less than the leader does.
static bool isCheapToTranspose(Value operand, TransposeOp leader,
                               ArrayRef<int64_t> inverse) {
  auto isSameTranspose = [&](Operation *user) {
    auto transpose = dyn_cast<TransposeOp>(user);
    return transpose && transpose.getPermutation() == inverse;
  };
  return getConstantAttr(operand) || operand.getDefiningOp<TransposeOp>() ||
         keepsElementOrder(getShape(operand), inverse) ||
         getElementCount(operand) < getElementCount(leader) ||
         llvm::any_of(operand.getUsers(), isSameTranspose);
}

static bool canSinkPast(Operation *op, ArrayRef<int64_t> permutation) {
  // Per-axis encodings would have to follow their axis.
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (Encoding::get(value).axis >= 0)
      return false;
  // Backends want a softmax on the last axis.
  if (auto softmax = dyn_cast<SoftmaxOp>(op))
    return permutation[softmax.getAxis()] + 1 ==
           static_cast<int64_t>(permutation.size());
  return op->hasTrait<Pointwise>() ||
         isa<ConcatOp, PadOp, ReduceMeanOp, SliceOp>(op);
}

/// Restates the attributes of `op` for operands that are not yet transposed.
static void renumberAxes(Operation *op, ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> inverse = invertPermutationVector(permutation);
  TypeSwitch<Operation *>(op)
      .Case<ConcatOp, SoftmaxOp>(
          [&](auto each) { each.setAxis(permutation[each.getAxis()]); })
      .Case([&](PadOp pad) {
        pad.setBefore(applyPermutation(pad.getBefore(), inverse));
        pad.setAfter(applyPermutation(pad.getAfter(), inverse));
      })
      .Case([&](ReduceMeanOp mean) {
        auto axes = llvm::map_to_vector(
            mean.getAxes(), [&](int64_t axis) { return permutation[axis]; });
        llvm::sort(axes);
        mean.setAxes(axes);
      })
      .Case([&](SliceOp slice) {
        slice.setStarts(applyPermutation(slice.getStarts(), inverse));
        slice.setSteps(applyPermutation(slice.getSteps(), inverse));
        slice.getResult().setType(getTensorType(
            applyPermutation(ArrayRef<Extent>(getExtents(slice.getType())),
                             inverse),
            getElementType(slice)));
      });
}

/// What replaces `op` once a transpose has passed it, or null if none does.
static Value sinkPast(Operation *op) {
  TransposeOp leader = findLeadingTranspose(op);
  if (!leader)
    return nullptr;
  OpBuilder opBuilder(op);
  graph::Builder builder(opBuilder, op->getLoc());
  // Rebuilding folds the two into one or none.
  if (isa<TransposeOp>(op))
    return builder.rebuild(op, op->getOperands());

  ArrayRef<int64_t> permutation = leader.getPermutation();
  SmallVector<int64_t> inverse = invertPermutationVector(permutation);
  if (!canSinkPast(op, permutation) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return isCheapToTranspose(operand, leader, inverse);
      }))
    return nullptr;

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return builder.transpose(operand, inverse);
  });
  Value result = builder.rebuild(
      op, operands, [&](Operation *copy) { renumberAxes(copy, permutation); });
  return builder.transpose(result, permutation);
}

namespace {
struct SinkTransposesPass : impl::SinkTransposesPassBase<SinkTransposesPass> {
  void runOnOperation() override {
    // One walk, not patterns: those could pass a transpose to and fro between
    // the operands of a binary op for ever.
    getOperation().walk([](KernelOp op) {
      if (Value replacement = sinkPast(op)) {
        op->getResult(0).replaceAllUsesWith(replacement);
        op->erase();
      }
    });
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace

} // namespace mlir::precast
