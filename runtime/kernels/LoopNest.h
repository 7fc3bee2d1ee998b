#ifndef PRECAST_RUNTIME_KERNELS_LOOPNEST_H
#define PRECAST_RUNTIME_KERNELS_LOOPNEST_H

#include "runtime/kernels/Elements.h"

#include <array>

namespace precast::kernels {

using Strides = std::array<int64_t, runtime::kMaxRank>;

/// In elements. An axis of extent 1 gets stride 0, and so broadcasts.
inline Strides getBroadcastStrides(const Tensor &tensor) {
  Strides strides = {};
  int64_t stride = 1;
  for (size_t axis = tensor.rank; axis-- > 0;) {
    strides[axis] = tensor.extents[axis] == 1 ? 0 : stride;
    stride *= tensor.extents[axis];
  }
  return strides;
}

/// A tensor seen as [outer, extent, inner] around one axis.
struct AxisSplit {
  AxisSplit(const Tensor &tensor, size_t axis)
      : outer(runtime::getElementCount(tensor.getShape().slice(0, axis))),
        extent(tensor.extents[axis]),
        inner(runtime::getElementCount(
            tensor.getShape().slice(axis + 1, tensor.rank - axis - 1))) {}

  int64_t outer;
  int64_t extent;
  int64_t inner;
};

/// Loops that step through N operands together. Axes that every operand walks
/// as one are merged, so the innermost loop is as long as it can be.
template <size_t N>
class LoopNest {
public:
  using Offsets = std::array<int64_t, N>;

  struct Loop {
    int64_t extent = 1;
    Offsets strides = {};
  };

  /// Adds a loop inside the present ones; at most kMaxRank in all.
  void addLoop(int64_t extent, const Offsets &strides) {
    if (extent == 1)
      return;
    bool merges = depth > 0;
    for (size_t operand = 0; merges && operand < N; ++operand)
      merges = runtime::checkedMul(strides[operand], extent) ==
               loops[depth - 1].strides[operand];
    if (merges)
      loops[depth - 1] = {loops[depth - 1].extent * extent, strides};
    else
      loops[depth++] = {extent, strides};
  }

  Span<const Loop> getLoops() const { return {loops, depth}; }

  /// Removes a loop, for the caller to run itself.
  Loop takeLoop(size_t index) {
    Loop loop = loops[index];
    for (--depth; index < depth; ++index)
      loops[index] = loops[index + 1];
    return loop;
  }

  Loop takeInnermost() { return depth == 0 ? Loop() : takeLoop(depth - 1); }

  /// Calls `visit` with the operands' offsets at each point, in order.
  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (const Loop &loop : getLoops())
      if (loop.extent == 0)
        return;
    int64_t indices[runtime::kMaxRank] = {};
    Offsets offsets = {};
    do
      visit(offsets);
    while (advance(indices, offsets));
  }

private:
  bool advance(int64_t *indices, Offsets &offsets) const {
    for (size_t level = depth; level-- > 0;) {
      const Loop &loop = loops[level];
      bool wraps = indices[level] + 1 == loop.extent;
      int64_t step = wraps ? -indices[level] : 1;
      indices[level] += step;
      for (size_t operand = 0; operand < N; ++operand)
        offsets[operand] += step * loop.strides[operand];
      if (!wraps)
        return true;
    }
    return false;
  }

  Loop loops[runtime::kMaxRank];
  size_t depth = 0;
};

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_LOOPNEST_H
