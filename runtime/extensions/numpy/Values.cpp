#include "runtime/extensions/numpy/Values.h"

#include "runtime/core/Sizes.h"
#include "runtime/kernels/Cast.h"

#include <algorithm>
#include <cmath>

namespace precast::runtime::numpy {

using kernels::castElements;
using kernels::isFloat;

/// Whether `holds` for each element, before and after it is cast to `type`.
template <typename Predicate>
static bool holdsThrough(const Tensor &tensor, ElementType type,
                         Predicate holds) {
  constexpr int64_t kBatch = 256;
  double before[kBatch], after[kBatch];
  alignas(double) uint8_t converted[sizeof(after)];
  int64_t total = getElementCount(tensor);
  for (int64_t first = 0; first < total; first += kBatch) {
    int64_t count = std::min(kBatch, total - first);
    const uint8_t *source = static_cast<const uint8_t *>(tensor.data) +
                            first * getElementBytes(tensor.type);
    castElements(tensor.type, source, ElementType::F64, before, count);
    castElements(tensor.type, source, type, converted, count);
    castElements(type, converted, ElementType::F64, after, count);
    if (!std::equal(before, before + count, after, holds))
      return false;
  }
  return true;
}

bool convertsExactly(const Tensor &tensor, ElementType type) {
  // The first float past a 64-bit range saturates, and rounds back to itself.
  double end = !isFloat(tensor.type)      ? NAN
               : type == ElementType::I64 ? 0x1p63
               : type == ElementType::U64 ? 0x1p64
                                          : NAN;
  return holdsThrough(tensor, type, [&](double before, double after) {
    return before == after && before != end;
  });
}

bool hasNan(const Tensor &tensor) {
  return isFloat(tensor.type) &&
         !holdsThrough(tensor, tensor.type,
                       [](double value, double) { return !std::isnan(value); });
}

bool staysFinite(const Tensor &tensor, ElementType type) {
  return holdsThrough(tensor, type, [](double before, double after) {
    return std::isinf(before) == std::isinf(after);
  });
}

} // namespace precast::runtime::numpy
