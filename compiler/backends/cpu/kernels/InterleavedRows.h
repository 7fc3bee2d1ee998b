#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INTERLEAVEDROWS_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INTERLEAVEDROWS_H

#include "compiler/backends/cpu/kernels/Panels.h"
#include "compiler/backends/cpu/kernels/Staging.h"

namespace mlir::precast::cpu {

/// A matrix instruction takes the activations of two rows in one register. To
/// join them there would cost a multiplier's turn each time, so the windows of
/// a block of pixels are copied to scratch once, as [tile, group, step, row].
class InterleavedRows {
public:
  InterleavedRows(KernelBuilder &kernel, const Geometry &geometry,
                  const StagedInput &input, const Panels &panels,
                  Arithmetic arithmetic, int64_t tileRows,
                  const Blocking &blocks);

  Value getBuffer() const { return buffer; }

  /// For a block that has been staged.
  void gather(Index image, Range pixels);

  /// Of the tile that starts at `pixel`, from a position in its window on.
  Index locate(const Range &pixels, const Index &pixel, const Index &group,
               const Index &position) const;

private:
  KernelBuilder &kernel;
  const Geometry &geometry;
  const StagedInput &input;
  const Panels &panels;
  int64_t depth, tileRows;
  Blocking blocks;
  Value buffer;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_INTERLEAVEDROWS_H
