// Attention. A work item is a few queries, one to a lane, against all the keys.
// So the scores of an item stay in cache, the softmax needs no sums across
// lanes, and keys and values are read where they are.

#include "compiler/backends/cpu/kernels/Epilogue.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/Transcendentals.h"

namespace mlir::precast::cpu {

static constexpr int64_t kExponentialsAtOnce = 4;

/// Arm's cores have few slots to spare for a loop's own instructions.
static constexpr int64_t kKeysPerTrip = 4;

/// The last queries get narrower code of their own, if it saves this much.
static constexpr double kMinShareSpared = 0.05;

static int64_t getRows(Value matrices) {
  return graph::getShape(matrices).end()[-2];
}
static int64_t getColumns(Value matrices) {
  return graph::getShape(matrices).back();
}

namespace {
class AttentionGenerator {
public:
  AttentionGenerator(KernelBuilder &kernel, graph::AttentionOp op)
      : kernel(kernel), op(op), lanes(kernel.getTarget().getLanes()),
        queries(getRows(op.getQuery())), keys(getRows(op.getKey())),
        depth(getColumns(op.getQuery())), outputs(getColumns(op.getValue())),
        width(lanes * RegisterTile::chooseVectors(kernel.getTarget(), queries)),
        factorsRow(std::max(depth, outputs)), scoresRow(factorsRow + 1),
        scratch(kernel.allocateScratch(kernel.getF32Type(),
                                       (scoresRow + keys) * width)) {}

  void generate() {
    int64_t blocks = llvm::divideCeil(queries, width);
    int64_t whole = width, spare = (blocks * whole - queries) / lanes * lanes;
    kernel.forEachItem(llvm::product_of(getBatch()) * blocks, [&](Index item) {
      batch = item / blocks;
      firstQuery = item % blocks * whole;
      if (spare < kMinShareSpared * queries)
        return attend(whole);
      kernel.when(
          kernel.compare(arith::CmpIPredicate::slt, item % blocks, blocks - 1),
          [&] { attend(whole); }, [&] { attend(whole - spare); });
    });
  }

private:
  using Values = KernelBuilder::Values;

  void attend(int64_t count) {
    width = count;
    kernel.loop({0, width}, lanes, [&](Index lane) { stageQueries(lane); });
    multiplyKeys();
    kernel.loop({0, width}, lanes, [&](Index lane) { findGreatest(lane); });
    exponentiate();
    multiplyValues();
    kernel.loop({0, width}, lanes, [&](Index lane) { storeOutputs(lane); });
  }

  ArrayRef<int64_t> getBatch() { return op.getType().getShape().drop_back(2); }

  Floats loadScratch(Index row, Index lane) {
    return {kernel.load(scratch, row * width + lane, lanes), kernel};
  }
  void storeScratch(Value vector, Index row, Index lane) {
    kernel.store(vector, scratch, row * width + lane);
  }

  /// Where the row of `matrices` starts that goes with a lane. Spare lanes
  /// repeat the last query.
  Index locateRow(Value matrices, Index lane) {
    Index start = locateMatrix(matrices, getBatch(), batch);
    Index row = min(firstQuery + lane, getRows(matrices) - 1);
    return start + row * getColumns(matrices);
  }

  /// For each of `count` columns, its elements for one vector of queries.
  Values loadColumns(Value matrices, Index lane, Index column, int64_t count) {
    Value buffer = kernel.getInput(matrices);
    bool isUniform = getColumns(matrices) == 1;
    Index first = isUniform ? 0 : column;
    Values vectors;
    if (getRows(matrices) == 1) {
      Index start = locateMatrix(matrices, getBatch(), batch) + first;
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
        {0, depth}, depth, lanes, [&](Index first, int64_t count) {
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

  /// Covers `rows` rows of scratch, from `target` on, with tiles.
  void
  forEachTile(int64_t target, int64_t rows, int64_t vectors,
              function_ref<void(RegisterTile &, Index row, Index lane)> sum) {
    int64_t tileRows = RegisterTile::chooseRows(kernel.getTarget(),
                                                Arithmetic(), vectors, rows);
    kernel.loop({0, rows}, tileRows, [&](Index row) {
      // The last tile overlaps the one before it, so its rows are neighbours.
      Index first = min(row, rows - tileRows);
      kernel.loop({0, width}, vectors * lanes, [&](Index lane) {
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
    Index start = locateMatrix(op.getKey(), getBatch(), batch);
    int64_t vectors = width / lanes;
    forEachTile(scoresRow, keys, vectors,
                [&](RegisterTile &tile, Index first, Index lane) {
                  auto starts = llvm::map_to_vector(
                      llvm::seq(tile.getRowCount()), [&](int64_t key) {
                        return start + (first + key) * depth;
                      });
                  tile.reduce(kernel.getInput(op.getKey()), starts,
                              {depth, depth}, 0, [&](Index feature, bool) {
                                return loadFactors(feature, lane, vectors);
                              });
                });
  }

  void multiplyValues() {
    Index start = locateMatrix(op.getValue(), getBatch(), batch);
    // Neighbouring rows come in one load, so a tall tile needs the fewest.
    int64_t vectors = kernel.getTarget().multipliesByLane && width == 4 * lanes
                          ? 2
                          : width / lanes;
    forEachTile(
        0, outputs, vectors, [&](RegisterTile &tile, Index first, Index lane) {
          auto addKey = [&](Index key) {
            tile.addOuterProduct(kernel.getInput(op.getValue()),
                                 start + key * outputs + first,
                                 loadFactors(scoresRow + key, lane, vectors));
          };
          int64_t step = kernel.getTarget().multipliesByLane ? kKeysPerTrip : 1;
          int64_t rest = keys % step;
          tile.loop({0, keys - rest}, step, [&](Index key) {
            for (int64_t index : llvm::seq(step))
              addKey(key + index);
          });
          tile.loop({keys - rest, keys}, 1, addKey);
        });
  }

  /// Scales and masks the scores of some keys. Returns the greatest so far,
  /// dropping NaN, which reaches the sum anyway.
  Floats applyMasks(Index lane, Index first, int64_t count, Floats greatest) {
    SmallVector<Floats> scores;
    for (int64_t key = 0; key < count; ++key)
      scores.push_back(loadScratch(scoresRow + first + key, lane) *
                       op.getScale().convertToFloat());
    for (Value mask : op.getMasks()) {
      Values columns = loadColumns(mask, lane, first, count);
      for (auto [score, column] : llvm::zip(scores, columns))
        score = graph::getElementType(mask).isF32()
                    ? score + Floats(column, kernel)
                    : score.where(Floats(column, kernel) > 0.0f,
                                  op.getFill().convertToFloat());
    }
    for (auto [key, score] : llvm::enumerate(scores)) {
      storeScratch(score.get(), scoresRow + first + key, lane);
      greatest = score.where(score > greatest, greatest);
    }
    return greatest;
  }

  /// A loop over keys that carries one vector.
  Floats fold(int64_t end, int64_t step, Floats initial,
              function_ref<Floats(Index, Floats)> body) {
    Values results = kernel.loop(
        {0, end}, step, initial.get(), [&](Index key, ValueRange carried) {
          return Values{body(key, {carried.front(), kernel}).get()};
        });
    return {results.front(), kernel};
  }

  /// Leaves the greatest score of each query in the row of factors.
  void findGreatest(Index lane) {
    int64_t rest = keys % lanes;
    Floats greatest =
        fold(keys - rest, lanes, Floats::splat(-INFINITY, lanes, kernel),
             [&](Index key, Floats soFar) {
               return applyMasks(lane, key, lanes, soFar);
             });
    if (rest > 0)
      greatest = applyMasks(lane, keys - rest, rest, greatest);
    if (op.getZeroBlind())
      greatest = greatest.where(greatest > -INFINITY, 0.0f);

    storeScratch(greatest.get(), factorsRow, lane);
  }

  /// Leaves exponentials as the scores, and the factors that normalize them.
  void exponentiate() {
    Floats greatest(kernel.load(scratch, factorsRow * width, width), kernel);
    // Several keys at once, since each is one long chain of operations.
    auto addKeys = [&](Index first, int64_t count, Floats sum) {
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
    int64_t rest = keys % step;
    Floats sum = fold(
        keys - rest, step, Floats::splat(0, width, kernel),
        [&](Index key, Floats soFar) { return addKeys(key, step, soFar); });
    if (rest > 0)
      sum = addKeys(keys - rest, rest, sum);
    // The greatest score adds 1, so only a blind query has less.
    sum = sum.unless(sum < 1.0f, 1.0f);
    storeScratch((Floats::splat(1, width, kernel) / sum).get(), factorsRow, 0);
  }

  void storeOutputs(Index lane) {
    Floats factor = loadScratch(factorsRow, lane);
    kernel.forEachVector(
        {0, outputs}, outputs, lanes, [&](Index first, int64_t count) {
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
  int64_t lanes, queries, keys, depth, outputs;
  /// The queries of an item. Scratch is rows of this width: first the queries'
  /// features and later the outputs', then the factors, then the scores.
  int64_t width;
  int64_t factorsRow, scoresRow;
  Value scratch;
  // Of the item in progress.
  Index batch, firstQuery;
};
} // namespace

void generateAttention(KernelBuilder &kernel, graph::FusionOp fusion) {
  AttentionGenerator(kernel, cast<graph::AttentionOp>(getAnchor(fusion)))
      .generate();
}

} // namespace mlir::precast::cpu
