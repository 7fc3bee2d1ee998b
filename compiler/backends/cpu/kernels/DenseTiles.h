#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_DENSETILES_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_DENSETILES_H

#include "compiler/backends/cpu/kernels/InterleavedRows.h"
#include "compiler/backends/cpu/kernels/OutputTile.h"

namespace mlir::precast::cpu {

/// The tiles of a convolution or matmul with packed weights. Each is a few
/// output pixels by a panel of output channels. The caller says in which order
/// they come.
class DenseTiles {
public:
  /// As a tile reads the weights at a position, it fetches the element at
  /// `start + position * pitch`.
  struct Prefetch {
    Index start;
    int64_t pitch;
  };

  DenseTiles(KernelBuilder &kernel, graph::FusionOp fusion);

  /// Without a window, it has one image, of one column.
  const Geometry &getGeometry() const { return geometry; }
  const Panels &getPanels() const { return panels; }
  Epilogue &getEpilogue() { return finisher.getEpilogue(); }

  /// The best number of pixels for a tile, to cover `pixels`.
  int64_t chooseRows(int64_t pixels) const;
  /// About how many bytes of input one more output pixel brings in.
  int64_t getBytesPerPixel() const;
  /// Reserves scratch for blocks of an image's pixels.
  void allocate(const Blocking &pixels, int64_t rows);

  bool needsStaging() const { return input.isCopy() || arithmetic.pairsRows(); }
  /// Makes the input ready for a block.
  void stage(const Index &image, const Range &pixels);
  /// The tiles that start at the pixel `first` of a block.
  void emit(const Index &image, const Range &pixels, const Index &first,
            const Range &groups, const Range &channels,
            const std::optional<Prefetch> &ahead = std::nullopt);

private:
  using LocateRun = function_ref<SmallVector<Index>(Index y, Index x)>;

  void emitRows(int64_t rows, const Index &image, const Range &pixels,
                const Index &first, const Range &groups, const Range &channels,
                const std::optional<Prefetch> &ahead);
  void undoZeroPoint(Value filter);
  void reduce(RegisterTile &tile, LocateRun locateRun, Index panel,
              std::optional<Prefetch> ahead);
  int64_t countChains(const RegisterTile &tile) const;
  void addScaledSums(RegisterTile &tile, ArrayRef<Index> starts, Index run,
                     const Index &block, const Panels::Decoding &decoding);
  void flushIfLargest(RegisterTile &tile, int64_t products, int64_t enclosing);

  KernelBuilder &kernel;
  Geometry geometry;
  Arithmetic arithmetic;
  StagedInput input;
  SumFinisher finisher;
  Panels panels;
  std::optional<InterleavedRows> interleaved;
  Blocking blocks{};
  int64_t tileRows = 0;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_DENSETILES_H
