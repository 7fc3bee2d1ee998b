#include "compiler/plan/Lifetimes.h"
#include "compiler/plan/Passes.h"
#include "compiler/support/ArenaPlanner.h"
#include "runtime/schema/FileLayout.h"

namespace mlir::precast {

#define GEN_PASS_DEF_ASSIGNOFFSETSPASS
#include "compiler/plan/Passes.h.inc"

namespace {
struct AssignOffsetsPass : impl::AssignOffsetsPassBase<AssignOffsetsPass> {
  void runOnOperation() override {
    auto lifetimes = computeLifetimes(getOperation());
    SmallVector<ArenaRequest> requests;
    for (auto [alloc, lifetime] : lifetimes)
      requests.push_back(
          {alloc.getType().getByteSize(), lifetime.first, lifetime.last});

    ArenaPlan plan = planArena(requests, ::precast::schema::kTensorAlignment);
    for (auto [entry, offset] : llvm::zip(lifetimes, plan.offsets))
      entry.first.setOffset(offset);
  }
};
} // namespace

} // namespace mlir::precast
