#include "compiler/place/Offers.h"
#include "compiler/place/Passes.h"

namespace mlir::precast {

#define GEN_PASS_DEF_PLACEPASS
#include "compiler/place/Passes.h.inc"

namespace {
struct PlacePass : impl::PlacePassBase<PlacePass> {
  using PlacePassBase::PlacePassBase;

  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    Types types = quantizing ? Types::ToBeQuantized : Types::Final;
    SmallVector<Operation *> ops;
    getOperation().walk([&](graph::KernelOp op) { ops.push_back(op); });
    for (Operation *op : ops) {
      clearPlacement(op);
      offer(op, *backends, types);
    }
    if (types == Types::Final)
      for (Operation *op : ops)
        expandIfUnplaced(op, getHosts(*backends));
  }
};
} // namespace

} // namespace mlir::precast
