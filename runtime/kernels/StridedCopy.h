#ifndef PRECAST_RUNTIME_KERNELS_STRIDEDCOPY_H
#define PRECAST_RUNTIME_KERNELS_STRIDEDCOPY_H

#include "runtime/kernels/LoopNest.h"

namespace precast::kernels {

/// Elements of a tensor, at `offset` plus each index times its stride.
struct StridedView {
  const Tensor &tensor;
  int64_t offset;
  Strides strides;
};

/// Copies a box of `shape` between tensors of one whole-byte type. If they
/// overlap the result is unspecified, but every access stays within the views.
void copyStrided(Span<const int64_t> shape, const StridedView &source,
                 const StridedView &target);

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_STRIDEDCOPY_H
