#include "compiler/plan/Lifetimes.h"

#include "mlir/Analysis/Liveness.h"

namespace mlir::precast {

using namespace program;

llvm::MapVector<AllocOp, Lifetime> computeLifetimes(MethodOp method) {
  llvm::MapVector<AllocOp, Lifetime> lifetimes;
  for (AllocOp alloc : method.getBody().getOps<AllocOp>())
    lifetimes[alloc] = {INT64_MAX, 0};
  auto extend = [&](auto &&values, int64_t position) {
    for (Value value : values)
      if (auto alloc = getOwner(value).getDefiningOp<AllocOp>()) {
        Lifetime &lifetime = lifetimes[alloc];
        lifetime.first = std::min(lifetime.first, position);
        lifetime.last = std::max(lifetime.last, position);
      }
  };

  Liveness liveness(method);
  int64_t position = 0;
  for (Block &block : method.getBody()) {
    extend(liveness.getLiveIn(&block), position);
    for (Operation &op : block) {
      if (!isa<ViewOp>(op))
        extend(op.getOperands(), position);
      ++position;
    }
    extend(liveness.getLiveOut(&block), position - 1);
  }
  for (auto &[alloc, lifetime] : lifetimes)
    lifetime.first = std::min(lifetime.first, lifetime.last);
  return lifetimes;
}

} // namespace mlir::precast
