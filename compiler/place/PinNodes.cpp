#include "compiler/backends/Backend.h"
#include "compiler/place/Passes.h"
#include "compiler/support/Glob.h"
#include "runtime/extensions/Spelling.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

#define GEN_PASS_DEF_PINNODESPASS
#include "compiler/place/Passes.h.inc"

static LogicalResult checkBackend(StringRef pin, ModuleOp module) {
  SmallVector<StringRef> names;
  for (graph::BackendAttr backend : getBackendChoices(module))
    names.push_back(backend.getName());
  names.push_back(kPortable);
  if (llvm::is_contained(names, pin.rsplit('=').second))
    return success();
  return emitError(UnknownLoc::get(module.getContext()))
         << "--pin " << pin << ": this compile has no such backend; it has: "
         << llvm::join(names, ", ")
         << runtime::suggest(pin.rsplit('=').second, names);
}

namespace {
struct PinNodesPass : impl::PinNodesPassBase<PinNodesPass> {
  using PinNodesPassBase::PinNodesPassBase;

  void runOnOperation() override {
    if (pins.empty())
      return markAllAnalysesPreserved();
    OpsOfNodes nodes;
    getOperation().walk([&](graph::KernelOp op) {
      SmallVector<StringRef> names = graph::getSourceNames(op.getLoc());
      // So that * reaches an op with no name.
      if (names.empty())
        names.emplace_back();
      for (StringRef name : names)
        nodes[name].push_back(op);
    });
    for (StringRef pin : pins)
      if (failed(checkBackend(pin, getOperation())) ||
          failed(apply(pin, nodes)))
        return signalPassFailure();
  }

private:
  using OpsOfNodes = llvm::StringMap<SmallVector<Operation *, 1>>;

  LogicalResult apply(StringRef pin, const OpsOfNodes &nodes) {
    auto [pattern, backend] = pin.rsplit('=');
    SmallVector<Operation *> ops(nodes.lookup(pattern));
    if (ops.empty())
      for (const auto &node : nodes)
        if (matchesGlob(pattern, node.getKey()))
          llvm::append_range(ops, node.getValue());
    if (ops.empty() && !again)
      return emitError(UnknownLoc::get(&getContext()))
             << "--pin " << pin << ": no node matches \"" << pattern
             << "\", apart from any that fold away, such as constants"
             << runtime::suggest(pattern, nodes.keys());

    graph::GraphDialect::PinnedAttrHelper pinned(&getContext());
    for (Operation *op : ops)
      // A new conversion is better left to the side that moves fewer bytes.
      if (!again || backend == kPortable || getPin(op) ||
          !isa<graph::DequantizeOp, graph::QuantizeOp>(op))
        pinned.setAttr(op, StringAttr::get(&getContext(), backend));
    return success();
  }
};
} // namespace

} // namespace mlir::precast
