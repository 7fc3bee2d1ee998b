// From a tensor's element type to the C++ type of its elements.

#ifndef PRECAST_RUNTIME_KERNELS_ELEMENTS_H
#define PRECAST_RUNTIME_KERNELS_ELEMENTS_H

#include "runtime/core/Kernel.h"
#include "runtime/core/Sizes.h"

#include <limits>

namespace precast::kernels {

using runtime::ElementKind;
using runtime::ElementType;
using runtime::KernelCall;
using runtime::Span;
using runtime::Status;
using runtime::StatusCode;
using runtime::Tensor;

template <typename T>
T *getData(const Tensor &tensor) {
  return static_cast<T *>(tensor.data);
}

inline bool isWholeByte(ElementType type) { return getInfo(type).bits >= 8; }

inline bool isFloat(ElementType type) {
  ElementKind kind = getInfo(type).kind;
  return kind == ElementKind::Float || kind == ElementKind::BFloat;
}

/// Calls `visit` with a value of the C++ type, if `type` is an 8- or 16-bit
/// integer, and returns whether it is.
template <typename Visitor>
bool visitNarrowInteger(ElementType type, Visitor visit) {
  switch (type) {
  case ElementType::I8:
    visit(int8_t{0});
    return true;
  case ElementType::U8:
    visit(uint8_t{0});
    return true;
  case ElementType::I16:
    visit(int16_t{0});
    return true;
  case ElementType::U16:
    visit(uint16_t{0});
    return true;
  default:
    return false;
  }
}

/// The same for every type that C++ has arithmetic for.
template <typename Visitor>
bool visitNumber(ElementType type, Visitor visit) {
  switch (type) {
  case ElementType::F32:
    visit(float{0});
    return true;
  case ElementType::F64:
    visit(double{0});
    return true;
  case ElementType::I32:
    visit(int32_t{0});
    return true;
  case ElementType::U32:
    visit(uint32_t{0});
    return true;
  case ElementType::I64:
    visit(int64_t{0});
    return true;
  case ElementType::U64:
    visit(uint64_t{0});
    return true;
  default:
    return visitNarrowInteger(type, visit);
  }
}

/// Calls `visit` with an unsigned integer of the size of a whole-byte type.
template <typename Visitor>
void visitBits(ElementType type, Visitor visit) {
  switch (getInfo(type).bits) {
  case 8:
    return visit(uint8_t{0});
  case 16:
    return visit(uint16_t{0});
  case 32:
    return visit(uint32_t{0});
  default:
    return visit(uint64_t{0});
  }
}

/// From a tensor of int32 or int64.
inline int64_t loadIndex(const Tensor &indices, int64_t offset) {
  return indices.type == ElementType::I32 ? getData<int32_t>(indices)[offset]
                                          : getData<int64_t>(indices)[offset];
}

inline bool isNarrowInteger(ElementType type) {
  return visitNarrowInteger(type, [](auto) {});
}

inline bool isNumber(ElementType type) {
  return visitNumber(type, [](auto) {});
}

struct StoredRange {
  int32_t lowest;
  int32_t highest;
};

/// For int32 and the integer types below it.
inline StoredRange getStoredRange(ElementType type) {
  int64_t size = int64_t(1) << getInfo(type).bits;
  int64_t lowest = getInfo(type).kind == ElementKind::Signed ? -size / 2 : 0;
  return {static_cast<int32_t>(lowest),
          static_cast<int32_t>(lowest + size - 1)};
}

/// To an integer type this truncates and saturates, and NaN becomes 0.
template <typename T>
T convertFromDouble(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max()))
      return Limits::max();
    if (value <= static_cast<double>(Limits::min()))
      return Limits::min();
    if (__builtin_isnan(value))
      return 0;
  }
  return static_cast<T>(value);
}

/// These two propagate NaN from either side.
template <typename T>
T getMaximum(T lhs, T rhs) {
  if constexpr (std::is_floating_point_v<T>)
    return lhs > rhs || __builtin_isnan(lhs) ? lhs : rhs;
  else
    return lhs > rhs ? lhs : rhs;
}

template <typename T>
T getMinimum(T lhs, T rhs) {
  if constexpr (std::is_floating_point_v<T>)
    return lhs < rhs || __builtin_isnan(lhs) ? lhs : rhs;
  else
    return lhs < rhs ? lhs : rhs;
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_ELEMENTS_H
