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
/// For the last ranges of a job, which can be as long as one item. Waking from
/// sleep takes a tenth of a millisecond or more.
constexpr microseconds kFinishSpin(2000);

/// A range of at most 2^31 units, which one atomic can hold.
struct Units {
  static Units unpack(uint64_t bits) {
    return {uint32_t(bits), uint32_t(bits >> 32)};
  }
  uint64_t pack() const { return uint64_t(end) << 32 | begin; }

  uint32_t begin, end;
};

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/// Returns whether `isReady` came true within `limit`. Any other thread that
/// wants this core gets it between polls.
template <typename Predicate>
bool spinUntil(Predicate isReady, microseconds limit) {
  constexpr int kPollsPerRound = 64;
  auto deadline = std::chrono::steady_clock::now() + limit;
  do {
    for (int poll = 0; poll < kPollsPerRound; ++poll) {
      if (isReady())
        return true;
      relax();
    }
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
  // Threads beyond the cores would add nothing but the cost of waking them. The
  // number of cores may be unknown, and is then 0.
  if (coreCount == 0)
    coreCount = std::max(std::thread::hardware_concurrency(), 2u);
  uint32_t threadCount = std::min(workerCount, coreCount);
  std::unique_ptr<ThreadPool> pool(new (std::nothrow)
                                       ThreadPool(workerCount, threadCount));
  if (!pool)
    return Status(StatusCode::OutOfMemory, "cannot allocate a thread pool");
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
  while (!isStopping) {
    uint32_t seen = jobCount;
    work(worker);
    auto isNeeded = [&] { return jobCount != seen || isStopping; };
    spinUntil([&] { return unfinished == 0 || isNeeded(); }, kFinishSpin);
    if (!spinUntil(isNeeded, kWorkerSpin))
      idleWorkers.sleepUntil(isNeeded);
  }
}

/// Ranges shrink as a share goes on: long ones first for reuse within a range,
/// and short ones last so that the workers finish together.
void ThreadPool::drain(Share &share, bool isOwn, uint32_t worker) {
  uint64_t bits = share.unclaimed;
  for (Units rest = Units::unpack(bits); rest.begin < rest.end;
       rest = Units::unpack(bits)) {
    Units claimed = rest;
    uint32_t count = std::max<uint32_t>((rest.end - rest.begin) / 3, 1);
    if (isOwn)
      claimed.end = rest.begin += count;
    else
      claimed.begin = rest.end -= count;
    if (!share.unclaimed.compare_exchange_weak(bits, rest.pack()))
      continue;
    auto toItem = [&](uint64_t unit) {
      return int64_t(std::min<uint64_t>(unit * job.itemsPerUnit, job.items));
    };
    job.task(job.context, toItem(claimed.begin), toItem(claimed.end), worker);
    if (unfinished.fetch_sub(count) == count)
      waitingCaller.wakeAll();
    bits = share.unclaimed;
  }
}

void ThreadPool::work(uint32_t worker) {
  for (uint32_t offset = 0; offset < getShareCount(); ++offset)
    drain(shares[(worker + offset) % getShareCount()], offset == 0, worker);
}

void ThreadPool::run(int64_t items, Task task, void *context) {
  if (items <= 0)
    return;
  if (threadCount == 1 || items == 1 ||
      isBusy.exchange(true, std::memory_order_acquire))
    return task(context, 0, items, 0);

  job = {items, items / INT32_MAX + 1, task, context};
  uint64_t units = (items - 1) / job.itemsPerUnit + 1;
  unfinished.store(units, std::memory_order_relaxed);
  // Rounding up gives the most to the caller, which starts first.
  auto getStart = [&](uint32_t share) {
    return uint32_t((units * share + getShareCount() - 1) / getShareCount());
  };
  for (uint32_t share = 0; share < getShareCount(); ++share)
    shares[share].unclaimed.store(
        Units{getStart(share), getStart(share + 1)}.pack(),
        std::memory_order_release);
  ++jobCount;
  idleWorkers.wakeAll();
  work(0);

  auto isDone = [&] { return unfinished == 0; };
  if (!isDone() && !spinUntil(isDone, kFinishSpin))
    waitingCaller.sleepUntil(isDone);
  isBusy.store(false, std::memory_order_release);
}

} // namespace precast::runtime
