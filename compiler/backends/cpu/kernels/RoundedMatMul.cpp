// A matmul with 4-bit weights in blocks, whose input may be rounded. Each 32
// inputs become bytes with a scale of their own, so that the products of a
// block are summed as integers, and only that sum is a float.

#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/OutputTile.h"
#include "compiler/backends/cpu/kernels/ShortFloats.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::precast::cpu {

using Form = IntegerDot::Form;

/// So many products of a nibble and a byte fit two sums of 16 bits.
static constexpr int64_t kBlock = 32;
/// The products that an instruction sums into a lane.
static constexpr int64_t kStep = 4;
/// A byte of weights has a nibble for each.
static constexpr int64_t kVectors = 2;
/// Weights are stored with this added, which spares extending their signs.
static constexpr int64_t kWeightOffset = 8;

static constexpr int64_t kCacheLine = 64;
/// Enough to cover the latency of memory, when little is done with each byte.
static constexpr int64_t kPrefetchDistance = 2048;

bool suitsRoundedMatMul(graph::BlockMatMulOp op, const Target &target) {
  return op.getMayRoundInput() && target.getByteDot() && !op.getZeroPoints() &&
         graph::getElementType(op.getWeights()).isSignlessInteger(4) &&
         op.getBlockSize() % kBlock == 0 &&
         graph::getShape(op.getWeights()).front() % kBlock == 0;
}

namespace {
class RoundedMatMulGenerator {
public:
  RoundedMatMulGenerator(KernelBuilder &kernel, graph::FusionOp fusion,
                         graph::BlockMatMulOp op)
      : kernel(kernel), op(op), finisher(kernel, fusion),
        dot(*kernel.getTarget().getByteDot()),
        lanes(kernel.getTarget().getLanes()), width(kVectors * lanes),
        depth(graph::getShape(op.getWeights()).front()),
        columns(graph::getShape(op.getWeights()).back()),
        blocks(depth / kBlock) {
    const Target &target = kernel.getTarget();
    Index rows = graph::getExtents(op.getLhs()).drop_back().getProduct();
    // A row has its sums twice over: as integers, and as floats.
    tileRows =
        Blocking::balance(rows, target.vectorRegisters > 16 ? 6 : 4).size;
    rowBlocks =
        Blocking::balance(rows, target.cacheBytes / 2 / depth, tileRows);
    bytes = kernel.allocateScratch(kernel.getI8Type(), rowBlocks.size * depth);
    steps =
        kernel.allocateScratch(kernel.getF32Type(), rowBlocks.size * blocks);
    offsets =
        kernel.allocateScratch(kernel.getI32Type(), rowBlocks.size * blocks);
    packWeights();
  }

  void generate() {
    Blocking channels = Blocking::balance(
        columns, llvm::alignTo(columns / kPreferredItems + 1, width), width);
    int64_t across = channels.getCount().getMax();
    kernel.forEachItem(rowBlocks.getCount() * across, [&](const Index &item) {
      Range rows = rowBlocks.getBlock(item / across);
      kernel.prepareOnce(item, across, [&] {
        kernel.loop({0, (rows.end - rows.begin) * blocks}, 1,
                    [&](const Index &block) {
                      roundBlock(rows.begin * blocks + block, block);
                    });
      });
      kernel.forEachVector(channels.getBlock(item % across), columns, width,
                           [&](Index channel, int64_t count) {
                             kernel.loop(
                                 rows, tileRows, [&](const Index &first) {
                                   emitTile(rows, first, channel, count);
                                 });
                           });
    });
  }

private:
  using Values = KernelBuilder::Values;

  /// Weights become [panel, step, lane, row of the step, vector], and scales
  /// [panel, block, channel].
  void packWeights() {
    graph::Builder &builder = kernel.getGraphBuilder();
    int64_t panels = llvm::divideCeil(columns, width);
    auto toPanels = [&](Value matrix) {
      return builder.pad(matrix, {0, 0}, {0, panels * width - columns});
    };
    Value stored = builder.binary<graph::AddOp>(
        toPanels(builder.getStoredValues(op.getWeights())),
        builder.convert<graph::CastOp>(builder.indices(kWeightOffset, {}),
                                       kernel.getI8Type()));
    stored = builder.reshape(stored,
                             {depth / kStep, kStep, panels, kVectors, lanes});
    weights = builder.convert<graph::CastOp>(
        builder.transpose(stored, {2, 0, 4, 1, 3}),
        kernel.getIntegerType(4, /*isSigned=*/false));
    scales = builder.reshape(
        toPanels(op.getScales()),
        {graph::getShape(op.getScales()).front(), panels, width});
    scales = builder.convert<graph::CastOp>(
        builder.transpose(scales, {1, 0, 2}), findExactType(op.getScales()));
  }

  /// Leaves a block's bytes, what a step of them is worth, and what undoes the
  /// weights' offset.
  void roundBlock(const Index &source, const Index &target) {
    constexpr float kHighest = 127;
    Floats reals = loadCentered(kernel, op.getLhs(), source * kBlock, kBlock);
    Floats greatest = reals.apply<math::AbsFOp>().foldTo(1, Floats::getGreater);
    Floats factor = (Floats::splat(kHighest, 1, kernel) / greatest)
                        .where(greatest > 0.0f, 0.0f);
    Floats whole =
        (reals * factor.spread(kBlock)).saturate(-kHighest, kHighest).round();
    kernel.store((greatest / kHighest).get(), steps, target);
    kernel.store(narrow(whole, 8), bytes, target * kBlock);

    // Sums of 16 bits each take two products of a step.
    Floats sums = whole.foldTo(kStep, Floats::add) * -kWeightOffset;
    if (dot.form != Form::ShortProducts)
      return kernel.store(sums.foldTo(1, Floats::add).toIntegers(), offsets,
                          target);
    Value paired = vector::ShuffleOp::create(kernel, sums.get(), sums.get(),
                                             ArrayRef<int64_t>{0, 2, 1, 3});
    kernel.store(
        reinterpret(narrow(Floats(paired, kernel).foldTo(2, Floats::add), 16),
                    32),
        offsets, target);
  }

  Value narrow(Floats whole, unsigned bits) {
    return arith::TruncIOp::create(
        kernel, VectorType::get(whole.getWidth(), kernel.getIntegerType(bits)),
        whole.toIntegers());
  }

  Value reinterpret(Value vector, unsigned bits) {
    auto type = cast<VectorType>(vector.getType());
    int64_t count =
        type.getNumElements() * type.getElementTypeBitWidth() / bits;
    return kernel.createOrFold<vector::BitCastOp>(
        VectorType::get(count, kernel.getIntegerType(bits)), vector);
  }

  /// `sums` has a vector for each of `starts` and each half of a panel.
  Values addStep(ValueRange sums, const Index &position, ArrayRef<Index> starts,
                 const Index &step) {
    Value pairs = kernel.load(kernel.getInput(weights), position + step * lanes,
                              kStep * lanes);
    Value nibbles[] = {
        arith::AndIOp::create(kernel, pairs,
                              kernel.getIntegers(15, pairs.getType())),
        arith::ShRUIOp::create(kernel, pairs,
                               kernel.getIntegers(4, pairs.getType()))};
    Values next;
    for (const Index &start : starts) {
      Value word = reinterpret(kernel.load(bytes, start + step, kStep), 32);
      Value inputs = reinterpret(kernel.repeat(word, lanes), 8);
      for (Value own : nibbles) {
        Value sum = sums[next.size()];
        next.push_back(
            dot.form == Form::Accumulate
                ? kernel.call(dot.intrinsic, sum.getType(), {sum, own, inputs})
                : arith::AddIOp::create(kernel, sum,
                                        kernel.call(dot.intrinsic,
                                                    sum.getType(),
                                                    {own, inputs})));
      }
    }
    return next;
  }

  /// The sums of one block, for each of its `slots` in scratch, as i32.
  Values sumBlock(Index position, ArrayRef<Index> slots) {
    bool isShort = dot.form == Form::ShortProducts;
    Values sums;
    SmallVector<Index> starts;
    for (const Index &slot : slots) {
      sums.append(kVectors, reinterpret(kernel.loadSplat(offsets, slot, lanes),
                                        isShort ? 16 : 32));
      starts.push_back(slot * kBlock);
    }
    // Unrolled, a taller tile would be reassociated beyond the registers.
    int64_t trip = slots.size() == 1 ? kBlock : kStep;
    sums = kernel.loop({0, kBlock}, trip, sums,
                       [&](const Index &first, ValueRange soFar) {
                         Values next(soFar);
                         for (int64_t step = 0; step < trip; step += kStep)
                           next = addStep(next, position, starts, first + step);
                         return next;
                       });
    if (isShort)
      for (Value &sum : sums)
        sum = kernel.call(kernel.getTarget().wideDot.intrinsic,
                          VectorType::get(lanes, kernel.getI32Type()),
                          {sum, kernel.getIntegers(1, sum.getType())});
    return sums;
  }

  /// One tile fetches all of a block's lines, and several take turns.
  void prefetch(const Index &position, const Index &tile) {
    int64_t lines = std::max<int64_t>(kBlock * lanes / kCacheLine, 1);
    Value buffer = kernel.getInput(weights);
    if (rowBlocks.size >= lines * tileRows)
      return kernel.prefetch(buffer, position + depth * lanes +
                                         tile % lines * kCacheLine);
    for (int64_t line : llvm::seq(lines))
      kernel.prefetch(buffer,
                      position + (kPrefetchDistance + line * kCacheLine));
  }

  void emitTile(Range rows, Index first, const Index &channel, int64_t count) {
    SmallVector<Index> own =
        RegisterTile::getRows(first, tileRows, rowBlocks, rows);
    auto firstSlots = llvm::map_to_vector(
        own, [&](const Index &row) { return (row - rows.begin) * blocks; });
    Index panel = channel / width;
    OutputTile tile(kernel, finisher, Arithmetic(), tileRows, channel, count);
    tile.loop({0, blocks}, 1, [&](Index block) {
      auto slots = llvm::map_to_vector(
          firstSlots, [&](const Index &slot) { return slot + block; });
      Index position = (panel * blocks + block) * (kBlock * lanes);
      prefetch(position, first / tileRows);
      Values sums = sumBlock(position, slots);
      Index group = panel * graph::getShape(scales)[1] +
                    block / (op.getBlockSize() / kBlock);
      for (int64_t vector = 0; vector < tile.getVectorCount(); ++vector) {
        Floats scale =
            loadCentered(kernel, scales, group * width + vector * lanes, lanes);
        for (auto [row, slot] : llvm::enumerate(slots))
          tile.addProduct(
              row, vector, kernel.toFloats(sums[row * kVectors + vector]).get(),
              (scale * Floats(kernel.loadSplat(steps, slot, lanes), kernel))
                  .get());
      }
    });
    tile.finish(own, /*mayRepeat=*/!rowBlocks.isDivisibleBy(tileRows));
  }

  KernelBuilder &kernel;
  graph::BlockMatMulOp op;
  SumFinisher finisher;
  const IntegerDot &dot;
  int64_t lanes, width, depth, columns, blocks, tileRows = 0;
  Blocking rowBlocks{};
  /// Packed constants.
  Value weights, scales;
  /// In scratch, for a block of rows; see `roundBlock`.
  Value bytes, steps, offsets;
};
} // namespace

void generateRoundedMatMul(KernelBuilder &kernel, graph::FusionOp fusion) {
  RoundedMatMulGenerator(kernel, fusion,
                         cast<graph::BlockMatMulOp>(getAnchor(fusion)))
      .generate();
}

} // namespace mlir::precast::cpu
