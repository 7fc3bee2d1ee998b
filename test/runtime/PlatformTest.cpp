#include "runtime/platform/CpuFeatures.h"
#include "runtime/platform/Mapping.h"
#include "runtime/platform/ThreadPool.h"
#include "test/runtime/Support.h"

#include <map>
#include <thread>
#include <utility>

namespace precast::test {
namespace {

using namespace runtime;

template <typename Function>
void runOn(Executor &executor, int64_t items, Function function) {
  executor.run(
      items,
      [](void *context, int64_t begin, int64_t end, uint32_t worker) {
        (*static_cast<Function *>(context))(begin, end, worker);
      },
      &function);
}

void expectEachItemOnce(ThreadPool &pool, int64_t items) {
  std::vector<int> visits(items);
  std::vector<std::atomic<bool>> isWorking(pool.getWorkerCount());
  runOn(pool, items, [&](int64_t begin, int64_t end, uint32_t worker) {
    EXPECT_FALSE(isWorking.at(worker).exchange(true));
    for (int64_t item = begin; item < end; ++item)
      ++visits.at(item);
    isWorking[worker] = false;
  });
  EXPECT_EQ(visits, std::vector<int>(items, 1));
}

TEST(ThreadPool, CoversEachItemOnce) {
  for (uint32_t workers : {1, 2, 3, 16, 40}) {
    std::unique_ptr<ThreadPool> pool =
        unwrap(ThreadPool::create(workers, /*coreCount=*/workers));
    for (int64_t job = 0; job < 2000; ++job)
      expectEachItemOnce(*pool, job % 200);
  }
}

TEST(ThreadPool, CoversMoreItemsThan32BitsCount) {
  constexpr int64_t kItems = (int64_t(5) << 32) + 3;
  std::mutex mutex;
  std::map<int64_t, int64_t> ranges;
  runOn(*unwrap(ThreadPool::create(3, /*coreCount=*/3)), kItems,
        [&](int64_t begin, int64_t end, uint32_t) {
          std::scoped_lock lock(mutex);
          EXPECT_TRUE(ranges.emplace(begin, end).second);
        });
  int64_t reached = 0;
  for (auto [begin, end] : ranges)
    EXPECT_EQ(begin, std::exchange(reached, end));
  EXPECT_EQ(reached, kItems);
}

TEST(ThreadPool, GivesALoneWorkerOneRange) {
  std::vector<int64_t> lengths;
  runOn(*unwrap(ThreadPool::create(1)), 500,
        [&](int64_t begin, int64_t end, uint32_t) {
          lengths.push_back(end - begin);
        });
  EXPECT_EQ(lengths, std::vector<int64_t>{500});
}

TEST(ThreadPool, WakesSleepingWorkersAndWaitsForSlowItems) {
  using namespace std::chrono_literals;
  std::unique_ptr<ThreadPool> pool = unwrap(ThreadPool::create(2));
  std::this_thread::sleep_for(20ms);
  std::atomic<int> started = 0;
  std::atomic<int> finishedTogether = 0;
  auto deadline = std::chrono::steady_clock::now() + 30s;
  runOn(*pool, 2, [&](int64_t, int64_t, uint32_t worker) {
    ++started;
    while (started < 2 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    std::this_thread::sleep_for(worker * 20ms);
    finishedTogether += started == 2;
  });
  EXPECT_EQ(finishedTogether, 2);
}

TEST(ThreadPool, ServesSeveralCallersAtOnce) {
  std::unique_ptr<ThreadPool> pool = unwrap(ThreadPool::create(3));
  auto submit = [&] {
    for (int job = 0; job < 1000; ++job)
      expectEachItemOnce(*pool, 100);
  };
  std::thread other(submit);
  submit();
  other.join();
}

TEST(ThreadPool, NeedsAWorker) {
  EXPECT_TRUE(failsWith(ThreadPool::create(0).status(), "from 1 to"));
}

TEST(CpuFeatures, AgreeWithTheCompilersOwnDetection) {
  EXPECT_FALSE(hasCpuFeature("avx9000"));
#if defined(__x86_64__)
#define EXPECT_SAME_FEATURE(name)                                              \
  EXPECT_EQ(hasCpuFeature(name), __builtin_cpu_supports(name) != 0) << (name)
  EXPECT_SAME_FEATURE("sse3");
  EXPECT_SAME_FEATURE("ssse3");
  EXPECT_SAME_FEATURE("sse4.1");
  EXPECT_SAME_FEATURE("sse4.2");
  EXPECT_SAME_FEATURE("popcnt");
  EXPECT_SAME_FEATURE("avx");
  EXPECT_SAME_FEATURE("avx2");
  EXPECT_SAME_FEATURE("fma");
  EXPECT_SAME_FEATURE("f16c");
  EXPECT_SAME_FEATURE("bmi");
  EXPECT_SAME_FEATURE("bmi2");
  EXPECT_SAME_FEATURE("lzcnt");
  EXPECT_SAME_FEATURE("movbe");
  EXPECT_SAME_FEATURE("avxvnni");
  EXPECT_SAME_FEATURE("avx512f");
  EXPECT_SAME_FEATURE("avx512bw");
  EXPECT_SAME_FEATURE("avx512dq");
  EXPECT_SAME_FEATURE("avx512vl");
  EXPECT_SAME_FEATURE("avx512cd");
  EXPECT_SAME_FEATURE("avx512vnni");
#undef EXPECT_SAME_FEATURE
#endif
}

TEST(Mapping, MapsOnlyRegularFiles) {
  TemporaryFolder folder;
  Mapping file = unwrap(Mapping::mapFile(folder.write("a", {1, 2, 3}).c_str()));
  EXPECT_EQ(Bytes(file.getBytes().begin(), file.getBytes().end()),
            (Bytes{1, 2, 3}));
  EXPECT_EQ(Mapping::mapFile(folder.getPath("b").c_str()).status().code(),
            StatusCode::NotFound);
  EXPECT_TRUE(failsWith(Mapping::mapFile(folder.getPath("").c_str()).status(),
                        "not a regular file"));
}

} // namespace
} // namespace precast::test
