#ifndef PRECAST_RUNTIME_KERNELS_SHORTFLOAT_H
#define PRECAST_RUNTIME_KERNELS_SHORTFLOAT_H

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace precast::kernels {

/// A 16-bit IEEE-style float. It converts through double, which holds every
/// f32 exactly, so narrowing from either rounds only once.
template <int FractionBits>
struct ShortFloat {
  /// Rounds half to even.
  static ShortFloat fromDouble(double value) {
    uint64_t wide;
    std::memcpy(&wide, &value, sizeof(wide));
    uint64_t sign = wide >> 63 << 15;
    int exponent = static_cast<int>(wide >> 52 & 0x7ff) - 1023 + kBias;
    uint64_t magnitude = 0;
    if (__builtin_isnan(value)) {
      magnitude = kInfinity | kImplicitOne >> 1;
    } else if (exponent >= -FractionBits) {
      uint64_t significand = (wide << 12 >> 12) | uint64_t(1) << 52;
      int dropped = 52 - FractionBits + std::max(1 - exponent, 0);
      uint64_t isOdd = significand >> dropped & 1;
      significand += (uint64_t(1) << (dropped - 1)) - 1 + isOdd;
      // The implicit one, and any carry from rounding, add to the exponent.
      magnitude =
          std::max(exponent - 1, 0) * kImplicitOne + (significand >> dropped);
      magnitude = std::min(magnitude, kInfinity);
    }
    return {static_cast<uint16_t>(sign | magnitude)};
  }

  double toDouble() const {
    uint64_t magnitude = bits & 0x7fff;
    double value = magnitude == kInfinity ? __builtin_inf() : __builtin_nan("");
    if (magnitude < kInfinity) {
      uint64_t exponent = std::max<uint64_t>(magnitude >> FractionBits, 1);
      uint64_t significand = magnitude - (exponent - 1) * kImplicitOne;
      uint64_t unit = (exponent + 1023 - kBias - FractionBits) << 52;
      std::memcpy(&value, &unit, sizeof(value));
      value *= static_cast<double>(significand);
    }
    return bits >> 15 ? -value : value;
  }

  static constexpr int kBias = (1 << (14 - FractionBits)) - 1;
  static constexpr uint64_t kImplicitOne = uint64_t(1) << FractionBits;
  static constexpr uint64_t kInfinity = 0x8000 - kImplicitOne;

  uint16_t bits;
};

using Float16 = ShortFloat<10>;
using BFloat16 = ShortFloat<7>;

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_SHORTFLOAT_H
