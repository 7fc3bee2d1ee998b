#ifndef PRECAST_RUNTIME_PLATFORM_THREADPOOL_H
#define PRECAST_RUNTIME_PLATFORM_THREADPOOL_H

#include "runtime/core/Executor.h"
#include "runtime/core/Result.h"

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <pthread.h>

namespace precast::runtime {

/// An executor for many short jobs in quick succession. The caller is worker 0,
/// and waits for items rather than for threads: one that is asleep or
/// descheduled when a job starts delays nothing.
///
/// Sessions may share a pool. A job that finds it busy runs on its own thread.
class ThreadPool final : public Executor {
public:
  static constexpr uint32_t kMaxWorkers = 1024;

  /// `workerCount` includes the caller. It decides how work is divided, but
  /// workers beyond the machine's cores get no thread. A `coreCount` other than
  /// 0 stands in for the machine's.
  static Result<std::unique_ptr<ThreadPool>> create(uint32_t workerCount,
                                                    uint32_t coreCount = 0);

  ~ThreadPool();

  uint32_t getWorkerCount() const override { return workerCount; }
  void run(int64_t items, Task task, void *context) override;

private:
  static constexpr size_t kCacheLine = 64;

  /// Where threads sleep once spinning has not paid off.
  class WaitQueue {
  public:
    template <typename Predicate>
    void sleepUntil(Predicate isReady);
    /// Call after making the predicate true. Nearly free if nobody sleeps.
    void wakeAll();

  private:
    std::atomic<uint32_t> sleepers = 0;
    std::mutex mutex;
    std::condition_variable condition;
  };

  struct Job {
    int64_t items = 0;
    Task task = nullptr;
    void *context = nullptr;
  };

  explicit ThreadPool(uint32_t workerCount) : workerCount(workerCount) {}

  void serve();
  void work(uint32_t worker);

  /// Claiming items is what entitles a thread to read `job`: until they are
  /// finished the job cannot end, so no thread ever sees a stale one.
  alignas(kCacheLine) std::atomic<int64_t> unclaimed = 0;
  std::atomic<int64_t> unfinished = 0;
  Job job;
  const uint32_t workerCount;
  std::atomic<uint32_t> nextWorker = 1;
  std::atomic<bool> isStopping = false;

  alignas(kCacheLine) std::atomic<bool> isBusy = false;
  WaitQueue idleWorkers;
  WaitQueue waitingCaller;
  uint32_t startedCount = 0;
  pthread_t threads[kMaxWorkers - 1];
};

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_PLATFORM_THREADPOOL_H
