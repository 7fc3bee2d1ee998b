#include "compiler/partition/Passes.h"
#include "compiler/place/Offers.h"
#include "compiler/place/Verdicts.h"
#include "compiler/support/Diagnostics.h"
#include "dialects/graph/Methods.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

#define GEN_PASS_DEF_REQUIREDELEGATIONPASS
#include "compiler/partition/Passes.h.inc"

/// An output that no op of its own computes is copied by a portable kernel.
static void listCopiedOutputs(func::ReturnOp exit, raw_ostream &stream) {
  DenseSet<Value> computed;
  for (auto [index, value] : llvm::enumerate(exit.getOperands())) {
    Operation *source = value.getDefiningOp();
    if (source && !isa<graph::ConstantOp>(source) &&
        computed.insert(value).second)
      continue;
    stream << "\n  output \""
           << makePrintable(graph::getOutputName(exit.getParentOp(), index))
           << "\": the CPU copies it from "
           << (!source                          ? "an input"
               : isa<graph::ConstantOp>(source) ? "a constant"
                                                : "another output");
  }
}

namespace {
struct RequireDelegationPass
    : impl::RequireDelegationPassBase<RequireDelegationPass> {
  using RequireDelegationPassBase::RequireDelegationPassBase;

  void runOnOperation() override {
    std::string list;
    llvm::raw_string_ostream stream(list);
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto exit = dyn_cast<func::ReturnOp>(op))
        listCopiedOutputs(exit, stream);
      if (isa<program::KernelOp>(op))
        stream << "\n  " << describeOp(op) << ": it is already a portable call";
      // An idle island lies beside a pinned op, or beside one that is listed.
      if (StringAttr reason = getDeclineReason(op, backend);
          reason && !getPin(op) && reason != whyLeftOut(op, backend))
        stream << "\n  " << describeOp(op) << ": " << reason.getValue();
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
