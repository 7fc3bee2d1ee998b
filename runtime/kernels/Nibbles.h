// 4-bit elements. Two share a byte, and the first is in its low half.

#ifndef PRECAST_RUNTIME_KERNELS_NIBBLES_H
#define PRECAST_RUNTIME_KERNELS_NIBBLES_H

#include "runtime/kernels/Elements.h"

namespace precast::kernels {

inline int32_t loadNibble(const Tensor &tensor, int64_t index) {
  int32_t bits = getData<uint8_t>(tensor)[index / 2] >> (index % 2 * 4) & 15;
  return tensor.type == ElementType::I4 ? (bits ^ 8) - 8 : bits;
}

/// Stores the low bits of `value`. Elements must be stored in order, which
/// leaves zeros in the spare half of a last byte.
inline void appendNibble(void *data, int64_t index, int32_t value) {
  uint8_t &byte = static_cast<uint8_t *>(data)[index / 2];
  byte = index % 2 == 0 ? value & 15 : byte | (value & 15) << 4;
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_NIBBLES_H
