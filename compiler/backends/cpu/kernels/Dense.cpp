// Convolution, grouped or not, and matmul. A work item is a block of pixels by
// a block of panels, sized so that the input and weights of both stay in cache.

#include "compiler/backends/cpu/kernels/DenseTiles.h"
#include "compiler/backends/cpu/kernels/Generators.h"

namespace mlir::precast::cpu {

/// Weights are read once for each block of pixels, so it has at least this many
/// tiles.
static constexpr int64_t kMinTilesPerBlock = 8;

/// About how many times larger the next cache is than a core's own.
static constexpr int64_t kSharedCacheFactor = 8;

namespace {
class DenseGenerator {
public:
  DenseGenerator(KernelBuilder &kernel, graph::FusionOp fusion)
      : kernel(kernel), tiles(kernel, fusion), geometry(tiles.getGeometry()),
        panels(tiles.getPanels()) {
    chooseBlocks();
    tiles.allocate(pixelBlocks, tileRows);
  }

  void generate() {
    int64_t channelItems = countChannelItems();
    Index imageItems = pixelBlocks.getCount() * channelItems;
    kernel.forEachItem(geometry.batch * imageItems, [&](const Index &item) {
      Index image = geometry.batch.is(1) ? 0 : item / imageItems;
      Range pixels = pixelBlocks.getBlock(item % imageItems / channelItems);
      Index channelItem = item % channelItems;
      if (tiles.needsStaging())
        kernel.prepareOnce(item, channelItems,
                           [&] { tiles.stage(image, pixels); });
      Range groups = groupBlocks.getBlock(channelItem);
      Range channels = channelBlocks.getBlock(channelItem);
      kernel.loop(pixels, tileRows, [&](const Index &pixel) {
        tiles.emit(image, pixels, pixel, groups, channels,
                   planPrefetch(pixel / tileRows, channels));
      });
    });
  }

private:
  void chooseBlocks() {
    const Target &target = kernel.getTarget();
    Index pixels = geometry.countPixels();
    tileRows = tiles.chooseRows(pixels.getMax());

    int64_t budget = target.cacheBytes / 4;
    int64_t panelBytes = panels.getPanelBytes();
    int64_t allPanels = geometry.groups * panels.count;
    int64_t blockPanels = budget / panelBytes;
    int64_t pixelBytes = tiles.getBytesPerPixel();
    int64_t blockPixels = budget / pixelBytes;

    // Of large weights and a smaller input, it is the input that is read again.
    // The weights then come from memory once, at an even pace.
    int64_t weightBytes = allPanels * panelBytes;
    int64_t mostKept =
        std::min(weightBytes - 1,
                 (tiles.needsStaging() ? 1 : kSharedCacheFactor) *
                     target.cacheBytes) /
        pixelBytes;
    if (weightBytes > target.cacheBytes / 2 && pixels.getMin() <= mostKept)
      blockPixels =
          llvm::alignTo(std::min(pixels.getMax(), mostKept), tileRows);

    // Make enough items by dividing the pixels if the weights stay in cache
    // anyway, and then by dividing the weights. The least size needs them too.
    if (blockPanels >= allPanels)
      blockPixels = std::min(blockPixels, (pixels * geometry.batch).getMin() /
                                              kPreferredItems);
    pixelBlocks = Blocking::balance(
        pixels, std::max(blockPixels, kMinTilesPerBlock * tileRows), tileRows);
    int64_t wanted = llvm::divideCeil(
        kPreferredItems,
        std::max<int64_t>((pixelBlocks.getCount() * geometry.batch).getMin(),
                          1));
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
    return (groupBlocks.getCount() * channelBlocks.getCount()).getMax();
  }

  /// Weights too large for the cache would arrive slower than the first
  /// tile uses them. So as a tile reads its item's weights, it fetches a share
  /// of the next item's.
  std::optional<DenseTiles::Prefetch> planPrefetch(const Index &tile,
                                                   const Range &channels) {
    int64_t bytes = panels.count * panels.getPanelBytes();
    if (panels.hasNibbles() || geometry.groups > 1 ||
        bytes <= kernel.getTarget().cacheBytes / 2)
      return std::nullopt;
    int64_t pitch = llvm::divideCeil(panels.width, countPrefetchShares());
    Index start =
        tile % countPrefetchShares() * (channelBlocks.size / panels.width);
    start = start - channels.begin / panels.width;
    return {
        {channels.end * panels.depth + start * (panels.depth * pitch), pitch}};
  }

  int64_t countPrefetchShares() const {
    int64_t count = llvm::bit_floor<uint64_t>(pixelBlocks.size / tileRows);
    return std::min(std::max(count, kMinTilesPerBlock), panels.width);
  }

  KernelBuilder &kernel;
  DenseTiles tiles;
  const Geometry &geometry;
  const Panels &panels;

  int64_t tileRows = 0;
  /// Either the groups or the channels of the one group are divided.
  Blocking pixelBlocks{}, groupBlocks{}, channelBlocks{};
};
} // namespace

void generateDense(KernelBuilder &kernel, graph::FusionOp fusion) {
  DenseGenerator(kernel, fusion).generate();
}

} // namespace mlir::precast::cpu
