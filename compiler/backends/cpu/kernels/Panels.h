#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_PANELS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_PANELS_H

#include "compiler/backends/cpu/kernels/Arithmetic.h"
#include "compiler/backends/cpu/kernels/Geometry.h"

namespace mlir::precast::cpu {

/// The constant weights of a dense conv or matmul, packed when compiling into
/// panels of output channels that a tile reads from start to end. They stay as
/// narrow as they came, and are decoded in registers. The layout depends on the
/// weights and on the algorithm, never on a tile's rows.
class Panels {
public:
  /// A vector for each of a panel's, or none where they would change nothing.
  struct Decoding {
    SmallVector<Value> zeroPoints;
    SmallVector<Value> scales;
  };

  /// Whether a panel goes tap by tap, or has all the taps of each step
  /// together. The second needs whole steps, and one scale for each channel.
  enum class Order : uint8_t { ByTap, ByStep };

  /// A panel is as wide as suits a register tile, or `vectors`.
  Panels(KernelBuilder &kernel, Operation *op, const Geometry &geometry,
         Arithmetic arithmetic, Order order = Order::ByTap,
         std::optional<int64_t> vectors = std::nullopt);

  bool hasNibbles() const {
    return graph::isPacked(graph::getElementType(weights));
  }
  int64_t getPanelBytes() const;

  /// The position in a panel of the run `x` in the row `y` of the window.
  Index locateRun(const Index &y, const Index &x) const {
    return (y * runsPerRow + x) * paddedRun;
  }

  /// Whether a channel has more than one scale.
  bool decodesByBlock() const { return decodings > 1; }
  /// For a block of the run `x` in the row `y` of the window.
  Decoding loadDecoding(const Index &panel, const Index &y, const Index &x,
                        const Index &block);
  /// One step of the reduction, as the tile multiplies it. `position` counts
  /// weights of one channel through all the panels.
  SmallVector<Value> load(const Index &position, const Decoding &decoding);
  void prefetch(const Index &element);

  /// Each group has `count` panels of `width` channels, and a channel has
  /// `depth` weights.
  int64_t width = 0, count = 0, depth = 0;
  /// A row of a window is read as runs of neighbouring activations.
  int64_t runsPerRow = 0, paddedRun = 0;
  /// The parts of a run that have scales of their own, or that are summed apart
  /// to fit 32 bits.
  Blocking blocks{};

private:
  void chooseLayout(int64_t vectors);
  void takeBlocks(graph::DequantizeBlocksOp filter);
  Value padRuns(Value stored, Value zeroPoints);
  Value gatherTaps(Value rows);
  Value pack(Value rows, Type type);
  SmallVector<Value> loadVectors(Value table, const Index &position);

  KernelBuilder &kernel;
  Geometry geometry;
  Arithmetic arithmetic;
  int64_t runLength = 0;
  /// How many scales a channel has.
  int64_t decodings = 1;
  /// The taps of the window that share them, down and across.
  Blocking tapsDown{1, 1}, tapsAcross{1, 1};
  /// All three are packed alike. The last two may be null.
  Value weights, zeroPoints, scales;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_PANELS_H
