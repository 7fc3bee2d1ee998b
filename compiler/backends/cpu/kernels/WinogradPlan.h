#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADPLAN_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADPLAN_H

#include "compiler/backends/cpu/Target.h"
#include "compiler/backends/cpu/kernels/Arithmetic.h"
#include "compiler/backends/cpu/kernels/Geometry.h"

namespace mlir::precast::cpu {

/// How a 3x3 convolution is cut into square patches of the result, each of
/// which takes one product for each of its points and pairs of channels.
struct WinogradPlan {
  /// Nothing unless `conv` can be computed so, and is faster for it.
  static std::optional<WinogradPlan> choose(graph::ConvOp conv,
                                            const Target &target);

  /// Along one axis.
  int64_t getPoints() const { return side + 2; }

  int64_t getPatchesPerImage() const { return patches.countPixels().getMax(); }

  Arithmetic arithmetic;
  /// Of a patch, in pixels.
  int64_t side;
  /// The convolution, as if each patch were one pixel of its result.
  Geometry patches;
  /// The patches that a register tile and a work item take, of the whole batch.
  int64_t tileRows;
  Blocking blocks;
  /// Of output channels, in a register tile.
  int64_t tileVectors;
  /// The input channels whose weights are transformed at once. It divides
  /// their number.
  int64_t sliceChannels;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_WINOGRADPLAN_H
