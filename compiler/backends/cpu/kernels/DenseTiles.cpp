#include "compiler/backends/cpu/kernels/DenseTiles.h"

#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

/// With no window, the images and their rows are all just pixels.
static Geometry flattenIfPointwise(Geometry geometry) {
  auto isPointwise = [](const Axis &axis) {
    return axis.taps == 1 && axis.stride == 1 && !axis.isPadded();
  };
  if (isPointwise(geometry.height) && isPointwise(geometry.width)) {
    int64_t pixels = std::exchange(geometry.batch, 1) * geometry.height.input *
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

void DenseTiles::allocate(Blocking pixels, int64_t rows) {
  blocks = pixels;
  tileRows = rows;
  input.allocate(blocks);
  if (arithmetic.pairsRows())
    interleaved.emplace(kernel, geometry, input, panels, arithmetic, tileRows,
                        blocks);
}

void DenseTiles::stage(Index image, Range pixels) {
  if (input.isCopy())
    input.stage(image, pixels);
  if (interleaved)
    interleaved->gather(image, pixels);
}

void DenseTiles::emit(Index image, Range pixels, Index first, Range groups,
                      Range channels, std::optional<Prefetch> ahead) {
  SmallVector<Index> windows, outputRows;
  for (Index pixel : RegisterTile::getRows(first, tileRows, blocks, pixels)) {
    windows.push_back(input.locate(image, pixels, pixel));
    outputRows.push_back(image * blocks.total + pixel);
  }
  bool mayRepeat = std::gcd(blocks.total, blocks.size) % tileRows != 0;
  int64_t outputs = geometry.getGroupOutputs();
  kernel.loop(groups, 1, [&](Index group) {
    auto locateRun = [&](Index y, Index x) -> SmallVector<Index> {
      if (interleaved)
        return {
            interleaved->locate(pixels, first, group, panels.locateRun(y, x))};
      Index start = input.locateRun(group, y, x);
      return llvm::map_to_vector(windows,
                                 [&](Index window) { return window + start; });
    };
    kernel.forEachVector(
        channels, outputs, panels.width, [&](Index channel, int64_t width) {
          OutputTile tile(kernel, finisher, arithmetic, tileRows,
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
      tile.loop({0, panels.blocks.getCount()}, 1, [&](Index block) {
        if (panels.decodesByBlock())
          decoding = panels.loadDecoding(panel, y, x, block);
        tile.reduce(interleaved ? interleaved->getBuffer() : input.getBuffer(),
                    starts, panels.blocks, block,
                    [&](Index step, bool startsTrip) {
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
