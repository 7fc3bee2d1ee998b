#include "compiler/support/ArenaPlanner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <random>

namespace mlir::precast {

namespace {

/// A set of addresses, as ranges that neither overlap nor touch.
class AddressSet {
public:
  void insert(int64_t begin, int64_t end) {
    auto next = beginByEnd.lower_bound(begin);
    while (next != beginByEnd.end() && next->second <= end) {
      if (next->second <= begin && end <= next->first)
        return;
      begin = std::min(begin, next->second);
      end = std::max(end, next->first);
      next = beginByEnd.erase(next);
    }
    beginByEnd.emplace_hint(next, end, begin);
  }

  /// The lowest offset, from `offset` on, at which `bytes` are outside the set.
  int64_t findGap(int64_t offset, int64_t bytes) const {
    for (auto next = beginByEnd.upper_bound(offset);
         next != beginByEnd.end() && next->second < offset + bytes; ++next)
      offset = next->first;
    return offset;
  }

private:
  std::map<int64_t, int64_t> beginByEnd;
};

/// Which addresses are taken at which times. It is a segment tree, so that a
/// request is held against a few sets, and not against every other request.
class Occupancy {
public:
  explicit Occupancy(ArrayRef<ArenaRequest> requests) {
    // Lifetimes overlap only if one holds the other's start.
    for (const ArenaRequest &request : requests)
      starts.push_back(request.first);
    llvm::sort(starts);
    periods.resize(2 * llvm::PowerOf2Ceil(starts.size()));
  }

  /// Takes the lowest gap that is free for the whole of the request's life.
  int64_t place(const ArenaRequest &request, int64_t alignment) {
    if (request.bytes == 0)
      return 0;
    SmallVector<const AddressSet *, 64> taken;
    visit(request, [&](Period &period, bool isCovered) {
      taken.push_back(isCovered ? &period.sometimes : &period.throughout);
    });
    int64_t offset = 0;
    for (int64_t tried = -1; tried != offset;) {
      tried = offset;
      for (const AddressSet *set : taken)
        offset = set->findGap(offset, request.bytes);
    }
    int64_t end = llvm::alignTo(offset + request.bytes, alignment);
    visit(request, [&](Period &period, bool isCovered) {
      period.sometimes.insert(offset, end);
      if (isCovered)
        period.throughout.insert(offset, end);
    });
    return offset;
  }

private:
  struct Period {
    AddressSet throughout;
    AddressSet sometimes;
  };

  /// Visits the longest periods that the request's life covers, and all the
  /// periods around those. Period i is made of periods 2i and 2i + 1.
  void visit(const ArenaRequest &request,
             function_ref<void(Period &, bool isCovered)> visitor) {
    size_t first = llvm::lower_bound(starts, request.first) - starts.begin();
    size_t last = llvm::upper_bound(starts, request.last) - starts.begin();
    auto descend = [&](auto &self, size_t index, size_t begin, size_t end) {
      if (end <= first || last <= begin)
        return;
      bool isCovered = first <= begin && end <= last;
      visitor(periods[index], isCovered);
      if (isCovered)
        return;
      self(self, 2 * index, begin, (begin + end) / 2);
      self(self, 2 * index + 1, (begin + end) / 2, end);
    };
    descend(descend, 1, 0, periods.size() / 2);
  }

  SmallVector<int64_t> starts;
  std::vector<Period> periods;
};

} // namespace

namespace {
/// The plan that puts each request, in turn, in the lowest gap that fits it.
struct Attempt {
  Attempt(ArrayRef<ArenaRequest> requests, SmallVector<size_t> order,
          int64_t alignment, int64_t goal)
      : order(std::move(order)) {
    plan.offsets.resize(requests.size());
    Occupancy occupancy(requests);
    for (auto [position, index] : llvm::enumerate(this->order)) {
      plan.offsets[index] = occupancy.place(requests[index], alignment);
      int64_t end = plan.offsets[index] + requests[index].bytes;
      plan.bytes = std::max(plan.bytes, end);
      if (end > goal) {
        misfits.push_back(position);
        excess += end - goal;
      }
    }
  }

  SmallVector<size_t> order;
  ArenaPlan plan;
  /// The positions in `order` of those that end beyond the goal, and by how
  /// much in all.
  SmallVector<size_t> misfits;
  int64_t excess = 0;
};
} // namespace

/// The greatest sum of live bytes.
static int64_t getPeak(ArrayRef<ArenaRequest> requests, int64_t alignment) {
  std::map<int64_t, int64_t> changes;
  for (const ArenaRequest &request : requests) {
    int64_t bytes = llvm::alignTo(request.bytes, alignment);
    changes[request.first] += bytes;
    changes[request.last + 1] -= bytes;
  }
  int64_t live = 0, peak = 0;
  for (auto [step, change] : changes)
    peak = std::max(peak, live += change);
  return peak;
}

/// Lets a request that did not fit choose earlier, until all fit or the effort
/// is spent.
static ArenaPlan improve(Attempt current, ArrayRef<ArenaRequest> requests,
                         int64_t alignment, int64_t goal) {
  constexpr size_t kMaxPlacements = 300'000, kMaxRounds = 2000, kPatience = 20;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the output must repeat.
  std::minstd_rand random;
  ArenaPlan best = current.plan;
  size_t rounds = std::min(kMaxPlacements / (requests.size() + 1), kMaxRounds);
  for (size_t setbacks = 0; rounds > 0 && best.bytes > goal; --rounds) {
    SmallVector<size_t> order = current.order;
    // Repeated layers repeat a misfit, so several move at once.
    size_t chosen = current.misfits[random() % current.misfits.size()];
    bool movesOthers = random() % 2 != 0;
    for (size_t position : current.misfits)
      if (position == chosen || movesOthers)
        std::rotate(&order[random() % (position + 1)], &order[position],
                    &order[position] + 1);
    Attempt next(requests, std::move(order), alignment, goal);
    if (next.plan.bytes < best.bytes)
      best = next.plan;
    // Now and then a step back leads out of a dead end.
    if (next.excess <= current.excess || ++setbacks % kPatience == 0)
      current = std::move(next);
  }
  return best;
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

  int64_t peak = getPeak(requests, alignment);
  int64_t goal = peak + peak / 100;
  std::optional<Attempt> best;
  for (Priority priority : priorities) {
    auto order = llvm::to_vector(llvm::seq(requests.size()));
    llvm::sort(order, [&](size_t lhs, size_t rhs) {
      return std::pair(-priority(requests[lhs]), lhs) <
             std::pair(-priority(requests[rhs]), rhs);
    });
    Attempt attempt(requests, std::move(order), alignment, goal);
    if (!best || attempt.plan.bytes < best->plan.bytes)
      best = std::move(attempt);
  }
  return improve(std::move(*best), requests, alignment, goal);
}

} // namespace mlir::precast
