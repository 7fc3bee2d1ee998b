// The exponential and its relatives, from unfused f32 operations alone. Each
// libm rounds these its own way; this gives the same bits on every device.

#ifndef PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H
#define PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H

#include "runtime/kernels/Arithmetic.h"

#include <cstring>

namespace precast::kernels {

/// e^x = 2^exponent * (1 + fraction)
struct ExponentialParts {
  int32_t exponent;
  float fraction;
};

/// Needs |x| < 128.
inline ExponentialParts splitExponential(float x) {
  constexpr float kLog2OfE = 1.44269504f;
  // ln 2 in two parts, the first so short that its multiples are exact.
  constexpr float kLn2High = 0.693145751953125f;
  constexpr float kLn2Low = 1.42860682e-6f;

  float exponent = (x * kLog2OfE + kRoundingBias) - kRoundingBias;
  float rest = (x - exponent * kLn2High) - exponent * kLn2Low;
  // With |rest| <= ln(2) / 2, Taylor's series to degree 8 is exact in f32.
  float tail = 1.0f / 40320;
  tail = tail * rest + 1.0f / 5040;
  tail = tail * rest + 1.0f / 720;
  tail = tail * rest + 1.0f / 120;
  tail = tail * rest + 1.0f / 24;
  tail = tail * rest + 1.0f / 6;
  tail = tail * rest + 1.0f / 2;
  return {static_cast<int32_t>(exponent), rest + rest * rest * tail};
}

/// Needs an exponent from -126 to 127.
inline float getPowerOfTwo(int32_t exponent) {
  uint32_t bits = static_cast<uint32_t>(exponent + 127) << 23;
  float power;
  std::memcpy(&power, &bits, sizeof(power));
  return power;
}

inline float exponential(float x) {
  // Beyond these the result is 0 or infinite anyway. NaN takes the lower.
  float limited = x > -105.0f ? x : -105.0f;
  limited = limited < 89.0f ? limited : 89.0f;
  ExponentialParts parts = splitExponential(limited);
  // Two steps reach the subnormals and infinity, which one power cannot.
  int32_t half = parts.exponent / 2;
  float result = (1.0f + parts.fraction) * getPowerOfTwo(half) *
                 getPowerOfTwo(parts.exponent - half);
  return __builtin_isnan(x) ? x : result;
}

inline float sigmoid(float x) {
  float decay = exponential(-__builtin_fabsf(x));
  return (x < 0 ? decay : 1.0f) / (1.0f + decay);
}

inline float hyperbolicTangent(float x) {
  // From 10 on the result rounds to 1.
  float magnitude = __builtin_fabsf(x);
  magnitude = magnitude < 10.0f ? magnitude : 10.0f;
  // e^2x - 1, formed so that nothing cancels near zero.
  ExponentialParts parts = splitExponential(2.0f * magnitude);
  float power = getPowerOfTwo(parts.exponent);
  float growth = power * parts.fraction + (power - 1.0f);
  float result = __builtin_copysignf(growth / (growth + 2.0f), x);
  return __builtin_isnan(x) ? x : result;
}

} // namespace precast::kernels

#endif // PRECAST_RUNTIME_KERNELS_EXPONENTIAL_H
