#include "compiler/plan/Lifetimes.h"
#include "compiler/plan/Passes.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::precast {

#define GEN_PASS_DEF_REUSEBUFFERSPASS
#include "compiler/plan/Passes.h.inc"

using namespace program;

namespace {
class ReuseFinder {
public:
  explicit ReuseFinder(MethodOp method) : lifetimes(computeLifetimes(method)) {}

  /// `position` counts ops as lifetimes do.
  template <typename CallingOp>
  void visit(CallingOp call, int64_t position) {
    if (call.getReusable().empty())
      return;
    auto output = call.getOutputs().front().template getDefiningOp<AllocOp>();
    if (!output || output->getBlock() != call->getBlock() ||
        lifetimes[output].first != position)
      return;
    for (int32_t index : call.getReusable()) {
      Value input = call.getInputs()[index];
      if (canTakeOver(input, output, position) && isOnlyReadInStep(call, input))
        return reuses.push_back({output, input});
    }
  }

  /// Each output, and the input whose memory it takes.
  SmallVector<std::pair<AllocOp, Value>> reuses;

private:
  bool canTakeOver(Value input, AllocOp output, int64_t position) {
    auto owner = getOwner(input).getDefiningOp<AllocOp>();
    Operation *source = input.getDefiningOp();
    return owner && owner != output && lifetimes[owner].last == position &&
           owner.getType().getByteSize() == output.getType().getByteSize() &&
           cast<BufferType>(input.getType()).getByteSize() ==
               output.getType().getByteSize() &&
           (source->getBlock() != output->getBlock() ||
            source->isBeforeInBlock(output));
  }

  /// The call may also get that memory as another operand, through a view.
  template <typename CallingOp>
  static bool isOnlyReadInStep(CallingOp call, Value input) {
    for (auto [index, other] : llvm::enumerate(call->getOperands()))
      if (getOwner(other) == getOwner(input) &&
          !llvm::is_contained(call.getReusable(), int32_t(index)))
        return false;
    return true;
  }

  llvm::MapVector<AllocOp, Lifetime> lifetimes;
};

struct ReuseBuffersPass : impl::ReuseBuffersPassBase<ReuseBuffersPass> {
  void runOnOperation() override {
    ReuseFinder finder(getOperation());
    int64_t position = 0;
    for (Operation &op : getOperation().getBody().getOps()) {
      if (auto kernel = dyn_cast<KernelOp>(op))
        finder.visit(kernel, position);
      else if (auto call = dyn_cast<CallOp>(op))
        finder.visit(call, position);
      ++position;
    }
    // The outputs are erased last, as each may be the next one's input.
    IRMapping replaced;
    for (auto [output, input] : finder.reuses) {
      Value view = OpBuilder(output).createOrFold<ViewOp>(
          output.getLoc(), output.getType(),
          replaced.lookupOrDefault(getOwner(input)), 0, output.getExtents());
      replaced.map(output.getResult(), getOwner(view));
      output.replaceAllUsesWith(view);
    }
    for (AllocOp output : llvm::make_first_range(finder.reuses))
      output.erase();
  }
};
} // namespace

} // namespace mlir::precast
