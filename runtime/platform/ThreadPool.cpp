#include "runtime/platform/ThreadPool.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

namespace precast::runtime {
namespace {

using std::chrono::microseconds;

/// Long enough to bridge the gaps between the jobs of one inference.
constexpr microseconds kWorkerSpin(300);
/// The last ranges of a job are short. If one takes longer than this, its
/// thread has probably lost its core, and can have the caller's.
constexpr microseconds kCallerSpin(50);

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/// Returns whether `isReady` came true within `limit`. With `yields`, any other
/// thread that wants this core gets it between polls.
template <typename Predicate>
bool spinUntil(Predicate isReady, microseconds limit, bool yields) {
  constexpr int kPollsPerRound = 64;
  auto deadline = std::chrono::steady_clock::now() + limit;
  do {
    for (int poll = 0; poll < kPollsPerRound; ++poll) {
      if (isReady())
        return true;
      relax();
    }
    if (yields)
      std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

} // namespace

// The count of sleepers and the predicates' atomics are sequentially
// consistent, so either the sleeper sees the change or the waker sees it.
template <typename Predicate>
void ThreadPool::WaitQueue::sleepUntil(Predicate isReady) {
  std::unique_lock<std::mutex> lock(mutex);
  ++sleepers;
  condition.wait(lock, isReady);
  --sleepers;
}

void ThreadPool::WaitQueue::wakeAll() {
  if (sleepers == 0)
    return;
  // Once the lock has been had, whoever was counted is really waiting.
  mutex.lock();
  mutex.unlock();
  condition.notify_all();
}

Result<std::unique_ptr<ThreadPool>> ThreadPool::create(uint32_t workerCount,
                                                       uint32_t coreCount) {
  if (workerCount < 1 || workerCount > kMaxWorkers)
    return Status(StatusCode::InvalidArgument,
                  "the number of threads must be from 1 to {}, found {}",
                  kMaxWorkers, workerCount);
  std::unique_ptr<ThreadPool> pool(new (std::nothrow) ThreadPool(workerCount));
  if (!pool)
    return Status(StatusCode::OutOfMemory, "cannot allocate a thread pool");
  // Threads beyond the cores would add nothing but the cost of waking them. The
  // number of cores may be unknown, and is then 0.
  if (coreCount == 0)
    coreCount = std::max(std::thread::hardware_concurrency(), 2u);
  uint32_t threadCount = std::min(workerCount, coreCount);
  auto start = [](void *self) -> void * {
    static_cast<ThreadPool *>(self)->serve();
    return nullptr;
  };
  // std::thread could report a failure only by throwing.
  for (uint32_t worker = 1; worker < threadCount; ++worker) {
    pthread_t thread;
    if (int error = pthread_create(&thread, nullptr, start, pool.get()))
      return Status(StatusCode::SystemError, "cannot start {} threads: {}",
                    threadCount, std::strerror(error));
    pool->threads[pool->startedCount++] = thread;
  }
  return pool;
}

ThreadPool::~ThreadPool() {
  isStopping = true;
  idleWorkers.wakeAll();
  for (pthread_t thread : Span<pthread_t>(threads, startedCount))
    pthread_join(thread, nullptr);
}

void ThreadPool::serve() {
  uint32_t worker = nextWorker++;
  auto isNeeded = [&] { return unclaimed > 0 || isStopping; };
  while (!isStopping) {
    if (!spinUntil(isNeeded, kWorkerSpin, /*yields=*/true))
      idleWorkers.sleepUntil(isNeeded);
    work(worker);
  }
}

/// Ranges shrink as the job goes on: long ones first for reuse within a range,
/// and short ones last so that the workers finish together.
void ThreadPool::work(uint32_t worker) {
  int64_t remaining = unclaimed;
  while (remaining > 0) {
    int64_t count = std::max<int64_t>(remaining / (2 * workerCount), 1);
    if (!unclaimed.compare_exchange_weak(remaining, remaining - count))
      continue;
    int64_t begin = job.items - remaining;
    job.task(job.context, begin, begin + count, worker);
    if (unfinished.fetch_sub(count) == count)
      return waitingCaller.wakeAll();
    remaining = unclaimed;
  }
}

void ThreadPool::run(int64_t items, Task task, void *context) {
  if (items <= 0)
    return;
  if (workerCount == 1 || items == 1 ||
      isBusy.exchange(true, std::memory_order_acquire))
    return task(context, 0, items, 0);

  job = {items, task, context};
  unfinished.store(items, std::memory_order_relaxed);
  unclaimed = items;
  idleWorkers.wakeAll();
  work(0);
  auto isDone = [&] { return unfinished == 0; };
  if (!isDone() && !spinUntil(isDone, kCallerSpin, /*yields=*/false))
    waitingCaller.sleepUntil(isDone);
  isBusy.store(false, std::memory_order_release);
}

} // namespace precast::runtime
