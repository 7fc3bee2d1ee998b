// Convolution, grouped or not, and matmul. A tile is a few output pixels by a
// panel of output channels. A work item is a block of pixels by a block of
// panels, sized so that the input and weights of both stay in cache.

#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/InterleavedRows.h"
#include "compiler/backends/cpu/kernels/OutputTile.h"
#include "compiler/backends/cpu/kernels/Panels.h"
#include "compiler/backends/cpu/kernels/Staging.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

/// Weights are read once for each block of pixels, so it has at least this many
/// tiles.
static constexpr int64_t kMinTilesPerBlock = 8;

/// About how many times larger the next cache is than a core's own.
static constexpr int64_t kSharedCacheFactor = 8;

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

namespace {
class DenseGenerator {
public:
  DenseGenerator(KernelBuilder &kernel, graph::FusionOp fusion, Operation *op)
      : kernel(kernel), geometry(flattenIfPointwise(*Geometry::get(op))),
        arithmetic(Arithmetic::forOuterProducts(op, kernel.getTarget())),
        input(kernel, op->getOperand(0), geometry, arithmetic),
        finisher(kernel, fusion), panels(kernel, op, geometry, arithmetic) {
    chooseBlocks();
    if (input.getStagedZero() != 0)
      undoZeroPoint(op->getOperand(1));
    if (input.isCopy() && countChannelItems() > 1)
      kernel.allocateMemo();
    input.allocate(pixelBlocks);
    if (arithmetic.pairsRows())
      interleaved.emplace(kernel, geometry, input, panels, arithmetic, tileRows,
                          pixelBlocks);
  }

  void generate() {
    int64_t channelItems = countChannelItems();
    int64_t imageItems = pixelBlocks.getCount() * channelItems;
    kernel.forEachItem(geometry.batch * imageItems, [&](Index item) {
      Index image = geometry.batch == 1 ? 0 : item / imageItems;
      Range pixels = pixelBlocks.getBlock(item % imageItems / channelItems);
      Index channelItem = item % channelItems;
      if (input.isCopy())
        kernel.prepareOnce(item, channelItems, [&] { stage(image, pixels); });
      Range groups = groupBlocks.getBlock(channelItem);
      Range channels = channelBlocks.getBlock(channelItem);
      kernel.loop(pixels, tileRows, [&](Index pixel) {
        emitTiles(image, pixels, pixel, groups, channels);
      });
    });
  }

private:
  /// sum((x - z) * w) = sum(x * w) - z * sum(w)
  void undoZeroPoint(Value filter) {
    graph::Builder &builder = kernel.getGraphBuilder();
    Type i32 = kernel.getI32Type();
    int64_t channels = geometry.outputChannels;
    int64_t depth = graph::getElementCount(filter) / channels;
    Value sums = builder.create<graph::ReduceOp>(
        builder.reshape(builder.convert<graph::CastOp>(filter, i32),
                        {depth, channels}),
        graph::Combiner::Add, ArrayRef<int64_t>{0});
    auto zeroSums = llvm::map_to_vector(
        graph::Encoding::get(filter).zeroPoints,
        [&](int64_t zeroPoint) { return zeroPoint * depth; });
    sums = builder.binary<graph::SubOp>(
        builder.convert<graph::CastOp>(sums, kernel.getI64Type()),
        builder.indices(zeroSums, static_cast<int64_t>(zeroSums.size())));
    finisher.addToBias(builder.binary<graph::MulOp>(
                           sums, builder.indices(-input.getStagedZero(), {})),
                       arithmetic);
  }

  void chooseBlocks() {
    const Target &target = kernel.getTarget();
    int64_t pixels = geometry.height.output * geometry.width.output;
    tileRows = RegisterTile::chooseRows(
        target, arithmetic, panels.width / target.getLanes(), pixels);

    int64_t budget = target.cacheBytes / 4;
    int64_t panelBytes = panels.getPanelBytes();
    int64_t allPanels = geometry.groups * panels.count;
    int64_t blockPanels = budget / panelBytes;
    int64_t pixelBytes = arithmetic.pairsRows() ? geometry.groups * panels.depth
                                                : input.getBytesPerPixel();
    int64_t blockPixels = budget / pixelBytes;

    // Of large weights and a smaller input, it is the input that is read again.
    // The weights then come from memory once, at an even pace.
    int64_t inputBytes = pixels * pixelBytes;
    if (allPanels * panelBytes > std::max(inputBytes, target.cacheBytes / 2) &&
        inputBytes <=
            (input.isCopy() ? 1 : kSharedCacheFactor) * target.cacheBytes)
      blockPixels = llvm::alignTo(pixels, tileRows);

    // Make enough items by dividing the pixels if the weights stay in cache
    // anyway, and then by dividing the weights.
    if (blockPanels >= allPanels)
      blockPixels =
          std::min(blockPixels, pixels * geometry.batch / kPreferredItems);
    pixelBlocks = Blocking::balance(
        pixels, std::max(blockPixels, kMinTilesPerBlock * tileRows), tileRows);
    int64_t wanted = llvm::divideCeil(kPreferredItems,
                                      pixelBlocks.getCount() * geometry.batch);
    blockPanels =
        std::min<int64_t>(blockPanels, llvm::divideCeil(allPanels, wanted));

    int64_t outputs = geometry.getGroupOutputs();
    groupBlocks =
        Blocking::balance(geometry.groups, blockPanels / panels.count);
    channelBlocks = geometry.groups > 1
                        ? Blocking{outputs, outputs}
                        : Blocking::balance(outputs, blockPanels * panels.width,
                                            panels.width);
  }

  /// How many neighbouring items differ only in their channels.
  int64_t countChannelItems() const {
    return groupBlocks.getCount() * channelBlocks.getCount();
  }

  void stage(Index image, Range pixels) {
    input.stage(image, pixels);
    if (interleaved)
      interleaved->gather(image, pixels);
  }

  /// All the tiles of an item that start at one pixel.
  void emitTiles(Index image, Range pixels, Index first, Range groups,
                 Range channels) {
    SmallVector<Index> windows, outputRows;
    for (Index pixel :
         RegisterTile::getRows(first, tileRows, pixelBlocks.total)) {
      windows.push_back(input.locate(image, pixels, pixel));
      outputRows.push_back(image * pixelBlocks.total + pixel);
    }
    std::optional<Index> ahead = planPrefetch(first / tileRows, channels);
    int64_t outputs = geometry.getGroupOutputs();
    kernel.loop(groups, 1, [&](Index group) {
      auto locateRun = [&](Index y, Index x) -> SmallVector<Index> {
        if (interleaved)
          return {interleaved->locate(pixels, first, group,
                                      panels.locateRun(y, x))};
        Index start = input.locateRun(group, y, x);
        return llvm::map_to_vector(
            windows, [&](Index window) { return window + start; });
      };
      kernel.forEachVector(
          channels, outputs, panels.width, [&](Index channel, int64_t width) {
            OutputTile tile(kernel, finisher, arithmetic, tileRows,
                            group * outputs + channel, width);
            tile.prefetch(outputRows);
            Index panel = group * panels.count;
            panel = panel + channel / panels.width;
            reduce(tile, locateRun, panel, ahead);
            tile.finish(outputRows, pixelBlocks.total % tileRows != 0);
          });
    });
  }

  /// Weights too large for the cache would arrive slower than the first
  /// tile uses them. So as a tile reads its item's weights, it fetches a share
  /// of the next item's, from the result plus the same share of its position.
  std::optional<Index> planPrefetch(Index tile, Range channels) {
    int64_t bytes = panels.count * panels.getPanelBytes();
    if (panels.hasNibbles() || geometry.groups > 1 ||
        bytes <= kernel.getTarget().cacheBytes / 2)
      return std::nullopt;
    int64_t share = panels.depth * getPrefetchPitch();
    Index start =
        tile % countPrefetchShares() * (channelBlocks.size / panels.width);
    start = start - channels.begin / panels.width;
    return channels.end * panels.depth + start * share;
  }

  int64_t countPrefetchShares() const {
    int64_t tiles = llvm::bit_floor<uint64_t>(pixelBlocks.size / tileRows);
    return std::min(std::max(tiles, kMinTilesPerBlock), panels.width);
  }

  int64_t getPrefetchPitch() const {
    return llvm::divideCeil(panels.width, countPrefetchShares());
  }

  /// Of nested parts of a sum, flushes after the largest that is sure to fit.
  void flushIfLargest(RegisterTile &tile, int64_t products, int64_t enclosing) {
    if (products <= arithmetic.maxUnflushed &&
        enclosing > arithmetic.maxUnflushed)
      tile.flush();
  }

  void reduce(RegisterTile &tile,
              function_ref<SmallVector<Index>(Index y, Index x)> locateRun,
              Index panel, std::optional<Index> ahead) {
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
          tile.reduce(
              interleaved ? interleaved->getBuffer() : input.getBuffer(),
              starts, panels.blocks, block, [&](Index step, bool startsTrip) {
                Index position = run + step;
                if (ahead && startsTrip)
                  panels.prefetch(*ahead + position * getPrefetchPitch());
                return panels.load(position, decoding);
              });
          flushIfLargest(tile, panels.blocks.size, panels.paddedRun);
        });
        flushIfLargest(tile, panels.paddedRun, rowDepth);
      });
      flushIfLargest(tile, rowDepth, panels.depth);
    });
  }

  KernelBuilder &kernel;
  Geometry geometry;
  Arithmetic arithmetic;
  StagedInput input;
  SumFinisher finisher;
  Panels panels;
  std::optional<InterleavedRows> interleaved;

  int64_t tileRows = 0;
  /// Either the groups or the channels of the one group are divided.
  Blocking pixelBlocks{}, groupBlocks{}, channelBlocks{};
};
} // namespace

void generateDense(KernelBuilder &kernel, graph::FusionOp fusion) {
  DenseGenerator(kernel, fusion, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
