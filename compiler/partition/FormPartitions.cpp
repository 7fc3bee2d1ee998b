#include "compiler/backends/Backend.h"
#include "compiler/partition/Passes.h"
#include "compiler/support/Diagnostics.h"
#include "compiler/support/Grouping.h"
#include "dialects/program/ProgramOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <set>

namespace mlir::precast {

#define GEN_PASS_DEF_FORMPARTITIONSPASS
#include "compiler/partition/Passes.h.inc"

namespace {
/// Ops that run one after another on one backend, or on none.
struct Run {
  StringAttr backend;
  SmallVector<Operation *> ops;
};

/// Orders the ops of a block into runs, by list scheduling. A run needs only
/// what earlier runs made, so there can be no cycle.
class Scheduler {
public:
  /// `turns` has every placement, in the order in which they take turns.
  Scheduler(Block &block, ArrayRef<StringAttr> turns) : turns(turns) {
    for (Operation &op : block.without_terminator())
      if (!isa<graph::ConstantOp>(op)) {
        positions[&op] = ops.size();
        ops.push_back(&op);
      }
    for (auto [position, op] : llvm::enumerate(ops)) {
      missing.push_back(llvm::count_if(op->getOperands(), [&](Value operand) {
        return positions.contains(operand.getDefiningOp());
      }));
      if (missing.back() == 0)
        ready[getPlacement(op)].insert(position);
    }
  }

  SmallVector<Run> schedule() {
    SmallVector<Run> runs;
    while (true) {
      const StringAttr *next = llvm::find_if(
          turns, [&](StringAttr backend) { return !ready[backend].empty(); });
      if (next == turns.end())
        return runs;
      runs.push_back(takeRun(*next));
    }
  }

private:
  Run takeRun(StringAttr backend) {
    Run run{backend, {}};
    // Keeping to the model's own order keeps lifetimes short.
    while (!ready[backend].empty()) {
      std::set<size_t> &queue = ready[backend];
      Operation *op = ops[queue.extract(queue.begin()).value()];
      run.ops.push_back(op);
      for (Operation *user : op->getUsers())
        if (auto found = positions.find(user);
            found != positions.end() && --missing[found->second] == 0)
          ready[getPlacement(user)].insert(found->second);
    }
    return run;
  }

  ArrayRef<StringAttr> turns;
  SmallVector<Operation *> ops;
  DenseMap<Operation *, size_t> positions;
  /// For each op, how many of its operands are yet to be made.
  SmallVector<size_t> missing;
  DenseMap<StringAttr, std::set<size_t>> ready;
};
} // namespace

/// Removes the attributes of placement from `op`, keeping its fallbacks.
static void takeFallbacks(Operation *op,
                          SmallVectorImpl<program::FallbackAttr> &fallbacks) {
  MLIRContext *context = op->getContext();
  op->removeDiscardableAttr(
      graph::GraphDialect::PlacementAttrHelper(context).getName());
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

static LogicalResult formPartitions(func::FuncOp method,
                                    ArrayRef<StringAttr> turns) {
  if (!method.getBody().hasOneBlock())
    return method.emitError("expected a body of one block");
  Block &block = method.front();
  for (Operation &op : block.without_terminator()) {
    if (!isa<graph::KernelOp, graph::ConstantOp>(op))
      return op.emitOpError("cannot be partitioned; expected the ops of a "
                            "model as it is imported");
    if (!llvm::is_contained(turns, getPlacement(&op)))
      return op.emitOpError() << "is placed on " << getPlacement(&op)
                              << ", which is not among the module's backends";
  }

  OpBuilder builder(block.getTerminator());
  SmallVector<program::PartitionAttr> partitions;
  SmallVector<program::FallbackAttr> fallbacks;
  for (const Run &run : Scheduler(block, turns).schedule()) {
    for (Operation *op : run.ops) {
      op->moveBefore(block.getTerminator());
      takeFallbacks(op, fallbacks);
    }
    if (run.backend)
      createGroup<graph::PartitionOp>(builder, run.ops, run.backend);
    partitions.push_back(builder.getAttr<program::PartitionAttr>(
        run.backend ? run.backend : builder.getStringAttr(kPortable),
        run.ops.size()));
  }
  program::ProgramDialect::ReportAttrHelper(method.getContext())
      .setAttr(method,
               builder.getAttr<program::ReportAttr>(partitions, fallbacks));
  return success();
}

namespace {
struct FormPartitionsPass : impl::FormPartitionsPassBase<FormPartitionsPass> {
  void runOnOperation() override {
    auto backends = createBackends(getOperation());
    if (failed(backends))
      return signalPassFailure();
    SmallVector<StringAttr> turns = {StringAttr()};
    for (const NamedBackend &each : llvm::reverse(*backends))
      turns.push_back(each.name);

    for (auto method : getOperation().getOps<func::FuncOp>())
      if (failed(formPartitions(method, turns)))
        return signalPassFailure();
  }
};
} // namespace

} // namespace mlir::precast
