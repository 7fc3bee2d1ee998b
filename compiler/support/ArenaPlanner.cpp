#include "compiler/support/ArenaPlanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::precast {

/// Puts each request, in turn, in the lowest gap that fits it.
static ArenaPlan placeInOrder(ArrayRef<ArenaRequest> requests,
                              ArrayRef<size_t> order, int64_t alignment) {
  ArenaPlan plan;
  plan.offsets.resize(requests.size());
  for (auto [position, index] : llvm::enumerate(order)) {
    const ArenaRequest &request = requests[index];
    SmallVector<std::pair<int64_t, int64_t>> taken;
    for (size_t other : order.take_front(position))
      if (requests[other].first <= request.last &&
          request.first <= requests[other].last)
        taken.emplace_back(plan.offsets[other],
                           plan.offsets[other] + requests[other].bytes);
    llvm::sort(taken);

    int64_t offset = 0;
    for (auto [begin, end] : taken) {
      if (offset + request.bytes <= begin)
        break;
      offset = std::max<int64_t>(offset, llvm::alignTo(end, alignment));
    }
    plan.offsets[index] = offset;
    plan.bytes = std::max(plan.bytes, offset + request.bytes);
  }
  return plan;
}

ArenaPlan planArena(ArrayRef<ArenaRequest> requests, int64_t alignment) {
  // The problem is NP-hard and no one order is best, so try a few.
  using Priority = double (*)(const ArenaRequest &);
  static constexpr Priority priorities[] = {
      [](const ArenaRequest &each) { return static_cast<double>(each.bytes); },
      [](const ArenaRequest &each) {
        return static_cast<double>(each.bytes) * (each.last - each.first + 1);
      },
      [](const ArenaRequest &each) { return -static_cast<double>(each.first); },
  };

  std::optional<ArenaPlan> best;
  for (Priority priority : priorities) {
    auto order = llvm::to_vector(llvm::seq(requests.size()));
    llvm::sort(order, [&](size_t lhs, size_t rhs) {
      return std::pair(-priority(requests[lhs]), lhs) <
             std::pair(-priority(requests[rhs]), rhs);
    });
    ArenaPlan plan = placeInOrder(requests, order, alignment);
    if (!best || plan.bytes < best->bytes)
      best = std::move(plan);
  }
  return *best;
}

} // namespace mlir::precast
