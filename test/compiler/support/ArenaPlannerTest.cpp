#include "compiler/support/ArenaPlanner.h"

#include <gtest/gtest.h>
#include <random>

namespace mlir::precast {
namespace {

TEST(ArenaPlanner, ReusesTheMemoryOfDeadBuffers) {
  ArenaPlan plan = planArena({{100, 0, 1}, {80, 1, 2}, {60, 2, 3}}, 1);
  EXPECT_EQ(plan.bytes, 180);
}

TEST(ArenaPlanner, NeedsNothingForNothing) {
  EXPECT_EQ(planArena({}, 64).bytes, 0);
}

TEST(ArenaPlanner, NeverOverlapsLiveBuffers) {
  constexpr int64_t alignment = 64;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it must repeat.
  std::mt19937 random(1);
  auto draw = [&](int64_t limit) -> int64_t { return random() % limit; };
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<ArenaRequest> requests(1 + draw(30));
    for (ArenaRequest &request : requests) {
      int64_t first = draw(20);
      request = {1 + draw(1000), first, first + draw(6)};
    }
    ArenaPlan plan = planArena(requests, alignment);

    for (int64_t step = 0; step < 26; ++step) {
      std::vector<bool> isTaken(plan.bytes);
      for (size_t index = 0; index < requests.size(); ++index) {
        const ArenaRequest &request = requests[index];
        if (step < request.first || step > request.last)
          continue;
        int64_t offset = plan.offsets[index];
        ASSERT_EQ(offset % alignment, 0);
        ASSERT_LE(offset + request.bytes, plan.bytes);
        auto begin = isTaken.begin() + offset;
        ASSERT_EQ(std::count(begin, begin + request.bytes, true), 0);
        std::fill_n(begin, request.bytes, true);
      }
    }
  }
}

TEST(ArenaPlanner, ComesCloseToTheGreatestSumOfLiveBytes) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it must repeat.
  std::mt19937 random(3);
  for (int trial = 0; trial < 30; ++trial) {
    // As in a network: most results serve the next layer, and some skip ahead.
    std::vector<ArenaRequest> requests;
    std::vector<int64_t> live(70);
    for (int64_t step = 0; step < 60; ++step) {
      int64_t bytes = 1 + random() % 100;
      int64_t last = step + 1 + (random() % 3 == 0 ? random() % 8 : 0);
      requests.push_back({bytes, step, last});
      for (int64_t each = step; each <= last; ++each)
        live[each] += bytes;
    }
    EXPECT_LE(planArena(requests, 1).bytes,
              1.05 * *std::max_element(live.begin(), live.end()));
  }
}

TEST(ArenaPlanner, LeavesNoGapThatABufferCouldDropInto) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): it must repeat.
  std::mt19937 random(2);
  auto draw = [&](int64_t limit) -> int64_t { return random() % limit; };
  std::vector<ArenaRequest> requests(300);
  for (ArenaRequest &request : requests) {
    int64_t first = draw(200);
    request = {1 + draw(9), first, first + draw(40)};
  }
  ArenaPlan plan = planArena(requests, 1);

  for (size_t index = 0; index < requests.size(); ++index) {
    const ArenaRequest &request = requests[index];
    std::string memory(plan.bytes, ' ');
    for (size_t other = 0; other < requests.size(); ++other)
      if (other != index && requests[other].first <= request.last &&
          request.first <= requests[other].last)
        std::fill_n(memory.begin() + plan.offsets[other], requests[other].bytes,
                    '#');
    EXPECT_EQ(memory.find(std::string(request.bytes, ' ')),
              size_t(plan.offsets[index]));
  }
}

} // namespace
} // namespace mlir::precast
