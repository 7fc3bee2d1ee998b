#include "compiler/place/CostModel.h"

#include "compiler/place/Island.h"
#include "compiler/place/Offers.h"
#include "compiler/place/Runs.h"
#include "compiler/place/Verdicts.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::precast {

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return llvm::formatv("{0:F1} us", seconds * 1e6);
  return llvm::formatv("{0:F1} ms", seconds * 1e3);
}

/// Each of these has the location, and so the verdict, of an op beside it.
static bool isConversion(Operation *op) {
  return isa<graph::DequantizeOp, graph::QuantizeOp>(op);
}

namespace {
using Ops = SmallVector<Operation *>;
/// The islands that share one call.
using Partition = std::vector<Ops>;

struct Estimate {
  double getSaving() const { return elsewhere - delegated; }

  ArrayRef<Operation *> ops;
  /// In seconds, with transfers but not the call.
  double delegated = 0, elsewhere = 0;
  /// It stays, whatever it costs.
  bool isSettled = false;
};

class CostModel {
public:
  CostModel(func::FuncOp method, ArrayRef<NamedBackend> backends, size_t index,
            const CostOptions &options)
      : method(method), backends(backends),
        others(backends.drop_front(index + 1)), name(backends[index].name),
        speeds(backends[index].backend->getSpeeds()),
        otherSpeeds(others.empty() ? Speeds()
                                   : others.front().backend->getSpeeds()),
        options(options), estimator(options.floatBits) {}

  void apply() {
    repeatVerdicts();
    // Each step changes the partitions that the next one sees.
    if (!takesWholeMethod()) {
      dropIdleIslands();
      if (!options.ignoresCosts) {
        if (speeds.secondsPerTransferredByte > 0)
          shedFringes();
        dropCostlyIslands();
      }
    }
    method.walk([&](graph::KernelOp op) {
      if (getPlacement(op) == name)
        recordKept(op, name);
    });
  }

private:
  void leaveOut(ArrayRef<Operation *> ops, StringRef reason) {
    auto text = StringAttr::get(method.getContext(), reason);
    for (Operation *op : ops) {
      decline(op, name, reason);
      recordLeftOut(op, name, text);
      offer(op, others, options.types);
    }
  }

  void repeatVerdicts() {
    method.walk([&](graph::KernelOp op) {
      if (isConversion(op) || getPin(op))
        return;
      if (getPlacement(op) != name)
        hasLostOps |= wasKept(op, name);
      else if (StringAttr reason = whyLeftOut(op, name))
        leaveOut(op.getOperation(), reason);
    });
  }

  bool takesWholeMethod() {
    bool isWhole = true;
    method.walk([&](Operation *op) { isWhole &= !getDeclineReason(op, name); });
    return isWhole;
  }

  std::vector<Partition> findPartitions() {
    std::vector<Partition> partitions;
    method.walk([&](Block *block) {
      for (const Run &run : findRuns(*block, backends))
        if (run.backend == name)
          partitions.push_back(groupConnected(run.ops));
    });
    return partitions;
  }

  void dropIdleIslands() {
    for (const Partition &partition : findPartitions())
      for (const Ops &ops : partition)
        if (llvm::all_of(ops, onlyMovesOrConverts) &&
            llvm::none_of(ops, getPin))
          leaveOut(ops, "it only moves or converts data, beside no op that " +
                            name.str() + " computes");
  }

  void shedFringes() {
    for (const Partition &partition : findPartitions())
      for (const Ops &ops : partition) {
        Island island(ops, estimator);
        island.shedFringes([&](ArrayRef<Operation *> fringe, int64_t before) {
          leaveOut(fringe,
                   llvm::formatv("it only moves or converts data, and would "
                                 "raise the transfers from {0:N0} to {1:N0} "
                                 "bytes",
                                 island.getTransferredBytes(), before)
                       .str());
        });
      }
  }

  Estimate estimate(ArrayRef<Operation *> ops) const {
    Estimate result{ops};
    result.delegated = Island(ops, estimator).getTransferredBytes() *
                       speeds.secondsPerTransferredByte;
    for (Operation *op : ops) {
      result.delegated += estimator.getSeconds(op, speeds);
      result.elsewhere += estimator.getSeconds(op, otherSpeeds);
      result.isSettled |= getPin(op) || (!hasLostOps && wasKept(op, name) &&
                                         !onlyMovesOrConverts(op));
    }
    return result;
  }

  void dropCostlyIslands() {
    std::vector<Partition> partitions = findPartitions();
    std::vector<SmallVector<Estimate>> estimates;
    estimates.reserve(partitions.size());
    for (const Partition &partition : partitions)
      estimates.push_back(llvm::map_to_vector(
          partition, [&](const Ops &ops) { return estimate(ops); }));

    // The user asked for the delegate, and must not find it unused.
    Estimate *best = nullptr;
    for (SmallVector<Estimate> &islands : estimates)
      for (Estimate &each : islands)
        if (!llvm::all_of(each.ops, onlyMovesOrConverts) &&
            (!best || rank(each) > rank(*best)))
          best = &each;
    if (best)
      best->isSettled = true;
    for (ArrayRef<Estimate> islands : estimates)
      judgePartition(islands);
  }

  /// One that an earlier placement chose remains the best.
  std::pair<bool, double> rank(const Estimate &island) const {
    return {island.isSettled && llvm::none_of(island.ops, getPin),
            island.getSaving()};
  }

  void judgePartition(ArrayRef<Estimate> islands) {
    double savings = 0;
    bool isCalled = false;
    for (const Estimate &each : islands) {
      savings += std::max(each.getSaving(), 0.0);
      isCalled |= each.isSettled;
    }
    isCalled |= savings >= speeds.secondsPerCall;
    for (const Estimate &each : islands)
      if (!each.isSettled && (!isCalled || each.getSaving() < 0))
        leaveOut(each.ops, explain(each, /*paysCall=*/!isCalled));
  }

  std::string explain(const Estimate &island, bool paysCall) const {
    return llvm::formatv(
        "its island of {0} op{1} would take about {2} with {3}, and {4} on {5}",
        island.ops.size(), island.ops.size() == 1 ? "" : "s",
        formatSeconds(island.delegated +
                      (paysCall ? speeds.secondsPerCall : 0)),
        paysCall ? "the call and transfers" : "transfers",
        formatSeconds(island.elsewhere),
        others.empty() || others.front().backend->isHost()
            ? "the CPU"
            : others.front().name.getValue());
  }

  func::FuncOp method;
  ArrayRef<NamedBackend> backends, others;
  StringAttr name;
  Speeds speeds, otherSpeeds;
  CostOptions options;
  Estimator estimator;
  /// The delegate now declines ops that it had, so the islands are not those
  /// that were weighed.
  bool hasLostOps = false;
};
} // namespace

void applyCostModel(func::FuncOp method, ArrayRef<NamedBackend> backends,
                    size_t index, const CostOptions &options) {
  CostModel(method, backends, index, options).apply();
}

} // namespace mlir::precast
