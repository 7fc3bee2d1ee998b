// A 3x3 convolution by Winograd's method. A work item transforms a block of
// input patches. Then for each panel it multiplies them, point by point, by the
// transformed weights, and transforms the sums back.
//
// Weights are transformed as they are used. That costs from a tenth of the time
// on large images to half on small ones, but they stay up to 8 times smaller,
// on disk and on their way from memory.

#include "compiler/backends/cpu/kernels/Fusions.h"
#include "compiler/backends/cpu/kernels/Generators.h"
#include "compiler/backends/cpu/kernels/OutputTile.h"
#include "compiler/backends/cpu/kernels/Panels.h"
#include "compiler/backends/cpu/kernels/Staging.h"
#include "compiler/backends/cpu/kernels/WinogradPlan.h"
#include "compiler/backends/cpu/kernels/WinogradTransforms.h"

namespace mlir::precast::cpu {

/// Between the parts of scratch that are read together, so that they fall in
/// different cache sets.
static constexpr int64_t kSkewBytes = 64;

namespace {
class WinogradGenerator {
public:
  WinogradGenerator(KernelBuilder &kernel, graph::FusionOp fusion,
                    const WinogradPlan &plan, Operation *conv)
      : kernel(kernel), plan(plan), geometry(*Geometry::get(conv)),
        points(plan.getPoints()), arithmetic(plan.arithmetic),
        input(kernel, conv->getOperand(0), plan.patches, arithmetic),
        finisher(kernel, fusion),
        panels(kernel, conv, geometry, arithmetic, Panels::Order::ByStep,
               plan.tileVectors),
        transforms(kernel, plan.side) {
    Type operand = arithmetic.getOperandType(kernel);
    input.allocate(plan.blocks);
    int64_t skew = kSkewBytes / graph::getElementBytes(operand);
    patchPitch = points * points * geometry.inputChannels + skew;
    patches = kernel.allocateScratch(operand, plan.blocks.size * patchPitch);
    pointPitch = plan.sliceChannels * panels.width + skew;
    weights = kernel.allocateScratch(operand, points * pointPitch);
    sumType = arithmetic.dot ? kernel.getI32Type() : operand;
    sums = kernel.allocateScratch(sumType, plan.blocks.size * points * points *
                                               panels.width);
  }

  void generate() {
    // Items that share a block may each have to transform it.
    int64_t shares = llvm::divideCeil(
        kPreferredItems, std::max<int64_t>(plan.blocks.getCount().getMin(), 1));
    Blocking channelBlocks = Blocking::balance(
        geometry.outputChannels,
        llvm::divideCeil(panels.count, shares) * panels.width, panels.width);
    int64_t channelItems = channelBlocks.getCount().getMax();
    kernel.forEachItem(
        plan.blocks.getCount() * channelItems, [&](const Index &item) {
          Range block = plan.blocks.getBlock(item / channelItems);
          Index channelItem = item % channelItems;
          kernel.prepareOnce(item, channelItems,
                             [&] { transformBlock(block); });
          kernel.loop(channelBlocks.getBlock(channelItem), panels.width,
                      [&](const Index &channel) {
                        Index panel = channel / panels.width;
                        kernel.loop({0, points}, 1, [&](const Index &row) {
                          sumRow(block, panel, row);
                        });
                        kernel.forEachVector(
                            {channel, min(channel + panels.width,
                                          geometry.outputChannels)},
                            geometry.outputChannels, panels.width,
                            [&](const Index &first, int64_t width) {
                              finish(block, first, width);
                            });
                      });
        });
  }

private:
  using Vectors = WinogradTransforms::Vectors;

  Vectors loadLine(Value buffer, Index start, Index pitch, int64_t width) {
    return llvm::map_to_vector<6>(llvm::seq(points), [&](int64_t point) {
      return kernel.load(buffer, start + point * pitch, width);
    });
  }

  void storeLine(ArrayRef<Value> line, Value buffer, const Index &start,
                 int64_t pitch) {
    for (auto [point, vector] : llvm::enumerate(line))
      kernel.store(vector, buffer, start + static_cast<int64_t>(point) * pitch);
  }

  /// A block may reach over several images.
  void transformBlock(Range block) {
    int64_t count = plan.getPatchesPerImage();
    if (geometry.batch.is(1))
      return transformInput(0, block, 0);
    kernel.loop({block.begin / count, (block.end - 1) / count + 1}, 1,
                [&](const Index &image) {
                  Index first = image * count;
                  Range own = {max(block.begin - first, 0),
                               min(block.end - first, count)};
                  transformInput(image, own, first + own.begin - block.begin);
                });
  }

  /// Down the columns and then, in place, along the rows. A line of a patch is
  /// all that the registers hold.
  void transformInput(Index image, Range block, Index firstSlot) {
    if (input.isCopy())
      input.stage(image, block);
    int64_t channels = geometry.inputChannels, rowPitch = points * channels;
    int64_t step = kernel.getTarget().getWidth(
        graph::getElementBytes(arithmetic.getOperandType(kernel)));
    kernel.loop(block, 1, [&](const Index &patch) {
      Index source = input.locate(image, block, patch),
            start = (patch - block.begin + firstSlot) * patchPitch;
      kernel.forEachVector({0, rowPitch}, rowPitch, step,
                           [&](const Index &offset, int64_t width) {
                             storeLine(transforms.input(loadLine(
                                           input.getBuffer(), source + offset,
                                           input.getTapPitchY(), width)),
                                       patches, start + offset, rowPitch);
                           });
      kernel.loop({0, points}, 1, [&](Index row) {
        kernel.forEachVector({0, channels}, channels, step,
                             [&](const Index &channel, int64_t width) {
                               Index line = start + row * rowPitch + channel;
                               storeLine(transforms.input(loadLine(
                                             patches, line, channels, width)),
                                         patches, line, channels);
                             });
      });
    });
  }

  bool isSliced() const { return plan.sliceChannels < geometry.inputChannels; }

  /// The sums of one row of points, a slice of the input channels at a time.
  void sumRow(Range block, Index panel, Index row) {
    int64_t lanes = kernel.getTarget().getLanes();
    if (isSliced())
      kernel.loop({0, block.end - block.begin}, 1, [&](const Index &patch) {
        Index start = locateSums(patch, row * points);
        kernel.loop({0, points * panels.width}, lanes,
                    [&](const Index &offset) {
                      kernel.store(kernel.getZeros(sumType, lanes), sums,
                                   start + offset);
                    });
      });
    kernel.loop({0, geometry.inputChannels}, plan.sliceChannels,
                [&](const Index &slice) {
                  transformWeights(panel, row, slice);
                  multiply(block, panel, row, slice);
                });
  }

  /// One row of points, as [point, channel of the slice, channel of the panel].
  void transformWeights(Index panel, const Index &wanted, Index slice) {
    int64_t depth = arithmetic.getDepth();
    int64_t vectorSize = kernel.getTarget().getLanes() * depth;
    Panels::Decoding decoding = panels.loadDecoding(panel, 0, 0, 0);
    auto transformStep = [&](int64_t row, const Index &step) {
      SmallVector<SmallVector<Value>> taps;
      for (int64_t tap : llvm::seq(9))
        taps.push_back(panels.load(
            panel * panels.depth + (slice + step) * 9 + tap * depth, decoding));
      for (int64_t vector : llvm::seq<int64_t>(taps.front().size())) {
        Vectors across;
        for (int64_t x : llvm::seq(3))
          across.push_back(
              transforms.weights({taps[x][vector], taps[3 + x][vector],
                                  taps[6 + x][vector]})[row]);
        storeLine(transforms.weights(across), weights,
                  step * panels.width + vector * vectorSize, pointPitch);
      }
    };
    // Each row has code of its own, as the first and the last need one tap.
    for (int64_t row : llvm::seq(points))
      kernel.when(kernel.compare(arith::CmpIPredicate::eq, wanted, row), [&] {
        kernel.loop({0, plan.sliceChannels}, depth,
                    [&](const Index &step) { transformStep(row, step); });
      });
  }

  Index locateSums(const Index &patch, const Index &point) const {
    return (patch * (points * points) + point) * panels.width;
  }

  /// For each point of a row, the patches times its weights.
  void multiply(Range block, Index panel, Index row, Index slice) {
    kernel.forEachVector(
        block, plan.blocks.total, plan.tileRows,
        [&](Index first, int64_t count) {
          kernel.loop({0, points}, 1, [&](const Index &column) {
            multiplyTile(first - block.begin, count, panel, row, column, slice);
          });
        });
  }

  void multiplyTile(Index first, int64_t count, Index panel, const Index &row,
                    Index column, Index slice) {
    int64_t channels = plan.sliceChannels,
            lanes = kernel.getTarget().getLanes();
    int64_t vectorSize = lanes * arithmetic.getDepth();
    Index point = row * points + column;

    // Meanwhile the next panel is fetched, a share with each step.
    bool prefetches = panels.count * panels.getPanelBytes() >
                      kernel.getTarget().cacheBytes / 2;
    int64_t tiles = plan.blocks.size / plan.tileRows;
    int64_t share = llvm::divideCeil(9 * panels.width, points * points * tiles);
    Index done = (row * geometry.inputChannels + slice) * (tiles * points) +
                 (first / plan.tileRows * points + column) * channels;

    RegisterTile tile(kernel, arithmetic, count, panels.width);
    auto starts = llvm::map_to_vector(llvm::seq(count), [&](int64_t patch) {
      return (first + patch) * patchPitch + point * geometry.inputChannels +
             slice;
    });
    auto forEachSum = [&](function_ref<void(Value &, Index)> visit) {
      for (int64_t patch : llvm::seq(count))
        for (int64_t vector : llvm::seq(tile.getVectorCount()))
          visit(tile.getSum(patch, vector),
                locateSums(first + patch, point) + vector * lanes);
    };
    if (isSliced())
      forEachSum([&](Value &sum, const Index &offset) {
        sum = kernel.load(sums, offset, lanes);
      });
    tile.reduce(
        patches, starts, {channels, channels}, 0,
        [&](const Index &step, bool startsTrip) {
          if (prefetches && startsTrip)
            panels.prefetch((panel + 1) * (panels.depth * panels.width) +
                            (done + step) * share);
          Index offset = column * pointPitch + step * panels.width;
          return llvm::map_to_vector(
              llvm::seq(tile.getVectorCount()), [&](int64_t vector) {
                return kernel.load(weights, offset + vector * vectorSize,
                                   vectorSize);
              });
        });
    forEachSum([&](Value &sum, const Index &offset) {
      kernel.store(sum, sums, offset);
    });
  }

  void emitPixels(ArrayRef<Value> line, Index first, const Index &channel,
                  int64_t width) {
    Value sum = kernel.concatenate(line);
    auto pixels = llvm::map_to_vector(llvm::seq<int64_t>(line.size()),
                                      [&](int64_t x) { return first + x; });
    if (arithmetic.dot)
      sum = transforms.removeGain(sum);
    if (Value bias = finisher.loadBias(sumType, channel, width))
      sum = transforms.add(sum, kernel.repeat(bias, line.size()));
    finisher.emit(sum, /*hasBias=*/true, pixels, channel);
  }

  /// Transforms the sums of a panel back, and gives them to the epilogue.
  void finish(Range block, Index channel, int64_t width) {
    int64_t rowPitch = points * panels.width,
            lanes = kernel.getTarget().getLanes();
    int64_t imageHeight = geometry.height.output.getMax(),
            imageWidth = geometry.width.output.getMax();
    kernel.loop(block, 1, [&](Index patch) {
      Index start = locateSums(patch - block.begin, 0);
      kernel.loop({0, rowPitch}, lanes, [&](const Index &offset) {
        storeLine(
            transforms.output(loadLine(sums, start + offset, rowPitch, lanes)),
            sums, start + offset, rowPitch);
      });
      Index image =
          geometry.batch.is(1) ? 0 : patch / plan.getPatchesPerImage();
      patch = patch - image * plan.getPatchesPerImage();
      Index top = patch / plan.patches.width.output * plan.side,
            left = patch % plan.patches.width.output * plan.side;
      kernel.loop({top, min(top + plan.side, imageHeight)}, 1, [&](Index y) {
        Vectors line = transforms.output(
            loadLine(sums, start + (y - top) * rowPitch, panels.width, width));
        // The last patch of a row has only this many pixels.
        int64_t sure = (imageWidth - 1) % plan.side + 1;
        for (int64_t x = 0, count = 0; x < plan.side; x += count) {
          count = std::min<int64_t>(
              finisher.getEpilogue().countRowsAtOnce(width),
              llvm::bit_floor<uint64_t>((x < sure ? sure : plan.side) - x));
          auto emit = [&] {
            emitPixels(ArrayRef(line).slice(x, count),
                       (image * imageHeight + y) * imageWidth + left + x,
                       channel, width);
          };
          if (x < sure)
            emit();
          else
            kernel.when(
                kernel.compare(arith::CmpIPredicate::slt, left + x, imageWidth),
                emit);
        }
      });
    });
  }

  KernelBuilder &kernel;
  const WinogradPlan &plan;
  Geometry geometry;
  int64_t points;
  Arithmetic arithmetic;
  StagedInput input;
  SumFinisher finisher;
  Panels panels;
  WinogradTransforms transforms;

  /// In scratch. The first is [patch, point, input channel], and the last
  /// [patch, point, channel of the panel].
  Value patches, weights, sums;
  int64_t patchPitch, pointPitch;
  Type sumType;
};
} // namespace

void generateWinograd(KernelBuilder &kernel, graph::FusionOp fusion,
                      const WinogradPlan &plan) {
  WinogradGenerator(kernel, fusion, plan, getAnchor(fusion)).generate();
}

} // namespace mlir::precast::cpu
