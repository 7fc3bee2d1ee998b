#ifndef PRECAST_RUNTIME_PLATFORM_THREADPOOL_H
#define PRECAST_RUNTIME_PLATFORM_THREADPOOL_H

#include "runtime/core/Executor.h"
#include "runtime/core/Result.h"

#include <algorithm>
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
/// Each worker starts on the same part of every job, where the last one left
/// its data in that core's cache, and then helps the others from the far end.
///
/// Sessions may share a pool. A job that finds it busy runs on its own thread.
class ThreadPool final : public Executor {
public:
  static constexpr uint32_t kMaxWorkers = 1024;

  /// `workerCount` includes the caller. Workers beyond two and the machine's
  /// cores get no thread and no work. A `coreCount` other than 0 stands in for
  /// the machine's.
  static Result<std::unique_ptr<ThreadPool>> create(uint32_t workerCount,
                                                    uint32_t coreCount = 0);

  ~ThreadPool();

  uint32_t getWorkerCount() const override { return workerCount; }
  void run(int64_t items, Task task, void *context) override;

private:
  static constexpr size_t kCacheLine = 64;
  static constexpr uint32_t kMaxShares = 32;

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
    int64_t items = 0, itemsPerUnit = 1;
    Task task = nullptr;
    void *context = nullptr;
  };

  /// Claiming units is what entitles a thread to read `job`: until they are
  /// finished the job cannot end, so no thread ever sees a stale one.
  struct alignas(kCacheLine) Share {
    std::atomic<uint64_t> unclaimed = 0;
  };

  ThreadPool(uint32_t workerCount, uint32_t threadCount)
      : workerCount(workerCount), threadCount(threadCount) {}

  void serve();
  void work(uint32_t worker);
  void drain(Share &share, bool isOwn, uint32_t worker);
  uint32_t getShareCount() const { return std::min(threadCount, kMaxShares); }

  Share shares[kMaxShares];
  alignas(kCacheLine) std::atomic<uint32_t> jobCount = 0;
  std::atomic<uint32_t> unfinished = 0;
  Job job;
  alignas(kCacheLine) const uint32_t workerCount, threadCount;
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
