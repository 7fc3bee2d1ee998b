#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ROWRING_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ROWRING_H

#include "compiler/backends/cpu/kernels/DenseTiles.h"

namespace mlir::precast::cpu {

/// The result of a convolution, computed a row at a time as a window slides
/// down it. Only the rows under the window are ever in memory: in the worker's
/// scratch, as f32 and less any zero point.
class RowRing {
public:
  /// Whether a fusion can be computed so, at about its usual speed.
  static bool suits(graph::FusionOp producer);

  RowRing(KernelBuilder &kernel, graph::FusionOp producer, const Axis &window);

  /// Computes what is missing under the window for a `row` of all the images,
  /// which must be the work item.
  void slideTo(const Index &row);

  Value getBuffer() const { return buffer; }
  /// Where a row of the image starts.
  Index locate(const Index &y) const {
    return y % window.getSpan() * rowElements;
  }

private:
  void emitRow(const Index &image, const Index &y);

  KernelBuilder &kernel;
  DenseTiles tiles;
  Axis window;
  int64_t rowPixels, rowElements, tileRows;
  Blocking rows;
  Value buffer;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_ROWRING_H
