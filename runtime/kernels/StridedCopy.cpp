#include "runtime/kernels/StridedCopy.h"

#include "runtime/kernels/Staging.h"

#include <cstring>

namespace precast::kernels {
namespace {

using Nest = LoopNest<2>;

/// Few enough rows to stay cached even at a power-of-two stride.
constexpr int64_t kBlockExtent = 16;

template <int64_t Bytes>
void copyLine(const char *source, char *target, int64_t count,
              Nest::Offsets strides) {
  for (int64_t i = 0; i < count; ++i)
    std::memmove(target + i * strides[1] * Bytes,
                 source + i * strides[0] * Bytes, Bytes);
}

/// `column` is contiguous in the source and `row` in the target. Square blocks
/// use each cache line of both in full before it is evicted.
template <int64_t Bytes>
void copyTransposed(const char *source, char *target, Nest::Loop column,
                    Nest::Loop row) {
  forEachPiece<kBlockExtent>(column.extent, [=](int64_t top, int64_t height) {
    forEachPiece<kBlockExtent>(row.extent, [=](int64_t left, int64_t width) {
      for (int64_t i = top; i < top + height; ++i)
        copyLine<Bytes>(
            source + (i + left * row.strides[0]) * Bytes,
            target + (i * column.strides[1] + left * row.strides[1]) * Bytes,
            width, row.strides);
    });
  });
}

template <int64_t Bytes>
void copyNest(Nest nest, const char *source, char *target) {
  Nest::Loop row = nest.takeInnermost();
  auto forEachStart = [&](auto copy) {
    nest.forEach([&](const Nest::Offsets &offsets) {
      copy(source + offsets[0] * Bytes, target + offsets[1] * Bytes);
    });
  };

  if (row.strides[0] == 1 && row.strides[1] == 1)
    return forEachStart([&](const char *from, char *to) {
      std::memmove(to, from, row.extent * Bytes);
    });
  for (size_t level = 0; level < nest.getLoops().size(); ++level) {
    if (nest.getLoops()[level].strides[0] != 1)
      continue;
    Nest::Loop column = nest.takeLoop(level);
    return forEachStart([&](const char *from, char *to) {
      copyTransposed<Bytes>(from, to, column, row);
    });
  }
  forEachStart([&](const char *from, char *to) {
    copyLine<Bytes>(from, to, row.extent, row.strides);
  });
}

} // namespace

void copyStrided(Span<const int64_t> shape, const StridedView &source,
                 const StridedView &target) {
  if (runtime::getElementCount(shape) == 0)
    return;
  Nest nest;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    nest.addLoop(shape[axis], {source.strides[axis], target.strides[axis]});

  size_t bytes = getElementBytes(source.tensor.type);
  const char *from = getData<char>(source.tensor) + source.offset * bytes;
  char *to = getData<char>(target.tensor) + target.offset * bytes;
  switch (bytes) {
  case 1:
    return copyNest<1>(nest, from, to);
  case 2:
    return copyNest<2>(nest, from, to);
  case 4:
    return copyNest<4>(nest, from, to);
  default:
    return copyNest<8>(nest, from, to);
  }
}

} // namespace precast::kernels
