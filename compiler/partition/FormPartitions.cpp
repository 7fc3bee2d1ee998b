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
    DenseMap<Operation *, size_t> positions;
    for (Operation &op : block.without_terminator())
      if (!isa<graph::ConstantOp>(op)) {
        positions[&op] = ops.size();
        ops.push_back(&op);
      }
    missing.resize(ops.size());
    users.resize(ops.size());
    for (size_t position = 0; position < ops.size(); ++position) {
      // A branch or a loop also waits for whatever its regions use.
      ops[position]->walk([&](Operation *part) {
        for (Value operand : part->getOperands())
          if (auto found = positions.find(operand.getDefiningOp());
              found != positions.end()) {
            users[found->second].push_back(position);
            ++missing[position];
          }
      });
      if (missing[position] == 0)
        ready[getPlacement(ops[position])].insert(position);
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
      size_t position = queue.extract(queue.begin()).value();
      run.ops.push_back(ops[position]);
      for (size_t user : users[position])
        if (--missing[user] == 0)
          ready[getPlacement(ops[user])].insert(user);
    }
    return run;
  }

  ArrayRef<StringAttr> turns;
  SmallVector<Operation *> ops;
  SmallVector<SmallVector<size_t, 2>> users;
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

namespace {
struct Report {
  SmallVector<program::PartitionAttr> partitions;
  SmallVector<program::FallbackAttr> fallbacks;
};
} // namespace

static LogicalResult formPartitions(Block &block, ArrayRef<StringAttr> turns,
                                    Report &report) {
  for (Operation &op : block.without_terminator()) {
    if (!isa<graph::KernelOp, graph::ConstantOp, graph::IfOp, graph::RepeatOp,
             graph::WhileOp>(op))
      return op.emitOpError("cannot be partitioned; expected the ops of a "
                            "model as it is imported");
    if (!llvm::is_contained(turns, getPlacement(&op)))
      return op.emitOpError() << "is placed on " << getPlacement(&op)
                              << ", which is not among the module's backends";
  }

  OpBuilder builder(block.getTerminator());
  for (const Run &run : Scheduler(block, turns).schedule()) {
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
        if (failed(formPartitions(region.front(), turns, report)))
          return failure();
  }
  return success();
}

static LogicalResult formPartitions(func::FuncOp method,
                                    ArrayRef<StringAttr> turns) {
  if (!method.getBody().hasOneBlock())
    return method.emitError("expected a body of one block");
  Report report;
  if (failed(formPartitions(method.front(), turns, report)))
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
