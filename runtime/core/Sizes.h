// Arithmetic on sizes that come from files or callers, and so may overflow.

#ifndef PRECAST_RUNTIME_CORE_SIZES_H
#define PRECAST_RUNTIME_CORE_SIZES_H

#include "runtime/core/Tensor.h"

#include <optional>

namespace precast::runtime {

template <typename T>
std::optional<T> checkedAdd(T lhs, T rhs) {
  T sum;
  if (__builtin_add_overflow(lhs, rhs, &sum))
    return std::nullopt;
  return sum;
}

template <typename T>
std::optional<T> checkedMul(T lhs, T rhs) {
  T product;
  if (__builtin_mul_overflow(lhs, rhs, &product))
    return std::nullopt;
  return product;
}

/// `alignment` is a power of two.
inline std::optional<uint64_t> checkedAlignUp(uint64_t size,
                                              uint64_t alignment) {
  std::optional<uint64_t> padded = checkedAdd(size, alignment - 1);
  if (!padded)
    return std::nullopt;
  return *padded & ~(alignment - 1);
}

/// Whether [offset, offset + size) lies within [0, capacity).
constexpr bool fitsWithin(uint64_t offset, uint64_t size, uint64_t capacity) {
  return offset <= capacity && size <= capacity - offset;
}

inline bool isAligned(const void *address, size_t alignment) {
  return (reinterpret_cast<uintptr_t>(address) & (alignment - 1)) == 0;
}

/// The size and the alignment of an element; 1 for the packed types.
constexpr size_t getElementBytes(ElementType type) {
  return (getInfo(type).bits + 7) / 8;
}

/// Nothing if an extent is negative or the size is beyond the address space.
/// An extent of zero does not excuse the others, so every stride of a shape
/// that has a size fits in a ptrdiff_t.
std::optional<size_t> getByteSize(ElementType type, Span<const int64_t> shape);

/// For a shape that is known to have a byte size.
inline int64_t getElementCount(Span<const int64_t> shape) {
  int64_t count = 1;
  for (int64_t extent : shape)
    count *= extent;
  return count;
}

inline int64_t getElementCount(const Tensor &tensor) {
  return getElementCount(tensor.getShape());
}

/// For a tensor that is known to have a byte size.
inline size_t getByteSize(const Tensor &tensor) {
  return *getByteSize(tensor.type, tensor.getShape());
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_SIZES_H
