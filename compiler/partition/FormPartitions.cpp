#include "compiler/partition/Partitions.h"
#include "compiler/partition/Passes.h"
#include "compiler/place/Runs.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Grouping.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::precast {

#define GEN_PASS_DEF_FORMPARTITIONSPASS
#include "compiler/partition/Passes.h.inc"

/// Removes the attributes of placement from `op`, keeping its fallbacks.
static void takeFallbacks(Operation *op,
                          SmallVectorImpl<program::FallbackAttr> &fallbacks) {
  MLIRContext *context = op->getContext();
  op->removeDiscardableAttr(
      graph::GraphDialect::PlacementAttrHelper(context).getName());
  op->removeDiscardableAttr(
      graph::GraphDialect::PinnedAttrHelper(context).getName());
  auto add = [&](StringRef decliner, Attribute reason) {
    fallbacks.push_back(program::FallbackAttr::get(
        context, StringAttr::get(context, describeSource(op->getLoc())),
        StringAttr::get(context, op->getName().stripDialect()),
        StringAttr::get(context, decliner), cast<StringAttr>(reason)));
  };
  if (Attribute reason = op->removeDiscardableAttr(
          graph::GraphDialect::KeptFloatAttrHelper(context).getName()))
    add(kQuantizer, reason);
  if (Attribute reasons = op->removeDiscardableAttr(
          graph::GraphDialect::DeclinedAttrHelper(context).getName()))
    for (NamedAttribute reason : cast<DictionaryAttr>(reasons))
      add(reason.getName(), reason.getValue());
}

LogicalResult formPartitions(Block &block, ArrayRef<NamedBackend> backends,
                             PartitionReport &report) {
  for (Operation &op : block.without_terminator()) {
    if (!isa<graph::KernelOp, graph::ConstantOp, graph::IfOp, graph::RepeatOp,
             graph::WhileOp, graph::BindOp, graph::RequireOp, graph::SizesOp>(
            op))
      return op.emitOpError("cannot be partitioned; expected the ops of a "
                            "model as it is imported");
    StringAttr placement = getPlacement(&op);
    if (placement && llvm::none_of(backends, [&](const NamedBackend &each) {
          return each.name == placement;
        }))
      return op.emitOpError() << "is placed on " << placement
                              << ", which is not among the module's backends";
  }

  OpBuilder builder(block.getTerminator());
  for (const Run &run : findRuns(block, backends)) {
    for (Operation *op : run.ops) {
      op->moveBefore(block.getTerminator());
      takeFallbacks(op, report.fallbacks);
    }
    if (run.backend)
      createGroup<graph::PartitionOp>(builder, run.ops, run.backend);
    if (size_t count = llvm::count_if(run.ops, llvm::IsaPred<graph::KernelOp>))
      report.partitions.push_back(builder.getAttr<program::PartitionAttr>(
          run.backend ? run.backend : builder.getStringAttr(kPortable), count));
    for (Operation *op : run.ops)
      for (Region &region : op->getRegions())
        if (failed(formPartitions(region.front(), backends, report)))
          return failure();
  }
  return success();
}

static LogicalResult formPartitions(func::FuncOp method,
                                    ArrayRef<NamedBackend> backends) {
  if (!method.getBody().hasOneBlock())
    return method.emitError("expected a body of one block");
  PartitionReport report;
  if (failed(formPartitions(method.front(), backends, report)))
    return failure();
  MLIRContext *context = method.getContext();
  program::ProgramDialect::ReportAttrHelper(context).setAttr(
      method,
      program::ReportAttr::get(context, report.partitions, report.fallbacks));
  return success();
}

namespace {
struct FormPartitionsPass : impl::FormPartitionsPassBase<FormPartitionsPass> {
  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(formPartitions(method, *backends)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
