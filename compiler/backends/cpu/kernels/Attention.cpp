// Attention. A work item is a few queries, one to a lane, against the keys
// that they see. So the scores of an item stay in cache, the softmax needs no
// sums across lanes, and keys and values are read where they are.

#include "compiler/backends/cpu/kernels/AttentionMasks.h"
#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"

namespace mlir::precast::cpu {

static constexpr int64_t kExponentialsAtOnce = 4;

/// Arm's cores have few slots to spare for a loop's own instructions.
static constexpr int64_t kKeysPerTrip = 4;

/// The last queries get narrower code of their own, if it saves this much.
static constexpr double kMinShareSpared = 0.05;

/// For a last tile of scores that reaches past the keys.
static constexpr int64_t kSpareRows = 8;

namespace {
class AttentionGenerator {
public:
  AttentionGenerator(KernelBuilder &kernel, graph::AttentionOp op)
      : kernel(kernel), op(op), lanes(kernel.getTarget().getLanes()),
        queries(getRows(op.getQuery())), keys(getRows(op.getKey())),
        depth(getColumns(op.getQuery()).getMax()),
        outputs(getColumns(op.getValue()).getMax()),
        width(lanes * RegisterTile::chooseVectors(kernel.getTarget(),
                                                  queries.getMax())),
        factorsRow(std::max(depth, outputs)), scoresRow(factorsRow + 1),
        scratch(kernel.allocateScratch(
            kernel.getF32Type(),
            (scoresRow + keys.getMax() + kSpareRows) * width)) {}

  void generate() {
    int64_t whole = width;
    Index blocks = Blocking{queries, whole}.getCount();
    int64_t spare = (blocks * whole - queries).getMin() / lanes * lanes;
    kernel.forEachItem(
        getBatch(op).getProduct() * blocks, [&](const Index &item) {
          batch = item / blocks;
          firstQuery = item % blocks * whole;
          if (spare < kMinShareSpared * queries.getMax())
            return attend(whole);
          kernel.when(
              kernel.compare(arith::CmpIPredicate::slt, item % blocks,
                             blocks - 1),
              [&] { attend(whole); }, [&] { attend(whole - spare); });
        });
  }

private:
  using Values = KernelBuilder::Values;

  void attend(int64_t count) {
    width = count;
    AttentionMasks masks(kernel, op, batch);
    visible =
        masks.findVisibleKeys({firstQuery, min(firstQuery + width, queries)});
    kernel.loop({0, width}, lanes,
                [&](const Index &lane) { stageQueries(lane); });
    multiplyKeys();
    kernel.loop({0, width}, lanes,
                [&](const Index &lane) { findGreatest(masks, lane); });
    exponentiate();
    multiplyValues();
    kernel.loop({0, width}, lanes,
                [&](const Index &lane) { storeOutputs(lane); });
  }

  Floats loadScratch(const Index &row, const Index &lane) {
    return {kernel.load(scratch, row * width + lane, lanes), kernel};
  }
  void storeScratch(Value vector, const Index &row, const Index &lane) {
    kernel.store(vector, scratch, row * width + lane);
  }

  /// Where the row of `matrices` starts that goes with a lane. Spare lanes
  /// repeat the last query.
  Index locateRow(Value matrices, const Index &lane) {
    Index start = locateMatrix(matrices, getBatch(op), batch);
    Index row = min(firstQuery + lane, getRows(matrices) - 1);
    return start + row * getColumns(matrices);
  }

  /// For each of `count` columns, its elements for one vector of queries.
  Values loadColumns(Value matrices, const Index &lane, const Index &column,
                     int64_t count) {
    Value buffer = kernel.getInput(matrices);
    bool isUniform = getColumns(matrices).is(1);
    Index first = isUniform ? 0 : column;
    Values vectors;
    if (getRows(matrices).is(1)) {
      Index start = locateMatrix(matrices, getBatch(op), batch) + first;
      for (int64_t index = 0; index < count; ++index)
        vectors.push_back(
            center(kernel, matrices,
                   kernel.loadSplat(buffer, start + (isUniform ? 0 : index),
                                    lanes))
                .get());
      return vectors;
    }
    for (int64_t row = 0; row < lanes; ++row) {
      Index offset = locateRow(matrices, lane + row) + first;
      Value stored =
          isUniform ? kernel.loadSplat(buffer, offset, lanes)
                    : kernel.resize(kernel.load(buffer, offset, count), lanes);
      vectors.push_back(center(kernel, matrices, stored).get());
    }
    vectors = kernel.transpose(vectors);
    vectors.truncate(count);
    return vectors;
  }

  void stageQueries(Index lane) {
    kernel.forEachVector(
        {0, depth}, depth, lanes, [&](const Index &first, int64_t count) {
          Values columns = loadColumns(op.getQuery(), lane, first, count);
          for (auto [index, column] : llvm::enumerate(columns))
            storeScratch(column, first + index, lane);
        });
  }

  Values loadFactors(Index row, Index firstLane, int64_t vectors) {
    return llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
      return loadScratch(row, firstLane + vector * lanes).get();
    });
  }

  /// Of `rows` rows of scratch from `target` on, covers `needed` with tiles.
  void
  forEachTile(int64_t target, const Index &rows, const Range &needed,
              int64_t vectors,
              function_ref<void(RegisterTile &, Index row, Index lane)> sum) {
    int64_t tileRows = RegisterTile::chooseRows(
        kernel.getTarget(), Arithmetic(), vectors, rows.getMax());
    kernel.loop(needed, tileRows, [&](const Index &row) {
      // The last tile overlaps the one before it, so its rows are neighbours.
      Index first = min(row, max(rows - tileRows, 0));
      kernel.loop({0, width}, vectors * lanes, [&](const Index &lane) {
        RegisterTile tile(kernel, Arithmetic(), tileRows, vectors * lanes);
        sum(tile, first, lane);
        for (int64_t index = 0; index < tileRows; ++index)
          for (int64_t vector = 0; vector < vectors; ++vector)
            storeScratch(tile.getSum(index, vector), target + first + index,
                         lane + vector * lanes);
      });
    });
  }

  void multiplyKeys() {
    Index start = locateMatrix(getCache(op.getKey()), getBatch(op), batch);
    int64_t vectors = width / lanes;
    forEachTile(scoresRow, keys, visible, vectors,
                [&](RegisterTile &tile, Index first, Index lane) {
                  auto starts = llvm::map_to_vector(
                      llvm::seq(tile.getRowCount()), [&](int64_t key) {
                        // There may be fewer keys than a tile has rows.
                        return start + (first + min(key, keys - 1)) * depth;
                      });
                  tile.reduce(kernel.getInput(getCache(op.getKey())), starts,
                              {depth, depth}, 0,
                              [&](const Index &feature, bool) {
                                return loadFactors(feature, lane, vectors);
                              });
                });
  }

  void multiplyValues() {
    Index start = locateMatrix(getCache(op.getValue()), getBatch(op), batch);
    // Neighbouring rows come in one load, so a tall tile needs the fewest.
    int64_t vectors = kernel.getTarget().multipliesByLane && width == 4 * lanes
                          ? 2
                          : width / lanes;
    forEachTile(
        0, outputs, {0, outputs}, vectors,
        [&](RegisterTile &tile, Index first, Index lane) {
          auto addKey = [&](const Index &key) {
            tile.addOuterProduct(kernel.getInput(getCache(op.getValue())),
                                 start + key * outputs + first,
                                 loadFactors(scoresRow + key, lane, vectors));
          };
          int64_t step = kernel.getTarget().multipliesByLane ? kKeysPerTrip : 1;
          Index full = keys - keys % step;
          tile.loop({visible.begin, min(visible.end, full)}, step,
                    [&](const Index &key) {
                      for (int64_t index : llvm::seq(step))
                        addKey(key + index);
                    });
          if (!(keys % step).is(0))
            tile.loop({full, visible.end}, 1, addKey);
        });
  }

  /// Scales and masks the scores of some keys. Returns the greatest so far.
  Floats applyMasks(AttentionMasks &masks, const Index &lane,
                    const Index &first, int64_t count, Floats greatest) {
    llvm::SmallDenseMap<Value, Values> columns;
    for (Value mask : op.getMasks())
      columns[mask] = loadColumns(mask, lane, first, count);
    for (int64_t key = 0; key < count; ++key) {
      Index row = scoresRow + first + key;
      Floats score = masks.toScores(loadScratch(row, lane), [&](Value mask) {
        return Floats(columns[mask][key], kernel);
      });
      storeScratch(score.get(), row, lane);
      greatest = Floats::keepGreater(greatest, score);
    }
    return greatest;
  }

  /// Leaves the greatest score of each query in the row of factors.
  void findGreatest(AttentionMasks &masks, Index lane) {
    Floats greatest = kernel.foldVectors(
        visible, keys, lanes, Floats::splat(-INFINITY, lanes, kernel),
        [&](const Index &key, int64_t count, Floats soFar) {
          return applyMasks(masks, lane, key, count, soFar);
        });
    if (op.getZeroBlind())
      greatest = greatest.where(greatest > -INFINITY, 0.0f);

    storeScratch(greatest.get(), factorsRow, lane);
  }

  /// Leaves exponentials as the scores, and the factors that normalize them.
  void exponentiate() {
    Floats greatest(kernel.load(scratch, factorsRow * width, width), kernel);
    // Several keys at once, since each is one long chain of operations.
    auto addKeys = [&](const Index &first, int64_t count, Floats sum) {
      Index offset = (scoresRow + first) * width;
      Floats scores(kernel.load(scratch, offset, count * width), kernel);
      Floats powers = emitDecay(
          scores - Floats(kernel.repeat(greatest.get(), count), kernel),
          Bits::Any);
      kernel.store(powers.get(), scratch, offset);
      for (int64_t key = 0; key < count; ++key)
        sum = sum +
              Floats(kernel.slice(powers.get(), key * width, width), kernel);
      return sum;
    };
    int64_t step = std::max<int64_t>(kExponentialsAtOnce * lanes / width, 1);
    Floats sum = kernel.foldVectors(visible, keys, step,
                                    Floats::splat(0, width, kernel), addKeys);
    // The greatest score adds 1, so only a blind query has less.
    sum = sum.unless(sum < 1.0f, 1.0f);
    storeScratch((Floats::splat(1, width, kernel) / sum).get(), factorsRow, 0);
  }

  void storeOutputs(Index lane) {
    Floats factor = loadScratch(factorsRow, lane);
    kernel.forEachVector(
        {0, outputs}, outputs, lanes, [&](const Index &first, int64_t count) {
          Values columns(lanes, factor.get());
          for (int64_t index = 0; index < count; ++index)
            columns[index] = (loadScratch(first + index, lane) * factor).get();
          for (auto [row, values] : llvm::enumerate(kernel.transpose(columns)))
            kernel.store(kernel.resize(values, count), kernel.getOutput(),
                         locateRow(op, lane + row) + first);
        });
  }

  KernelBuilder &kernel;
  graph::AttentionOp op;
  int64_t lanes;
  Index queries, keys;
  int64_t depth, outputs;
  /// The queries of an item. Scratch is rows of this width: first the queries'
  /// features and later the outputs', then the factors, then the scores.
  int64_t width;
  int64_t factorsRow, scoresRow;
  Value scratch;
  // Of the item in progress.
  Index batch, firstQuery;
  Range visible;
};
} // namespace

void generateAttention(KernelBuilder &kernel, graph::FusionOp fusion) {
  auto op = cast<graph::AttentionOp>(getAnchor(fusion));
  if (2 * getRows(op.getQuery()).getMax() <= kernel.getTarget().getLanes())
    return generateFewQueries(kernel, op);
  AttentionGenerator(kernel, op).generate();
}

} // namespace mlir::precast::cpu
