#include "compiler/backends/Backend.h"
#include "compiler/backends/cpu/Names.h"
#include "compiler/backends/cpu/Passes.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/support/Grouping.h"

#include <deque>

namespace mlir::precast::cpu {

#define GEN_PASS_DEF_FUSEPASS
#include "compiler/backends/cpu/Passes.h.inc"

/// An epilogue is repeated for each row of a tile, so it has to stay short.
static constexpr size_t kMaxFusedOps = 12;

namespace {
struct Fusion {
  /// From the last to the first.
  SmallVector<Operation *> ops;
  /// Whether one of them has loops of its own, which the rest will share.
  bool hasAnchor = false;
};
} // namespace

static bool isPointwise(Operation *op) {
  return op->hasTrait<graph::Pointwise>();
}

/// The fusion that has all the users of `op` and can take it too, or null.
static Fusion *findFusion(Operation *op,
                          const DenseMap<Operation *, Fusion *> &fusionOf) {
  if (op->use_empty() ||
      !(isPointwise(op) || takesEpilogue(op) || isPrologue(op)))
    return nullptr;
  Fusion *fusion = fusionOf.lookup(*op->user_begin());
  if (isPrologue(op))
    return fusion;
  if (!fusion || fusion->ops.size() >= kMaxFusedOps ||
      (fusion->hasAnchor && !isPointwise(op)))
    return nullptr;
  bool staysInRegisters = llvm::all_of(op->getUsers(), [&](Operation *user) {
    return fusionOf.lookup(user) == fusion && isPointwise(user) &&
           !isPrologue(user);
  });
  // A broadcast value would be computed again for every use.
  bool isFullSize = graph::getShape(op->getResult(0)) ==
                    graph::getShape(fusion->ops.front()->getResult(0));
  return staysInRegisters && isFullSize ? fusion : nullptr;
}

static void fuse(graph::PartitionOp partition) {
  std::deque<Fusion> fusions;
  DenseMap<Operation *, Fusion *> fusionOf;
  for (Operation &op :
       llvm::reverse(partition.getBody()->without_terminator())) {
    // Blocks are decoded by the convolutions that read them.
    if (graph::isView(&op) || isa<graph::DequantizeBlocksOp>(op))
      continue;
    Fusion *fusion = findFusion(&op, fusionOf);
    if (!fusion)
      fusion = &fusions.emplace_back();
    fusion->ops.push_back(&op);
    fusion->hasAnchor |= !isPointwise(&op);
    fusionOf[&op] = fusion;
  }

  for (Fusion &fusion : fusions) {
    // Whatever any of the ops needs exists by the time of the last.
    OpBuilder builder(partition.getContext());
    builder.setInsertionPointAfter(fusion.ops.front());
    createGroup<graph::FusionOp>(builder,
                                 llvm::to_vector(llvm::reverse(fusion.ops)));
  }
  dissolveGroup(partition);
}

namespace {
struct FusePass : impl::FusePassBase<FusePass> {
  void runOnOperation() override {
    llvm::for_each(getPartitions(getOperation(), kBackendName), fuse);
  }
};
} // namespace

} // namespace mlir::precast::cpu
