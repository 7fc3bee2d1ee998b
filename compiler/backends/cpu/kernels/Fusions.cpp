#include "compiler/backends/cpu/kernels/Fusions.h"

#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/RowRing.h"
#include "compiler/backends/cpu/kernels/Support.h"
#include "dialects/graph/Constants.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::precast::cpu {

using namespace graph;

Operation *getAnchor(FusionOp fusion) {
  for (Operation &op : fusion.getBody()->without_terminator())
    if (!op.hasTrait<Pointwise>() && !isa<FusionOp>(op) && !isPrologue(&op))
      return &op;
  return nullptr;
}

/// Whether `op` gives the keys or values of an attention on the same backend.
static bool takesFirstRows(SliceOp op) {
  auto isAll = [](ArrayRef<int64_t> numbers, int64_t wanted) {
    return size_t(llvm::count(numbers, wanted)) == numbers.size();
  };
  Operation *user = *op->user_begin();
  return isa<AttentionOp>(user) && user->getBlock() == op->getBlock() &&
         llvm::is_contained({1u, 2u}, op->use_begin()->getOperandNumber()) &&
         isAll(op.getStarts(), 0) && isAll(op.getSteps(), 1) &&
         getBatch(op) == getBatch(op.getInput()) &&
         getShape(op).back() == getShape(op.getInput()).back() &&
         getColumns(op.getInput()).getConstant();
}

Value getCache(Value matrices) {
  auto slice = matrices.getDefiningOp<SliceOp>();
  return slice && isa<FusionOp>(slice->getParentOp()) ? slice.getInput()
                                                      : matrices;
}

bool isPrologue(Operation *op) {
  if (auto slice = dyn_cast<SliceOp>(op))
    return op->hasOneUse() && takesFirstRows(slice);
  return isa<QuantizeOp>(op) && isQuantized(op->getOperand(0)) &&
         op->hasOneUse() && isa<ConcatOp>(*op->user_begin()) &&
         takesEpilogue(*op->user_begin());
}

bool takesEpilogue(Operation *op) {
  // A few channels would fill too little of a vector.
  constexpr int64_t kMinChannels = 8;
  if (auto concat = dyn_cast<ConcatOp>(op))
    return int64_t(concat.getAxis()) == concat.getType().getRank() - 1 &&
           isActivation(concat) &&
           !getExtents(concat.getType()).back().varies() &&
           llvm::all_of(concat.getInputs(), [](Value input) {
             return getShape(input).back() >= kMinChannels;
           });
  return isa<AvgPoolOp, BlockMatMulOp, ConvOp, LayerNormOp, MatMulOp, MaxPoolOp,
             RmsNormOp, SoftmaxOp>(op);
}

bool canChainRows(FusionOp producer, FusionOp user) {
  auto conv = dyn_cast_or_null<ConvOp>(getAnchor(user));
  return conv && conv.getInput().getDefiningOp() == producer &&
         producer->hasOneUse() && Geometry::get(conv) && suitsDepthwise(conv) &&
         !getExtents(conv.getInput()).drop_front().varies() &&
         RowRing::suits(producer);
}

SmallVector<Value> findReusableInputs(FusionOp fusion) {
  Value result = fusion.getResult(0);
  llvm::SetVector<Value> reusable, others;
  visitUsedValuesDefinedAbove(fusion.getRegion(), [&](OpOperand *operand) {
    Operation *op = operand->getOwner();
    Value input = operand->get();
    bool isInStep = op->getParentOp() == fusion &&
                    (op->hasTrait<Pointwise>() ||
                     (isa<LayerNormOp, RmsNormOp, SoftmaxOp>(op) &&
                      operand->getOperandNumber() == 0));
    bool fits =
        getShape(input) == getShape(result) &&
        getByteSize(getTensorType(input)) == getByteSize(getTensorType(result));
    (isInStep && fits && !getConstantAttr(input) ? reusable : others)
        .insert(input);
  });
  reusable.set_subtract(others);
  return SmallVector<Value>(reusable.getArrayRef());
}

} // namespace mlir::precast::cpu
