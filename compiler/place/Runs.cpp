#include "compiler/place/Runs.h"

#include "compiler/place/Offers.h"
#include "compiler/support/Scheduler.h"

namespace mlir::precast {

/// Moves the slice that is the filled part of a cache to just before the
/// attention that uses it, which can then read the cache in place.
static void sinkSlices(std::vector<Run> &runs) {
  DenseSet<Operation *> sunk;
  for (Run &run : runs) {
    SmallVector<Operation *> ops;
    for (Operation *op : run.ops) {
      for (Value operand : op->getOperands())
        if (sunk.erase(operand.getDefiningOp()))
          ops.push_back(operand.getDefiningOp());
      if (run.backend && isa<graph::SliceOp>(op) &&
          graph::varies(op->getResult(0)) && op->hasOneUse() &&
          op->user_begin()->getBlock() == op->getBlock() &&
          getPlacement(*op->user_begin()) == run.backend &&
          isa<graph::AttentionOp>(*op->user_begin()))
        sunk.insert(op);
      else
        ops.push_back(op);
    }
    run.ops = std::move(ops);
  }
  llvm::erase_if(runs, [](const Run &run) { return run.ops.empty(); });
}

std::vector<Run> findRuns(Block &block, ArrayRef<NamedBackend> backends) {
  SmallVector<StringAttr> workers = {StringAttr()};
  for (const NamedBackend &each : llvm::reverse(backends))
    workers.push_back(each.name);

  SmallVector<Operation *> ops;
  DenseMap<Operation *, unsigned> positions;
  llvm::StringMap<unsigned> binders;
  std::vector<Task> tasks;
  for (Operation &op : block.without_terminator()) {
    if (isa<graph::ConstantOp>(op))
      continue;
    Task &task = tasks.emplace_back();
    task.worker = llvm::find(workers, getPlacement(&op)) - workers.begin();
    // A branch or a loop also waits for whatever its regions use.
    op.walk([&](Operation *part) {
      for (Value operand : part->getOperands())
        if (auto found = positions.find(operand.getDefiningOp());
            found != positions.end())
          task.needs.push_back(found->second);
      for (const graph::Extent &symbol : graph::getUsedSymbols(part))
        if (auto found = binders.find(symbol.getSymbolName());
            found != binders.end())
          task.needs.push_back(found->second);
    });
    // A requirement needs only those, and is for the first worker. So it stays
    // ahead of the ops that rely on it.
    if (auto bind = dyn_cast<graph::BindOp>(op))
      binders[bind.getSymbol().getSymbolName()] = ops.size();
    positions[&op] = ops.size();
    ops.push_back(&op);
  }

  std::vector<Run> runs;
  for (ArrayRef<unsigned> run :
       scheduleRuns(tasks, /*firstRemote=*/1 + getHosts(backends).size()))
    runs.push_back(
        {getPlacement(ops[run.front()]),
         llvm::map_to_vector(run, [&](unsigned task) { return ops[task]; })});
  sinkSlices(runs);
  return runs;
}

} // namespace mlir::precast
