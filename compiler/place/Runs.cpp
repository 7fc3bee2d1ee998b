#include "compiler/place/Runs.h"

#include "compiler/place/Offers.h"
#include "compiler/support/Scheduler.h"

namespace mlir::precast {

std::vector<Run> findRuns(Block &block, ArrayRef<NamedBackend> backends) {
  SmallVector<StringAttr> workers = {StringAttr()};
  for (const NamedBackend &each : llvm::reverse(backends))
    workers.push_back(each.name);

  SmallVector<Operation *> ops;
  DenseMap<Operation *, unsigned> positions;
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
    });
    positions[&op] = ops.size();
    ops.push_back(&op);
  }

  std::vector<Run> runs;
  for (ArrayRef<unsigned> run :
       scheduleRuns(tasks, /*firstRemote=*/1 + getHosts(backends).size()))
    runs.push_back(
        {getPlacement(ops[run.front()]),
         llvm::map_to_vector(run, [&](unsigned task) { return ops[task]; })});
  return runs;
}

} // namespace mlir::precast
