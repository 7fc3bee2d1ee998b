// Convolution, grouped or not, and matmul. A tile is a few output pixels by a
// panel of output channels. A work item is a block of pixels by a block of
// panels, sized so that the input and weights of both stay in cache.

#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/Staging.h"
#include "dialects/graph/Constants.h"

namespace mlir::precast::cpu {

/// Two vectors of weights for each broadcast keep both multipliers busy.
static constexpr int64_t kPanelVectors = 2;

/// The runs of a narrow group are too short to pay for a loop.
static constexpr int64_t kMaxUnrolledRun = 8;

/// Weights are read once for each block of pixels, so it has at least this many
/// tiles.
static constexpr int64_t kMinTilesPerBlock = 8;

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
        input(kernel, op->getOperand(0), geometry,
              arithmetic.getOperandType(kernel)),
        finisher(kernel, fusion) {
    chooseLayout();
    weights = kernel.getInput(packWeights(op->getOperand(1)));
    chooseBlocks();
    // An odd run reads one activation too many, which meets a weight of zero.
    input.allocate(pixelBlocks, arithmetic.getDepth() - 1);
  }

  void generate() {
    int64_t channelItems = groupBlocks.getCount() * channelBlocks.getCount();
    int64_t imageItems = pixelBlocks.getCount() * channelItems;
    kernel.forEachItem(geometry.batch * imageItems, [&](Index item) {
      Index image = geometry.batch == 1 ? 0 : item / imageItems;
      Range pixels = pixelBlocks.getBlock(item % imageItems / channelItems);
      Index channelItem = item % channelItems;
      if (input.isCopy())
        stageIfNew(item, channelItem, image, pixels);
      Range groups = groupBlocks.getBlock(channelItem);
      Range channels = channelBlocks.getBlock(channelItem);
      kernel.loop(pixels, tileRows, [&](Index pixel) {
        emitTiles(image, pixels, pixel, groups, channels);
      });
    });
  }

private:
  /// Depends on the weights' shape alone, never on the input's.
  void chooseLayout() {
    int64_t lanes = kernel.getTarget().getLanes();
    panelWidth =
        std::min<int64_t>(llvm::alignTo(geometry.getGroupOutputs(), lanes),
                          kPanelVectors * lanes);
    panels = llvm::divideCeil(geometry.getGroupOutputs(), panelWidth);

    bool tapsAdjoin = geometry.groups == 1 && geometry.width.dilation == 1;
    runsPerRow = tapsAdjoin ? 1 : geometry.width.taps;
    runLength = geometry.getGroupInputs() * geometry.width.taps / runsPerRow;
    paddedRun = llvm::alignTo(runLength, arithmetic.getDepth());
    panelDepth = geometry.height.taps * runsPerRow * paddedRun;
  }

  /// To [group, panel, step of the reduction, channel, depth].
  Value packWeights(Value filter) {
    graph::Builder &builder = kernel.getGraphBuilder();
    int64_t runs = geometry.height.taps * runsPerRow;
    int64_t outputs = geometry.getGroupOutputs();
    int64_t depth = arithmetic.getDepth();
    Value packed = builder.reshape(builder.getStoredValues(filter),
                                   {runs, runLength, geometry.groups, outputs});
    packed = builder.pad(
        packed, {0, 0, 0, 0},
        {0, paddedRun - runLength, 0, panels * panelWidth - outputs});
    packed = builder.reshape(packed, {runs * paddedRun / depth, depth,
                                      geometry.groups, panels, panelWidth});
    return builder.transpose(packed, {2, 3, 0, 4, 1});
  }

  void chooseBlocks() {
    const Target &target = kernel.getTarget();
    int64_t pixels = geometry.height.output * geometry.width.output;
    tileRows = RegisterTile::chooseRows(target, arithmetic,
                                        panelWidth / target.getLanes(), pixels);

    int64_t budget = target.cacheBytes / 4;
    int64_t panelBytes = panelDepth * panelWidth *
                         graph::getElementBytes(getElementTypeOrSelf(weights));
    int64_t allPanels = geometry.groups * panels;
    int64_t blockPanels = budget / panelBytes;
    int64_t blockPixels = budget / input.getBytesPerPixel();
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
    groupBlocks = Blocking::balance(geometry.groups, blockPanels / panels);
    channelBlocks =
        geometry.groups > 1
            ? Blocking{outputs, outputs}
            : Blocking::balance(outputs, blockPanels * panelWidth, panelWidth);
  }

  /// Neighbouring items differ in their channels, and share the staged pixels.
  void stageIfNew(Index item, Index channelItem, Index image, Range pixels) {
    Index sharedSoFar = min(channelItem, item - kernel.getFirstItem());
    kernel.when(kernel.compare(arith::CmpIPredicate::eq, sharedSoFar, 0),
                [&] { input.stage(image, pixels); });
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
      kernel.forEachVector(
          channels, outputs, panelWidth, [&](Index channel, int64_t width) {
            RegisterTile tile(kernel, finisher, arithmetic, tileRows,
                              group * outputs + channel, width);
            tile.prefetch(outputRows);
            Index panel = group * panels;
            panel = panel + channel / panelWidth;
            reduce(tile, windows, group * geometry.getGroupInputs(), panel,
                   ahead);
            tile.finish(outputRows);
          });
    });
  }

  /// Float weights too large for the cache would arrive slower than the first
  /// tile uses them. So as a tile reads its item's weights, it fetches a share
  /// of the next item's, from the result plus the same share of its position.
  std::optional<Index> planPrefetch(Index tile, Range channels) {
    int64_t bytes = panels * panelDepth * panelWidth * sizeof(float);
    if (arithmetic.dot || geometry.groups > 1 ||
        bytes <= kernel.getTarget().cacheBytes / 2)
      return std::nullopt;
    int64_t share = panelDepth * getPrefetchPitch();
    Index start = tile % kMinTilesPerBlock * (channelBlocks.size / panelWidth);
    start = start - channels.begin / panelWidth;
    return channels.end * panelDepth + start * share;
  }

  int64_t getPrefetchPitch() const {
    return llvm::divideCeil(panelWidth, kMinTilesPerBlock);
  }

  void forEachStep(RegisterTile &tile, function_ref<void(Index)> body) {
    int64_t depth = arithmetic.getDepth();
    // Unrolling a wide tile gains nothing, and LLVM then reassociates its
    // integer sums into more registers than there are.
    if (tile.getVectorCount() > 1 || paddedRun > kMaxUnrolledRun)
      return tile.loop({0, paddedRun}, depth, body);
    for (int64_t step = 0; step < paddedRun; step += depth)
      body(step);
  }

  void reduce(RegisterTile &tile, ArrayRef<Index> windows, Index firstChannel,
              Index panel, std::optional<Index> ahead) {
    tile.loop({0, geometry.height.taps}, 1, [&](Index y) {
      tile.loop({0, runsPerRow}, 1, [&](Index x) {
        Index start = firstChannel + y * input.getTapPitchY();
        start = start + x * input.getTapPitchX();
        Index run = panel * panelDepth;
        run = run + (y * runsPerRow + x) * paddedRun;
        forEachStep(tile, [&](Index step) {
          Index position = run + step;
          if (ahead)
            kernel.prefetch(weights, *ahead + position * getPrefetchPitch());
          auto offsets = llvm::map_to_vector(
              windows, [&](Index window) { return window + start + step; });
          tile.addOuterProduct(input.getBuffer(), offsets, weights,
                               position * panelWidth);
        });
      });
    });
  }

  KernelBuilder &kernel;
  Geometry geometry;
  Arithmetic arithmetic;
  StagedInput input;
  SumFinisher finisher;
  Value weights;

  /// Each group has `panels` panels, with `panelDepth` weights a channel.
  int64_t panelWidth = 0, panels = 0, panelDepth = 0;
  /// A row of a window is read as runs of neighbouring activations.
  int64_t runsPerRow = 0, runLength = 0, paddedRun = 0;

  int64_t tileRows = 0;
  /// Either the groups or the channels of the one group are divided.
  Blocking pixelBlocks{}, groupBlocks{}, channelBlocks{};
};
} // namespace

void generateDense(KernelBuilder &kernel, graph::FusionOp fusion) {
  DenseGenerator(kernel, fusion, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
