#ifndef PRECAST_RUNTIME_EXTENSIONS_LAYOUT_H
#define PRECAST_RUNTIME_EXTENSIONS_LAYOUT_H

#include "runtime/core/Tensor.h"

#include <array>

namespace precast::runtime {

/// The layout of a tensor or a port, as the step along each axis in elements.
/// Its shape must have a byte size.
inline std::array<int64_t, kMaxRank> getStrides(const Tensor &tensor) {
  std::array<int64_t, kMaxRank> strides = {};
  int64_t stride = 1;
  for (uint32_t axis = tensor.rank; axis-- > 0;) {
    strides[axis] = stride;
    stride *= tensor.extents[axis] == 0 ? 1 : tensor.extents[axis];
  }
  return strides;
}

/// Whether foreign strides, one for each axis, reach the same elements. An axis
/// of extent 1 is never stepped along, nor is any axis of an empty tensor.
inline bool hasLayout(const Tensor &tensor, const int64_t *strides) {
  std::array<int64_t, kMaxRank> own = getStrides(tensor);
  bool matches = true;
  for (uint32_t axis = 0; axis < tensor.rank; ++axis) {
    if (tensor.extents[axis] == 0)
      return true;
    matches &= tensor.extents[axis] == 1 || strides[axis] == own[axis];
  }
  return matches;
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_EXTENSIONS_LAYOUT_H
