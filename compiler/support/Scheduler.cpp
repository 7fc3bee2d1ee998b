#include "compiler/support/Scheduler.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

#include <climits>
#include <set>

namespace mlir::precast {

using llvm::ArrayRef;
using Runs = std::vector<std::vector<unsigned>>;
using Users = std::vector<llvm::SmallVector<unsigned, 2>>;

/// Each run takes every task of its worker that is ready or becomes so.
static Runs scheduleEarly(ArrayRef<Task> tasks, const Users &users) {
  std::vector<size_t> missing;
  // By worker, and then in the given order, which keeps lifetimes short.
  std::set<std::pair<unsigned, unsigned>> ready;
  for (auto [index, task] : llvm::enumerate(tasks)) {
    missing.push_back(task.needs.size());
    if (task.needs.empty())
      ready.emplace(task.worker, index);
  }
  Runs runs;
  while (!ready.empty()) {
    std::vector<unsigned> &run = runs.emplace_back();
    unsigned worker = ready.begin()->first;
    for (auto next = ready.begin();
         next != ready.end() && next->first == worker;
         next = ready.lower_bound({worker, 0})) {
      run.push_back(ready.extract(next).value().second);
      for (unsigned user : users[run.back()])
        if (--missing[user] == 0)
          ready.emplace(tasks[user].worker, user);
    }
  }
  return runs;
}

/// Moves connected tasks together, so that no more results leave a run.
static Runs postpone(const Runs &early, ArrayRef<Task> tasks,
                     const Users &users, unsigned firstRemote) {
  std::vector<unsigned> runOf(tasks.size());
  llvm::IntEqClasses groups(tasks.size());
  for (auto [index, run] : llvm::enumerate(early))
    for (unsigned task : run) {
      runOf[task] = index;
      for (unsigned need : tasks[task].needs)
        if (runOf[need] == index)
          groups.join(need, task);
    }
  groups.compress();

  auto getWorker = [&](unsigned run) { return tasks[early[run][0]].worker; };
  std::vector<unsigned> firstUse(groups.getNumClasses(), UINT_MAX);
  for (unsigned run = early.size(); run-- > 0;) {
    if (getWorker(run) < firstRemote)
      continue;
    for (unsigned task : early[run])
      for (unsigned user : users[task])
        if (runOf[user] != run)
          firstUse[groups[task]] =
              std::min(firstUse[groups[task]], runOf[user]);
    for (unsigned task : early[run])
      if (unsigned later = firstUse[groups[task]];
          later != UINT_MAX && getWorker(later) == getWorker(run))
        runOf[task] = later;
  }

  Runs runs(early.size());
  for (auto [task, run] : llvm::enumerate(runOf))
    runs[run].push_back(task);
  llvm::erase_if(runs, [](ArrayRef<unsigned> run) { return run.empty(); });
  return runs;
}

Runs scheduleRuns(ArrayRef<Task> tasks, unsigned firstRemote) {
  Users users(tasks.size());
  for (auto [index, task] : llvm::enumerate(tasks))
    for (unsigned need : task.needs)
      users[need].push_back(index);
  return postpone(scheduleEarly(tasks, users), tasks, users, firstRemote);
}

} // namespace mlir::precast
