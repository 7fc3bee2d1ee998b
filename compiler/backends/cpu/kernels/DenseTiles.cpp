#include "compiler/backends/cpu/kernels/DenseTiles.h"

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

/// With no window, the images and their rows are all just pixels.
static Geometry flattenIfPointwise(Geometry geometry) {
  auto isPointwise = [](const Axis &axis) {
    return axis.taps == 1 && axis.stride == 1 && !axis.isPadded();
  };
  if (isPointwise(geometry.height) && isPointwise(geometry.width)) {
    Index pixels = std::exchange(geometry.batch, 1) * geometry.height.input *
                   geometry.width.input;
    geometry.height = {pixels, pixels};
    geometry.width = {};
  }
  return geometry;
}

DenseTiles::DenseTiles(KernelBuilder &kernel, graph::FusionOp fusion)
    : kernel(kernel),
      geometry(flattenIfPointwise(*Geometry::get(getAnchor(fusion)))),
      arithmetic(
          Arithmetic::forOuterProducts(getAnchor(fusion), kernel.getTarget())),
      input(kernel, getAnchor(fusion)->getOperand(0), geometry, arithmetic),
      finisher(kernel, fusion),
      panels(kernel, getAnchor(fusion), geometry, arithmetic) {
  if (input.getStagedZero() != 0)
    undoZeroPoint(getAnchor(fusion)->getOperand(1));
}

/// sum((x - z) * w) = sum(x * w) - z * sum(w)
void DenseTiles::undoZeroPoint(Value filter) {
  graph::Builder &builder = kernel.getGraphBuilder();
  Type i32 = kernel.getI32Type();
  int64_t channels = geometry.outputChannels;
  int64_t depth = graph::getElementCount(filter) / channels;
  Value sums = builder.create<graph::ReduceOp>(
      builder.reshape(builder.convert<graph::CastOp>(filter, i32),
                      {depth, channels}),
      graph::Combiner::Add, ArrayRef<int64_t>{0});
  auto zeroSums =
      llvm::map_to_vector(graph::Encoding::get(filter).zeroPoints,
                          [&](int64_t zeroPoint) { return zeroPoint * depth; });
  sums = builder.binary<graph::SubOp>(
      builder.convert<graph::CastOp>(sums, kernel.getI64Type()),
      builder.indices(zeroSums, static_cast<int64_t>(zeroSums.size())));
  finisher.addToBias(builder.binary<graph::MulOp>(
                         sums, builder.indices(-input.getStagedZero(), {})),
                     arithmetic);
}

int64_t DenseTiles::chooseRows(int64_t pixels) const {
  const Target &target = kernel.getTarget();
  return RegisterTile::chooseRows(target, arithmetic,
                                  panels.width / target.getLanes(), pixels);
}

int64_t DenseTiles::getBytesPerPixel() const {
  return arithmetic.pairsRows() ? geometry.groups * panels.depth
                                : input.getBytesPerPixel();
}

void DenseTiles::allocate(const Blocking &pixels, int64_t rows) {
  blocks = pixels;
  tileRows = rows;
  input.allocate(blocks);
  if (arithmetic.pairsRows())
    interleaved.emplace(kernel, geometry, input, panels, arithmetic, tileRows,
                        blocks);
}

void DenseTiles::stage(const Index &image, const Range &pixels) {
  if (input.isCopy())
    input.stage(image, pixels);
  if (interleaved)
    interleaved->gather(image, pixels);
}

void DenseTiles::emit(const Index &image, const Range &pixels,
                      const Index &first, const Range &groups,
                      const Range &channels,
                      const std::optional<Prefetch> &ahead) {
  auto emitWith = [&](int64_t rows) {
    emitRows(rows, image, pixels, first, groups, channels, ahead);
  };
  if (blocks.total.getConstant() || tileRows < 4 || interleaved)
    return emitWith(tileRows);
  // No height suits every count, so a short last tile has code of its own.
  int64_t half = tileRows / 2;
  kernel.when(
      kernel.compare(arith::CmpIPredicate::slt, first + half, pixels.end),
      [&] { emitWith(tileRows); }, [&] { emitWith(half); });
}

void DenseTiles::emitRows(int64_t rows, const Index &image, const Range &pixels,
                          const Index &first, const Range &groups,
                          const Range &channels,
                          const std::optional<Prefetch> &ahead) {
  SmallVector<Index> windows, outputRows;
  for (const Index &pixel :
       RegisterTile::getRows(first, rows, blocks, pixels)) {
    windows.push_back(input.locate(image, pixels, pixel));
    outputRows.push_back(image * blocks.total + pixel);
  }
  bool mayRepeat = !blocks.isDivisibleBy(tileRows);
  int64_t outputs = geometry.getGroupOutputs();
  kernel.loop(groups, 1, [&](Index group) {
    auto locateRun = [&](const Index &y, const Index &x) -> SmallVector<Index> {
      if (interleaved)
        return {
            interleaved->locate(pixels, first, group, panels.locateRun(y, x))};
      Index start = input.locateRun(group, y, x);
      return llvm::map_to_vector(
          windows, [&](const Index &window) { return window + start; });
    };
    kernel.forEachVector(channels, outputs, panels.width,
                         [&](const Index &channel, int64_t width) {
                           OutputTile tile(kernel, finisher, arithmetic, rows,
                                           group * outputs + channel, width);
                           tile.prefetch(outputRows);
                           Index panel = group * panels.count;
                           panel = panel + channel / panels.width;
                           reduce(tile, locateRun, panel, ahead);
                           tile.finish(outputRows, mayRepeat);
                         });
  });
}

/// Of nested parts of a sum, flushes after the largest that is sure to fit.
void DenseTiles::flushIfLargest(RegisterTile &tile, int64_t products,
                                int64_t enclosing) {
  if (products <= arithmetic.maxUnflushed &&
      enclosing > arithmetic.maxUnflushed)
    tile.flush();
}

/// How many more sets of a tile's sums are worth having, and fit the registers.
int64_t DenseTiles::countChains(const RegisterTile &tile) const {
  constexpr int64_t kMaxChains = 4;
  int64_t vectors = tile.getVectorCount();
  int64_t spare = kernel.getTarget().vectorRegisters - vectors - 2;
  int64_t sets = std::clamp<int64_t>(spare / (tile.getRowCount() * vectors) - 1,
                                     0, kMaxChains);
  return sets < 2 ? 0
                  : std::gcd(llvm::bit_floor<uint64_t>(sets),
                             std::gcd(panels.blocks.size, panels.paddedRun));
}

/// With few rows, decoding is most of the work and each sum waits for the last.
/// So the steps of a block take turns among several sums, and the scale is
/// applied once, to their total.
void DenseTiles::addScaledSums(RegisterTile &tile, ArrayRef<Index> starts,
                               Index run, const Index &block,
                               const Panels::Decoding &decoding) {
  int64_t lanes = kernel.getTarget().getLanes(), chains = countChains(tile);
  int64_t rows = tile.getRowCount(), vectors = tile.getVectorCount();
  RegisterTile parts(kernel, arithmetic, chains * rows, vectors * lanes);
  parts.loop(panels.blocks.getBlock(block), chains, [&](const Index &first) {
    for (int64_t chain = 0; chain < chains; ++chain) {
      Index step = first + chain;
      SmallVector<Value> weights =
          panels.load(run + step, {decoding.zeroPoints, {}});
      for (auto [row, start] : llvm::enumerate(starts)) {
        Value activation =
            kernel.loadSplat(input.getBuffer(), start + step, lanes);
        for (int64_t vector = 0; vector < vectors; ++vector)
          parts.addProduct(chain * rows + row, vector, activation,
                           weights[vector]);
      }
    }
  });
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t vector = 0; vector < vectors; ++vector) {
      Floats total(parts.getSum(row, vector), kernel);
      for (int64_t chain = 1; chain < chains; ++chain)
        total =
            total + Floats(parts.getSum(chain * rows + row, vector), kernel);
      tile.addProduct(row, vector, total.get(), decoding.scales[vector]);
    }
}

void DenseTiles::reduce(RegisterTile &tile, LocateRun locateRun, Index panel,
                        std::optional<Prefetch> ahead) {
  Panels::Decoding decoding;
  if (!panels.decodesByBlock())
    decoding = panels.loadDecoding(panel, 0, 0, 0);
  int64_t rowDepth = panels.runsPerRow * panels.paddedRun;
  tile.loop({0, geometry.height.taps}, 1, [&](Index y) {
    tile.loop({0, panels.runsPerRow}, 1, [&](Index x) {
      SmallVector<Index> starts = locateRun(y, x);
      Index run = panel * panels.depth;
      run = run + panels.locateRun(y, x);
      tile.loop({0, panels.blocks.getCount()}, 1, [&](const Index &block) {
        if (panels.decodesByBlock())
          decoding = panels.loadDecoding(panel, y, x, block);
        if (!decoding.scales.empty() && countChains(tile) > 0)
          return addScaledSums(tile, starts, run, block, decoding);
        tile.reduce(interleaved ? interleaved->getBuffer() : input.getBuffer(),
                    starts, panels.blocks, block,
                    [&](const Index &step, bool startsTrip) {
                      Index position = run + step;
                      if (ahead && startsTrip)
                        panels.prefetch(ahead->start + position * ahead->pitch);
                      return panels.load(position, decoding);
                    });
        flushIfLargest(tile, panels.blocks.size, panels.paddedRun);
      });
      flushIfLargest(tile, panels.paddedRun, rowDepth);
    });
    flushIfLargest(tile, rowDepth, panels.depth);
  });
}

} // namespace mlir::precast::cpu
