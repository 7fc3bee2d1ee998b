#ifndef PRECAST_COMPILER_BACKENDS_CPU_KERNELS_OUTPUTTILE_H
#define PRECAST_COMPILER_BACKENDS_CPU_KERNELS_OUTPUTTILE_H

#include "compiler/backends/cpu/kernels/RegisterTile.h"
#include "compiler/backends/cpu/kernels/SumFinisher.h"

namespace mlir::precast::cpu {

/// A tile of a kernel's result, which is in registers from the bias to the end
/// of the epilogue.
class OutputTile : public RegisterTile {
public:
  /// The tile covers `width` output channels from `channel` on.
  OutputTile(KernelBuilder &kernel, SumFinisher &finisher,
             Arithmetic arithmetic, int64_t rows, const Index &channel,
             int64_t width);

  /// `outputRows` says where each row goes. Prefetching before the reduction
  /// hides the time that the epilogue would wait for memory.
  void prefetch(ArrayRef<Index> outputRows);
  void finish(ArrayRef<Index> outputRows, bool mayRepeat = false);

private:
  /// Leaves the totals, with the bias and in f32, as the sums.
  void roundTotals();

  SumFinisher &finisher;
  Index channel;
  bool hasBias = false;
};

} // namespace mlir::precast::cpu

#endif // PRECAST_COMPILER_BACKENDS_CPU_KERNELS_OUTPUTTILE_H
