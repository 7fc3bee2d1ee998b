#include "compiler/support/Scheduler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace mlir::precast {
namespace {

using Runs = std::vector<std::vector<unsigned>>;

constexpr unsigned kPortable = 0, kCpu = 1, kNpu = 2;

std::vector<Task> makeRandomTasks(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Task> tasks(1 + random() % 60);
  unsigned reach = 1 + random() % 12;
  for (unsigned index = 0; index < tasks.size(); ++index) {
    tasks[index].worker = std::min<unsigned>(random() % 5, kNpu);
    for (unsigned count = index == 0 ? 0 : random() % 4; count > 0; --count)
      tasks[index].needs.push_back(index - 1 -
                                   random() % std::min(index, reach));
  }
  return tasks;
}

/// The most stretches on the NPU along any one path. No two of those can share
/// a run.
unsigned countUnavoidableRuns(const std::vector<Task> &tasks) {
  std::vector<unsigned> stretches;
  for (const Task &task : tasks) {
    unsigned most = task.worker == kNpu;
    for (unsigned need : task.needs)
      most = std::max(most, stretches[need] + (task.worker == kNpu &&
                                               tasks[need].worker != kNpu));
    stretches.push_back(most);
  }
  return *std::max_element(stretches.begin(), stretches.end());
}

TEST(Scheduler, RunsEachTaskOnceAfterWhatItNeeds) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::vector<Task> tasks = makeRandomTasks(seed);
    std::vector<bool> isDone(tasks.size());
    for (const std::vector<unsigned> &run : scheduleRuns(tasks, kNpu))
      for (unsigned task : run) {
        ASSERT_EQ(tasks[task].worker, tasks[run.front()].worker) << seed;
        ASSERT_FALSE(isDone[task]) << seed;
        for (unsigned need : tasks[task].needs)
          ASSERT_TRUE(isDone[need]) << seed;
        isDone[task] = true;
      }
    ASSERT_EQ(isDone, std::vector<bool>(tasks.size(), true)) << seed;
  }
}

TEST(Scheduler, GivesTheHighestWorkerTheFewestRuns) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::vector<Task> tasks = makeRandomTasks(seed);
    unsigned count = 0;
    for (const std::vector<unsigned> &run : scheduleRuns(tasks, kNpu))
      count += tasks[run.front()].worker == kNpu;
    ASSERT_EQ(count, countUnavoidableRuns(tasks)) << seed;
  }
}

TEST(Scheduler, RemoteTasksWaitForTheRunThatNeedsThem) {
  std::vector<Task> tasks = {
      {kNpu, {}}, {kNpu, {0}}, {kNpu, {}}, {kCpu, {2}}, {kNpu, {1, 3}}};
  EXPECT_EQ(scheduleRuns(tasks, kNpu), (Runs{{2}, {3}, {0, 1, 4}}));
}

TEST(Scheduler, LocalTasksDoNotWait) {
  std::vector<Task> tasks = {
      {kCpu, {}}, {kCpu, {}}, {kPortable, {1}}, {kCpu, {0, 2}}};
  EXPECT_EQ(scheduleRuns(tasks, kNpu), (Runs{{0, 1}, {2}, {3}}));
}

} // namespace
} // namespace mlir::precast
