#include "compiler/partition/Partitions.h"
#include "compiler/partition/Passes.h"
#include "compiler/place/Offers.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::precast {

#define GEN_PASS_DEF_ADDALTERNATIVESPASS
#include "compiler/partition/Passes.h.inc"

static LogicalResult addAlternative(graph::PartitionOp partition,
                                    ArrayRef<NamedBackend> hosts) {
  OpBuilder builder(partition);
  auto both = graph::AlternativesOp::create(builder, partition.getLoc(),
                                            partition.getResultTypes());
  partition.replaceAllUsesWith(both);
  Block *preferred = builder.createBlock(&both.getPreferred());
  partition->moveBefore(preferred, preferred->end());
  graph::YieldOp::create(builder, builder.getUnknownLoc(),
                         partition.getResults());

  IRMapping copies;
  partition.getRegion().cloneInto(&both.getFallback(), copies);
  Block &fallback = both.getFallback().front();
  auto ops =
      llvm::to_vector_of<Operation *>(fallback.getOps<graph::KernelOp>());
  for (Operation *op : ops)
    offer(op, hosts, Types::Final);
  for (Operation *op : ops)
    expandIfUnplaced(op, hosts);
  // Reports describe the preferred way.
  PartitionReport unused;
  return formPartitions(fallback, hosts, unused);
}

namespace {
struct AddAlternativesPass
    : impl::AddAlternativesPassBase<AddAlternativesPass> {
  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    ArrayRef<NamedBackend> hosts = getHosts(*backends);
    for (const NamedBackend &delegate :
         ArrayRef(*backends).drop_back(hosts.size()))
      for (graph::PartitionOp partition :
           getPartitions(getOperation(), delegate.name))
        if (failed(addAlternative(partition, hosts)))
          return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
