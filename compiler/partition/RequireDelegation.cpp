#include "compiler/partition/Passes.h"
#include "compiler/support/Diagnostics.h"
#include "dialects/graph/GraphOps.h"

namespace mlir::precast {

#define GEN_PASS_DEF_REQUIREDELEGATIONPASS
#include "compiler/partition/Passes.h.inc"

namespace {
struct RequireDelegationPass
    : impl::RequireDelegationPassBase<RequireDelegationPass> {
  using RequireDelegationPassBase::RequireDelegationPassBase;

  void runOnOperation() override {
    graph::GraphDialect::DeclinedAttrHelper declined(&getContext());
    std::string list;
    llvm::raw_string_ostream stream(list);
    getOperation().walk([&](graph::KernelOp op) {
      DictionaryAttr reasons = declined.getAttr(op);
      if (auto reason = reasons ? reasons.getAs<StringAttr>(backend) : nullptr)
        stream << "\n  node \"" << makePrintable(describeSource(op.getLoc()))
               << "\" (" << op->getName().stripDialect()
               << "): " << reason.getValue();
    });
    if (list.empty())
      return markAllAnalysesPreserved();
    emitError(UnknownLoc::get(&getContext()))
        << "full delegation is required, but " << backend.getValue()
        << " cannot run:" << list;
    signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
