#include "compiler/backends/Backend.h"
#include "compiler/backends/qnn/OpSupport.h"
#include "compiler/backends/qnn/Passes.h"

namespace mlir::precast::qnn {

#define GEN_PASS_DEF_HOISTRELABELINGSPASS
#include "compiler/backends/qnn/Passes.h.inc"

/// Its only users are its partition's results.
static void sink(graph::CastOp cast, graph::PartitionOp partition) {
  OpBuilder builder(partition->getNextNode());
  for (OpOperand &yielded : llvm::make_early_inc_range(cast->getUses())) {
    Value result = partition.getResult(yielded.getOperandNumber());
    Operation *copy = builder.clone(*cast);
    result.replaceAllUsesWith(copy->getResult(0));
    result.setType(cast.getInput().getType());
    copy->setOperand(0, result);
    yielded.set(cast.getInput());
  }
  cast.erase();
}

namespace {
struct HoistRelabelingsPass
    : impl::HoistRelabelingsPassBase<HoistRelabelingsPass> {
  void runOnOperation() override {
    for (graph::PartitionOp partition :
         getPartitions(getOperation(), kBackendName))
      for (auto cast :
           llvm::make_early_inc_range(partition.getOps<graph::CastOp>())) {
        if (!isRelabeling(cast))
          continue;
        if (cast.getInput().getParentBlock() != partition.getBody())
          cast->moveBefore(partition);
        else if (llvm::all_of(cast->getUsers(), llvm::IsaPred<graph::YieldOp>))
          sink(cast, partition);
      }
  }
};
} // namespace

} // namespace mlir::precast::qnn
