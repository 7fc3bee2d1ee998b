// Depthwise convolution. A tile is a few neighbouring pixels of one output row
// by some channels, so each input is loaded once for all the taps that use it.
// Quantized values are summed as whole numbers in f32 where that is exact, as
// it has a multiply-add on every target, and else in i32.

#include "compiler/backends/cpu/kernels/BlockedFilter.h"
#include "compiler/backends/cpu/kernels/Centering.h"
#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/Geometry.h"
#include "compiler/backends/cpu/kernels/RowRing.h"
#include "compiler/backends/cpu/kernels/SumBounds.h"

#include <map>
namespace mlir::precast::cpu {

static constexpr int64_t kTileVectors = 2;

/// Taps along a row are unrolled, and so are tiles that touch the padding.
static constexpr int64_t kMaxUnrolledSpan = 16;

static constexpr int64_t kMaxTaps = 256;

static Arithmetic chooseArithmetic(graph::ConvOp conv) {
  if (!graph::isQuantized(conv.getInput()))
    return {};
  SumBounds bounds = SumBounds::get(conv);
  return bounds.getProducts() <= SumBounds::kMaxExactInF32 && !bounds.isWide()
             ? Arithmetic()
             : Arithmetic::forPlainIntegers(conv);
}

bool suitsDepthwise(graph::ConvOp conv) {
  Geometry geometry = *Geometry::get(conv);
  const Axis &width = geometry.width;
  return geometry.groups > 1 && geometry.getGroupInputs() == 1 &&
         geometry.getGroupOutputs() == 1 && width.taps <= kMaxUnrolledSpan &&
         std::max(width.padBefore, width.padAfter) <= 2 * kMaxUnrolledSpan &&
         geometry.height.taps * width.taps <=
             std::min(kMaxTaps, chooseArithmetic(conv).maxUnflushed);
}

/// The filter as f32 or as signed bytes, with nothing more to undo. It is so
/// small that to widen an unusual one costs little.
static Value prepareFilter(graph::Builder &builder, graph::ConvOp conv) {
  if (graph::DequantizeBlocksOp blocked = findBlockedFilter(conv))
    return decodeWhole(builder, blocked);
  Value filter = conv.getFilter();
  if (!graph::isQuantized(filter))
    return filter;
  graph::Encoding encoding = graph::Encoding::get(filter);
  bool hasIntegerInput = graph::isQuantized(conv.getInput());
  filter = builder.getStoredValues(filter);
  if (hasIntegerInput && encoding.isSymmetric() &&
      graph::getElementType(filter).isSignlessInteger(8))
    return filter;
  int64_t count = encoding.scales.size();
  filter = builder.binary<graph::SubOp>(
      builder.convert<graph::CastOp>(filter,
                                     builder.getOpBuilder().getF32Type()),
      builder.constant(llvm::to_vector_of<float>(encoding.zeroPoints), count));
  return hasIntegerInput
             ? filter
             : builder.binary<graph::MulOp>(
                   filter, builder.constant(encoding.scales, count));
}

/// Beside the sums, the registers hold a row of taps and one input.
static int64_t countTilePixels(const Target &target, const Axis &width) {
  constexpr int64_t kLeast = 4, kMost = 8;
  int64_t most = (target.vectorRegisters - width.taps - 1) / kTileVectors;
  return Blocking::balance(width.output.getMax(),
                           std::clamp(most, kLeast, kMost))
      .size;
}

namespace {
class DepthwiseGenerator {
public:
  DepthwiseGenerator(KernelBuilder &kernel, graph::FusionOp fusion,
                     graph::ConvOp conv)
      : kernel(kernel), conv(conv),
        filter(prepareFilter(kernel.getGraphBuilder(), conv)),
        geometry(*Geometry::get(conv)), arithmetic(chooseArithmetic(conv)),
        finisher(kernel, fusion), lanes(kernel.getTarget().getLanes()),
        tilePixels(countTilePixels(kernel.getTarget(), geometry.width)) {
    auto producer = conv.getInput().getDefiningOp<graph::FusionOp>();
    if (producer && producer->getParentOp() == fusion)
      ring.emplace(kernel, producer, geometry.height);
  }

  void generate() {
    Index rows = geometry.batch * geometry.height.output;
    int64_t channels = geometry.outputChannels;
    if (ring)
      return kernel.forEachItem(rows, [&](const Index &row) {
        ring->slideTo(row);
        emitRow(row, {0, channels});
      });
    Blocking blocks = Blocking::balance(
        channels,
        channels / llvm::divideCeil(kPreferredItems,
                                    std::max<int64_t>(rows.getMin(), 1)),
        kTileVectors * lanes);
    kernel.forEachItem(rows * blocks.getCount(), [&](const Index &item) {
      Index row = item / blocks.getCount();
      emitRow(row, blocks.getBlock(item % blocks.getCount()));
    });
  }

private:
  /// Whether the tile at `x` is of full size and clear of the padding.
  bool isInterior(int64_t x) const {
    const Axis &width = geometry.width;
    int64_t last = x + tilePixels - 1;
    return last < width.output.getMax() &&
           x * width.stride >= width.padBefore &&
           last * width.stride - width.padBefore + width.getSpan() <=
               width.input.getMax();
  }

  void emitTiles(Index row, const Range &pixels, int64_t count, Range channels,
                 bool clips = false) {
    kernel.loop(pixels, count, [&](Index first) {
      kernel.forEachVector(channels, geometry.outputChannels,
                           kTileVectors * lanes,
                           [&](const Index &channel, int64_t width) {
                             emitTile(row, first, count, channel, width, clips);
                           });
    });
  }

  /// Where the padding starts is not known, so what is left beside the whole
  /// tiles goes a pixel at a time.
  void emitVaryingRow(const Index &row, const Range &channels) {
    const Axis &axis = geometry.width;
    Index begin =
        min(llvm::divideCeil(axis.padBefore, axis.stride), axis.output);
    Index inside =
        max(axis.input + (axis.padBefore + axis.stride - axis.getSpan()), 0) /
        axis.stride;
    Index end = begin + max(min(inside, axis.output) - begin, 0) / tilePixels *
                            tilePixels;
    emitTiles(row, {0, begin}, 1, channels, /*clips=*/true);
    emitTiles(row, {begin, end}, tilePixels, channels);
    emitTiles(row, {end, axis.output}, 1, channels, /*clips=*/true);
  }

  void emitRow(const Index &row, const Range &channels) {
    if (geometry.width.varies())
      return emitVaryingRow(row, channels);
    int64_t pixels = geometry.width.output.getMax();
    for (int64_t x = 0; x < pixels;) {
      int64_t end = x + tilePixels;
      while (isInterior(x) && isInterior(end))
        end += tilePixels;
      emitTiles(row, {x, std::min(end, pixels)},
                std::min(tilePixels, pixels - x), channels);
      x = end;
    }
  }

  /// If it `clips`, the tile is one pixel, which finds its taps as it runs.
  void emitTile(const Index &row, Index first, int64_t pixels, Index channel,
                int64_t width, bool clips) {
    const Axis &height = geometry.height;
    Index image = row / height.output;
    Index y = row % height.output;
    OutputTile tile(kernel, finisher, arithmetic, pixels, channel, width);
    tile.loop(height.getTapsInside(y), 1, [&](const Index &tap) {
      Index inputY = height.getStart(y);
      inputY = inputY + tap * height.dilation;
      Index input =
          ring ? ring->locate(inputY) : geometry.locate(image, inputY, 0);
      Index weights = tap * (geometry.width.taps * geometry.outputChannels);
      for (int64_t vector = 0; vector < tile.getVectorCount(); ++vector) {
        Index lane = channel + vector * lanes;
        Index source = input + lane;
        if (clips)
          addTapsInside(tile, vector, first, source, weights + lane);
        else
          addRowOfTaps(tile, vector, first, pixels, source, weights + lane);
      }
    });
    Index outputRow = row * geometry.width.output + first;
    tile.finish(llvm::map_to_vector(
        llvm::seq(pixels), [&](int64_t pixel) { return outputRow + pixel; }));
  }

  void addTapsInside(RegisterTile &tile, int64_t vector, Index pixel,
                     Index input, Index weights) {
    const Axis &axis = geometry.width;
    int64_t channels = geometry.outputChannels, width = tile.getWidth(vector);
    tile.loop(axis.getTapsInside(pixel), 1, [&](const Index &tap) {
      Index x = axis.getStart(pixel) + tap * axis.dilation;
      Value values = loadInputs(input + x * channels, width);
      tile.addProduct(0, vector, values,
                      loadWeights(weights + tap * channels, width));
    });
  }

  void addRowOfTaps(RegisterTile &tile, int64_t vector, const Index &first,
                    int64_t pixels, const Index &input, Index weights) {
    const Axis &axis = geometry.width;
    int64_t channels = geometry.outputChannels;
    int64_t width = tile.getWidth(vector);
    auto taps = llvm::map_to_vector(llvm::seq(axis.taps), [&](int64_t tap) {
      return loadWeights(weights + tap * channels, width);
    });

    // For each input column, the pixels that use it and by which tap.
    std::map<int64_t, SmallVector<std::pair<int64_t, int64_t>>> uses;
    for (int64_t pixel = 0; pixel < pixels; ++pixel)
      for (int64_t tap = 0; tap < axis.taps; ++tap)
        uses[pixel * axis.stride + tap * axis.dilation].emplace_back(pixel,
                                                                     tap);

    Index start = axis.getStart(first);
    for (const auto &[column, users] : uses) {
      // Only tiles at constant positions touch the padding.
      Index x = start + column;
      if (std::optional<int64_t> known = x.getConstant())
        if (*known < 0 || *known >= axis.input.getMax())
          continue;
      Value values = loadInputs(input + x * channels, width);
      for (auto [pixel, tap] : users)
        tile.addProduct(pixel, vector, values, taps[tap]);
    }
  }

  Value loadInputs(const Index &offset, int64_t width) {
    if (ring) {
      Floats values(kernel.load(ring->getBuffer(), offset, width), kernel);
      return kernel.resize(arithmetic.dot ? values.toIntegers() : values.get(),
                           lanes);
    }
    Value input = conv.getInput();
    Value stored = kernel.load(kernel.getInput(input), offset, width);
    return kernel.resize(arithmetic.dot ? centerIntegers(kernel, input, stored)
                                        : center(kernel, input, stored).get(),
                         lanes);
  }

  Value loadWeights(const Index &offset, int64_t width) {
    Floats weights = loadCentered(kernel, filter, offset, width);
    return kernel.resize(arithmetic.dot ? weights.toIntegers() : weights.get(),
                         lanes);
  }

  KernelBuilder &kernel;
  graph::ConvOp conv;
  Value filter;
  Geometry geometry;
  Arithmetic arithmetic;
  SumFinisher finisher;
  int64_t lanes;
  int64_t tilePixels;
  /// The input, if this kernel computes it.
  std::optional<RowRing> ring;
};
} // namespace

void generateDepthwise(KernelBuilder &kernel, graph::FusionOp fusion) {
  DepthwiseGenerator(kernel, fusion, cast<graph::ConvOp>(getAnchor(fusion)))
      .generate();
}

} // namespace mlir::precast::cpu
