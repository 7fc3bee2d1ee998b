#include "compiler/place/CostModel.h"
#include "compiler/place/Offers.h"
#include "compiler/place/Passes.h"
#include "compiler/support/Diagnostics.h"

namespace mlir::precast {

#define GEN_PASS_DEF_PLACEPASS
#include "compiler/place/Passes.h.inc"

/// Fails, with a list of them, if ops are not where they were pinned.
static LogicalResult checkPins(ArrayRef<Operation *> ops) {
  std::string list;
  for (Operation *op : ops) {
    StringAttr pin = getPin(op);
    if (!pin || pin == kPortable || pin == getPlacement(op))
      continue;
    StringAttr reason = getDeclineReason(op, pin);
    list += "\n  " + describeOp(op) + " on " + pin.str() + ": " +
            (reason ? reason.str() : "this compile has no such backend");
  }
  if (list.empty())
    return success();
  return emitError(UnknownLoc::get(ops.front()->getContext()))
         << "these cannot run where they are pinned; `portable` runs any op:"
         << list;
}

static void declineControlFlow(ModuleOp module,
                               ArrayRef<NamedBackend> delegates) {
  module.walk([&](Operation *op) {
    if (!isa<graph::IfOp, graph::RepeatOp, graph::WhileOp>(op))
      return;
    clearPlacement(op);
    for (const NamedBackend &delegate : delegates)
      decline(op, delegate.name, "the CPU steers each branch and loop");
  });
}

namespace {
struct PlacePass : impl::PlacePassBase<PlacePass> {
  using PlacePassBase::PlacePassBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto backends = createBackends(module);
    if (failed(backends))
      return signalPassFailure();
    ArrayRef<NamedBackend> hosts = getHosts(*backends),
                           delegates =
                               ArrayRef(*backends).drop_back(hosts.size());
    Types types = quantizing ? Types::ToBeQuantized : Types::Final;
    SmallVector<Operation *> ops;
    module.walk([&](graph::KernelOp op) { ops.push_back(op); });
    for (Operation *op : ops) {
      clearPlacement(op);
      offer(op, *backends, types);
    }
    declineControlFlow(module, delegates);

    CostOptions costs{
        types, quantizing ? std::clamp<unsigned>(activationBits, 8, 32) : 32,
        ignoreCosts};
    for (size_t index = 0; !offerOnly && index < delegates.size(); ++index)
      for (auto method : module.getOps<func::FuncOp>())
        applyCostModel(method, *backends, index, costs);

    if (types == Types::Final)
      for (Operation *op : ops)
        expandIfUnplaced(op, hosts);
    if (failed(checkPins(ops)))
      signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
