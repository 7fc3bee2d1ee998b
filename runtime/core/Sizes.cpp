#include "runtime/core/Sizes.h"

namespace precast::runtime {

std::optional<size_t> getByteSize(ElementType type, Span<const int64_t> shape) {
  auto bytes = static_cast<ptrdiff_t>(getElementBytes(type));
  bool isEmpty = false;
  for (int64_t extent : shape) {
    if (extent == 0)
      isEmpty = true;
    else if (uint64_t(extent) > uint64_t(PTRDIFF_MAX) ||
             __builtin_mul_overflow(bytes, ptrdiff_t(extent), &bytes))
      return std::nullopt;
  }
  size_t size = isEmpty ? 0 : static_cast<size_t>(bytes);
  return getInfo(type).bits == 4 ? (size + 1) / 2 : size;
}

} // namespace precast::runtime
