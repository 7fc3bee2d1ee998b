// Attention for too few queries to fill a vector, as when a decoder makes one
// token. A work item is one query, and the lanes are features or keys.

#include "compiler/backends/cpu/kernels/AttentionMasks.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"

namespace mlir::precast::cpu {

/// Enough sums to hide the latency of a multiply, in any target's registers.
static constexpr int64_t kOutputVectors = 8;

namespace {
class FewQueriesGenerator {
public:
  FewQueriesGenerator(KernelBuilder &kernel, graph::AttentionOp op)
      : kernel(kernel), op(op), lanes(kernel.getTarget().getLanes()),
        queries(getRows(op.getQuery())), keys(getRows(op.getKey())),
        depth(getColumns(op.getQuery()).getMax()),
        outputs(getColumns(op.getValue()).getMax()),
        scores(kernel.allocateScratch(kernel.getF32Type(),
                                      keys.getMax() + lanes)) {}

  void generate() {
    kernel.forEachItem(getBatch(op).getProduct() * queries, [&](Index item) {
      batch = item / queries;
      query = item % queries;
      AttentionMasks masks(kernel, op, batch);
      visible = masks.findVisibleKeys({query, query + 1});
      Floats factor = exponentiate(score(masks));
      kernel.forEachVector({0, outputs}, outputs, kOutputVectors * lanes,
                           [&](const Index &first, int64_t count) {
                             Floats sums = sumValues(first, count);
                             sums = sums * factor.spread(count);
                             kernel.store(sums.get(), kernel.getOutput(),
                                          item * outputs + first);
                           });
    });
  }

private:
  using Values = KernelBuilder::Values;

  Floats load(Value matrices, const Index &row, const Index &column,
              int64_t count) {
    Index start = locateMatrix(matrices, getBatch(op), batch);
    start = start + row * getColumns(matrices);
    return {kernel.load(kernel.getInput(matrices), start + column, count),
            kernel};
  }

  /// The query's product with each of `count` keys.
  Floats multiplyKeys(Index first, int64_t count) {
    Value zeros = Floats::splat(0, lanes, kernel).get();
    Values sums = kernel.foldVectors(
        {0, depth}, depth, lanes, Values(count, zeros),
        [&](const Index &feature, int64_t width, ValueRange soFar) {
          Floats own = load(op.getQuery(), query, feature, width).pad(lanes, 0);
          Values next;
          for (auto [key, sum] : llvm::enumerate(soFar))
            next.push_back(
                load(getCache(op.getKey()), first + key, feature, width)
                    .pad(lanes, 0)
                    .multiplyAdd(own, Floats(sum, kernel))
                    .get());
          return next;
        });
    sums.resize(lanes, zeros);
    Floats total(kernel.concatenate(kernel.transpose(sums)), kernel);
    return {kernel.slice(total.foldTo(lanes, Floats::add).get(), 0, count),
            kernel};
  }

  /// Leaves the scores in scratch, and gives the greatest.
  Floats score(AttentionMasks &masks) {
    return kernel
        .foldVectors(
            visible, keys, lanes, Floats::splat(-INFINITY, lanes, kernel),
            [&](Index first, int64_t count, Floats greatest) {
              Floats own = masks
                               .toScores(multiplyKeys(first, count),
                                         [&](Value mask) {
                                           return masks.loadRow(mask, query,
                                                                first, count);
                                         })
                               .pad(lanes, -INFINITY);
              kernel.store(own.get(), scores, first);
              return Floats::keepGreater(greatest, own);
            })
        .foldTo(1, Floats::keepGreater);
  }

  /// Leaves exponentials as the scores, and gives the factor that normalizes
  /// them.
  Floats exponentiate(Floats greatest) {
    if (op.getZeroBlind())
      greatest = greatest.where(greatest > -INFINITY, 0.0f);
    greatest = greatest.spread(lanes);
    Floats sum =
        kernel
            .foldVectors(visible, (keys + (lanes - 1)) / lanes * lanes, lanes,
                         Floats::splat(0, lanes, kernel),
                         [&](const Index &first, int64_t, Floats soFar) {
                           Floats own(kernel.load(scores, first, lanes),
                                      kernel);
                           own = emitDecay(own - greatest, Bits::Any);
                           kernel.store(own.get(), scores, first);
                           return soFar + own;
                         })
            .foldTo(1, Floats::add);
    // The greatest score adds 1, so only a blind query has less.
    sum = sum.unless(sum < 1.0f, 1.0f);
    return Floats::splat(1, 1, kernel) / sum;
  }

  Floats sumValues(Index first, int64_t count) {
    return kernel.foldVectors(
        visible, keys, 1, Floats::splat(0, count, kernel),
        [&](const Index &key, int64_t, Floats sums) {
          Floats weight(kernel.loadSplat(scores, key, count), kernel);
          return load(getCache(op.getValue()), key, first, count)
              .multiplyAdd(weight, sums);
        });
  }

  KernelBuilder &kernel;
  graph::AttentionOp op;
  int64_t lanes;
  Index queries, keys;
  int64_t depth, outputs;
  Value scores;
  // Of the item in progress.
  Index batch, query;
  Range visible;
};
} // namespace

void generateFewQueries(KernelBuilder &kernel, graph::AttentionOp op) {
  FewQueriesGenerator(kernel, op).generate();
}

} // namespace mlir::precast::cpu
